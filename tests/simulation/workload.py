"""What a history is made of. Each seed turns on its own few hazards, so that no hazard always hides another."""

import gzip
import itertools
import json
from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Hazards:
    store_faults: bool
    pauses: bool
    overlapping_attempts: bool
    two_runs: bool
    duplicates: bool
    shared_keys: bool
    shared_targets: bool
    overwrites: bool
    bad_lines: bool
    flaky_renderer: bool
    unstable_bytes: bool
    changing_source: bool
    changing_templates: bool
    redrives: bool

    @classmethod
    def draw(cls, random):
        chance = random.choice([0.3, 0.5, 0.8])
        return cls(*(random.random() < chance for _ in fields(cls)))

    def __str__(self):
        return ", ".join(field.name for field in fields(self) if getattr(self, field.name)) or "crashes alone"


class Workload:
    """Makes manifests. `data.document` tells one request from another, and reaches the published bytes."""

    def __init__(self, random, hazards):
        self._random, self._hazards = random, hazards
        self._made = []
        self._crowding = random.choice([0.3, 0.9])
        self._documents = itertools.count(1)

    def lines(self, most):
        return [self._line() for _ in range(self._random.randint(1, most))]

    def corrected(self, lines):
        """A file as it is exported again: mostly the same, mended, a line dropped or added."""
        kept = [{k: v for k, v in line.items() if k != "typo"} for line in lines if self._random.random() < 0.8]
        for line in self.lines(2)[1:]:
            kept.insert(self._random.randint(0, len(kept)), line)
        return kept

    def _line(self):
        random, hazards = self._random, self._hazards

        def sometimes(hazard, chance):
            return hazard and random.random() < chance

        if sometimes(hazards.duplicates and self._made, 0.25):
            return random.choice(self._made) | {"job_id": f"job-{random.randint(1, 9)}"}
        number = next(self._documents)
        line = {"job_id": f"job-{random.randint(1, 9)}", "output": f"{number}.pdf", "data": {"document": number}}
        if sometimes(hazards.shared_targets, self._crowding):
            line["output"] = f"shared-{random.randint(1, 2)}.pdf"
        if sometimes(hazards.shared_keys, 0.5):
            line["idempotency_key"] = f"key-{random.randint(1, 3)}"
        if sometimes(hazards.overwrites, 0.7):
            line["overwrite"] = True
        if sometimes(hazards.bad_lines, 0.1):
            line["typo"] = True
        elif sometimes(hazards.bad_lines, 0.1):
            line["data"]["poison"] = True
        self._made.append(line)
        return line


def is_bad(line):
    return "typo" in line or "poison" in line["data"]


def file_bytes(name, lines):
    text = "".join(json.dumps(line) + "\n" for line in lines).encode()
    return gzip.compress(text, mtime=0) if name.endswith(".gz") and lines else text
