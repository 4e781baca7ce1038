"""Upper and lower case in the languages where Unicode's default mapping misspells words."""

import re
import unicodedata

_TO_UPPER = str.maketrans({"i": "İ"})
_TO_LOWER = str.maketrans({"İ": "i", "I": "ı"})
_WITHOUT_TONOS = str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ")
# Once the accent is gone, a diaeresis keeps the two vowels apart: Μάιος is ΜΑΪΟΣ.
_AFTER_TONOS = re.compile("(?<=[ΆΈΉΊΌΎΏ])[ΙΥ](?![\u0301\u0308])")


def in_case(text: str, case: str, rules: str) -> str:
    """`case` is "uppercase" or "lowercase"; `rules` is "turkic" or "greek"."""
    if case == "lowercase":
        return (text.translate(_TO_LOWER) if rules == "turkic" else text).lower()
    if rules == "turkic":
        return text.translate(_TO_UPPER).upper()
    capitals = _AFTER_TONOS.sub("\\g<0>\u0308", text.upper()).replace("\u0308\u0301", "\u0308")
    return unicodedata.normalize("NFC", capitals).translate(_WITHOUT_TONOS)
