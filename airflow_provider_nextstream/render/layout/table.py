"""Tables."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from airflow_provider_nextstream.render.layout.box import Box, Widths
from airflow_provider_nextstream.render.layout.floats import Flow
from airflow_provider_nextstream.render.layout.table_columns import Columns, fixed_widths
from airflow_provider_nextstream.render.layout.table_rows import Row, RowSetter
from airflow_provider_nextstream.render.layout.table_shapes import Frame, RowPlan, Shape, Slot, plan_row, shape_of
from airflow_provider_nextstream.render.style.computed import NO_BORDER, NO_PADDING, Edges, Style

# A longer group is unlikely to fit on a page, and trying would only leave one nearly empty.
_LONGEST_GROUP_KEPT_TOGETHER = 30


class CarryRow(NamedTuple):
    """A row of the head or foot that is shown only at a page break, and is built anew for each."""

    build: Callable[[str], Row]


class Group(NamedTuple):
    style: Style
    rows: list[Row]
    carry: Sequence[CarryRow] = ()


# A row, its shape, and whether it is the first and the last of its group.
_Entry: TypeAlias = tuple[Row, Shape, bool, bool]


class Table(Box):
    """Its parts are the rows of its bodies. Those of its head and foot are apart, since pagination repeats them."""

    __slots__ = (
        "_carry",
        "_columns",
        "_frame",
        "_groups",
        "_insets",
        "_measured",
        "_rows",
        "_setter",
        "balance",
        "foot",
        "head",
        "own_head",
    )

    def __init__(self, style: Style, head: Group, bodies: list[Group], foot: Group, columns: list[Style]) -> None:
        collapses = style.border_collapse == "collapse"
        super().__init__(style.but(**NO_BORDER, **NO_PADDING, border_spacing=(0.0, 0.0)) if collapses else style)
        self._groups = head, bodies, foot
        self._columns = columns
        self._measured: Columns | None = None
        self.head: Sequence[Row] = ()
        self.own_head: Sequence[Row] = ()  # without the rows that bring a balance forward
        self.foot: Sequence[Row] = ()
        self.balance: str | None = None  # brought forward from the pages before

        entries = [entry for group in (head, *bodies, foot) for entry in _shape_rows(group.style, group.rows)]
        samples = self._sample_carry_rows()
        shapes = {shape for _, shape, _, _ in entries + samples[0] + samples[1]}
        count = max([1, *(shape.cells[-1].start + 1 for shape in shapes if shape.cells)])
        self._frame = Frame(style, count, tuple(column.fill for column in columns))
        self._rows: dict[RowPlan, list[Sequence[Box]]] = {}
        self._plan(entries, None, None)
        if samples[0] or samples[1]:
            before = [None, *(shape for _, shape, _, _ in entries), None]
            self._plan(samples[0], before[len(head.rows)], before[len(head.rows) + 1])
            self._plan(samples[1], before[-len(foot.rows) - 2], before[-len(foot.rows) - 1])
        self._carry = [row for row, _, _, _ in samples[0]], [row for row, _, _, _ in samples[1]]
        for group in bodies:
            _pass_on_breaks(group)
        self._insets = _outer_half_borders(entries, count, style.direction == "rtl")

    def _sample_carry_rows(self) -> tuple[list[_Entry], list[_Entry]]:
        """The carry rows with the longest balance, so that the columns have room for every one."""
        head, bodies, foot = self._groups
        if not (head.carry or foot.carry):
            return [], []
        longest = max((row.balance or "" for group in bodies for row in group.rows), key=len, default="")
        brought, carried = (_shape_rows(g.style, [each.build(longest) for each in g.carry]) for g in (head, foot))
        return brought, carried

    def _plan(self, entries: list[_Entry], previous: Shape | None, last: Shape | None) -> None:
        followers = [*(shape for _, shape, _, _ in entries[1:]), last]
        plans: dict[object, RowPlan] = {}
        for (row, shape, opens, closes), following in zip(entries, followers, strict=False):
            key = (previous, shape, following, opens, closes)
            if (plan := plans.get(key)) is None:
                plan = plans[key] = plan_row(self._frame, *key)
                self._rows.setdefault(plan, [])
            row.plan = plan
            self._rows[plan].append(row.cells)
            previous = shape

    def shown(self) -> Sequence[Box]:
        return [*self.head, *self.parts, *self.foot]

    def content_widths(self) -> Widths:
        if not self._rows:
            return 0.0, 0.0
        least, most = self._measure().widths()
        return least + self._gaps(), most + self._gaps()

    def choose_width(self, room: float, containing: float, edges: Edges, *, shrink: bool) -> float:
        inset = edges.left + edges.right
        width = self.border_size(self.style.width, containing, inset)
        if width is not None and self._is_fixed():
            return min(self.bound_width(width, containing, inset), room)
        least, most = self.content_widths()
        width = self.bound_width(most + inset if width is None else width, containing, inset)
        return min(max(width, least + inset), room)

    def arrange(self, left: float, top: float, width: float, height: float | None, flow: Flow | None) -> float:
        if not self._rows:
            return 0.0
        style, room = self.style, width - self._gaps()
        if self._is_fixed():
            widths = fixed_widths(self._frame.columns, next(iter(self._rows)).cells, self._columns, room)
            widths = self._measure().widened(widths)
        else:
            widths = self._measure().distribute(room)
        inset_top, _, inset_bottom, inset_left = self._insets
        self._setter = setter = RowSetter(widths, left + inset_left, style.border_spacing, style.direction == "rtl")
        head, bodies, foot = self._groups
        self.head, y = setter.set(head.rows, top + inset_top + setter.spacing, self.width)
        self.own_head = self.head
        parts: list[Row] = []
        for group in bodies:
            rows, y = setter.set(group.rows, y, self.width)
            parts += rows
        self.parts = parts
        self.foot, y = setter.set(foot.rows, y, self.width)
        return y + inset_bottom - top

    def stretch(self, height: float) -> None:
        """The body's rows share the added height."""
        if height > self.height and self.parts:
            growth = (height - self.height) / len(self.parts)
            for index, row in enumerate(self.parts):
                row.y += index * growth
                row.stretch(row.height + growth)
            for row in self.foot:
                row.y += height - self.height
        super().stretch(height)

    def carry_rows(self, balance: str | None, *, in_foot: bool) -> list[Row]:
        """The rows that bring or carry this balance forward. With None, the largest that any balance gives."""
        rows = self._carry[in_foot]
        if balance is not None:
            head, _, foot = self._groups
            samples, rows = rows, [each.build(balance) for each in (foot if in_foot else head).carry]
            for row, sample in zip(rows, samples, strict=True):
                row.plan = sample.plan
        return self._setter.set(rows, 0.0, self.width)[0] if rows else []

    def _is_fixed(self) -> bool:
        return self.style.table_layout == "fixed" and self.style.width is not None

    def _gaps(self) -> float:
        return self.style.border_spacing[0] * (self._frame.columns + 1) + self._insets[1] + self._insets[3]

    def _measure(self) -> Columns:
        if self._measured is None:
            self._measured = Columns(self._frame.columns, self._rows, self._columns, self.style.border_spacing[0])
        return self._measured


class Captioned(Box):
    """A table with its captions, which are as wide as it is."""

    __slots__ = ("_table",)

    def __init__(self, style: Style, table: Table, captions: list[Box]) -> None:
        super().__init__(style)
        self._table = table
        above = [caption for caption in captions if caption.style.caption_side == "top"]
        for caption in above:
            caption.style = caption.style.but(break_after="avoid")
        self.parts = [*above, table, *(caption for caption in captions if caption not in above)]

    def content_widths(self) -> Widths:
        edges = self._table.edges(0.0)
        least, most = (width + edges.left + edges.right for width in self._table.content_widths())
        caption = max(part.outer_widths()[0] for part in self.parts if part is not self._table)
        return max(least, caption), max(most, caption)

    def choose_width(self, room: float, containing: float, edges: Edges, *, shrink: bool) -> float:
        width = self._table.choose_width(room, containing, self._table.edges(containing), shrink=shrink)
        return max(width, min(self.content_widths()[0], room))

    def arrange(self, left: float, top: float, width: float, height: float | None, flow: Flow | None) -> float:
        y = top
        for part in self.parts:
            edges = part.edges(width)
            part.x, part.y = left + edges.margin_left, y + edges.margin_top
            part.lay_out(width - edges.margin_left - edges.margin_right, edges, height)
            y = part.y + part.height + edges.margin_bottom
        return y - top


def _shape_rows(group: Style, rows: list[Row]) -> list[_Entry]:
    entries = []
    from_above: tuple[Slot, ...] = ()
    for row in rows:
        shape = shape_of(group, row.style, tuple([cell.style for cell in row.cells]), from_above)
        entries.append((row, shape, row is rows[0], row is rows[-1]))
        from_above = shape.continuing
    return entries


def _pass_on_breaks(group: Group) -> None:
    """A group has no box of its own, so its rows take its rules about page breaks."""
    style, rows = group.style, group.rows
    if not rows:
        return
    if style.break_inside == "avoid" and len(rows) <= _LONGEST_GROUP_KEPT_TOGETHER:
        for row in rows[:-1]:
            row.style = row.style.but(break_after="avoid")
    if style.break_before != "auto":
        rows[0].style = rows[0].style.but(break_before=style.break_before)
    if style.break_after != "auto":
        rows[-1].style = rows[-1].style.but(break_after=style.break_after)


def _outer_half_borders(entries: list[_Entry], columns: int, rtl: bool) -> tuple[float, float, float, float]:
    """Collapsed borders straddle the edge of the grid, and their outer halves belong to the table."""
    if not entries:
        return 0.0, 0.0, 0.0, 0.0
    first, last = entries[0][0].plan, entries[-1][0].plan
    top, bottom = (max([0.0, *(border.width for _, _, border in rules)]) for rules in (first.above, last.below))
    uprights = {line: border.width for line, border in first.uprights}
    start, end = uprights.get(0, 0.0), uprights.get(columns, 0.0)
    left, right = (end, start) if rtl else (start, end)
    return top / 2, right / 2, bottom / 2, left / 2
