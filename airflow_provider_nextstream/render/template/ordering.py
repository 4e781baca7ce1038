"""Jinja's filters that order or select, with numbers in text taken as numbers."""

from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any

from jinja2 import Environment, pass_environment
from jinja2.filters import FILTERS as JINJA_FILTERS
from jinja2.filters import ignore_case, make_attrgetter, sync_do_groupby

from airflow_provider_nextstream.render.template.comparing import sort_keys
from airflow_provider_nextstream.render.template.compiling import AS_CONDITION
from airflow_provider_nextstream.render.template.faults import ValueFault
from airflow_provider_nextstream.render.template.numbers import is_blank, marks_of


@pass_environment
def sort(
    environment: Environment,
    value: Iterable[Any],
    reverse: bool = False,
    case_sensitive: bool = False,
    attribute: str | int | None = None,
) -> list[Any]:
    items = list(value)
    columns = []
    for name in attribute.split(",") if isinstance(attribute, str) else [attribute]:
        pick = make_attrgetter(environment, name, None if case_sensitive else ignore_case)
        columns.append(sort_keys([pick(item) for item in items]))
    keys = list(zip(*columns, strict=True))
    return [items[index] for index in sorted(range(len(items)), key=keys.__getitem__, reverse=reverse)]


@pass_environment
def dictsort(
    environment: Environment,
    value: Mapping[Any, Any],
    case_sensitive: bool = False,
    by: str = "key",
    reverse: bool = False,
) -> list[Any]:
    return sort(environment, value.items(), reverse, case_sensitive, ("key", "value").index(by))


@pass_environment
def groupby(
    environment: Environment, value: Iterable[Any], attribute: str, default: Any = None, case_sensitive: bool = False
) -> list[Any]:
    groups = sync_do_groupby(environment, value, attribute, default, case_sensitive)
    return sort(environment, groups, case_sensitive=case_sensitive, attribute=0)


def _extreme(*, greatest: bool) -> Callable[..., Any]:
    @pass_environment
    def extreme(
        environment: Environment, value: Iterable[Any], case_sensitive: bool = False, attribute: str | None = None
    ) -> Any:
        """Nulls count for nothing, as in SQL."""
        pick = make_attrgetter(environment, attribute)
        present = [item for item in value if not is_blank(pick(item))]
        if not present:
            return environment.undefined()
        if len({bool(marks_of(text)) for text in map(pick, present) if isinstance(text, str)}) > 1:
            raise ValueFault("`min` and `max` cannot compare numbers with other text. Leave a cell with none empty.")
        return sort(environment, present, greatest, case_sensitive, attribute)[0]

    return extreme


def _selecting(name: str, arguments_before_test: int) -> Callable[..., Any]:
    """Where the template names no test, Jinja would take any text for true."""
    select_by: Any = JINJA_FILTERS[name]

    @wraps(select_by)
    def select(context: object, values: object, *args: object, **kwargs: object) -> Any:
        test = (AS_CONDITION,) if len(args) == arguments_before_test else ()
        return list(select_by(context, values, *args, *test, **kwargs))

    return select


FILTERS: dict[str, Callable[..., Any]] = {
    "dictsort": dictsort,
    "groupby": groupby,
    "max": _extreme(greatest=True),
    "min": _extreme(greatest=False),
    "sort": sort,
    **{name: _selecting(name, 0) for name in ("select", "reject")},
    **{name: _selecting(name, 1) for name in ("selectattr", "rejectattr")},
}
