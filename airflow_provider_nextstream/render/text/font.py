"""A font as CSS means it: a list of faces, of which each character takes the first that has it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.text import characters
from airflow_provider_nextstream.render.text.bidi import has_rtl, visual_runs
from airflow_provider_nextstream.render.text.joining import JOINER
from airflow_provider_nextstream.render.text.memo import Memo
from airflow_provider_nextstream.render.text.shaping import shape
from airflow_provider_nextstream.render.text.typeface import EM, Typeface

_WORD_OR_SPACES = re.compile(r"[^ ]+| +")
_SHARED_SCRIPTS = ("Zyyy", "Zinh", "Zzzz")  # punctuation, accents, unassigned
_MOST_CODE_POINTS_NAMED = 8
_MOST_CHARACTERS_REMEMBERED = 100_000


class Choice(NamedTuple):
    """A face in a font's list, and what must be imitated because its family lacks the style."""

    typeface: Typeface
    embolden: bool = False
    slant: bool = False
    unicode_range: tuple[tuple[int, int], ...] = ()

    def has(self, character: str) -> bool:
        if character not in self.typeface.characters:
            return False
        return not self.unicode_range or any(first <= ord(character) <= last for first, last in self.unicode_range)


class Run(NamedTuple):
    """Text of one face and direction. Unless shaped, it is one glyph for each character."""

    choice: Choice
    text: str
    shaped: bool
    rtl: bool
    width: int


class _Widths(dict[str, float]):
    """A `Memo` of its own: a statement's amounts are all new, so here the miss must be cheap too."""

    __slots__ = ("_characters_remembered", "_measure_runs", "_plain_width")

    def __init__(self, face: Typeface, plain: frozenset[str], measure_runs: Callable[[str], float]) -> None:
        def plain_width(character: str) -> int:
            if character not in plain:
                raise KeyError(character)
            return face.character_widths[character]

        self._plain_width = Memo(plain_width, len(plain)).__getitem__
        self._measure_runs = measure_runs
        self._characters_remembered = 0

    def __missing__(self, text: str) -> float:
        try:
            width = sum(map(self._plain_width, text)) / EM
        except KeyError:
            width = -1
        if width < 0:  # outside the handler, so that a missing glyph's error is not chained to the character
            width = self._measure_runs(text)
        self._characters_remembered += len(text)
        if self._characters_remembered > _MOST_CHARACTERS_REMEMBERED:
            self.clear()
            self._characters_remembered = 0
        self[text] = width
        return width


class Font:
    """Measures are in em. `choices` starts the list afresh, and loads a face only when iteration reaches it."""

    def __init__(self, choices: Callable[[], Iterable[Choice]]) -> None:
        self._choices = choices
        self._choice_for: Memo[str, Choice | None] = Memo(self._choose, 20_000)
        self._word_runs: Memo[tuple[str, bool], list[Run]] = Memo(self._set_word, 30_000, lambda word: len(word[0]))

        # As in CSS, the face that has the space gives the line its measures.
        self.primary = next(choice for choice in choices() if choice.has(" "))
        face = self.primary.typeface
        self.ascent = face.metric("HORIZONTAL_ASCENDER")
        self.descent = abs(face.metric("HORIZONTAL_DESCENDER"))
        self.line_gap = face.metric("HORIZONTAL_LINE_GAP")
        self.x_height = face.metric("X_HEIGHT")
        self.underline_position = -face.metric("UNDERLINE_OFFSET")
        self.underline_thickness = face.metric("UNDERLINE_SIZE")
        self.space_width = face.character_widths[" "] / EM
        plain = self._plain_characters()
        # Whether a text is, from left to right, just the primary face's glyph for each character.
        self.is_plain: Callable[[str], bool] = plain.issuperset
        self.width: Callable[[str], float] = _Widths(face, plain, self._measure_runs).__getitem__

    def runs(self, text: str, rtl: bool = False) -> list[Run]:
        """One line of text from left to right. `rtl` is the direction of its paragraph."""
        text = characters.clean(text)
        if not rtl and not has_rtl(text):
            return self._set(text, False)
        return [run for _, part, part_rtl in visual_runs([text], rtl) for run in self._set(part, part_rtl)]

    def spacing_count(self, text: str) -> int:
        """How many times letter spacing is added. Shaped words get none, as it would tear them apart."""
        if self.is_plain(text):
            return len(text)
        return sum(len(run.text) for run in self.runs(text) if not run.shaped)

    def _measure_runs(self, text: str) -> float:
        # The order of the words makes no difference to their sum.
        *words, last = text.split(" ")
        if words:
            return sum(map(self.width, words)) + len(words) * self.space_width + self.width(last)
        return sum([run.width for run in self.runs(text)]) / EM

    def _plain_characters(self) -> frozenset[str]:
        plain = self.primary.typeface.plain_characters
        if self.primary.unicode_range:
            plain = frozenset(filter(self.primary.has, plain))
        for choice in self._choices():
            if choice.has(" "):
                break
            plain = plain - set(filter(choice.has, choice.typeface.characters))
        return plain

    def _set(self, text: str, rtl: bool) -> list[Run]:
        """Words are set one by one: they recur, and a line is then exactly as wide as its words and spaces."""
        if not rtl and self.is_plain(text):
            return [_run(self.primary, text, rtl)]
        words = _WORD_OR_SPACES.findall(text)
        if rtl:
            words.reverse()
        return [run for word in words for run in self._word_runs[word, rtl]]

    def _set_word(self, word_and_direction: tuple[str, bool]) -> list[Run]:
        word, rtl = word_and_direction
        word = characters.SEPARATOR.sub(" ", characters.HINT.sub("", word))
        runs = [_run(choice, text, rtl) for choice, text in self._split_by_face_and_script(word)]
        return runs[::-1] if rtl else runs

    def _split_by_face_and_script(self, word: str) -> Iterator[tuple[Choice, str]]:
        may_be_shaped = characters.NEEDS_SHAPING.search(word) is not None
        current, current_script, text = self.primary, None, ""
        for letter in self._letters(word) if may_be_shaped else word:
            choice = self._choice_for[letter]
            if choice is None:
                raise self._missing_glyphs(word)
            script = _script(letter[0]) if may_be_shaped else None
            if choice != current or (script and current_script and script != current_script):
                if text:
                    yield current, text
                current, current_script, text = choice, None, ""
            current_script = script or current_script
            text += letter
        if text:
            yield current, text

    def _letters(self, word: str) -> Iterator[str]:
        """Each character with the marks and joiners that follow it, unless no one face has them all."""
        letters: list[str] = []
        for character in word:
            if letters and (characters.is_attached(character) or letters == [JOINER]):
                letters[-1] += character
            else:
                letters.append(character)
        for letter in letters:
            yield from [letter] if self._choice_for[letter] else letter

    def _choose(self, letter: str) -> Choice | None:
        needed = characters.MODIFIER.sub("", letter)
        return next((choice for choice in self._choices() if all(map(choice.has, needed))), None)

    def _missing_glyphs(self, word: str) -> DocumentError:
        missing = {character for character in word if self._choice_for[character] is None}
        # Sorted, so that the message does not spell out the document's text.
        names = [f"U+{ord(character):04X}" for character in sorted(missing)]
        listed = ", ".join(names[:_MOST_CODE_POINTS_NAMED])
        if len(names) > _MOST_CODE_POINTS_NAMED:
            listed += " and more"
        return DocumentError(
            ErrorCode.RENDER_EXCEPTION,
            f"No font has a glyph for {listed}. Put a font that does in the template folder, or correct the data.",
        )


def _run(choice: Choice, text: str, rtl: bool) -> Run:
    typeface = choice.typeface
    if (rtl and text.strip(" ")) or characters.NEEDS_SHAPING.search(text):
        return Run(choice, text, True, rtl, shape(typeface, text, rtl).width)
    return Run(choice, text, False, rtl, sum(map(typeface.character_widths.__getitem__, text)))


@lru_cache(maxsize=4096)
def _script(character: str) -> str | None:
    from fontTools.unicodedata import script

    name: str = script(character)
    return None if name in _SHARED_SCRIPTS else name
