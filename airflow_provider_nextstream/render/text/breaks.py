"""Where a line may end."""

import re

from icu4py.breakers import CharacterBreaker, LineBreaker

# Among letters, digits and the stops that follow them, the Unicode rules come down to "after spaces".
_NEEDS_RULES = re.compile(r"[^A-Za-z0-9\u00c0-\u024f ,.]| [,.]")
_WORD_AND_SPACES = re.compile(r"[^ ]+ *| +")
# Named, so that the host's locale has no say.
_LOCALE = "en"


def break_words(text: str) -> list[str]:
    """The pieces between line-break opportunities (UAX 14), each with its trailing spaces."""
    if _NEEDS_RULES.search(text):
        return list(LineBreaker(text, _LOCALE))
    return _WORD_AND_SPACES.findall(text)


def graphemes(text: str) -> list[str]:
    """What a reader takes for single characters: where a word too long for its line may be cut."""
    return list(text) if text.isascii() else list(CharacterBreaker(text, _LOCALE))
