"""One page of a long list."""

import math
from collections.abc import Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class Page(Generic[T]):
    """A number past either end gives the nearest page, since the list may have shrunk since the link was made."""

    def __init__(self, everything: Sequence[T], number: int, size: int) -> None:
        self.total = len(everything)
        self.count = max(1, math.ceil(self.total / size))
        self.number = min(max(number, 1), self.count)
        self.start = (self.number - 1) * size
        self.items = everything[self.start : self.start + size]
