"""From elements and their styles to boxes."""

from functools import partial

from selectolax.lexbor import LexborNode

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.render.html.document import UNPRINTABLE_TAGS, control_text
from airflow_provider_nextstream.render.layout.assembly import assemble
from airflow_provider_nextstream.render.layout.block import Block, Text
from airflow_provider_nextstream.render.layout.box import Box, Mark
from airflow_provider_nextstream.render.layout.content import WHITE_SPACE, Content, collapse_spaces
from airflow_provider_nextstream.render.layout.generator import Generator
from airflow_provider_nextstream.render.layout.picture import Picture
from airflow_provider_nextstream.render.layout.pieces import Span
from airflow_provider_nextstream.render.layout.source import Repeated, Source
from airflow_provider_nextstream.render.layout.table_parts import PendingCarryRow
from airflow_provider_nextstream.render.layout.table_rows import Row
from airflow_provider_nextstream.render.paint import load_image, load_svg
from airflow_provider_nextstream.render.style.cascade import Children, refusal
from airflow_provider_nextstream.render.style.computed import Style
from airflow_provider_nextstream.render.style.element import INLINE_DISPLAYS, Element


class Builder:
    """`balance` is given when building a row that carries one from page to page."""

    def __init__(self, source: Source, generator: Generator, balance: str | None = None) -> None:
        self._source = source
        self._children = source.cascade.children
        self._generator = generator
        self._counters = generator.counters
        self._balance = balance

    def box(self, node: LexborNode, element: Element) -> Box:
        if element.takes_plain_text:
            first = node.first_child
            if first is not None and first.next is None and (text := first.text_content) is not None:
                return Text(element.style, collapse_spaces(text).strip(" "))
        if not element.ordinary:
            return self._unusual_box(node, element)
        nodes, elements = self._children(node, element)
        if element.has_only_cells:
            box: Box = Row(element.style, [self.box(nodes[index], cell) for index, cell in enumerate(elements)])
        else:
            content = Content(element.style)
            self._add_children(content, (nodes, elements), element, None)
            box = assemble(content)
        if element.scopes_counters:
            self._counters.leave(len(element.ancestors))
        if element.has_balance and isinstance(box, Row):
            box.balance = node.attributes["data-balance"] or ""
        return box

    def add_generated(self, content: Content, style: Style, span: Span | None, node: LexborNode | None = None) -> None:
        for part in style.content or ():
            if part[0] == "image":
                picture = Picture(style.bare(), load_image(self._source.assets, part[1]))
                content.add_inline_box(picture, style, span)
                continue
            if part[:2] == ("counter", "page") and self._generator.in_flow:
                self._add_marks(content, [("counter", "page", self._generator.page_counters)])
            content.add_text(self._generator.text([part], node), style, span)

    def _add_children(self, content: Content, children: Children, element: Element, span: Span | None) -> None:
        style = element.style
        for child, child_element in zip(*children, strict=True):
            if child_element is None:
                text = child.text_content or ""
                if content.has_inline or text.strip(WHITE_SPACE) or element.keeps_white_space:
                    content.add_text(text, style, span)
            elif child_element.ordinary_block and not (content.has_inline or span):
                content.blocks.append(self.box(child, child_element))
            elif child_element.style.display != "none":
                self._add_element(content, child, child_element, style, span)

    def _add_element(
        self, content: Content, node: LexborNode, element: Element, outer: Style, span: Span | None
    ) -> None:
        style, tag = element.style, element.local_name
        if style.position in ("fixed", "running") and self._generator.in_flow:
            repeated = Repeated(node, element, self._counters.copy())
            if style.position == "fixed":
                self._source.fixed.append(repeated)
            else:
                self._add_marks(content, [("element", style.running, repeated)])
        elif tag == "br" and element.forces_break:  # as Word writes a page break
            self._note(element)
            content.add_block(Block(outer.bare().but(break_before="page"), ()))
        elif tag == "br":
            content.break_line()
            if style.clear != "none":
                content.add_block(Block(outer.bare().but(clear=style.clear), ()))
        elif tag == "wbr":
            content.add_text("\u200b", outer, span)
        elif style.display == "contents":
            self._add_insides(content, node, element, span)
        elif style.display == "inline" and tag not in ("img", "svg"):
            if style.position == "relative" and self._holds_absolutes(node, element):
                box = self.box(node, element)  # only a box can be their containing block
                box.style = box.style.but(display="inline-block")
                self._add_box(content, box, outer, span)
                return
            link = None
            if not element.ordinary:
                self._note(element)
                link = node.attributes.get("href") if tag == "a" else None
                self._add_marks(content, self._strings(node, style), self._anchor(node))
            inner = content.open_span(Span(style, span, outer, link), span)
            self._add_insides(content, node, element, inner)
            content.close_span(inner, span)
        elif style.display == "table-row" and "data-carry" in element.attrib and self._balance is None:
            content.add_block(PendingCarryRow(style, partial(self._carry_row, node, element)))
        else:
            self._add_box(content, self.box(node, element), outer, span)

    def _holds_absolutes(self, node: LexborNode, element: Element) -> bool:
        inside = [child.style for child in self._children(node, element)[1] if child]
        return any(style.position == "absolute" for style in (*inside, *element.pseudo.values()))

    def _add_box(self, content: Content, box: Box, outer: Style, span: Span | None) -> None:
        if box.style.position == "running" or (self._balance is not None and not box.style.in_flow):
            box.style = box.style.but(position="static")  # within what is itself repeated, it has nowhere else to go
        if box.style.position in ("absolute", "fixed"):
            self._add_placeholder(content).need_extra().stands_for = box
        elif box.style.display in INLINE_DISPLAYS:
            content.add_inline_box(box, outer, span)
        else:
            if link := next((each.link for each in (span.drawn if span else ()) if each.link), None):
                box.need_extra().link = link
            content.add_block(box)

    def _add_insides(self, content: Content, node: LexborNode, element: Element, span: Span | None) -> None:
        if "before" in element.pseudo:
            self._add_pseudo(content, node, element, element.pseudo["before"], span)
        if self._balance is not None and element.has_balance and element.style.display != "table-row":
            content.add_text(self._balance, element.style, span)
        elif element.local_name in ("input", "select"):
            content.add_text(control_text(node), element.style, span)
        else:
            self._add_children(content, self._children(node, element), element, span)
        if "after" in element.pseudo:
            self._add_pseudo(content, node, element, element.pseudo["after"], span)
        if element.scopes_counters:
            self._counters.leave(len(element.ancestors))

    def _add_pseudo(
        self, content: Content, node: LexborNode, element: Element, style: Style, span: Span | None
    ) -> None:
        if style.display == "none":
            return
        self._counters.apply(style, len(element.ancestors) + 1)
        if style.display == "inline":
            inner = content.open_span(Span(style, span, element.style), span)
            self.add_generated(content, style, inner, node)
            content.close_span(inner, span)
            return
        own = Content(style)
        self.add_generated(own, style, None, node)
        box = assemble(own)
        self._number(box)
        self._add_box(content, box, element.style, span)

    def _unusual_box(self, node: LexborNode, element: Element) -> Box:
        style, tag, source = element.style, element.local_name, self._source
        self._note(element)
        marks, marker = self._strings(node, style), None
        box: Box
        if tag == "img":
            if not (address := node.attributes.get("src")):
                message = "An <img> has no src. Name a file in the template folder, or put the tag inside {% if %}."
                raise DocumentError(ErrorCode.RENDER_EXCEPTION, message)
            address = source.assets.resolve(address, source.base)
            box = Picture(style, load_image(source.assets, address))
        elif tag == "svg":
            box = Picture(style, load_svg(source.assets, node.html or "", source.base, style.color))
        else:
            content = Content(style)
            if "marker" in element.pseudo:
                marker = self._marker(content, node, element.pseudo["marker"])
            self._add_insides(content, node, element, None)
            box = assemble(content)
        if element.has_balance and isinstance(box, Row):
            box.balance = node.attributes["data-balance"] or ""
        link, anchor = node.attributes.get("href") if tag == "a" else None, self._anchor(node)
        if marks or marker or link or anchor:
            extra = box.need_extra()
            extra.marks, extra.marker, extra.link, extra.anchor = marks, marker, link, anchor
        self._number(box)
        return box

    def _note(self, element: Element) -> None:
        source = self._source
        if element.local_name in UNPRINTABLE_TAGS:
            raise DocumentError(ErrorCode.RENDER_EXCEPTION, f"<{element.local_name}> cannot be printed. Remove it.")
        if element.refusal:
            raise refusal(element.refusal, source.base)
        source.has_forced_breaks |= element.forces_break
        source.may_collide |= element.may_collide
        if element.counts:
            self._counters.apply(element.style, len(element.ancestors))

    def _number(self, box: Box) -> None:
        if box.style.position != "static":
            self._source.has_absolutes |= box.style.position in ("absolute", "fixed")
            self._source.has_backdrops |= box.style.z_index < 0
            box.need_extra().serial = self._source.serial = self._source.serial + 1

    def _marker(self, content: Content, node: LexborNode, style: Style) -> Box | None:
        """Returns the marker if it hangs outside the item."""
        text = self._generator.marker(style, node)
        if text and style.list_style_position == "outside":
            return Text(style, collapse_spaces(text))
        content.add_text(text, style, None)
        return None

    def _carry_row(self, node: LexborNode, element: Element, balance: str) -> Row:
        generator = Generator(self._source, self._generator.page, self._counters.copy())
        row = Builder(self._source, generator, balance).box(node, element)
        if generator.depends_on_page:
            raise DocumentError(ErrorCode.RENDER_EXCEPTION, "A data-carry row cannot hold a page number or string().")
        assert isinstance(row, Row)
        return row

    def _anchor(self, node: LexborNode) -> str | None:
        if not self._source.has_inner_links:
            return None
        return node.attributes.get("id") or (node.attributes.get("name") if node.tag == "a" else None)

    def _strings(self, node: LexborNode, style: Style) -> list[Mark]:
        if not style.string_set:
            return []
        self._source.has_marks = True
        return [("string", name, self._generator.text(parts, node)) for name, parts in style.string_set]

    def _add_marks(self, content: Content, marks: list[Mark], anchor: str | None = None) -> None:
        if marks or anchor:
            self._source.has_marks |= bool(marks)
            extra = self._add_placeholder(content).need_extra()
            extra.marks, extra.anchor = marks, anchor

    def _add_placeholder(self, content: Content) -> Box:
        placeholder = Box(content.style.bare().but(position="absolute"))
        content.add_block(placeholder)
        return placeholder
