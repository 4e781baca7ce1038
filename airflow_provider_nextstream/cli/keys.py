"""The signing key, for commands that render."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from airflow_provider_nextstream.model.rendering import SigningKey

# Not an argument, which other users of the machine could read.
_PASSPHRASE = "NEXTSTREAM_SIGNING_PASSPHRASE"


def add_signing_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--signing-key", type=Path, metavar="FILE", help=f"a PKCS#12 file; its passphrase is read from {_PASSPHRASE}"
    )


def signing_key(args: argparse.Namespace) -> "SigningKey | None":
    from airflow_provider_nextstream.model.rendering import SigningKey

    return SigningKey(args.signing_key.read_bytes(), os.environ.get(_PASSPHRASE)) if args.signing_key else None
