"""Chooses the kind of box for gathered content."""

from airflow_provider_nextstream.render.layout.block import Block
from airflow_provider_nextstream.render.layout.box import Box
from airflow_provider_nextstream.render.layout.content import Content
from airflow_provider_nextstream.render.layout.flex import FlexColumn, FlexRow
from airflow_provider_nextstream.render.layout.grid import Grid
from airflow_provider_nextstream.render.layout.table_parts import (
    COLUMNS,
    GROUPS,
    TABLE_PARTS,
    make_row,
    make_table,
    with_implied_tables,
)


def assemble(content: Content) -> Box:
    style = content.style
    match style.display:
        case "table-row":
            return make_row(style, content.children())
        case "table" | "inline-table":
            return make_table(style, content.children())
        case "flex" | "inline-flex":
            return (FlexRow if style.flex_direction.startswith("row") else FlexColumn)(style, content.children())
        case "grid" | "inline-grid":
            return Grid(style, content.children())
        case display if display in GROUPS or display in COLUMNS:
            return Block(style, content.children())
    for block in content.blocks:
        if block.style.display in TABLE_PARTS:
            return Block(style, with_implied_tables(style, content.children()))
    return content.as_block()
