"""The keys that consumers and reports have under a state prefix."""

from hashlib import sha256

from airflow_provider_nextstream.model.run_ref import RunRef, storage_name

CONSUMER_NAMES = "consumers/names/"


def event_digest(event_id: str) -> str:
    """An event's id in a form that fits any key, header or deduplication id."""
    return sha256(event_id.encode()).hexdigest()


def consumer_key(consumer: str) -> str:
    return f"{CONSUMER_NAMES}{storage_name(consumer)}.json"


def cursor_prefix(consumer: str) -> str:
    return f"consumers/cursors/{storage_name(consumer)}/"


def cursor_key(consumer: str, run: RunRef) -> str:
    return f"{cursor_prefix(consumer)}{run.name}.json"


def idle_key(consumer: str) -> str:
    return f"consumers/idle/{storage_name(consumer)}.json.gz"


def parked_prefix(consumer: str, run_id: str | None = None) -> str:
    return f"consumers/parked/{storage_name(consumer)}/" + ("" if run_id is None else storage_name(run_id))


def parked_key(consumer: str, run: RunRef, offset: int) -> str:
    return f"{parked_prefix(consumer)}{run.name}/{offset:012}.json"


def report_prefix(run_id: str) -> str:
    return f"reports/{storage_name(run_id)}/"


def last_report_key(run_id: str) -> str:
    return f"{report_prefix(run_id)}latest.json"
