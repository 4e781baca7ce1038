"""One Airflow and one browser serve all the slow tests here, and two finished DAG runs serve most of them."""

import pytest

from tests.support.runs import manifest


@pytest.fixture(scope="session")
def hostile():
    return "<img src=x onerror=\"document.title='owned'\">"


@pytest.fixture(scope="package")
def stage(tmp_path_factory, minio_server):
    from tests.support.ui import staged

    with staged(tmp_path_factory.mktemp("airflow"), minio_server) as stage:
        yield stage


@pytest.fixture(scope="package")
def invoices(stage, hostile):
    """Rendered, relayed and reconciled: 31 committed, 1 skipped and 32 dead letters."""
    site = stage.site("invoices")
    good = [manifest(number) for number in range(1, 31)]
    failing = [manifest(number, data={"fail": True}) for number in range(31, 61)]
    site.write("a.jsonl", [*good, *failing, manifest(1, job_id="again")])
    odd = [
        manifest(61, job_id=hostile, output="../61.pdf"),
        manifest(62, job_id="=1+1", output="../62.pdf"),
        manifest(63, job_id=hostile, output=f"{hostile}.pdf", metadata={hostile: hostile}),
    ]
    site.write(f"b{hostile}.jsonl", odd)
    run = stage.start("invoices", site)
    assert run.wait() == "failed"
    return run


@pytest.fixture(scope="package")
def payroll(stage):
    """In two shards. The user `outsider` may not see this DAG."""
    site = stage.site("payroll")
    site.write("a.jsonl", [manifest(number) for number in range(1, 21)])
    run = stage.start("payroll", site)
    assert run.wait() == "success"
    return run
