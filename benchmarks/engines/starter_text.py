"""The starters' wording and figures, for the peers that cannot read HTML. Babel formats them, as their users would."""

from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from itertools import accumulate

import zxingcpp
from babel import Locale
from babel.dates import format_date

from benchmarks.engines.cases import LOCALE
from benchmarks.engines.documents import Data

_LOCALE = Locale.parse(LOCALE, sep="-")
_MONEY = _LOCALE.currency_formats["standard"]


def starter_text(design: str, data: Data) -> Data:
    company, customer = data["company"], data["customer"]
    text = {"invoice": _invoice, "statement": _statement, "letter": _letter}[design](data)
    text["facts"].append(("Customer number", customer["number"]))
    return {
        **text,
        "brand": company["brand"],
        "company": company["name"],
        "sender": " · ".join([company["name"], *company["address"]]),
        "customer": customer["name"],
        "address": customer["address"],
        "running_head": f"{company['name']} · {text['title']}",
        "footer": [
            f"{company['name']} · {company['registration']} · VAT ID {company['vat_id']}",
            f"{company['email']} · {company['phone']} · {company['website']}",
        ],
    }


def payment_code(text: Data) -> zxingcpp.Barcode:
    """The same encoder as NextStream's, which is several times faster than those written in Python."""
    return zxingcpp.create_barcode(text["epc"], zxingcpp.BarcodeFormat.QRCode, ec_level="M")


def _invoice(data: Data) -> Data:
    company, number = data["company"], data["number"]
    rows, net = [], Decimal()
    for line in data["lines"]:
        price = Decimal(str(line["unit_price"]))
        net += price * line["quantity"]
        description = (line["description"], line["detail"]) if line["detail"] else line["description"]
        rows.append((description, str(line["quantity"]), _money(price), _money(price * line["quantity"])))
    rate = Decimal(str(data["tax_rate"]))
    tax = (net * rate).quantize(Decimal("0.01"), ROUND_HALF_UP)
    facts = [("Invoice number", number), ("Invoice date", _day(data["issued"])), ("Due date", _day(data["due"]))]
    account = [company["bic"], company["name"], company["iban"].replace(" ", "")]
    return {
        "title": f"Invoice {number}",
        "kind": "Invoice",
        "facts": facts + ([("Your order", data["order"])] if data["order"] else []),
        "headings": ("Description", "Quantity", "Unit price", "Amount"),
        "widths": (96, 20, 26, 28),
        "text_columns": 1,
        "table_size": 9.5,
        "rows": rows,
        "totals": [("Subtotal", _money(net)), (f"VAT {rate:.0%}", _money(tax)), ("Total due", _money(net + tax))],
        "request": f"Please transfer {_money(net + tax)} by {_day(data['due'])}. Thank you for your business.",
        "payment": [
            ("Account holder", company["name"]),
            ("IBAN", company["iban"]),
            ("BIC", company["bic"]),
            ("Reference", number),
        ],
        "epc": "\n".join(["BCD", "002", "1", "SCT", *account, f"EUR{net + tax:.2f}", "", "", number]),
    }


def _statement(data: Data) -> Data:
    amounts = [Decimal(str(entry["amount"])) for entry in data["entries"]]
    opening, *balances = accumulate(amounts, initial=Decimal(str(data["opening_balance"])))
    closing = ("Closing balance", _money(balances[-1]))
    period = data["period"]
    return {
        "title": f"Statement {data['number']}",
        "kind": "Statement",
        "facts": [("Statement number", data["number"]), ("From", _day(period["start"])), ("To", _day(period["end"]))],
        "summary": [
            ("Opening balance", _money(opening)),
            ("Charges", _money(sum((amount for amount in amounts if amount > 0), Decimal()))),
            ("Payments and credits", _money(sum((amount for amount in amounts if amount < 0), Decimal()))),
            closing,
        ],
        "headings": ("Date", "Reference", "Description", "Amount", "Balance"),
        "widths": (28, 32, 56, 26, 28),
        "text_columns": 3,
        "table_size": 8.5,
        "rows": [
            (_day(entry["date"]), entry["reference"], entry["description"], _money(amount), _money(balance))
            for entry, amount, balance in zip(data["entries"], amounts, balances, strict=True)
        ],
        "totals": [closing],
    }


def _letter(data: Data) -> Data:
    return {
        "title": data["subject"],
        "kind": "",
        "facts": [("Date", _day(data["date"], "long")), ("Our reference", data["reference"])],
        "paragraphs": [data["salutation"], *data["paragraphs"], data["closing"]],
        "signed_by": data["signed_by"],
    }


def _money(amount: Decimal) -> str:
    return _MONEY.apply(amount, _LOCALE, currency="EUR")


def _day(text: str, style: str = "medium") -> str:
    return format_date(date.fromisoformat(text), style, _LOCALE)
