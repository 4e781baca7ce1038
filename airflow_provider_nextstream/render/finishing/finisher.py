"""Signs or linearizes a drawn PDF, loading the library for either only when a document asks for it."""

import io
from importlib.util import find_spec
from typing import TYPE_CHECKING

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode, SetupError
from airflow_provider_nextstream.model.manifest import Manifest, Signature
from airflow_provider_nextstream.model.rendering import SigningKey

if TYPE_CHECKING:
    from airflow_provider_nextstream.render.finishing.signing import PadesSigner


class Finisher:
    def __init__(self, key: SigningKey | None) -> None:
        self._key = key
        self._signer: PadesSigner | None = None

    def open_key(self) -> None:
        """Raises SetupError if the run has a signing key that cannot be used."""
        if self._key is None or self._signer is not None:
            return
        if find_spec("pyhanko") is None:
            raise SetupError(_needs_extra("Signing", "sign"))
        from airflow_provider_nextstream.render.finishing.signing import PadesSigner

        self._signer = PadesSigner(self._key)

    def refuse_impossible(self, manifest: Manifest) -> None:
        if manifest.signature and manifest.linearize:
            raise DocumentError(
                ErrorCode.MANIFEST_INVALID,
                "A PDF cannot be both signed and linearized, as each undoes the other. Drop one of the two.",
            )
        if manifest.signature and self._key is None:
            raise DocumentError(
                ErrorCode.RENDER_EXCEPTION, "The manifest asks for a signature, but the run has no signing key."
            )
        if manifest.linearize and find_spec("pikepdf") is None:
            raise DocumentError(ErrorCode.RENDER_EXCEPTION, _needs_extra("Linearizing", "linearize"))

    def finish(self, data: bytes, manifest: Manifest) -> bytes:
        if not manifest.linearize and not manifest.signature:
            return data
        try:
            return _linearize(data, manifest.password) if manifest.linearize else self._sign(data, manifest)
        except (DocumentError, MemoryError):
            raise
        except SetupError as error:
            raise DocumentError(ErrorCode.RENDER_EXCEPTION, str(error)) from None
        except Exception as error:
            step = "linearized" if manifest.linearize else "signed"
            raise DocumentError(
                ErrorCode.RENDER_EXCEPTION, f"The PDF could not be {step} ({type(error).__name__})."
            ) from None

    def _sign(self, data: bytes, manifest: Manifest) -> bytes:
        self.open_key()
        assert self._signer is not None
        details = manifest.signature if isinstance(manifest.signature, Signature) else Signature()
        return self._signer.sign(data, details, manifest.password)


def _linearize(data: bytes, password: str | None) -> bytes:
    import pikepdf

    output = io.BytesIO()
    with pikepdf.open(io.BytesIO(data), password=password or "") as pdf:
        pdf.save(
            output,
            linearize=True,
            encryption=pdf.is_encrypted,  # True keeps the encryption as it is
            deterministic_id=not pdf.is_encrypted,
            fix_metadata_version=False,
        )
    return output.getvalue()


def _needs_extra(work: str, extra: str) -> str:
    return f"{work} needs another package. Install 'airflow-provider-nextstream[{extra}]'."
