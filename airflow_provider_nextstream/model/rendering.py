"""What a renderer is given once per attempt, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class SigningKey:
    """A PKCS#12 bundle: private key, certificate and chain."""

    pkcs12: bytes = field(repr=False)
    passphrase: str | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class RenderSettings:
    """Everything but the manifest that decides a document's bytes."""

    # The template folder by relative POSIX path. A renderer reads no other file of the user's.
    templates: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    renderer: str | None = None  # "package.module:function", in place of the HTML layout
    watermark: str | None = None
    signing_key: SigningKey | None = None


class RenderedPdf(NamedTuple):
    data: bytes
    pages: int


@dataclass(frozen=True)
class TemplateProblem:
    """Something in a template that cannot be honoured. Decoration only warns; the rest refuses."""

    file: str
    line: int
    message: str
    refuses: bool

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"
