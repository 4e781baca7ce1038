"""QR codes, barcodes and the EPC payment code, as inline SVG. Each includes the quiet zone that scanners need."""

import re
from decimal import Decimal

from markupsafe import Markup

from airflow_provider_nextstream.render.template.faults import ValueFault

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
        rows = _modules(text, "QRCode", ec_level=level, **encoding)
    except ValueError:
        raise ValueFault("The text is too long for a QR code.") from None
    return _svg(rows, size, size)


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
        bars = _modules(text, symbology)[0]
    except ValueError:
        raise unfit from None
    return _svg([bars], width or f"{len(bars) * _BAR_MM:.2f}mm", height)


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


def _modules(text: str, symbology: str, **options: str) -> list[bytes]:
    """The symbol's rows, one byte to a module, zero where it is dark."""
    import zxingcpp

    symbol = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat[symbology], **options)
    image = symbol.to_image(add_quiet_zones=True)
    width = image.shape[1]
    pixels = bytes(image)  # type: ignore[call-overload]  # the stubs omit its buffer
    return [pixels[start : start + width] for start in range(0, len(pixels), width)]


def _svg(rows: list[bytes], width: str, height: str) -> Markup:
    if not all(isinstance(length, str) and _LENGTH.fullmatch(length) for length in (width, height)):
        raise ValueFault('The size of a code must be a length such as "30mm".')
    columns = len(rows[0])
    numerals = [str(place) for place in range(columns + 1)]
    path = ""
    for y, row in zip(numerals, rows, strict=False):
        for run in _DARK_RUN.finditer(row):
            left = numerals[run.start()]
            path += f"M{left} {y}H{numerals[run.end()]}v1H{left}z"
    return Markup(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {columns} {len(rows)}" preserveAspectRatio="none">'
        f'<rect width="{columns}" height="{len(rows)}" fill="#fff"/><path d="{path}" fill="#000"/></svg>'
    )
