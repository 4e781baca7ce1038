"""What kind of character is this: one glyph of its own, part of a shaped word, or nothing to see?"""

import re
import unicodedata

# These steer the shaping of their neighbours and need no glyph: joiners and variation selectors.
_MODIFIERS = r"\u034f\u180b-\u180e\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e007f\U000e0100-\U000e01ef"
# These have done their work before glyphs are chosen: break hints and direction controls.
_HINTS = r"\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufffc"
_SEPARATORS = r"\t-\r\x85\u2028\u2029"
_SHAPED = (
    r"\u0300-\u036f\u0483-\u0489"  # combining accents
    r"\u0590-\u0e3e\u0e40-\u109f"  # Hebrew and Arabic to Myanmar, but for the baht sign
    r"\u1100-\u11ff\u135d-\u135f\u1700-\u1cff\u1dc0-\u1dff\u20d0-\u20ff\u2cef-\u2cf1\u2de0-\u2dff"
    r"\u302a-\u302f\u3099\u309a\ua66f-\ua69f\ua800-\uaaff\uabc0-\uabff\ud7b0-\ud7ff"
    r"\ufb1d-\ufdff\ufe20-\ufe2f\ufe70-\ufefc"  # presentation forms, half marks
    r"\U00010000-\U0001d3ff\U0001e000-\U0001f1ff\U00040000-\U000effff"
)

MODIFIER = re.compile(f"[{_MODIFIERS}]")
HINT = re.compile(f"[{_HINTS}]")
SEPARATOR = re.compile(f"[{_SEPARATORS}]")
NEEDS_SHAPING = re.compile(f"[{_SHAPED}{_MODIFIERS}]")
NOT_PLAIN = re.compile(f"[{_SHAPED}{_MODIFIERS}{_HINTS}{_SEPARATORS}]")

# NFC would change the compatibility ideographs of Japanese names, and would fuse U+0338 with the ">" of a tag.
_NORMALISABLE = re.compile(r"[^\u0338\uf900-\ufaff\U0002f800-\U0002fa1f]+")


def clean(text: str) -> str:
    """Compose accents (NFC), so that both spellings of a letter print alike. Safe on markup."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return _NORMALISABLE.sub(lambda stretch: unicodedata.normalize("NFC", stretch[0]), text)


def is_attached(character: str) -> bool:
    """Whether it belongs to the character before it, and so must come from the same face."""
    return unicodedata.category(character)[0] == "M" or MODIFIER.match(character) is not None
