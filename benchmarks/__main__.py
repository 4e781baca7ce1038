"""python -m benchmarks [PART ...]: every benchmark in one table. Run it on a quiet machine."""

import argparse
import secrets
import sys
from importlib import import_module

from benchmarks.table import print_table

PARTS = ("engines", "pipeline", "features", "sources", "outbox")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="by default a fresh one")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    rows = []
    for part in arguments.parts or PARTS:
        print(f"Measuring {part} with seed {arguments.seed}", file=sys.stderr)
        rows += import_module(f"benchmarks.{part}").rows(arguments.seed)
    print_table(rows)


if __name__ == "__main__":
    main()
