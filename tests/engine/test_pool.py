import sys
from decimal import Decimal

import psutil
import pytest

from airflow_provider_nextstream import InProcessEngine, Manifest, RenderEngineError, RenderSettings, WorkerPoolEngine
from airflow_provider_nextstream.engine.cpus import usable_cpus
from tests.support.renderers import TRIVIAL

SETTINGS = RenderSettings(renderer=TRIVIAL)
FAULTY_WORKER = """
import sys, time
from airflow_provider_nextstream.engine.protocol import RenderResult
from airflow_provider_nextstream.engine.wire import Checked, Ready, Reply, frame
failed, forged = RenderResult("failed"), RenderResult("rendered", b"pdf", "0" * 64)
sys.stdout.buffer.write(b"".join(map(frame, [Checked(), Ready(), {replies}])))
sys.stdout.flush()
time.sleep(60)
"""


def documents(*data):
    return [Manifest(job_id=str(index), output="a.pdf", data=it) for index, it in enumerate(data)]


def workers_alive():
    return [child for child in psutil.Process().children() if "nextstream.engine" in " ".join(child.cmdline())]


def test_workers_give_the_bytes_of_the_in_process_engine_in_order():
    batch = documents(*({"total": Decimal("0.10") * n, "text": "x" * 300_000 * (n == 7)} for n in range(40)))

    with WorkerPoolEngine(SETTINGS, workers=2) as engine:
        results = engine.render_batch(batch)

    assert [it.data for it in results] == [it.data for it in InProcessEngine(SETTINGS).render_batch(batch)]
    assert {(it.status, it.pages) for it in results} == {("rendered", 1)}
    assert not engine.is_available()
    assert workers_alive() == []


def test_a_document_that_hangs_dies_or_swells_costs_only_itself():
    batch = documents({}, {"sleep": 600}, {}, {"die": True}, {}, {"allocate_mb": 900}, {})

    with WorkerPoolEngine(SETTINGS, workers=1, document_timeout=2, document_memory_mb=400) as engine:
        codes = [result.error_code for result in engine.render_batch(batch)]

    assert codes == [None, "SPEC-ENGINE-TIMEOUT", None, "SPEC-ENGINE-CRASH", None, "SPEC-ENGINE-CRASH", None]


def test_a_worker_killed_from_outside_costs_no_document():
    with WorkerPoolEngine(SETTINGS, workers=1) as engine:
        engine.template_problems()
        workers_alive()[0].kill()

        assert [result.status for result in engine.render_batch(documents(1, 2))] == ["rendered"] * 2


@pytest.mark.parametrize(
    "replies", ["Reply(1, failed)", "Reply(0, failed), Reply(0, failed)", "Reply(99, failed)", "Reply(0, forged)"]
)
def test_a_missing_repeated_or_foreign_index_or_a_wrong_digest_is_an_engine_error(replies):
    command = [sys.executable, "-c", FAULTY_WORKER.format(replies=replies)]

    with WorkerPoolEngine(SETTINGS, workers=1, command=command) as engine, pytest.raises(RenderEngineError):
        engine.render_batch(documents(1, 2))


def test_a_worker_that_ignores_sigterm_is_killed_and_reaped():
    program = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)" + FAULTY_WORKER.format(replies="")
    with WorkerPoolEngine(SETTINGS, workers=1, command=[sys.executable, "-c", program]) as engine:
        engine.template_problems()
        [worker] = workers_alive()

    assert not worker.is_running()


def test_workers_that_cannot_start_are_an_engine_error():
    engine = WorkerPoolEngine(SETTINGS, workers=1, command=[sys.executable, "-c", "raise SystemExit(7)"])

    with engine, pytest.raises(RenderEngineError, match="do not start"):
        engine.render_batch(documents(1))


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/pod/task", {"pod/cpu.max": "250000 100000", "pod/task/cpu.max": "max 100000"}, 3),
        (
            "4:cpu,cpuacct:/docker/x",
            {"cpu,cpuacct/cpu.cfs_quota_us": "50000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            1,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
    ],
)
def test_the_default_pool_size_respects_the_control_group(tmp_path, monkeypatch, membership, files, expected):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(16), raising=False)
    for name, content in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)

    assert usable_cpus(tmp_path, tmp_path / "membership") == expected
