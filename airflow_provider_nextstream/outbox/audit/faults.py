"""What a reconciliation's totals mean for the person who reads them."""

from collections.abc import Mapping

from airflow_provider_nextstream.model.checkpoint import RunState
from airflow_provider_nextstream.outbox.report import ControlTotals
from airflow_provider_nextstream.state.status import RunStatus


def faults_of(
    status: RunStatus, totals: ControlTotals, owed: Mapping[str, int], max_dead_letters: int, *, repaired: bool
) -> list[str]:
    """`owed` is the lag of the consumers that must be up to date."""
    repair = "The report says why they were not repaired." if repaired else "Reconcile with repair."
    too_many_letters = totals.open_dead_letters if totals.open_dead_letters > max_dead_letters else 0
    counted = [
        ("Missing documents", totals.missing, repair),
        ("Altered documents", totals.altered, "Find out who changed them. Once one is moved away, repair restores it."),
        ("Documents published but not recorded", totals.unrecorded, repair),
        ("Source lines not reached", totals.lines_not_reached, "Run it again."),
        ("Open dead letters", too_many_letters, "Mend the cause and redrive, or dismiss them."),
        ("Parked events", totals.parked_events, "Mend the cause, then relay the parked events."),
        *((f"Events not delivered to {name!r}", events, "Relay them.") for name, events in owed.items()),
    ]
    faults = [f"{what}: {count:,}. {remedy}" for what, count, remedy in counted if count]
    unfinished = [it for it in status.current if it.state is not RunState.FINISHED]
    shards = [
        ("have never run", status.missing_shards),
        ("have not seen the source as it is now", status.stale_shards),
        ("are not finished", [it.shard.index for it in unfinished if it.shard]),
    ]
    faults += [f"Shards that {what}: {', '.join(map(str, which))}. Run them." for what, which in shards if which]
    if unfinished and not status.shard_count:
        faults.append("The run is not finished. Wait for it, or run it again.")
    recorded = sum(it.committed_offset for it in status.checkpoints)
    if totals.ledger_rows != recorded and not any(it.pruned_through for it in status.checkpoints):
        faults.append(f"The ledger holds {totals.ledger_rows:,} rows, and its checkpoint counts {recorded:,}.")
    return faults
