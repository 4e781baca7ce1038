"""What must hold after every history. Each exception made here is a limit that docs/guarantees.md states."""

import json
from collections import Counter, defaultdict
from itertools import pairwise

from airflow_provider_nextstream.model.errors import (
    FencedError,
    ObjectChangedError,
    RunInterruptedError,
    StoreError,
)
from airflow_provider_nextstream.state.marks import Marks
from tests.simulation.facts import Facts
from tests.simulation.workload import is_bad
from tests.simulation.world import World


def the_checkpoint_never_goes_back(world):
    bodies = defaultdict(list)
    for write in world.bucket.writes:
        if write.key.startswith("state/checkpoints/"):
            bodies[write.key].append(json.loads(write.data))
    for old, new in (pair for history in bodies.values() for pair in pairwise(history)):
        assert new["revision"] == old["revision"] + 1, f"revision {new['revision']} follows {old['revision']}"
        assert new["committed_offset"] >= old["committed_offset"], "the offset fell"
        closed = len(new["attempts"]) - 1
        assert new["attempts"][:closed] == old["attempts"][:closed], "an attempt that was taken over wrote again"


def an_attempt_fails_only_for_a_cause(world):
    for attempt in world.attempts:
        error = attempt.error
        if isinstance(error, FencedError):
            writes = world.bucket.writes[: attempt.writes_before_its_end]
            swaps = [it for it in writes if it.key.startswith("state/checkpoints/") and it.attempt.run is attempt.run]
            assert swaps[-1].attempt is not attempt, f"{attempt} was fenced by nobody"
        elif isinstance(error, RunInterruptedError):
            assert attempt.stop.is_set(), f"{attempt} stopped unasked"
        elif error is not None:
            cause = error.__cause__ or error
            replaced = isinstance(cause, ObjectChangedError) and world.hazards.changing_source and not attempt.calm
            assert replaced or (isinstance(cause, StoreError) and attempt.link.gave_errors), f"{attempt}: {cause!r}"


def each_offset_has_one_outcome(facts):
    for run in facts.runs:
        checkpoint, totals = run.checkpoint, run.checkpoint.totals
        assert checkpoint.state == "finished", f"the run is {checkpoint.state}"
        assert [row.source_offset for row in run.rows] == list(range(1, checkpoint.committed_offset + 1))
        counted = Counter(committed=totals.committed, skipped=totals.skipped, dead_lettered=totals.dead_lettered)
        assert Counter(row.status.value for row in run.rows) == counted, "the totals are not the ledger's"
        assert totals.open_dead_letters == len(run.open_letters), "the open dead letters are miscounted"
        failed = [row.source_offset for row in run.rows if row.status == "dead_lettered"]
        assert [letter.source_offset for letter in run.letters] == failed, "the dead letters are not the ledger's"
        assert checkpoint.keyed_state.get("rows", 0) == len(run.rows), "the hook did not count each row once"
        read = {}
        for row in run.rows:
            if row.error_code == "SPEC-SOURCE-MISSING":  # once it is back, the file starts again in its old place
                read = {position: file for position, file in read.items() if file != row.source_file}
            elif not row.repeat:
                assert row.source_position not in read, "a line was read twice"
                read[row.source_position] = row.source_file


def every_source_line_is_accounted_for(facts):
    for run in facts.runs:
        for name, lines in run.run.files.items():
            found = [(row.source_line, row.job_id) for row in run.last_reading(name)]
            wanted = [(number, line["job_id"]) for number, line in enumerate(lines, 1)]
            assert found == wanted or not lines, f"{name} has rows {found}"
        for line, row in run.lines:
            assert is_bad(line) or _is_served(facts, run, line, row), f"offset {row.source_offset} got no document"


def _is_served(facts, run, line, row):
    published = facts.by_target[row.target]
    if any(it.document == line["data"]["document"] and it.publication_id in facts.announced for it in published):
        return True
    if facts.key_went_elsewhere(line.get("idempotency_key"), row.target):
        return True
    if any((it.source_file, it.source_line) == (row.source_file, row.source_line) for it in run.open_letters):
        return True
    firsts = (it for it in run.rows if not it.repeat)
    later = {(it.source_file, it.source_line) for it in firsts if it.source_position > row.source_position}
    return any(it.target == row.target and it.receipt and (it.source_file, it.source_line) in later for it in run.rows)


def only_bad_lines_and_true_conflicts_stay_dead_letters(facts):
    for run in facts.runs:
        open_at = {(letter.source_file, letter.source_line): letter for letter in run.open_letters}
        for line, row in run.lines:
            letter = open_at.get((row.source_file, row.source_line))
            if letter and not is_bad(line):
                assert letter.last_error_code == "SPEC-COMMIT-409", f"offset {letter.source_offset} is still open"
                others = [it for it in facts.by_target[row.target] if it.document != line["data"]["document"]]
                assert others and not line.get("overwrite"), f"offset {letter.source_offset} conflicts with itself"


def no_object_is_replaced_without_overwrite(facts):
    for it in facts.publications:
        assert it.overwrite or not it.replaced, f"{it.attempt} replaced {it.target}"


def nothing_is_published_twice(facts):
    for published in facts.by_target.values():
        for old, new in pairwise(published):
            assert (old.document, old.templates) != (new.document, new.templates), f"{new.attempt} redid {new.target}"
    for run in facts.runs:
        events = Counter((row.idempotency_key, row.publication_id) for row in run.committed)
        if not facts.hazards.two_runs:
            assert set(events.values()) <= {1}, f"announced twice: {events.most_common(1)}"
        targets = defaultdict(set)
        for row in run.committed:
            targets[row.idempotency_key].add(row.target)
        assert all(len(it) == 1 for it in targets.values()), "one key was announced for two targets"


def every_event_tells_of_one_write(facts):
    writes = {it.publication_id: it for it in facts.publications}
    assert len(writes) == len(facts.publications), "two writes share a publication id"
    for row in facts.committed:
        write = writes.get(row.publication_id)
        assert write and (write.target, write.sha256) == (row.target, row.receipt.sha256), f"{row.event_id} is false"
    rows = {row.event_id: row for run in facts.runs for row in run.rows}
    emitted = [event for attempt in facts.world.attempts for event in attempt.emitted]
    assert len({event.event_id for event in emitted}) == len(emitted), "an event was emitted twice"
    for event in emitted:
        assert rows.get(event.event_id) == event, f"{event.event_id} was emitted and is not in the ledger"


def every_published_job_has_its_event(facts):
    hazards = facts.hazards
    one_writer = not (hazards.two_runs or hazards.changing_source or hazards.changing_templates)
    for target, published in facts.by_target.items():
        # A write that another run, file or template replaced before its checkpoint is never told of.
        for it in published if one_writer else published[-1:]:
            excused = it.document not in facts.asked_for or facts.key_went_elsewhere(it.key, target)
            assert excused or it.publication_id in facts.announced, f"{it.attempt} wrote {target} with no event"


def the_last_overwrite_stands(facts):
    if facts.hazards.two_runs:
        return
    [run] = facts.runs
    in_order = sorted(run.rows, key=lambda row: row.source_position)  # a file that is put back keeps its place
    last_offsets = {row.target: row.source_offset for row in in_order if not row.repeat}
    missing = {it.source_file for it in run.open_letters if it.last_error_code == "SPEC-SOURCE-MISSING"}
    for line, row in run.lines:
        is_last = last_offsets[row.target] == row.source_offset
        if is_last and line.get("overwrite") and not is_bad(line) and "idempotency_key" not in line:
            held = facts.by_target[row.target][-1]
            is_missed = row.source_file in missing
            is_fresh = held.document == line["data"]["document"] and (
                is_missed or held.templates == facts.world.templates
            )
            assert is_fresh or held.document not in facts.asked_for, f"{held.attempt} left {row.target} stale"


def every_commit_is_marked(facts):
    for run in facts.runs:
        marks = Marks(facts.state, run.run.scope)
        for row in run.committed:
            assert marks.is_committed(row.idempotency_key), f"{row.event_id} has no mark"


_OF_THE_WORLD = (the_checkpoint_never_goes_back, an_attempt_fails_only_for_a_cause)
_OF_THE_FACTS = (
    each_offset_has_one_outcome,
    every_source_line_is_accounted_for,
    only_bad_lines_and_true_conflicts_stay_dead_letters,
    no_object_is_replaced_without_overwrite,
    nothing_is_published_twice,
    every_event_tells_of_one_write,
    every_published_job_has_its_event,
    the_last_overwrite_stands,
    every_commit_is_marked,
)


def play_and_judge(seed):
    """The world, and what each broken invariant says, by its name."""
    world = World(seed).play()
    broken = _judge(_OF_THE_WORLD, world)
    return world, broken or _judge(_OF_THE_FACTS, Facts(world))


def _judge(invariants, subject):
    broken = {}
    for invariant in invariants:
        try:
            invariant(subject)
        except AssertionError as error:
            broken[invariant.__name__] = str(error)
    return broken
