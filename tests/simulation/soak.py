"""Play many histories, or show one: python -m tests.simulation.soak [--first N] [--count N] [--show SEED]"""

import argparse
import sys
import time
from collections import Counter

from tests.simulation.facts import Facts
from tests.simulation.invariants import play_and_judge


def soak(seeds):
    happened, failed, attempts = Counter(), 0, 0
    for seed in seeds:
        try:
            world, broken = play_and_judge(seed)
        except Exception as error:
            error.add_note(f"In the history of seed {seed}.")
            raise
        happened += world.happened
        attempts += len(world.attempts)
        failed += bool(broken)
        for name, message in broken.items():
            print(f"seed {seed}: {name}: {message} [{world.hazards}]", flush=True)
    del happened[None]
    print(", ".join(f"{name}: {count:,}" for name, count in happened.most_common()))
    print(f"{len(seeds):,} histories, {attempts:,} attempts, {failed:,} failed, {time.process_time():.0f} s of CPU")
    return bool(failed)


def show(seed):
    world, broken = play_and_judge(seed)
    print(f"Hazards: {world.hazards}")
    for seconds, text, happening in world.trace:
        print(f"{seconds:8.3f} {text}{f' <{happening}>' if happening else ''}")
    facts = Facts(world)
    for it in facts.publications:
        print(f"{it.attempt} wrote document {it.document} ({it.templates}) to {it.target} as {it.publication_id}")
    for row in (row for run in facts.runs for row in run.rows):
        outcome = row.error_code or row.publication_id or row.status
        print(row.run_id, row.source_offset, row.source_position, row.source_file, row.target, outcome, *row.supersedes)
    print(broken or "Every invariant holds.")
    return bool(broken)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=10_000, help="how many histories")
    parser.add_argument("--show", type=int, metavar="SEED", help="print this one history, request by request")
    options = parser.parse_args()
    return soak(range(options.first, options.first + options.count)) if options.show is None else show(options.show)


if __name__ == "__main__":
    sys.exit(main())
