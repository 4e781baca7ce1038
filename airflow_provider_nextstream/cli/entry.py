"""From a command line to an exit status. A user's mistake is a message, never a traceback."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from airflow_provider_nextstream.cli.output import Exit, plain, print_json, say
from airflow_provider_nextstream.cli.parser import make_parser
from airflow_provider_nextstream.model.errors import (
    DocumentError,
    RunAbortedError,
    RunInterruptedError,
    SetupError,
    StreamError,
)

if TYPE_CHECKING:
    from airflow_provider_nextstream.stores.opener import StoreOpener


def main(argv: Sequence[str] | None = None, opener: "StoreOpener | None" = None, prog: str = "nextstream") -> int:
    args = make_parser(prog).parse_args(argv)
    from airflow_provider_nextstream.stores.opener import StoreOpener

    logging.basicConfig(format="%(message)s")
    try:
        status: int = args.handler(args, opener or StoreOpener())
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.INTERRUPTED
    except KeyboardInterrupt:
        return _fail(args, RunInterruptedError("Interrupted. Run the same command again to go on."))
    except OSError as error:
        return _fail(args, SetupError(f"{error.filename or 'A file'}: {error.strerror}."))
    except StreamError as error:
        return _fail(args, error)
    return status


def _fail(args: argparse.Namespace, error: StreamError) -> Exit:
    say(f"error: {error}")
    if getattr(args, "json", False):
        print_json({"error": type(error).__name__, "message": plain(error)})
    if isinstance(error, DocumentError | RunAbortedError):
        return Exit.FAULTS
    return Exit.WRONG_USAGE if isinstance(error, SetupError) else Exit.INTERRUPTED
