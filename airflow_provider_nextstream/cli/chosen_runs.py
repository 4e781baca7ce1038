"""The runs that a command was asked about."""

from typing import TYPE_CHECKING

from airflow_provider_nextstream.cli.output import Exit, say

if TYPE_CHECKING:
    from airflow_provider_nextstream.state.status import RunStatus
    from airflow_provider_nextstream.stores.protocol import ObjectStore


def chosen_runs(state: "ObjectStore", run_id: str | None) -> tuple[list["RunStatus"], Exit]:
    """With the least status to exit with, since a damaged run is named and left out."""
    from airflow_provider_nextstream.state.status import load_statuses

    damage: list[str] = []
    statuses = load_statuses(state, run_id, damage)
    for fault in damage:
        say(f"error: {fault}")
    if not (statuses or damage):
        say(f"There are no runs in {state.location}.")
    return statuses, Exit.WRONG_USAGE if damage else Exit.OK
