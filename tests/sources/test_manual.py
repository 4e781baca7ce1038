import re
import shlex
from pathlib import Path

from pypdf import PdfReader

from airflow_provider_nextstream.cli import main

PAGE = (Path(__file__).parents[2] / "docs" / "sources.md").read_text(encoding="utf-8")


def test_the_first_example_gives_its_invoices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL):
        Path(name).parent.mkdir()
        Path(name).write_text(content, encoding="utf-8")
    [command] = re.findall(r"```sh\nnextstream (.*?)```", PAGE, re.DOTALL)
    assert main(shlex.split(command.replace("\\\n", ""))) == 0
    assert sorted(map(str, Path("out").glob("*/*.pdf"))) == ["out/0042/INV-1001.pdf", "out/0077/INV-1002.pdf"]
    text = PdfReader("out/0042/INV-1001.pdf").pages[0].extract_text()
    assert " ".join(text.split()) == "Invoice INV-1001 for Sample Ltd Widget €19.90 Delivery €4.50 Total €24.40"
