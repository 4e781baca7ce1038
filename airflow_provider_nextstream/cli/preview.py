"""Rendering one local template, once or whenever it changes."""

import argparse
import codecs
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from airflow_provider_nextstream.cli.keys import signing_key
from airflow_provider_nextstream.cli.output import Exit, print_lines, say
from airflow_provider_nextstream.model.errors import DocumentError, SetupError, StreamError
from airflow_provider_nextstream.model.manifest import Manifest
from airflow_provider_nextstream.model.parsing import parse_json
from airflow_provider_nextstream.model.rendering import RenderSettings
from airflow_provider_nextstream.render.renderer import Renderer, check_templates
from airflow_provider_nextstream.run.preflight import check_template_problems
from airflow_provider_nextstream.run.templates import is_template_file, template_files
from airflow_provider_nextstream.stores.local import LocalStore

_WATCH_SECONDS = 0.2


class _LazyFolder(Mapping[str, bytes]):
    """Reads only what is asked for, since a previewed file may lie in a home folder, and notes what that was."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._store = folder, LocalStore(folder)
        self.seen: dict[Path, object] = {}

    def __getitem__(self, key: str) -> bytes:
        self.watch(self._folder / key)
        held = self._store.read(key) if is_template_file(self._store, key) else None
        if held is None:
            raise KeyError(key)
        return held.data

    def __iter__(self) -> Iterator[str]:
        return (info.key for info in template_files(self._store))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def watch(self, path: Path) -> None:
        self.seen.setdefault(path, _version(path))

    def has_changed(self) -> bool:
        return any(_version(path) != version for path, version in self.seen.items())


def preview(args: argparse.Namespace) -> int:
    folder, template = (args.templates or args.template.parent).resolve(), args.template
    if not template.is_file() or not template.parent.resolve().is_relative_to(folder):
        raise SetupError(f"{template} is not a file in {folder}.")
    if args.output.suffix.lower() != ".pdf":
        raise SetupError("The output's name must end in .pdf.")
    name = (template.parent.resolve() / template.name).relative_to(folder).as_posix()
    if not args.watch:
        _render(args, _LazyFolder(folder), name)
        return Exit.OK
    say("Watching for changes. Ctrl-C ends it.")
    try:
        while True:
            files = _LazyFolder(folder)
            try:
                _render(args, files, name)
            except (StreamError, FileNotFoundError) as error:
                say(f"error: {error}")
            while not files.has_changed():
                time.sleep(_WATCH_SECONDS)
    except KeyboardInterrupt:
        return Exit.OK


def _render(args: argparse.Namespace, files: _LazyFolder, name: str) -> None:
    data_file = args.data or args.template.with_suffix(".json")
    files.watch(data_file)
    files.watch(args.template)
    data = _read_data(data_file) if args.data or data_file.is_file() else None
    key = signing_key(args)
    settings = RenderSettings(templates=files, renderer=args.renderer, watermark=args.watermark, signing_key=key)
    check_template_problems(check_templates(settings, [name]))
    manifest = Manifest(
        job_id="preview",
        output=args.output.name,
        template=name,
        data=data,
        locale=args.locale,
        conformance=args.conformance,
        signature=key is not None,
    )
    pdf = Renderer(settings).render(manifest)
    args.output.write_bytes(pdf.data)
    print_lines([f"Wrote {args.output}: {pdf.pages} page{'s' * (pdf.pages != 1)}, {len(pdf.data) / 1000:,.0f} kB."])


def _read_data(path: Path) -> Any:
    try:
        return parse_json(path.read_bytes().removeprefix(codecs.BOM_UTF8), object)
    except DocumentError as error:
        raise SetupError(f"{path}: {error}") from None


def _version(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
