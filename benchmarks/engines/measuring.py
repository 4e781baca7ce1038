"""Times the engines side by side."""

import sys
from collections.abc import Iterable
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from multiprocessing import get_context
from random import Random
from statistics import fmean, median
from time import process_time

from benchmarks.engines import documents
from benchmarks.engines.cases import CASES, Case, MakePdf
from benchmarks.engines.documents import Data
from benchmarks.engines.workspace import CHINESE_FONTS
from benchmarks.table import Row

OURS = "NextStream"
PEERS = ("Typst", "ReportLab", "fullbleed", "WeasyPrint", "fpdf2")

# The engines take turns, so that a busy moment on the machine falls on all of them.
_TURNS = 9
_TURN_SECONDS = 0.2
_SLOW_ENGINE_SECONDS = 2.5
_SCALING_ROWS = (2_000, 20_000)
_SCALING_LIMIT = 11


@cache
def engine(name: str, case: Case) -> MakePdf | None:
    """The engine, set up once in this process, or None if it cannot make the case's document."""
    make_pdf: MakePdf | None = import_module(f"benchmarks.engines.with_{name.lower()}").prepare(case)
    return make_pdf


def invoice_pdf(name: str, data: Data) -> bytes:
    """One `documents.invoice` from the named engine. It can be sent to a process pool."""
    make_pdf = engine(name, CASES["invoice"])
    assert make_pdf is not None
    return make_pdf(data)


def engine_seconds(name: str, seed: int, count: int = 30) -> float:
    """The CPU for so many invoices, after one to warm up."""
    random = Random(seed)
    first, *others = (documents.invoice(random) for _ in range(count + 1))
    make_pdf = partial(invoice_pdf, name)
    make_pdf(first)
    return sum(_cpu_seconds(make_pdf, data) for data in others)


def rows(seed: int, keys: Iterable[str] = (*CASES, "scaling"), peers: Iterable[str] = PEERS) -> list[Row]:
    table = []
    with ExitStack() as stack:
        # A process for each engine, as in real use: in a shared one, each is slowed by the heap that the others leave.
        homes = {name: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for name in (OURS, *peers)}
        for key in keys:
            if key == "scaling":
                table.append(homes[OURS].submit(_scaling_row, seed).result())
            elif key == "chinese" and not all(path.exists() for path in CHINESE_FONTS):
                print("Chinese is left out: install fonts-noto-cjk.", file=sys.stderr)
            else:
                table += _case_rows(CASES[key], seed, homes)
    return table


@dataclass
class _Entrant:
    """An engine's figures so far. Each draws the same run of documents, and sees none of them twice."""

    name: str
    case: Case
    home: Executor
    random: Random
    kilobytes: float
    turns: list[list[float]] = field(default_factory=list)

    def take_turn(self) -> None:
        if sum(map(sum, self.turns)) <= _SLOW_ENGINE_SECONDS or len(self.turns) < 2:
            self.turns.append(self.home.submit(_turn, self.name, self.case.key, self.random.getrandbits(64)).result())

    @property
    def milliseconds(self) -> float:
        return 1000 * median(map(fmean, self.turns))


def _turn(name: str, key: str, seed: int) -> list[float]:
    make_pdf, random = engine(name, CASES[key]), Random(seed)
    assert make_pdf is not None
    times: list[float] = []
    while sum(times) < _TURN_SECONDS:
        times.append(_cpu_seconds(make_pdf, CASES[key].make_data(random)))
    return times


def _first_pdf(name: str, key: str, data: Data) -> bytes | None:
    make_pdf = engine(name, CASES[key])
    return make_pdf(data) if make_pdf else None


def _enter(name: str, case: Case, seed: int, home: Executor) -> _Entrant | None:
    """Warm the engine up on one document, and check that document's text."""
    from benchmarks.engines.text_check import difference

    random = Random(seed)
    data = case.make_data(random)
    pdf = home.submit(_first_pdf, name, case.key, data).result()
    if pdf is None:
        return None
    if fault := difference(case, data, pdf):
        if name == OURS:
            raise AssertionError(f"{case.work}: NextStream's text is wrong with seed {seed}: {fault}")
        print(f"{case.work}: {name} is left out, as its text differs: {fault}", file=sys.stderr)
        return None
    return _Entrant(name, case, home, random, len(pdf) / 1000)


def _case_rows(case: Case, seed: int, homes: dict[str, Executor]) -> list[Row]:
    entrants = {name: entrant for name, home in homes.items() if (entrant := _enter(name, case, seed, home))}
    for _ in range(_TURNS):
        for entrant in entrants.values():
            entrant.take_turn()
    ours = entrants.pop(OURS)
    times = {name: entrant.milliseconds for name, entrant in entrants.items()}
    sizes = {name: entrant.kilobytes for name, entrant in entrants.items()}
    if not entrants:
        return [Row(case.work, ours.milliseconds, {}, "CPU ms", "", None)]
    fastest = min(times, key=times.__getitem__)
    fast_enough = ours.milliseconds * case.times_faster <= times[fastest]
    return [
        Row(case.work, ours.milliseconds, times, "CPU ms", f"1/{case.times_faster} of {fastest}", fast_enough),
        Row(case.work, ours.kilobytes, sizes, "file kB", f"at most {fastest}", ours.kilobytes <= sizes[fastest]),
    ]


def _scaling_row(seed: int) -> Row:
    random = Random(seed)
    make_pdf = engine(OURS, CASES["invoice"])
    assert make_pdf is not None
    make_pdf(documents.invoice(random))
    few, many = _SCALING_ROWS
    small, large = (
        median(_cpu_seconds(make_pdf, documents.invoice(random, count)) for _ in range(3)) for count in (few, many)
    )
    work = f"{many:,} rows ({large:.2f} s) against {few:,} ({small:.2f} s)"
    return Row(work, large / small, {}, "times the CPU", f"at most {_SCALING_LIMIT}", large / small <= _SCALING_LIMIT)


def _cpu_seconds(make_pdf: MakePdf, data: Data) -> float:
    start = process_time()
    make_pdf(data)
    return process_time() - start
