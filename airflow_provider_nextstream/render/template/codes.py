"""QR codes, barcodes and the EPC payment code, as inline SVG. Each includes the quiet zone that scanners need."""

import re
from decimal import Decimal
from functools import lru_cache

from markupsafe import Markup

from airflow_provider_nextstream.render.template.faults import ValueFault
from airflow_provider_nextstream.render.text.memo import Memo

_DARK_RUN = re.compile(rb"\x00+")
_LENGTH = re.compile(r"[0-9]+(\.[0-9]+)?(mm|cm|in|pt|px)")
_BAR_MM = 0.33  # the nominal width of the narrowest bar of an EAN symbol
# The encoder pads, completes or capitalises whatever else it is given, and the code would then say something else.
_BARCODES = {
    "code128": ("Code128", re.compile(r"[ -~]+"), "printable ASCII"),
    "code39": ("Code39", re.compile(r"[0-9A-Z .$/+%-]+"), "digits, capitals, spaces and . $ / + % -"),
    "ean13": ("EAN13", re.compile(r"[0-9]{13}"), "13 digits, the last being the check digit"),
    "ean8": ("EAN8", re.compile(r"[0-9]{8}"), "8 digits, the last being the check digit"),
    "upca": ("UPCA", re.compile(r"[0-9]{12}"), "12 digits, the last being the check digit"),
    "itf": ("ITF", re.compile(r"([0-9]{2})+"), "an even count of digits"),
}
_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")
_BIC = re.compile(r"[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{2}([A-Z0-9]{3})?")
_CREDITOR_REFERENCE = re.compile(r"RF[0-9]{2}[A-Z0-9]{1,21}")
_EPC_MAX_BYTES = 331
_CENT = Decimal("0.01")


def qr(text: str, size: str = "30mm", level: str = "M") -> Markup:
    if not text:
        return Markup()
    if level not in ("L", "M", "Q", "H"):
        raise ValueFault('The level of a QR code must be "L", "M", "Q" or "H".')
    # Scanners guess the encoding of other bytes unless the code names it. ECI 26 is UTF-8.
    encoding = {} if text.isascii() else {"eci": "26"}
    try:
        modules, columns = _modules(text, "QRCode", ec_level=level, **encoding)
    except ValueError:
        raise ValueFault("The text is too long for a QR code.") from None
    return _svg(modules, columns, size, size)


def barcode(text: str, kind: str = "code128", width: str | None = None, height: str = "12mm") -> Markup:
    if not text:
        return Markup()
    if kind not in _BARCODES:
        raise ValueFault(f"The kind of barcode must be one of {', '.join(_BARCODES)}.")
    symbology, accepted, rule = _BARCODES[kind]
    unfit = ValueFault(f"The value does not fit a barcode of kind {kind}, which takes a short run of {rule}.")
    if not accepted.fullmatch(text):
        raise unfit
    try:
        modules, columns = _modules(text, symbology)
    except ValueError:
        raise unfit from None
    return _svg(modules[:columns], columns, width or f"{columns * _BAR_MM:.2f}mm", height)


def epc_payload(
    amount: Decimal | None, *, name: str, iban: str, bic: str = "", text: str = "", reference: str = ""
) -> str:
    """A SEPA credit transfer in euros, as version 002 of the EPC's QR code guidelines (EPC069-12) writes it."""
    iban, bic, reference = ("".join(code.split()).upper() for code in (iban, bic, reference))
    name, text = (" ".join(words.split()) for words in (name, text))
    rules = {
        "an amount in whole cents, from 0.01 to 999999999.99": amount is not None and _is_payable(amount),
        "a name of 1 to 70 characters": 0 < len(name) <= 70,
        "an IBAN with the right check digits": _IBAN.fullmatch(iban) and _passes_mod_97(iban),
        "a BIC of 8 or 11 characters, or none": not bic or _BIC.fullmatch(bic),
        "a text of at most 140 characters": len(text) <= 140,
        "a text or a reference, not both": not (text and reference),
        "an ISO 11649 reference (RF...); give any other as text": not reference
        or (_CREDITOR_REFERENCE.fullmatch(reference) and _passes_mod_97(reference)),
    }
    for rule, holds in rules.items():
        if not holds:
            raise ValueFault(f"An EPC payment code needs {rule}.")
    euros = f"EUR{amount:.2f}"
    payload = "\n".join(("BCD", "002", "1", "SCT", bic, name, iban, euros, "", reference, text)).rstrip("\n")
    if len(payload.encode()) > _EPC_MAX_BYTES:
        raise ValueFault(f"An EPC payment code holds at most {_EPC_MAX_BYTES} bytes. Shorten its name or text.")
    return payload


def _is_payable(amount: Decimal) -> bool:
    return 0 < amount < 10**9 and amount % _CENT == 0


def _passes_mod_97(code: str) -> bool:
    return int("".join(str(int(character, 36)) for character in code[4:] + code[:4])) % 97 == 1


def _modules(text: str, symbology: str, **options: str) -> tuple[bytes, int]:
    """The symbol row after row, one byte to a module and zero where it is dark; and the length of a row."""
    import zxingcpp

    symbol = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat[symbology], **options)
    image = symbol.to_image(add_quiet_zones=True)
    return bytes(image), image.shape[1]  # type: ignore[call-overload]  # the stubs omit its buffer


@lru_cache(maxsize=8)
def _bars(columns: int) -> Memo[tuple[int, int], str]:
    """The path of each run of dark modules. Codes of one size draw on the same few thousand."""

    def bar(run: tuple[int, int]) -> str:
        y, left = divmod(run[0], columns)
        return f"M{left} {y}H{left + run[1] - run[0]}v1H{left}z"

    return Memo(bar, 20_000)


def _svg(modules: bytes, columns: int, width: str, height: str) -> Markup:
    if not all(isinstance(length, str) and _LENGTH.fullmatch(length) for length in (width, height)):
        raise ValueFault('The size of a code must be a length such as "30mm".')
    rows = len(modules) // columns
    runs = map(re.Match.span, _DARK_RUN.finditer(modules))  # the quiet zone keeps each within its row
    path = "".join(map(_bars(columns).__getitem__, runs))
    return Markup(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {columns} {rows}" preserveAspectRatio="none">'
        f'<rect width="{columns}" height="{rows}" fill="#fff"/><path d="{path}" fill="#000"/></svg>'
    )
