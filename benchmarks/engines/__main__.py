"""python -m benchmarks.engines [CASE ...]"""

import argparse
import cProfile
import pstats
import secrets
from pathlib import Path
from random import Random

from benchmarks.engines.cases import CASES
from benchmarks.engines.measuring import OURS, PEERS, engine, rows
from benchmarks.table import print_table

_PROFILED_DOCUMENTS = 50


def main() -> None:
    keys = [*CASES, "scaling"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.engines")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(keys)}; by default all")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="by default a fresh one")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="with no names, NextStream alone")
    parser.add_argument("--profile", action="store_true", help="profile NextStream instead of timing it")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="write each engine's PDF instead of timing it")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(keys):
        parser.error(f"unknown case: {', '.join(sorted(unknown))}")
    print(f"Seed {arguments.seed}")
    if not arguments.profile and not arguments.save:
        print_table(rows(arguments.seed, arguments.cases or keys, arguments.peers))
        return
    for key in arguments.cases or CASES:
        if key in CASES and arguments.profile:
            _profile(key, arguments.seed)
        elif key in CASES:
            _save(key, arguments.seed, [*arguments.peers, OURS], arguments.save)


def _profile(key: str, seed: int) -> None:
    make_pdf, random = engine(OURS, CASES[key]), Random(seed)
    assert make_pdf is not None
    first, *others = (CASES[key].make_data(random) for _ in range(_PROFILED_DOCUMENTS + 1))
    make_pdf(first)
    with cProfile.Profile() as profile:
        for data in others:
            make_pdf(data)
    print(f"{CASES[key].work}, {_PROFILED_DOCUMENTS} documents")
    pstats.Stats(profile).strip_dirs().sort_stats("tottime").print_stats(35).sort_stats("cumtime").print_stats(35)


def _save(key: str, seed: int, names: list[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        if make_pdf := engine(name, CASES[key]):
            (folder / f"{key}-{name.lower()}.pdf").write_bytes(make_pdf(CASES[key].make_data(Random(seed))))


main()
