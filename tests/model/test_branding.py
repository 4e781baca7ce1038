import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from airflow_provider_nextstream.model.branding import Branding, with_branding_from_license
from airflow_provider_nextstream.model.errors import SetupError

HOST_KEY = Ed25519PrivateKey.generate()
PUBLIC_KEY = HOST_KEY.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)


def licence(key=HOST_KEY, algorithm="EdDSA", **changes):
    claims = {"plan": "paid", "exp": int(time.time()) + 3600, **changes}
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm)


def test_a_paid_licence_changes_nothing():
    assert with_branding_from_license(licence() + "\n", PUBLIC_KEY.decode()) == Branding(None, "paid")


UNPAID = {
    "evaluation": (licence(plan="evaluation"), "evaluation"),
    "no plan": (licence(plan=None), "evaluation"),
    "expired": (licence(exp=1), "expired"),
    "endless": (licence(exp=None), "invalid"),
    "not yet valid": (licence(nbf=2**40), "invalid"),
    "another key": (licence(Ed25519PrivateKey.generate()), "invalid"),
    "unsigned": (licence(None, "none"), "invalid"),
    "shared secret": (licence("x" * 32, "HS256"), "invalid"),
    "garbage": ("not a token", "invalid"),
    "blank": (" ", "missing"),
    "none": (None, "missing"),
}


@pytest.mark.parametrize("kind", UNPAID)
def test_every_other_token_watermarks(kind):
    token, status = UNPAID[kind]
    assert with_branding_from_license(token, PUBLIC_KEY) == Branding("EVALUATION", status)


@pytest.mark.parametrize("key", [b"", b"not a key"])
def test_an_unreadable_key_watermarks(key):
    assert with_branding_from_license(licence(), key, watermark="TRIAL").watermark == "TRIAL"


def test_a_licence_serves_only_its_audience():
    tokens = licence(aud="a"), licence(aud="b"), licence()
    statuses = [with_branding_from_license(token, PUBLIC_KEY, audience="a").license_status for token in tokens]
    assert statuses == ["paid", "invalid", "invalid"]


def test_a_blank_watermark_is_refused():
    with pytest.raises(SetupError):
        with_branding_from_license(None, PUBLIC_KEY, watermark=" ")
