"""The arguments of run and check, and the settings that they make."""

import argparse
from typing import TYPE_CHECKING, Any

from airflow_provider_nextstream.cli.arguments import at_least
from airflow_provider_nextstream.cli.keys import add_signing_argument
from airflow_provider_nextstream.cli.row_options import add_row_arguments, row_settings

if TYPE_CHECKING:
    from airflow_provider_nextstream.model.settings import RunSettings


def add_rendering_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--renderer", metavar="MODULE:FUNCTION", help="a Python function in place of HTML templates")
    parser.add_argument("--watermark", metavar="TEXT", help="stamp this on every page")
    add_signing_argument(parser)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """What run and check have in common."""
    parser.add_argument("--templates", metavar="URI", help="the folder of HTML, CSS, images and fonts")
    parser.add_argument("--overwrite", action="store_true", help="replace documents that differ, as if each said so")
    parser.add_argument("--expected-count", type=at_least(0), metavar="N", help="fail on another number of documents")
    parser.add_argument("--workers", type=at_least(0), metavar="N", help="default: every usable CPU; 0 for none")
    parser.add_argument("--document-timeout", type=float, metavar="SECONDS", help="for one document (default: 60)")
    parser.add_argument("--document-memory-mb", type=at_least(1), metavar="N", help="for a worker (default: 2048)")
    add_rendering_arguments(parser)
    add_row_arguments(parser)


def add_publishing_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("delivery")
    group.add_argument("--shard", type=_shard, metavar="I/N", help="do only part I (from 0) of N")
    group.add_argument("--dedupe-scope", metavar="NAME", help="within which explicit idempotency keys hold")
    group.add_argument("--max-dead-letters", type=at_least(0), metavar="N", help="allow this many open (default: 0)")
    group.add_argument("--abort-after-failures", type=at_least(1), metavar="N", help="stop after N failures in a row")
    group.add_argument("--emit-skipped-completions", action="store_true", help="make events of skipped lines too")
    group.add_argument("--window-size", type=at_least(1), metavar="N", help="documents in a batch (default: 32)")
    group.add_argument("--checkpoint-interval-jobs", type=at_least(1), metavar="N", help="default: 100")
    group.add_argument("--kms-key-id", metavar="KEY", help="encrypt documents and state with this KMS key")
    group.add_argument("--storage-class", metavar="CLASS", help="of the documents")
    group.add_argument("--tag", type=_tag, action="append", metavar="KEY=VALUE", help="tag the documents; repeatable")


def run_settings(args: argparse.Namespace, **places: str) -> "RunSettings":
    """An argument that is named like a setting is that setting."""
    from airflow_provider_nextstream.model.run_ref import Shard
    from airflow_provider_nextstream.model.settings import RunSettings, UploadOptions

    given: dict[str, Any] = {name: value for name, value in vars(args).items() if value is not None}
    values = {name: given[name] for name in RunSettings.__struct_fields__ if name in given}
    upload = UploadOptions(
        kms_key_id=given.get("kms_key_id"), storage_class=given.get("storage_class"), tags=dict(given.get("tag", ()))
    )
    values |= {
        "source_uri": args.source,
        "template_uri": args.templates,
        "shard": Shard(*given["shard"]) if "shard" in given else None,
        "rows": row_settings(args),
        "upload": upload,
    }
    values |= places
    return RunSettings(**values)


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal()):
        raise argparse.ArgumentTypeError("give I/N, such as 0/8")
    return int(index), int(count)


def _tag(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise argparse.ArgumentTypeError("give KEY=VALUE")
    return key, value
