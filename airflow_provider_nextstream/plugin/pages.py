"""Templates to responses, and the wording of figures in them."""

from datetime import UTC, datetime
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from airflow_provider_nextstream.model.codec import to_json
from airflow_provider_nextstream.plugin import addresses

# The script sends this when it wants part of a page, and shows only answers that send it back.
PART_HEADER = "X-NextStream-Part"
_HEADERS = {
    PART_HEADER: "1",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
    ),
}
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def percent(fraction: float) -> str:
    """Rounded down, so that only the end is 100%."""
    return f"{int(round(fraction * 100, 6))}%"


def _rate(per_second: float) -> str:
    return f"{per_second:,.0f}" if per_second >= 10 else f"{per_second:.2g}"


def _moment(moment: datetime, clock_only: bool = False) -> Markup:
    """The script rewrites it in the time zone that the reader chose in Airflow."""
    moment = moment.astimezone(UTC)
    flag = Markup(" data-clock") if clock_only else ""
    return Markup('<time datetime="{}"{}>{}</time>').format(moment.isoformat(), flag, f"{moment:%Y-%m-%d %H:%M:%S} UTC")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.globals["own"] = addresses.own
_templates.filters.update(
    counted=_counted,
    duration=duration,
    json=lambda value: to_json(value).decode(),
    moment=_moment,
    number="{:,}".format,
    percent=percent,
    rate=_rate,
)


def render(request: Request, template: str, *, status_code: int = 200, **values: Any) -> HTMLResponse:
    """A whole page, or just its content if the script asks."""
    layout = "part.html" if PART_HEADER in request.headers else "page.html"
    html = _templates.get_template(template).render(layout=layout, **values)
    return HTMLResponse(html, status_code, _HEADERS | PRIVATE)
