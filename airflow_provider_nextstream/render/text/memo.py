"""A bounded cache for the hottest lookups."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """A dict that computes what it lacks, and starts afresh when full.

    A hit is a plain dict lookup, which `map` and `str.translate` make without running any Python.
    """

    __slots__ = ("_compute", "_limit", "_size_of", "_used")

    def __init__(
        self, compute: Callable[[Key], Value], limit: int, size_of: Callable[[Key], int] | None = None
    ) -> None:
        """`limit` counts entries, or else whatever `size_of` measures."""
        self._compute = compute
        self._limit = limit
        self._size_of = size_of
        self._used = 0

    def __missing__(self, key: Key) -> Value:
        if self._used >= self._limit:
            self.clear()
            self._used = 0
        self._used += self._size_of(key) if self._size_of else 1
        value = self[key] = self._compute(key)
        return value
