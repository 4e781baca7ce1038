"""Branding: the watermark that every document of a run carries, chosen outright or by a licence."""

from dataclasses import dataclass
from typing import Literal

from airflow_provider_nextstream.model.errors import SetupError

LicenseStatus = Literal["paid", "evaluation", "expired", "invalid", "missing"]

EVALUATION_WATERMARK = "EVALUATION"
# Public-key algorithms only. With HMAC or "none" allowed, whoever holds the public key could issue licences.
_ALGORITHMS = ["EdDSA", "ES256", "ES384", "ES512", "RS256", "PS256"]


@dataclass(frozen=True)
class Branding:
    """Pass `watermark` to the run. `license_status` says why it is what it is."""

    watermark: str | None = None
    license_status: LicenseStatus | None = None


def with_branding_from_license(
    token: str | None,
    public_key: str | bytes,
    *,
    audience: str | None = None,
    watermark: str = EVALUATION_WATERMARK,
) -> Branding:
    """No watermark for a valid paid licence; `watermark` for every other token, and for none.

    :param token: a JWT signed by the host, with the claims `exp` and `plan`, which is "paid" or "evaluation".
    :param public_key: the host's public key, as PEM.
    :param audience: if given, the token's `aud` must name it, so that one customer's licence is no use to another.
    """
    if not watermark.strip():
        raise SetupError("The watermark for unlicensed documents is blank. Give it some text.")
    status = _status(token.strip(), public_key, audience) if token and token.strip() else "missing"
    return Branding(None if status == "paid" else watermark, status)


def _status(token: str, public_key: str | bytes, audience: str | None) -> LicenseStatus:
    import jwt

    try:
        claims = jwt.decode(token, public_key, _ALGORITHMS, options={"require": ["exp"]}, audience=audience)
    except jwt.ExpiredSignatureError:
        return "expired"
    except Exception:
        # Whatever keeps a licence from being verified, an unreadable key included, counts against it.
        return "invalid"
    return "paid" if claims.get("plan") == "paid" else "evaluation"
