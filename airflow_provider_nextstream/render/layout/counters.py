"""CSS counters, and the values that depend on the page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from airflow_provider_nextstream.render.style.computed import Style


class Counters:
    def __init__(self, stacks: Mapping[str, tuple[tuple[int, int], ...]] | None = None) -> None:
        # For each name, the nested counters as (depth of the element that made it, value).
        self._stacks = dict(stacks or {})

    def copy(self) -> "Counters":
        return Counters(self._stacks)

    def apply(self, style: Style, depth: int) -> None:
        for name, value in style.counter_reset:
            outer = tuple(entry for entry in self._stacks.get(name, ()) if entry[0] < depth)
            self._stacks[name] = (*outer, (depth, value))
        increments = dict(style.counter_increment)
        if style.display == "list-item":
            increments.setdefault("list-item", 1)
        for name, step in increments.items():
            self._set(name, self.values(name)[-1] + step, depth)
        for name, value in style.counter_set:
            self._set(name, value, depth)

    def leave(self, depth: int) -> None:
        """An element at this depth ends, and with it the counters that its descendants made."""
        for name, stack in self._stacks.items():
            if stack and stack[-1][0] > depth:
                self._stacks[name] = tuple(entry for entry in stack if entry[0] <= depth)

    def values(self, name: str) -> list[int]:
        return [value for _, value in self._stacks.get(name, ())] or [0]

    def _set(self, name: str, value: int, depth: int) -> None:
        *outer, (owner, _) = self._stacks.get(name) or ((depth, 0),)
        self._stacks[name] = (*outer, (owner, value))


class Assigned(NamedTuple):
    """What string-set or running() gave one name, as a page sees it."""

    entry: object  # from earlier pages
    on_page: list[object]

    def pick(self, which: str) -> object:
        if not self.on_page or (which == "start" and self.entry is not None):
            return self.entry
        return None if which == "first-except" else self.on_page[-1 if which == "last" else 0]


@dataclass
class PageValues:
    number: int
    total: int
    assigned: dict[tuple[str, str], Assigned] = field(default_factory=dict)  # by kind and name

    def pick(self, kind: str, name: str, which: str) -> object:
        found = self.assigned.get((kind, name))
        return found.pick(which) if found else None

    def next_page(self, marks: list[tuple[str, str, object]]) -> "PageValues":
        assigned = {key: Assigned(each.pick("last"), []) for key, each in self.assigned.items()}
        for kind, name, value in marks:
            assigned.setdefault((kind, name), Assigned(None, [])).on_page.append(value)
        return PageValues(self.number + 1, self.total, assigned)
