"""The geometry of the throughput chart, in percent of its width and height."""

import math
from datetime import datetime
from typing import NamedTuple

from airflow_provider_nextstream.plugin.throughput import Throughput

_MOST_BARS = 60


class Bar(NamedTuple):
    left: float
    width: float
    height: float
    per_second: float


class Chart(NamedTuple):
    bars: list[Bar]
    ceiling: float  # documents a second at full height
    pauses: list[float]
    start: datetime
    end: datetime


def chart_of(throughput: Throughput) -> Chart | None:
    seconds = throughput.seconds
    if not seconds:
        return None
    # A checkpoint keeps at most one point a second, so narrower bars would show nothing more.
    count = min(_MOST_BARS, math.ceil(seconds))
    step = seconds / count
    rates = [throughput.rate(index * step, (index + 1) * step) for index in range(count)]
    ceiling = _round_up(max(rates))
    bars = [Bar(100 * index / count, 100 / count, 100 * rate / ceiling, rate) for index, rate in enumerate(rates)]
    pauses = [100 * worked / seconds for worked in throughput.pauses()]
    return Chart(bars, ceiling, pauses, throughput.moment(0), throughput.moment(seconds))


def _round_up(rate: float) -> float:
    """To a figure that reads well, and whose half does too."""
    magnitude = 10.0 ** math.floor(math.log10(max(rate, 1)))
    return next(step * magnitude for step in (1, 2, 3, 4, 6, 8, 10) if step * magnitude >= rate)
