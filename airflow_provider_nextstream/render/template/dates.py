"""Dates from the strings of JSON and CSV. What could mean two days is refused."""

import re
from contextlib import suppress
from datetime import date, datetime, time

from airflow_provider_nextstream.render.template.faults import ValueFault

_WRITTEN = re.compile(
    r"(?P<first>\d{1,4})(?P<gap>[-/.]) ?(?P<second>\d{1,2})(?P=gap) ?(?P<third>\d{1,4})"
    r"(?:,? (?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<seconds>\d\d))?(?: ?(?P<half>[AP]M))?)?",
    re.IGNORECASE,
)
_ISO = re.compile(r"(\d{4}-\d\d-\d\d|\d{8})(?P<time>[T ].+)?")
_NAMED_MONTH = re.compile(
    r"(?:(?P<before>\d{1,2})[- ])?(?P<month>[a-z]{3,9})\.?(?: (?P<after>\d{1,2}),?)?[- ](?P<year>\d{4})", re.IGNORECASE
)
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_ADVICE = "Write dates like 2026-04-03."


def to_date(text: str, order: str | None) -> date:
    """A date, or a datetime if the text has a time. The day and time stay as written, whatever their zone."""
    if order not in (None, "dmy", "mdy"):
        raise ValueFault('The order given to `date` must be "dmy" or "mdy".')
    if iso := _ISO.fullmatch(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text) if iso["time"] else date.fromisoformat(text)
    written = _WRITTEN.fullmatch(_with_month_as_number(text))
    if written is None:
        raise ValueFault(f"A date is needed, but the text is not one. {_ADVICE}")
    day = _only_reading(written["first"], written["second"], written["third"], order)
    return datetime.combine(day, _time_of_day(written)) if written["hour"] else day


def _with_month_as_number(text: str) -> str:
    """3 Apr 2026, 03-APR-2026 and April 3, 2026 as 2026-4-3. Other text is returned as it is."""
    named = _NAMED_MONTH.fullmatch(text)
    if named and bool(named["before"]) != bool(named["after"]):
        for number, month in enumerate(_MONTHS, 1):
            if month.startswith(named["month"].lower()):
                return f"{named['year']}-{number}-{named['before'] or named['after']}"
    return text


def _only_reading(first: str, second: str, third: str, order: str | None) -> date:
    if len(first) == 4:
        candidates = [(first, second, third)]
    elif len(third) == 4:
        by_order = {"dmy": (third, second, first), "mdy": (third, first, second)}
        candidates = [by_order[order]] if order else list(by_order.values())
    else:
        raise ValueFault(f"A date's year does not have four digits. {_ADVICE}")
    readings = set()
    for year, month, day in candidates:
        with suppress(ValueError):
            readings.add(date(int(year), int(month), int(day)))
    if not readings:
        raise ValueFault(f"A date names a day that the calendar does not have. {_ADVICE}")
    if len(readings) > 1:
        raise ValueFault(
            "A date could have its day or its month first. "
            f'{_ADVICE} Or say which it is, with `date(order="dmy")` or `date(order="mdy")`.'
        )
    return readings.pop()


def _time_of_day(written: re.Match[str]) -> time:
    hour = int(written["hour"])
    if written["half"]:
        hour = hour % 12 + (12 if written["half"].upper() == "PM" else 0)
    return time(hour, int(written["minute"]), int(written["seconds"] or 0))
