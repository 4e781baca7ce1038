"""Where a line may end."""

import re

from icu4py.breakers import CharacterBreaker, LineBreaker

# Among letters, digits and the stops that follow them, the Unicode rules come down to "after spaces".
_NEEDS_RULES = re.compile(r"[^A-Za-z0-9\u00c0-\u024f ,.]| [,.]")
_WORD_AND_SPACES = re.compile(r"[^ ]+ *| +")
_SIGNS = frozenset(opening + sign for opening in ("", "(") for sign in "-+\u2212\u2013")
# Named, so that the host's locale has no say.
_LOCALE = "en"


def break_words(text: str) -> list[str]:
    """The pieces between line-break opportunities (UAX 14), each with its trailing spaces."""
    if not _NEEDS_RULES.search(text):
        return _WORD_AND_SPACES.findall(text)
    pieces: list[str] = list(LineBreaker(text, _LOCALE))
    if _SIGNS.isdisjoint(pieces):
        return pieces
    # The rules allow a break inside "-€12.00", after which a credit would read as a charge.
    joined = pieces[:1]
    for piece in pieces[1:]:
        joined.append(joined.pop() + piece if joined[-1] in _SIGNS else piece)
    return joined


def graphemes(text: str) -> list[str]:
    """What a reader takes for single characters: where a word too long for its line may be cut."""
    return list(text) if text.isascii() else list(CharacterBreaker(text, _LOCALE))
