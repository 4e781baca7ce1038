"""PAdES B-B signatures through pyHanko."""

import io
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.serialization import load_der_private_key
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign.attributes import CMSAttributeProvider, SigningCertificateV2Provider
from pyhanko.sign.fields import SigSeedSubFilter
from pyhanko.sign.signers import PdfSignatureMetadata, PdfSigner, SimpleSigner

from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.manifest import Signature
from airflow_provider_nextstream.model.rendering import SigningKey

# Room in the file for the signature value and its attributes, beside the certificates.
_SIGNATURE_BYTES = 3072


class PadesSigner:
    def __init__(self, key: SigningKey) -> None:
        passphrase = key.passphrase.encode() if key.passphrase else None
        try:
            loaded = SimpleSigner.load_pkcs12_data(key.pkcs12, [], passphrase)
        except Exception:
            raise SetupError(
                "The signing key cannot be opened. It must be a PKCS#12 bundle with a private key "
                "and its certificate, and the passphrase must be its own."
            ) from None
        self._signer = _ThriftySigner(loaded.signing_cert, loaded.signing_key, loaded.cert_registry)
        self._validity = loaded.signing_cert.not_valid_before, loaded.signing_cert.not_valid_after
        certificates = [loaded.signing_cert, *loaded.cert_registry]
        # Unless told the size, pyHanko signs twice to learn it. The PDF holds the signature in hexadecimal.
        self._reserved = 2 * (_SIGNATURE_BYTES + sum(len(certificate.dump()) for certificate in certificates))
        self._refuse_outside_validity()

    def sign(self, data: bytes, details: Signature, password: str | None) -> bytes:
        self._refuse_outside_validity()
        writer = IncrementalPdfFileWriter(io.BytesIO(data))
        if password is not None:
            writer.encrypt(password)  # type: ignore[no-untyped-call]
        metadata = PdfSignatureMetadata(
            field_name="NextStreamSignature",
            md_algorithm="sha256",
            subfilter=SigSeedSubFilter.PADES,
            reason=details.reason,
            location=details.location,
            contact_info=details.contact,
        )
        output = io.BytesIO()
        signer = PdfSigner(metadata, self._signer)
        # pyHanko starts an event loop, which it cannot do on a thread that has one, as a notebook's does.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(signer.sign_pdf, writer, bytes_reserved=self._reserved, output=output).result()
        return output.getvalue()

    def _refuse_outside_validity(self) -> None:
        start, end = self._validity
        if not start <= datetime.now(UTC) <= end:
            raise SetupError(
                f"The signing certificate is valid only from {start:%Y-%m-%d} to {end:%Y-%m-%d}. Give a current one."
            )


class _CertificateReference(SigningCertificateV2Provider):
    """asn1crypto encodes a value that was built anew at every use, which is most of signing. A parsed one it copies."""

    _parse: Callable[[], Any] | None = None

    async def build_attr_value(self, dry_run: bool = False) -> Any:
        if self._parse is None:
            built = await super().build_attr_value()
            self._parse = partial(type(built).load, built.dump())
        return self._parse()


class _ThriftySigner(SimpleSigner):
    """pyHanko's signatures, without the work that it repeats."""

    def _signed_attr_providers(self, *args: Any, **kwargs: Any) -> Iterator[CMSAttributeProvider]:
        """Internal to pyHanko. Should it stop calling this, signing is only slower."""
        for provider in super()._signed_attr_providers(*args, **kwargs):
            yield self._reference if isinstance(provider, SigningCertificateV2Provider) else provider

    @cached_property
    def _reference(self) -> CMSAttributeProvider:
        return _CertificateReference(self.signing_cert)

    @cached_property
    def _key(self) -> object:
        """pyHanko loads it for every signature, and checking an RSA key costs more than all the rest."""
        return load_der_private_key(self.signing_key.dump(), password=None)

    def sign_raw(self, data: bytes, digest_algorithm: str) -> bytes:
        mechanism = self.get_signature_mechanism_for_digest(digest_algorithm).signature_algo
        if (mechanism, digest_algorithm) == ("rsassa_pkcs1v15", "sha256") and isinstance(self._key, rsa.RSAPrivateKey):
            return self._key.sign(data, padding.PKCS1v15(), hashes.SHA256())
        return super().sign_raw(data, digest_algorithm)
