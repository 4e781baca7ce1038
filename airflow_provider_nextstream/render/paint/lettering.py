"""A document's text, kept as Python strings until its fonts are known.

A glyph's code is its place in the subset, which is known only when the last page is drawn. Until then plain text is
kept as it is, and everything else (a shaped glyph, a nudge) as a letter from Unicode's unassigned planes. In the end
one `str.translate` turns either kind into PDF.
"""

import re
import string

from airflow_provider_nextstream.render.paint.embedding import END_ACTUAL_TEXT, Glyph, begin_actual_text, embed
from airflow_provider_nextstream.render.paint.objects import Bundle, number
from airflow_provider_nextstream.render.text.font import Run
from airflow_provider_nextstream.render.text.memo import Memo
from airflow_provider_nextstream.render.text.shaping import Cluster, shape
from airflow_provider_nextstream.render.text.typeface import EM, Typeface

_FIRST_SPARE_LETTER = 0x40000
# Using a good part of one of these embeds all of it. For a kilobyte or two, documents then share their subsets.
_FIGURES = frozenset(string.digits + " ,.-")
_LATIN = frozenset(string.digits + string.ascii_letters + " #%&'()+,-./:;@")
_GOOD_PART = 0.25
# No two documents use the same ideographs, or the same shaped glyphs, so theirs would gain nothing.
_FIRST_IDEOGRAPH = "\u2e80"
_EMPTY_STRING = re.compile(r"\(\)(?<!\\\(\))")

# A glyph, or PDF to be written as it stands.
Token = Glyph | str


class FaceUse:
    """One face in one document."""

    __slots__ = ("_letters", "codes", "selection", "texts", "typeface")

    def __init__(self, typeface: Typeface, font_number: int) -> None:
        self.typeface = typeface
        self.selection = f"/F{font_number}"
        self.texts: list[str] = []
        self.codes: dict[int, str] = {}  # for str.translate; filled by `embed`
        self._letters = _Letters()

    def spell(self, run: Run, word_spacing: int = 0, font_size: float = 1) -> str:
        """The run's text or glyphs. `word_spacing` is in thousandths of an em, `font_size` as given to Tf."""
        if run.shaped:
            tokens = _TOKENS[self.typeface, run.text, run.rtl, font_size]
            return "".join(map(self._letters.__getitem__, tokens))
        self.texts.append(run.text)
        if run.choice.typeface is not self.typeface:  # spaces, kept in the face of the word before them
            word_spacing += run.width // len(run.text) - self.typeface.character_widths[" "]
        return run.text.replace(" ", " " + self._letters[_nudge(word_spacing)]) if word_spacing else run.text

    def embed(self) -> Bundle:
        characters = frozenset("".join(self.texts))
        shaped = frozenset(token for token in self._letters if isinstance(token, Glyph))
        if not shaped:
            characters |= _rest_of_alphabet(characters) & self.typeface.characters
        font = embed(self.typeface, characters, shaped)
        self.codes.update(font.character_codes)
        for token, letter in self._letters.items():
            self.codes[ord(letter)] = font.glyph_codes[token] if isinstance(token, Glyph) else token
        return font.objects


class Lettering(dict[Typeface, FaceUse]):
    """The faces of one document, numbered from 1 as they are first used."""

    def __missing__(self, typeface: Typeface) -> FaceUse:
        use = self[typeface] = FaceUse(typeface, len(self) + 1)
        return use

    def embed(self) -> list[Bundle]:
        return [use.embed() for use in self.values()]


class _Letters(dict[Token, str]):
    def __missing__(self, token: Token) -> str:
        letter = self[token] = chr(_FIRST_SPARE_LETTER + len(self))
        return letter


def without_empty_strings(operators: str) -> str:
    """Nudges and marks leave them behind, and Chrome's reader forgets a nudge that stands before one."""
    return _EMPTY_STRING.sub(" ", operators)


def _rest_of_alphabet(used: frozenset[str]) -> frozenset[str]:
    if used and max(used) < _FIRST_IDEOGRAPH:
        for alphabet in (_LATIN, _FIGURES):
            if len(alphabet & used) >= len(alphabet) * _GOOD_PART:
                return alphabet
    return frozenset()


def _tokens(word: tuple[Typeface, str, bool, float]) -> tuple[Token, ...]:
    typeface, text, rtl, font_size = word
    tokens: list[Token] = []
    owed = 0  # how far the pen must still move before the next glyph
    for cluster in shape(typeface, text, rtl).clusters:
        shares = _share_text(typeface, cluster)
        is_group = len(shares) > 1
        if rtl and not is_group:
            # Readers reverse right-to-left text character by character, those within a ligature too.
            shares = [cluster.text[::-1]]
        if is_group:
            tokens.append(begin_actual_text(cluster.text))
        for placed, meaning in zip(cluster.glyphs, shares, strict=True):
            if owed + placed.shift:
                tokens.append(_nudge(owed + placed.shift))
            glyph = Glyph(is_group, placed.id, meaning)
            tokens += [_rise(placed.rise * font_size), glyph, _rise(0)] if placed.rise else [glyph]
            owed = placed.advance - placed.shift - typeface.glyph_widths[placed.id]
        if is_group:
            tokens.append(END_ACTUAL_TEXT)
    if owed:
        tokens.append(_nudge(owed))
    return tuple(tokens)


_TOKENS = Memo(_tokens, 30_000, lambda word: len(word[1]))


def _share_text(typeface: Typeface, cluster: Cluster) -> list[str]:
    """Each glyph's part of the text, for readers that ignore /ActualText: its own character, or else what is left."""
    if len(cluster.glyphs) == 1:
        return [cluster.text]
    left = list(cluster.text)
    shares = []
    for glyph in cluster.glyphs:
        own = next((character for character in left if typeface.glyph_id(character) == glyph.id), "")
        if own:
            left.remove(own)
        shares.append(own)
    shares[shares.index("") if "" in shares else 0] += "".join(left)
    return shares


def _nudge(distance: int) -> str:
    return f"){-distance}("


def _rise(height: float) -> str:
    return f")]TJ {number(height / EM, 3)} Ts[("
