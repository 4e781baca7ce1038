import csv
import io
import json

import pytest

from airflow_provider_nextstream.cli import main
from tests.support.outbox import SECRET, webhook
from tests.support.runs import manifest


@pytest.fixture
def nextstream(site, capsys):
    """Runs a command on a run with two documents and a dead letter. Gives status, output and error output."""
    site.write("a.jsonl", [manifest(1), manifest(2, job_id="@bad\x1b[2J", data={"fail": True}), manifest(3)])
    site.run()

    def command(line, *more):
        status = main([*line.split(), *more, "--state", f"{site.root}/state"])
        return status, *capsys.readouterr()

    return command


def offsets(result):
    assert result[0] == 0
    return [json.loads(line)["source_offset"] for line in result[1].splitlines()]


def test_relay_prints_what_is_new_and_can_be_rewound(nextstream):
    assert json.loads(nextstream("relay --consumer c --lag")[1])["events"] == 3
    assert offsets(nextstream("relay --consumer c")) == [1, 2, 3]
    assert offsets(nextstream("relay --consumer c")) == []
    assert offsets(nextstream("relay --consumer c --run-id run --rewind 1")) == []
    assert offsets(nextstream("relay --consumer c --status committed")) == [3]
    assert offsets(nextstream("relay --consumer c --forget")) == []
    assert offsets(nextstream("relay --consumer c")) == [1, 2, 3]


def test_relay_tells_a_refusal_from_a_wrong_setup(nextstream, monkeypatch):
    with webhook() as server:
        relay = f"relay --consumer c --sink {server.url}"
        assert nextstream(relay)[0] == 2
        monkeypatch.setenv("NEXTSTREAM_WEBHOOK_SECRET", SECRET)
        server.answers += [(422, {}), (422, {})]

        status, _, said = nextstream(relay)
        assert (status, server.events) == (1, [])
        assert "'inv-1'" in said
        assert nextstream(relay, "--park")[0] == 1
        assert nextstream(relay, "--parked")[0] == 0

    assert [it["source_offset"] for it in server.events] == [2, 3, 1]


@pytest.mark.parametrize(
    "line",
    [
        "relay --consumer c --run-id absent",
        "relay --consumer c --rewind 5",
        "relay --consumer absent --forget",
        "relay --consumer c --sink sns:topic",
        "reconcile --run-id absent",
        "dead-letters --run-id absent",
        "dismiss --run-id run --reason Why",
    ],
)
def test_wrong_usage_is_status_2(nextstream, line):
    status, output, said = nextstream(line)
    assert (status, output, said[:6]) == (2, "", "error:")


def test_dead_letters_in_each_form(nextstream):
    status, table, _ = nextstream("dead-letters --run-id run")
    assert status == 1
    assert "1 x SPEC-RENDER-EXCEPTION" in table
    assert "@bad\\x1b[2J at a.jsonl:2" in table
    assert json.loads(nextstream("dead-letters --json")[1])["records"][0]["source_offset"] == 2
    [row] = csv.DictReader(io.StringIO(nextstream("dead-letters --csv")[1]))
    assert (row["job_id"], row["state"]) == ("'@bad\x1b[2J", "open")


def test_from_damage_to_a_pruned_run(nextstream, site):
    site.target.delete("1.pdf")
    status, output, _ = nextstream("reconcile --run-id run --json")
    assert (status, json.loads(output)["totals"]["missing"]) == (1, 1)

    assert nextstream("dismiss --run-id run --offset 2 --reason Cancelled")[0] == 0
    assert nextstream("dead-letters --run-id run")[:2] == (0, "")
    assert "dismissed: Cancelled" in nextstream("dead-letters --run-id run --all")[1]
    status, output, _ = nextstream("reconcile --run-id run --repair")
    assert (status, output.splitlines()[-1]) == (0, "Run 'run' reconciles.")

    assert "would be pruned" in nextstream("prune --older-than 0d")[1]
    assert site.rows()
    assert json.loads(nextstream("prune --older-than 0h --delete --json")[1])["kept_because"] is None
    assert (site.rows(), len(site.published())) == ([], 2)


@pytest.mark.parametrize("damaged", ["checkpoints/", "consumers/cursors/"])
def test_a_damaged_run_holds_back_no_other(nextstream, site, damaged):
    nextstream("relay --consumer mailer")
    [record] = site.state.list(damaged)
    site.write(record.key, b"{", site.state)
    site.write("a.jsonl", [manifest(4)])
    site.run(run_id="later")

    assert json.loads(nextstream("relay --consumer mailer --lag")[1])["runs"] == {"later": 1}
    status, out, err = nextstream("relay --consumer mailer")
    assert (status, json.loads(out)["job_id"]) == (1, "inv-4")
    assert f"{record.key} is damaged" in err
    assert nextstream("relay --consumer mailer --lag")[0] == 2


@pytest.mark.parametrize("command", ["status", "ledger", "dead-letters"])
def test_a_damaged_checkpoint_hides_no_other_run(nextstream, site, command):
    site.write("checkpoints/stray.json", b"{}", site.state)

    status, out, err = nextstream(command)

    assert (status, "run" in out, "stray.json is damaged" in err) == (2, True, True)


@pytest.mark.parametrize("sink", ["invoices.fifo", "state/checkpoints"])
def test_a_sink_that_is_a_folder_by_mistake_swallows_no_event(nextstream, site, monkeypatch, sink):
    monkeypatch.chdir(site.root)

    assert nextstream("relay --consumer mailer --sink", sink)[0] == 2
    assert offsets(nextstream("relay --consumer mailer")) == [1, 2, 3]


def test_a_mistyped_state_is_not_taken_for_an_idle_one(tmp_path, capsys):
    assert main(["relay", "--consumer", "mailer", "--state", str(tmp_path)]) == 0
    assert "There are no runs in" in capsys.readouterr().err


def test_a_mistyped_consumer_is_not_said_to_be_rewound(nextstream):
    nextstream("relay --consumer mailer")

    status, _, err = nextstream("relay --consumer Mailer --rewind")

    assert (status, "no consumer 'Mailer'" in err) == (2, True)
