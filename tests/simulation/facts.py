"""What a finished history left behind: the ledgers as a user reads them, and the writes as the bucket saw them."""

import json
from collections import defaultdict
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from airflow_provider_nextstream.state.checkpoints import Checkpoints
from airflow_provider_nextstream.state.dead_letters import DeadLetters
from airflow_provider_nextstream.state.ledger import Ledger
from airflow_provider_nextstream.stream.stamp import Stamp


class Publication(NamedTuple):
    """One write of one object."""

    target: str
    sha256: str
    publication_id: str
    replaced: bool
    attempt: object
    document: int
    key: str | None
    overwrite: bool
    templates: str


class RunFacts:
    def __init__(self, run, state):
        self.run = run
        self.checkpoint = Checkpoints(state).load(run.run_id)
        self.rows = [row for segment in Ledger(state, self.checkpoint).segments(depth=1) for row in segment.rows]
        self.letters = DeadLetters(state, self.checkpoint, depth=1).all(include_resolved=True)
        self.open_letters = [letter for letter in self.letters if letter.resolution is None]
        self.committed = [row for row in self.rows if row.status == "committed"]

    def last_reading(self, name):
        """The first rows about each line, from the last time that the file was read afresh."""
        rows = [row for row in self.rows if row.source_file == name and not row.repeat]
        starts = [index for index, row in enumerate(rows) if row.source_line == 1]
        return rows[starts[-1] :] if starts else rows

    @cached_property
    def lines(self):
        """Each line that is in the source now, with its first row, in the run's order."""
        pairs = [
            pair for name, lines in self.run.files.items() for pair in zip(lines, self.last_reading(name), strict=False)
        ]
        return sorted(pairs, key=lambda pair: pair[1].source_offset)


class Facts:
    def __init__(self, world):
        self.world, self.hazards = world, world.hazards
        self.state = world.bucket.folder("state/")
        self.runs = [RunFacts(run, self.state) for run in world.runs]
        self.committed = [row for run in self.runs for row in run.committed]
        self.announced = {row.publication_id for row in self.committed}
        self.asked_for = {line["data"]["document"] for run in self.runs for line, _ in run.lines}
        self.publications = [_publication(write) for write in world.bucket.writes if write.key.startswith("target/")]
        self.by_target = defaultdict(list)
        for publication in self.publications:
            self.by_target[publication.target].append(publication)

    def key_went_elsewhere(self, key, target):
        """Whether an explicit key was announced for another target, which makes this one a duplicate."""
        return any(row.idempotency_key == key and row.target != target for row in self.committed)


def _publication(write):
    page = json.loads(write.data)
    del page["salt"]
    digest, stamp = sha256(write.data).hexdigest(), Stamp.parse(write.metadata)
    return Publication(f"s3://bucket/{write.key}", digest, stamp.publication_id, write.replaced, write.attempt, **page)
