"""Left-to-right and right-to-left text in one line (UAX 9)."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from airflow_provider_nextstream.render.text.memo import Memo

_RTL = re.compile(
    r"[\u0590-\u08ff\u200f\u202b\u202e\u2067\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
_SETTLED = re.compile(r"[$£¥€]?[0-9]+(?:[-+,./:][0-9]+)*|[A-Za-z][-A-Za-z0-9 ,./:]*[A-Za-z0-9]")

# The algorithm sees only classes, and treats a row of letters or digits like a single one. So every text is reduced to
# its pattern ("word space number"), of which a run meets few, and the slow algorithm runs once for each pattern.
_STAND_INS = {"L": "a", "R": "\u05d0", "AL": "\u0627", "EN": "0", "AN": "\u0660"}
_ROW = re.compile("|".join(f"{stand_in}+" for stand_in in _STAND_INS.values()) + "|.", re.DOTALL)


def _stand_in(code_point: int) -> str:
    character = chr(code_point)
    return _STAND_INS.get(unicodedata.bidirectional(character) or "L", character)


_TO_STAND_INS = Memo(_stand_in, 20_000)


def has_rtl(text: str) -> bool:
    return not text.isascii() and _RTL.search(text) is not None


def keeps_its_order(text: str) -> bool:
    """Whether it reads from left to right in any paragraph, as a Latin word or an amount does."""
    return _SETTLED.fullmatch(text) is not None


def starts_rtl(text: str) -> bool:
    """Whether the first letter runs from right to left, as dir="auto" asks."""
    classes = map(unicodedata.bidirectional, text)
    return next((kind for kind in classes if kind in ("L", "R", "AL")), "L") != "L"


def bidi_levels(text: str, rtl: bool) -> list[int]:
    """The embedding level of each character of a paragraph. Odd levels run from right to left."""
    if not rtl and not has_rtl(text):
        return [0] * len(text)
    rows = _ROW.findall(text.translate(_TO_STAND_INS))
    pattern = "".join([row[0] for row in rows])
    levels: list[int] = []
    for row, level in zip(rows, _resolve(pattern, rtl), strict=True):
        levels += [level] * len(row)
    return levels


def visual_runs(pieces: Sequence[str], rtl: bool, levels: Sequence[int] | None = None) -> list[tuple[int, str, bool]]:
    """One line's pieces cut where the direction changes, from left to right: (index of piece, text, rtl)."""
    if levels is None:
        levels = bidi_levels("".join(pieces), rtl)
    runs: list[tuple[int, str, int]] = []
    piece_start = 0
    for index, piece in enumerate(pieces):
        start = 0
        for level, same in groupby(levels[piece_start : piece_start + len(piece)]):
            end = start + len(list(same))
            runs.append((index, piece[start:end], level))
            start = end
        piece_start += len(piece)
    if len(runs) > 1:
        for depth in range(max(levels), 0, -1):
            runs = _reverse_from(depth, runs)
    return [(index, text, level % 2 == 1) for index, text, level in runs]


def _reverse_from(depth: int, runs: list[tuple[int, str, int]]) -> list[tuple[int, str, int]]:
    """Rule L2: reverse each sequence of runs at this level or deeper."""
    result: list[tuple[int, str, int]] = []
    for is_deep, sequence in groupby(runs, key=lambda run: run[2] >= depth):
        members = list(sequence)
        result += members[::-1] if is_deep else members
    return result


@lru_cache(maxsize=1024)
def _resolve(pattern: str, rtl: bool) -> tuple[int, ...]:
    from fpdf.bidi import BidiParagraph
    from fpdf.enums import TextDirection

    paragraph = BidiParagraph(pattern, TextDirection.RTL if rtl else TextDirection.LTR)
    resolved = {each.character_index: each.embedding_level for each in paragraph.get_characters_with_embedding_level()}
    # The algorithm drops controls and joiners. They stay with the character before them.
    levels = []
    level = int(rtl)
    for index in range(len(pattern)):
        level = resolved.get(index, level)
        levels.append(level)
    return tuple(levels)
