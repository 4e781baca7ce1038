"""The text that `content`, `string-set` and list markers generate."""

from collections.abc import Iterable, Sequence

from selectolax.lexbor import LexborNode

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.layout.content import collapse_spaces
from airflow_provider_nextstream.render.layout.counters import Counters, PageValues
from airflow_provider_nextstream.render.layout.source import Source
from airflow_provider_nextstream.render.style.computed import ContentPart, Style
from airflow_provider_nextstream.render.style.generated import format_counter

_BULLETS = {"disc": "• ", "circle": "◦ ", "square": "▪ "}


class Generator:
    """`flow_pages` is None where the page is known. In the flow, it is a guess at the page of each counter(page)."""

    def __init__(
        self, source: Source, page: PageValues, counters: Counters, flow_pages: Sequence[int] | None = None
    ) -> None:
        self._literals = source.literals
        self.page = page
        self.counters = counters
        self.in_flow = flow_pages is not None
        self.page_counters = 0  # met in the flow so far
        self.depends_on_page = False
        self._flow_pages = flow_pages or ()

    def text(self, parts: Iterable[ContentPart], node: LexborNode | None) -> str:
        return "".join([self._evaluate(part, node) for part in parts])

    def marker(self, style: Style, node: LexborNode) -> str:
        kind = style.list_style_type
        if style.content is not None:
            return self.text(style.content, node)
        if kind == "none" or kind.startswith('"'):
            return kind.partition('"')[2]
        return _BULLETS.get(kind) or format_counter(self.counters.values("list-item")[-1], kind) + ". "

    def _evaluate(self, part: ContentPart, node: LexborNode | None) -> str:
        match part:
            case "text", text:
                return self._literals.get(text, text)
            case "attr", name if node is not None:
                return node.attributes.get(name) or ""
            case ("content",) if node is not None:
                return collapse_spaces(node.text()).strip(" ")
            case "counter", "page" | "pages" as name, numbering:
                self.depends_on_page = True
                return format_counter(self._page_number() if name == "page" else self.page.total, numbering)
            case "counter", name, numbering:
                return format_counter(self.counters.values(name)[-1], numbering)
            case "counters", name, numbering, separator:
                return separator.join(format_counter(value, numbering) for value in self.counters.values(name))
            case "string", name, which if not self.in_flow:
                self.depends_on_page = True
                return str(self.page.pick("string", name, which) or "")
        raise DocumentError(
            ErrorCode.RENDER_EXCEPTION,
            f"{part[0]}() cannot be used in this place. element() stands alone in an @page margin box; "
            "string() belongs in a margin box, or in a running or fixed element.",
        )

    def _page_number(self) -> int:
        if not self.in_flow:
            return self.page.number
        self.page_counters += 1
        return self._flow_pages[self.page_counters - 1] if self.page_counters <= len(self._flow_pages) else 1
