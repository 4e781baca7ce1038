import json
import os
import pty
import re
import signal
import subprocess
import sys

import pytest

from airflow_provider_nextstream.cli import main
from tests.support.renderers import TRIVIAL
from tests.support.runs import Site, manifest
from tests.support.servers import wait_until

COMMAND = [sys.executable, "-m", "airflow_provider_nextstream.cli"]


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def nextstream(capfd):
    def call(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capfd.readouterr()

    return call


def state_of(site, run_id="run"):
    return "--state", f"{site.root}/state", "--run-id", run_id


def run_of(site, run_id="run"):
    places = ("--source", f"{site.root}/source", "--target", f"{site.root}/target")
    return "run", *places, *state_of(site, run_id), "--renderer", TRIVIAL, "--workers", "0"


def test_run_ledger_and_status_agree(site, nextstream):
    site.write("a.jsonl", [manifest(1), manifest(2, colour="red")])

    status, out, err = nextstream(*run_of(site), "--json")
    assert (status, json.loads(out)["commit_receipts"], json.loads(out)["dead_lettered"]) == (1, 1, 1)
    assert "nextstream dead-letters" in err

    rows = list(map(json.loads, nextstream("ledger", *state_of(site))[1].splitlines()))
    assert [(row["status"], row["source_file"], row["source_line"]) for row in rows] == [
        ("committed", "a.jsonl", 1),
        ("dead_lettered", "a.jsonl", 2),
    ]
    status, out, _ = nextstream("status", *state_of(site), "--json")
    assert (status, json.loads(out)["state"], json.loads(out)["totals"]["open_dead_letters"]) == (1, "finished", 1)
    assert nextstream("redrive", *state_of(site))[0] == 1
    assert nextstream(*run_of(site), "--max-dead-letters", 1)[0] == 0


def test_a_run_id_cannot_drive_the_terminal(site, nextstream):
    site.write("a.jsonl", [manifest(1)])
    assert nextstream(*run_of(site, "[bold]\x1b[2J"))[0] == 0

    out = nextstream("status", "--state", f"{site.root}/state")[1]

    assert "[bold]\\x1b[2J  finished" in out


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (["--source", "nowhere"], "nowhere"),
        (["--shard", "2/2"], "Shards count from 0"),
        (["--renderer", "no.such:thing"], "cannot be imported"),
        (["--signing-key", "absent.p12"], "absent.p12"),
        (["--target", "gs://bucket"], "s3://bucket/prefix/"),
    ],
)
def test_a_mistake_is_a_message(site, nextstream, extra, words):
    site.write("a.jsonl", [manifest(1)])

    status, _, err = nextstream(*run_of(site), *extra)

    assert status == 2
    assert words in err


def test_check_names_bad_lines_and_writes_nothing(site, nextstream, tmp_path):
    site.write("a.jsonl", [manifest(1), b"{", manifest(1, data={}), manifest(2, data={"fail": True})])

    status, out, _ = nextstream("check", "--source", f"{site.root}/source", "--renderer", TRIVIAL, "--workers", 0)

    assert status == 1
    assert [line.split()[:2] for line in out.splitlines()[:3]] == [
        ["a.jsonl:2:", "SPEC-MANIFEST-INVALID"],
        ["a.jsonl:3:", "SPEC-COMMIT-409"],
        ["a.jsonl:4:", "SPEC-RENDER-EXCEPTION"],
    ]
    assert os.listdir(tmp_path) == ["source"]


def test_check_names_a_template_fault_with_its_line(site, nextstream):
    site.write("t.html", b"<p>\n{% if %}", site.templates)

    status, out, _ = nextstream("check", "--templates", site.templates.location)

    assert status == 2
    assert "error: t.html:2:" in out


def test_preview_watches_what_the_template_uses(tmp_path):
    (tmp_path / "t.html").write_text('<link rel="stylesheet" href="s.css"><p>{{ name }}</p>')
    (tmp_path / "t.json").write_text('{"name": "Ada"}')
    (tmp_path / "s.css").write_text("p { color: red }")
    command = [*COMMAND, "preview", "t.html", "-o", "t.pdf", "--watch"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "1 page" in process.stdout.readline()
            (tmp_path / "s.css").write_text("p { break-after: page } p::after { content: 'x' }")
            (tmp_path / "t.html").write_text('<link rel="stylesheet" href="s.css"><p>{{ name }}</p><p>Two</p>')
            wait_until(lambda: "2 pages" in process.stdout.readline(), "the second rendering")
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_ctrl_c_on_a_terminal_checkpoints_and_says_how_to_resume(site, nextstream):
    site.write("a.jsonl", [manifest(number, data={"sleep": 0.005}) for number in range(5000)])
    terminal, their_end = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "160", "TTY_INTERACTIVE": "1"}
    with subprocess.Popen([*COMMAND, *run_of(site)], stderr=their_end, env=environment) as process:
        os.close(their_end)
        shown = b""
        while not re.search(rb"[1-9]\d* committed", shown):
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        while b"same run id" not in shown:
            shown += os.read(terminal, 4096)
    os.close(terminal)

    assert process.returncode == 3
    assert "━".encode() in shown
    assert 0 < len(site.rows()) < 5000
    assert nextstream("status", *state_of(site))[0] == 3


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], ["msgspec", "rich", "botocore"]), (["status", "--state", "."], ["fpdf", "jinja2", "airflow"])],
)
def test_a_command_loads_only_what_it_needs(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}

    assert "argparse" in loaded
    assert not loaded.intersection(unwanted)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (["--source", "nowhere"], "matches no source file"),
        (["--target", "s3:/acme/out"], "two slashes"),
        (["--target", "~no-such-user/out"], "not a usable path"),
        (["--document-timeout", "inf"], "finite number"),
        (["--watermark", "Entwurf \udcfc"], "UTF-8"),
        (["--target", " s3://acme/out"], "two slashes"),
        (["--output-key", "/out/{no}.pdf"], "output_key starts with a slash"),
        (["--template", "templates/t.html"], "has no template 'templates/t.html'"),
    ],
)
def test_a_mistake_in_the_set_up_costs_no_document_and_is_told_in_json(site, nextstream, monkeypatch, mistake, cause):
    monkeypatch.chdir(site.root)
    site.write("a.csv", b"no\n1\n")
    site.write("t.html", b"<p>{{ no }}</p>", site.templates)
    command = "run --source source --templates templates --target target --template t.html --output-key {no}.pdf"

    status, out, _ = nextstream(*command.split(), *state_of(site), "--workers", 0, "--json", *mistake)

    assert (status, json.loads(out)["error"], site.rows()) == (2, "SetupError", [])
    assert cause in json.loads(out)["message"]
