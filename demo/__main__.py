"""Publish invoices through a real Airflow, kill the task part-way, and show that each invoice exists once."""

import argparse
import os
import shutil
import signal
import sys
from datetime import UTC, datetime, timedelta

from airflow_provider_nextstream.starters.samples import invoice_manifests
from demo.billing import Billing, Manifests
from demo.cluster import PATIENCE, ROOT, SERVICES, AirflowCluster
from demo.dag_run import DagRun
from tests.support.servers import aws_environment, moto, wait_until

DAG_ID = "nightly_invoices"
HOME = ROOT / ".demo" / "airflow"
PDFS = ROOT / ".demo" / "invoices"
INVOICES = 1000
FLAWED_DAY_INVOICES = 60


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m demo", description=__doc__)
    parser.add_argument("--ui", action="store_true", help="print the address of Airflow's UI, and run until Ctrl-C")
    with_ui = parser.parse_args().ui
    # However the demo is ended, it stops what it started.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    for folder in (HOME, PDFS):
        shutil.rmtree(folder, ignore_errors=True)
    try:
        demonstrate(with_ui)
    except KeyboardInterrupt:
        say("\nStopped. Nothing is left running.")
        sys.exit(0 if with_ui else 130)


def demonstrate(with_ui: bool) -> None:
    say("Starting an embedded S3 and Airflow on this machine. That takes about a minute.")
    server = moto()
    use_only(server.endpoint)
    with server:
        billing = Billing(server.new_bucket("acme"))
        environment = billing.airflow_environment() | {"AIRFLOW__SCHEDULER__USE_JOB_SCHEDULE": "False"}
        services = (*SERVICES, "triggerer") if with_ui else SERVICES
        with AirflowCluster(HOME, ROOT / "dags", environment=environment, services=services) as airflow:
            if with_ui:
                say_login(airflow)
            manifests = list(invoice_manifests(INVOICES + FLAWED_DAY_INVOICES))
            publish_through_a_kill(airflow, billing, manifests[:INVOICES])
            if with_ui:
                publish_with_flaws(airflow, billing, manifests[INVOICES:])
                say_login(airflow)
                say("Press Ctrl-C to stop.")
                signal.pause()


def publish_through_a_kill(airflow: AirflowCluster, billing: Billing, manifests: Manifests) -> None:
    run = start_day(airflow, billing, manifests, days_ago=2)
    run_id = f"{DAG_ID}/render/{run.run_id}"
    say(f"Started dags/{DAG_ID}.py on {len(manifests):,} invoice manifests.")

    def part_way() -> bool:
        if billing.checkpointed(run_id) >= len(manifests) // 4:
            return True
        if run.final_state():
            give_up("the DAG run ended before the kill")
        return False

    wait_until(part_way, "the first invoices", PATIENCE, 0.25)
    run.signal("render", signal.SIGKILL)
    say(f"Killed the task with SIGKILL, {billing.checkpointed(run_id):,} invoices in. Airflow now retries it.")
    if run.wait() != "success":
        give_up("the DAG run failed")

    summary = run.xcom("render")
    totals = summary["totals"]
    say(
        f"Try {run.task('render')['try_number']} resumed after invoice {summary['fast_forwarded_by_checkpoint']:,} "
        f"and finished the other {summary['commit_receipts']:,}.\n"
    )
    for label in ("committed", "skipped", "dead_lettered"):
        say(f"  {label.replace('_', '-'):<14}{totals[label]:>6,}")
    if discrepancies := billing.discrepancies(run_id, manifests):
        give_up("; ".join(discrepancies[:10]))
    say(f"\nEach of the {len(manifests):,} invoices exists once: one object, written once, with one ledger row.")
    longest = max(manifests, key=lambda manifest: len(manifest["data"]["lines"]))
    say("Open some of them:")
    for path in billing.download([*manifests[:4], longest], PDFS):
        say(f"  {path}")


def publish_with_flaws(airflow: AirflowCluster, billing: Billing, manifests: Manifests) -> None:
    """Give the UI some dead letters to show."""
    del manifests[7]["data"]["customer"], manifests[31]["data"]["customer"]
    manifests[12]["output"] = "../elsewhere.pdf"
    say("\nA second run has three bad manifests. It publishes the rest, then fails and shows their causes.")
    start_day(airflow, billing, manifests, days_ago=1).wait()


def start_day(airflow: AirflowCluster, billing: Billing, manifests: Manifests, days_ago: int) -> DagRun:
    day = datetime.now(UTC) - timedelta(days=days_ago)
    billing.export(f"manifests/{day:%Y-%m-%d}", manifests)
    return airflow.trigger(DAG_ID, logical_date=day.isoformat())


def use_only(endpoint: str) -> None:
    """Keep this process, and those it starts, away from any real AWS account."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(aws_environment(endpoint))


def say_login(airflow: AirflowCluster) -> None:
    say(f"\n  Airflow:     {airflow.url}\n  NextStream:  {airflow.url}/plugin/nextstream")
    say(f"  Log in as admin, with the password {airflow.password}\n")


def give_up(reason: str) -> None:
    sys.exit(f"The demo failed: {reason}. Airflow's logs are in {HOME}.")


def say(text: str) -> None:
    print(text, flush=True)


if __name__ == "__main__":
    main()
