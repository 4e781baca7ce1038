"""A throwaway signing key, and poppler's verdict on a signature."""

import subprocess
from datetime import UTC, datetime, timedelta
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, pkcs12

from airflow_provider_nextstream.model.rendering import SigningKey
from tests.support.programs import need_program

PASSPHRASE = "sample passphrase"


@cache
def signing_key(kind="rsa", days_left=30):
    key = rsa.generate_private_key(65537, 2048) if kind == "rsa" else ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Example Billing")
    now = datetime.now(UTC)
    start, end = now - timedelta(days=60), now + timedelta(days=days_left)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, start, end).sign(key, hashes.SHA256())
    encryption = BestAvailableEncryption(PASSPHRASE.encode())
    return SigningKey(pkcs12.serialize_key_and_certificates(b"sample", key, certificate, None, encryption), PASSPHRASE)


def signature_report(path, password=None):
    command = [need_program("pdfsig"), "-nocert", *(["-upw", password] if password else []), path]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout
