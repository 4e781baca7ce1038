"""Inline content, and the places where a line of it may end."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from typing import TypeAlias

from airflow_provider_nextstream.render.layout.box import EPSILON, Box
from airflow_provider_nextstream.render.style.computed import Style
from airflow_provider_nextstream.render.style.values import resolve
from airflow_provider_nextstream.render.text import break_words, graphemes

OBJECT = "\ufffc"
SOFT_HYPHEN = "\u00ad"
_UNWRAPPED = ("nowrap", "pre")
# A date, a reference or a negative amount may break at its hyphen, but a column is made wide enough that it need not.
_KEPT_WHOLE = re.compile(r"[^\u00ad\u0e00-\u19ff\u200b\u2e80-\U0010ffff]{,16}")
_AMOUNT = re.compile(r"\D{,5}((?:\d{1,9}[.,'’\u00a0\u202f]){1,6}\d{1,6})\D{,6}")


class Span:
    """An inline element."""

    __slots__ = ("above", "below", "drawn", "link", "parent", "rise", "style")

    def __init__(self, style: Style, parent: "Span | None", outer: Style, link: str | None = None) -> None:
        self.style = style
        self.parent = parent
        self.link = link
        self.rise: float = baseline_rise(style, outer, style.above, style.leading - style.above)
        # Those of itself and its ancestors that have something to draw, outermost first.
        self.drawn: tuple[Span, ...] = (self,) if style.decorated or link else ()
        if parent:
            self.rise += parent.rise
            self.drawn = parent.drawn + self.drawn
        self.above: float = style.above + self.rise
        self.below: float = style.leading - self.above
        if parent:
            self.above, self.below = max(self.above, parent.above), max(self.below, parent.below)
        if style.position == "relative":
            self.rise += resolve(style.bottom or 0.0, 0.0) - resolve(style.top or 0.0, 0.0)


class Piece:
    """Text in one style; or an inline box (OBJECT); or, with no text, an Edge."""

    __slots__ = ("box", "opens", "span", "style", "text", "width")

    def __init__(self, text: str, style: Style, span: Span | None, box: Box | None = None, width: float = 0.0) -> None:
        self.text = text
        self.style = style  # for an inline box, that of the text around it
        self.span = span
        self.box = box
        self.width = width  # of what is not text
        self.opens = False

    def measure(self, text: str) -> float:
        return self.width if self.box or not self.text else self.style.text_width(text)


class Edge(Piece):
    """The margin or padding at one end of a span."""

    __slots__ = ("owner",)

    def __init__(self, owner: Span, within: Span | None, width: float, *, opens: bool) -> None:
        super().__init__("", owner.style, within, width=width)
        self.owner, self.opens = owner, opens


Segment: TypeAlias = list[Piece]  # the pieces between two forced line breaks
Portion: TypeAlias = tuple[Piece, str]  # as much of a piece as is on one line


def baseline_rise(style: Style, outer: Style, above: float, below: float) -> float:
    """How far vertical-align lifts something that reaches `above` and `below` its own baseline."""
    match style.vertical_align:
        case "baseline":
            return 0.0
        case "sub":
            return -outer.font_size / 5
        case "super":
            return outer.font_size / 3
        case "middle":
            return (outer.font.x_height * outer.font_size + below - above) / 2
        case "text-top":
            return outer.font.ascent * outer.font_size - above
        case "text-bottom":
            return below - outer.font.descent * outer.font_size
        case str(edge):
            return outer.above - above if edge == "top" else below - (outer.leading - outer.above)
        case length:
            return resolve(length, style.leading)


def widest(texts: Iterable[str], style: Style) -> float:
    if style.spaced:
        return max(map(style.text_width, texts))
    return max(map(style.font.width, texts)) * style.font_size


def longest_word(texts: Sequence[str], style: Style) -> float:
    """The least width at which none of the texts has a word broken."""
    if style.white_space in _UNWRAPPED:
        return widest(texts, style)
    if style.word_break in ("break-all", "break-word") or style.overflow_wrap == "anywhere":
        return min(style.font_size, widest(texts, style))
    words = dict.fromkeys(" ".join(texts).split(" "))
    by_width = style.text_width if style.spaced else style.font.width
    if _KEPT_WHOLE.fullmatch(word := max(words, key=by_width)):
        return style.text_width(word)
    longest = 0.0
    for word in sorted(words, key=by_width, reverse=True):
        if (width := style.text_width(word)) <= longest:
            break
        longest = width if _KEPT_WHOLE.fullmatch(word) else max(longest, *map(style.text_width, break_words(word)))
    return longest


class Words:
    """A segment cut at every place where a line might end, if only for want of a better one."""

    def __init__(self, segment: Segment, room: float = float("inf")) -> None:
        self.words: list[str] = []
        self.owners: list[Piece] = []
        self.glued: set[int] = set()  # words before which a line ends only if it must
        self.within_amount: set[int] = set()  # those of them that are part of an amount too wide for the room
        widths: list[float] = []
        previous = None
        for piece in segment:
            first = len(self.words)
            if not piece.text or piece.box:
                self.words.append(piece.text)
                widths.append(piece.width)
            else:
                widths += self._cut(piece, room)
            self.owners += [piece] * (len(self.words) - first)
            if piece.text:
                self._join(previous, first)
                previous = len(self.words) - 1
            else:
                self.glued.add(first)
        self.ends = [0.0, *accumulate(widths)]

    def _cut(self, piece: Piece, room: float) -> list[float]:
        style, first = piece.style, len(self.words)
        words = break_words(piece.text)
        if style.spaced:
            widths = list(map(style.text_width, words))
        else:
            widths = [width * style.font_size for width in map(style.font.width, words)]
        breaks_anywhere = style.word_break == "break-all"
        if max(widths) <= room and not breaks_anywhere:
            self.words += words
        else:
            for word in words:
                is_cut = breaks_anywhere or style.text_width(word.rstrip(" ")) > room + EPSILON
                letters = graphemes(word) if is_cut else [word]
                if not breaks_anywhere:
                    self.glued.update(range(len(self.words) + 1, len(self.words) + len(letters)))
                if is_cut and not breaks_anywhere and (amount := _AMOUNT.fullmatch(word)):
                    self.within_amount.update(range(len(self.words) + 1, len(self.words) + amount.end(1)))
                self.words += letters
            widths = list(map(style.text_width, self.words[first:]))
        if style.white_space in _UNWRAPPED:
            self.glued.update(range(first + 1, len(self.words)))
        return widths

    def _join(self, previous: int | None, following: int) -> None:
        """Decide about the gap between two pieces. A span's opening edge goes with the word after it."""
        self.glued.add(following)
        if previous is None:
            return
        before, after = self.words[previous], self.words[following]
        if all(self.owners[index].style.white_space in _UNWRAPPED for index in (previous, following)):
            return
        if after[0] == " ":
            return
        if before[-1] == " " or len(before) in accumulate(map(len, break_words(before + after))):
            while not self.words[following - 1] and self.owners[following - 1].opens:
                following -= 1
            self.glued.discard(following)

    def width(self, start: int, stop: int) -> float:
        """Of a line of these words: spaces at its end take no room, and a soft hyphen there does."""
        word, owner = self.words[stop - 1], self.owners[stop - 1]
        ending = word.rstrip(" ").replace(SOFT_HYPHEN, "-")
        return self.ends[stop - 1] - self.ends[start] + owner.measure(ending)

    def next_break(self, start: int) -> int:
        stop = start + 1
        while stop in self.glued:
            stop += 1
        return stop

    def longest(self) -> float:
        longest, start = 0.0, 0
        while start < len(self.words):
            stop = self.next_break(start)
            longest, start = max(longest, self.width(start, stop)), stop
        return longest

    def line_end(self, start: int, room: float) -> int:
        room += EPSILON
        stop = max(bisect_right(self.ends, self.ends[start] + room, start) - 1, start + 1)
        while stop < len(self.words) and (self.width(start, stop + 1) <= room or self.words[stop].isspace()):
            stop += 1
        for proper in range(stop, start, -1):
            if proper not in self.glued and (
                self.words[proper - 1][-1:] != SOFT_HYPHEN or self.width(start, proper) <= room
            ):
                return proper
        return stop

    def portions(self, start: int, stop: int) -> list[Portion]:
        found = []
        for owner, same in groupby(self.owners[start:stop]):
            end = start + len(list(same))
            found.append((owner, "".join(self.words[start:end])))
            start = end
        owner, text = found[-1]
        if stop < len(self.words) and text.endswith(SOFT_HYPHEN):
            found[-1] = owner, text[:-1] + "-"
        return found
