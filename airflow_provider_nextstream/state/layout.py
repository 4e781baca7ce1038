"""The keys under a state prefix."""

from airflow_provider_nextstream.model.run_ref import RunRef

CHECKPOINTS = "checkpoints/"
MARKS = "marks/"


def checkpoint_key(run: RunRef) -> str:
    return f"{CHECKPOINTS}{run.name}.json"


def run_prefix(run: RunRef) -> str:
    return f"runs/{run.name}/"


def attempts_prefix(run: RunRef) -> str:
    return f"{run_prefix(run)}attempts/"


def settings_key(run: RunRef, epoch: int) -> str:
    return f"{attempts_prefix(run)}{epoch:06}.json"


def plan_key(run: RunRef, epoch: int) -> str:
    return f"{attempts_prefix(run)}{epoch:06}.files.json.gz"


def pruned_counts_key(run: RunRef, pruned_through: int) -> str:
    return f"{run_prefix(run)}pruned/{pruned_through:09}.json.gz"


def ledger_prefix(run: RunRef) -> str:
    return f"{run_prefix(run)}ledger/"


def dead_letter_prefix(run: RunRef) -> str:
    return f"{run_prefix(run)}dead-letters/"


def segment_name(epoch: int, number: int) -> str:
    return f"{epoch:06}-{number:09}.json.gz"
