"""nextstream init, preview, check and schema."""

import argparse
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from airflow_provider_nextstream.cli.arguments import Commands, add_command, add_json_argument, at_least
from airflow_provider_nextstream.cli.keys import signing_key
from airflow_provider_nextstream.cli.output import Exit, print_json, print_lines
from airflow_provider_nextstream.cli.run_options import add_reading_arguments, add_rendering_arguments, run_settings
from airflow_provider_nextstream.model.errors import SetupError

if TYPE_CHECKING:
    from airflow_provider_nextstream.stores.opener import StoreOpener

# A check writes nothing, but keys are judged against a target, and settings need both places.
_UNUSED = "/nextstream-check"


def register(commands: Commands) -> None:
    parser = add_command(commands, "init", _init, "write the starter templates, with sample data", "templates")
    parser.add_argument("folder", nargs="?", type=Path, default=Path("templates"), help="default: templates")

    example = "templates/invoice.html --data templates/invoice.json --locale de-DE -o invoice.pdf"
    parser = add_command(commands, "preview", _preview, "render one document to a file", example)
    parser.add_argument("template", type=Path, metavar="TEMPLATE", help="an HTML file")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.pdf")
    parser.add_argument("--data", type=Path, metavar="FILE.json", help="default: the JSON file named like the template")
    parser.add_argument("--locale", metavar="TAG", help="such as de-DE")
    parser.add_argument("--templates", type=Path, metavar="FOLDER", help="the template folder (default: the file's)")
    parser.add_argument("--conformance", choices=("PDF/A-2b", "PDF/A-3b"))
    parser.add_argument("--watch", action="store_true", help="render again whenever a file that it uses changes")
    add_rendering_arguments(parser)

    example = "--templates templates/ --source manifests/"
    parser = add_command(commands, "check", _check, "check templates and a source, and publish nothing", example)
    parser.add_argument("--source", metavar="URI", help="also validate every line of this, and render a sample")
    parser.add_argument("--target", metavar="URI", help="needed where outputs are full addresses")
    parser.add_argument("--sample", type=at_least(0), default=20, metavar="N", help="how many to render (default: 20)")
    add_json_argument(parser)
    add_reading_arguments(parser)

    add_command(commands, "schema", _schema, "print the manifest's JSON Schema", "> manifest.schema.json")


def _init(args: argparse.Namespace, opener: "StoreOpener") -> int:
    from airflow_provider_nextstream.starters import write_starters

    written = [f"Wrote {path}" for path in write_starters(args.folder)]
    next_step = shlex.join(["nextstream", "preview", str(args.folder / "invoice.html"), "-o", "invoice.pdf"])
    print_lines([*(written or ["The starters are already there."]), f"Next: {next_step}"])
    return Exit.OK


def _preview(args: argparse.Namespace, opener: "StoreOpener") -> int:
    from airflow_provider_nextstream.cli.preview import preview

    return preview(args)


def _check(args: argparse.Namespace, opener: "StoreOpener") -> int:
    if args.source is None:
        return _check_templates(args, opener)
    from airflow_provider_nextstream.run.checking import check_run

    target = args.target or f"{_UNUSED}/target"
    settings = run_settings(args, target_uri=target, state_uri=f"{_UNUSED}/state", run_id="check")
    report = check_run(settings, opener, signing_key(args), args.sample)
    if args.json:
        print_json(report)
    else:
        print_lines(report.lines())
    return Exit.OK if report.ok else Exit.FAULTS


def _check_templates(args: argparse.Namespace, opener: "StoreOpener") -> int:
    if args.templates is None:
        raise SetupError("Give --templates, --source or both.")
    from airflow_provider_nextstream.model.rendering import RenderSettings
    from airflow_provider_nextstream.render.renderer import check_templates
    from airflow_provider_nextstream.run.templates import load_templates

    templates = load_templates(opener.open(args.templates))
    problems = check_templates(
        RenderSettings(templates=templates, renderer=args.renderer, signing_key=signing_key(args))
    )
    refusals = sum(problem.refuses for problem in problems)
    if args.json:
        print_json({"problems": problems})
    else:
        print_lines(f"{'error' if problem.refuses else 'warning'}: {problem}" for problem in problems)
        print(f"{len(templates):,} files; errors: {refusals}, warnings: {len(problems) - refusals}.")
    return Exit.WRONG_USAGE if refusals else Exit.OK


def _schema(args: argparse.Namespace, opener: "StoreOpener") -> int:
    import json

    from airflow_provider_nextstream.model.manifest import manifest_schema

    print(json.dumps(manifest_schema(), indent=2))
    return Exit.OK
