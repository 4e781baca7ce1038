"""What all the builders of one document share."""

from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.layout.counters import Counters
from airflow_provider_nextstream.render.style.cascade import Cascade
from airflow_provider_nextstream.render.style.element import Element


class Repeated(NamedTuple):
    """A fixed or running element, which is built when its page is known."""

    node: LexborNode
    element: Element
    counters: Counters


@dataclass
class Source:
    """The document being built, and which of the costlier passes it turns out to need."""

    assets: Assets
    cascade: Cascade
    base: str
    literals: dict[str, str]  # the text for each stand-in in `content`
    has_inner_links: bool
    fixed: list[Repeated] = field(default_factory=list)
    has_forced_breaks: bool = False
    has_marks: bool = False
    has_absolutes: bool = False
    has_backdrops: bool = False  # layers with a negative z-index
    may_collide: bool = False
    serial: int = 0
