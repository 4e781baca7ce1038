"""Three templates to start from, with sample data: an invoice, a statement and a letter."""

from contextlib import suppress
from importlib.resources import files
from pathlib import Path

STARTERS = ("invoice", "statement", "letter")


def starter_files() -> dict[str, bytes]:
    """The starters as a template folder: each one's .html and .json, and the files that they share."""
    entries = sorted(files(__name__).joinpath("files").iterdir(), key=lambda entry: entry.name)
    return {entry.name: entry.read_bytes() for entry in entries}


def write_starters(folder: Path | str) -> list[Path]:
    """Copy the starters into the folder and return what was written. A file that is there already is left alone."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    written = []
    for name, content in starter_files().items():
        path = Path(folder, name)
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(content)
            written.append(path)
    return written
