"""Text that is not where HTML's escapes are read: inside a CSS string, or in a filter after a macro has printed it."""

import re
from collections.abc import Callable
from functools import wraps
from html import unescape
from typing import Any

from jinja2 import pass_eval_context
from jinja2.nodes import EvalContext
from markupsafe import Markup

from airflow_provider_nextstream.render.template.printing import as_html, printed

_OPEN_CSS_STRING = re.compile(
    r"""(?:[{;]|\*/)\s*(?:content|string-set|--[\w-]+)\s*:(?:[^;{}<>"']|"[^"\n]*"|'[^'\n]*')*(?:"[^"\n]*|'[^'\n]*)\Z"""
)
_SYNTAX = re.compile(r"""[<>{]|=["']""")
_SPECIAL_IN_CSS = re.compile(r"""[\\"'&<>\n\r\f]""")


def ends_in_css_string(source: str) -> bool:
    """Whether what follows is inside a string that CSS prints, such as a page's footer."""
    return bool(_OPEN_CSS_STRING.search(source))


def as_css_string(value: object) -> str:
    return _SPECIAL_IN_CSS.sub(lambda special: f"\\{ord(special[0]):06x} ", plain_text(value))


@pass_eval_context
def as_markup(context: EvalContext, value: object) -> str:
    """Jinja takes whatever the filter of a block returns for HTML, though `striptags` returns the data unescaped."""
    return Markup(as_html(value)) if context.autoescape else printed(value)


def plain_text(value: object) -> str:
    """What a macro or a `set` block printed is escaped already. Unless it has tags, this is the text that it shows."""
    return unescape(str(value)) if isinstance(value, Markup) and "<" not in value else printed(value)


def is_escaped_text(value: object) -> bool:
    """Whether it can be unescaped and escaped again, as tags, attributes and CSS rules cannot."""
    return isinstance(value, Markup) and not _SYNTAX.search(value)


def on_text(text_filter: Callable[..., Any], *, takes_html: bool = False) -> Callable[..., Any]:
    """Wrap a text filter, which would turn a null into "None", and cut up or change an escape such as `&amp;`."""
    position = 1 if hasattr(text_filter, "jinja_pass_arg") else 0

    @wraps(text_filter)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        value = args[position]
        is_escaped = not takes_html and is_escaped_text(value)
        text = plain_text(value) if is_escaped else printed(value)
        result = text_filter(*args[:position], text, *args[position + 1 :], **kwargs)
        # It is escaped again, since `safe` may follow.
        return Markup(as_html(result)) if is_escaped and isinstance(result, str) else result

    return wrapped
