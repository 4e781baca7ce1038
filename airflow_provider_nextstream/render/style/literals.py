"""Takes the quoted text of `content` out of <style> elements.

A footer such as `content: "Invoice {{ number }}"` makes every document's style sheet a new one. Without that text
they are all alike again, and share one cascade.
"""

import re
from functools import lru_cache

import tinycss2

from airflow_provider_nextstream.render.html.document import SheetSource

_STAND_IN = "\ufdd0"  # a noncharacter, so no sheet has it
_STRING = "|".join(rf"{quote}(?:[^{quote}\\\n\f]|\\.)*+{quote}" for quote in "\"'")
_COMMENT = r"(?s:/\*.*?(?:\*/|\Z))"
_CONTENT = re.compile(rf"""{_COMMENT}|{_STRING}|(?P<value>[{{;]\s*+content\s*+:(?:{_STRING}|[^;{{}}"'/])*+)""")
_ARGUMENTS_OR_STRING = re.compile(rf"""\((?:{_STRING}|[^)"'])*+|(?P<string>{_STRING})""")


@lru_cache(maxsize=32)
def lift_literals(sheets: tuple[SheetSource, ...]) -> tuple[tuple[SheetSource, ...], dict[str, str]]:
    """The sheets with stand-ins for the text, and the text for each stand-in."""
    literals: dict[str, str] = {}

    def lift_string(found: re.Match[str]) -> str:
        if not found["string"]:
            return found[0]
        stand_in = f"{_STAND_IN}{len(literals)}"
        literals[stand_in] = tinycss2.parse_one_component_value(found[0]).value
        return f'"{stand_in}"'

    def lift_value(found: re.Match[str]) -> str:
        return _ARGUMENTS_OR_STRING.sub(lift_string, found[0]) if found["value"] else found[0]

    lifted = (sheet if sheet.linked else sheet._replace(text=_CONTENT.sub(lift_value, sheet.text)) for sheet in sheets)
    return tuple(lifted), literals
