"""Made-up data for the starters, varied as real data is. The same seed gives the same documents."""

import json
from collections.abc import Iterator
from datetime import date, timedelta
from random import Random
from typing import Any

from airflow_provider_nextstream.starters import starter_files

# Locale, name, street, town and country.
_CUSTOMERS = (
    ("en-IE", "Sample & Daughters Ltd", "Example Quay", "Dublin 2", "Ireland"),
    ("en-GB", "Specimen Analytics Ltd", "Placeholder Lane", "Leeds LS1 0AA", "United Kingdom"),
    ("de-DE", "Müller Musterbau GmbH", "Beispielstraße", "80331 München", "Deutschland"),
    ("fr-FR", "Société Exemple SARL", "Rue du Modèle", "69001 Lyon", "France"),
    ("nl-NL", "Voorbeeld Logistiek B.V.", "Proefgracht", "3511 AA Utrecht", "Nederland"),
    ("pl-PL", "Przykład Sp. z o.o.", "ul. Próbna", "90-001 Łódź", "Polska"),
    ("es-ES", "Diseños Ejemplo S.L.", "Calle de la Muestra", "29001 Málaga", "España"),
    ("el-GR", "Παράδειγμα Α.Ε.", "Οδός Δείγματος", "105 57 Αθήνα", "Ελλάδα"),
    ("bg-BG", "Пример ООД", "ул. Образец", "1000 София", "България"),
)
# Description, detail and unit price in cents.
_PRODUCTS = (
    ("Team plan", "Monthly subscription, per seat", 2400),
    ("Managed database", "Two nodes with daily backups and point-in-time recovery", 18900),
    ("Object storage", "Per terabyte, replicated across two regions", 1950),
    ("Priority support", "Response within one hour, around the clock", 35000),
    (
        "Migration workshop",
        "On site, per day, with a written plan and a follow-up call for your engineering team",
        96000,
    ),
    ("Outbound traffic", None, 825),
    ("Dedicated IP address", None, 350),
    ("Audit log retention", "Extended to seven years", 4500),
    ("Build minutes", "Per thousand, beyond the plan's allowance", 640),
)
_MONTH = date(2026, 7, 1)


def sample_data(starter: str) -> dict[str, Any]:
    """The data that ships beside a starter."""
    data: dict[str, Any] = json.loads(starter_files()[f"{starter}.json"])
    return data


def invoice_manifests(count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Manifests for the starter invoice, ready for `json.dumps`. Most fit one page, and some run to several."""
    random = Random(seed)
    company = sample_data("invoice")["company"]
    for serial in range(1001, 1001 + count):
        number = f"INV-{_MONTH.year}-{serial}"
        locale, name, street, town, country = random.choice(_CUSTOMERS)
        issued = _MONTH + timedelta(days=random.randrange(31))
        line_count = random.randint(15, 60) if random.random() < 0.1 else random.randint(1, 6)
        yield {
            "job_id": number,
            "template": "invoice.html",
            "output": f"{issued:%Y/%m}/{number}.pdf",
            "locale": locale,
            "metadata": {"tenant_id": locale[-2:].lower(), "document_id": number},
            "data": {
                "company": company,
                "customer": {
                    "name": name,
                    "address": [f"{street} {random.randint(1, 180)}", town, country],
                    "number": f"C-{random.randint(10_000, 99_999)}",
                },
                "number": number,
                "issued": issued.isoformat(),
                "due": (issued + timedelta(days=random.choice((14, 30)))).isoformat(),
                "order": f"PO-{random.randint(1000, 9999)}" if random.random() < 0.6 else None,
                "currency": "EUR",
                "tax_rate": 0.19,
                "lines": [_invoice_line(random) for _ in range(line_count)],
            },
        }


def _invoice_line(random: Random) -> dict[str, Any]:
    description, detail, cents = random.choice(_PRODUCTS)
    quantity = random.randint(1, 3 if cents > 10_000 else 40)
    return {"description": description, "detail": detail, "quantity": quantity, "unit_price": cents / 100}
