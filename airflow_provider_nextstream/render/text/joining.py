"""Keeps an Arabic word joined where markup divides it, since each part is shaped by itself."""

import re

JOINER = "\u200d"

_MARKS = r"[\u064b-\u065f\u0670]*"
_LETTER = r"[\u0620\u0622-\u064a\u066e\u066f\u0671-\u0673\u0675-\u06d3\u06d5\u06ee\u06ef\u06fa-\u06fc\u06ff]"
# Alef, dal, reh, waw and their relatives join only the letter before them.
_ENDS_JOINING = (
    r"[\u0622-\u0625\u0627\u0629\u062f-\u0632\u0648\u0671-\u0677\u0688-\u0699\u06c0\u06c3-\u06cb\u06cd\u06cf"
    r"\u06d2\u06d3\u06d5\u06ee\u06ef]"
)
_OPEN_END = re.compile(rf"(?!{_ENDS_JOINING}){_LETTER}{_MARKS}\Z")
_OPEN_START = re.compile(_LETTER)


def are_joined(before: str, after: str) -> bool:
    return bool(_OPEN_START.match(after) and _OPEN_END.search(before))
