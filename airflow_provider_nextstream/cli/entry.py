"""From a command line to an exit status. A user's mistake is a message, never a traceback."""

import logging
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from airflow_provider_nextstream.cli.output import Exit, say
from airflow_provider_nextstream.cli.parser import make_parser
from airflow_provider_nextstream.model.errors import DocumentError, RunAbortedError, SetupError, StreamError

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
        say("Interrupted. Run the same command again to go on.")
        return Exit.INTERRUPTED
    except OSError as error:
        say(f"error: {error.filename or 'A file'}: {error.strerror}.")
        return Exit.WRONG_USAGE
    except StreamError as error:
        say(f"error: {error}")
        if isinstance(error, DocumentError | RunAbortedError):
            return Exit.FAULTS
        return Exit.WRONG_USAGE if isinstance(error, SetupError) else Exit.INTERRUPTED
    return status
