"""Upper and lower case in the languages where Unicode's default mapping misspells words."""

import unicodedata

_TO_UPPER = str.maketrans({"i": "İ"})
_TO_LOWER = str.maketrans({"İ": "i", "I": "ı"})
_WITHOUT_TONOS = str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ")


def in_case(text: str, case: str, rules: str) -> str:
    """`case` is "uppercase" or "lowercase"; `rules` is "turkic" or "greek"."""
    if case == "lowercase":
        return (text.translate(_TO_LOWER) if rules == "turkic" else text).lower()
    if rules == "turkic":
        return text.translate(_TO_UPPER).upper()
    return unicodedata.normalize("NFC", text.upper().replace("\u0308\u0301", "\u0308")).translate(_WITHOUT_TONOS)
