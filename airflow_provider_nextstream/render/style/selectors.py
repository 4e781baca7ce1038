"""Selectors, rewritten so that an element's style depends on its path from the root alone.

Whatever a selector asks about siblings (`:nth-child()`, `+`) is taken out as a *fact*, and a class that no document
can spell stands in for it. Facts are cheap to establish; cssselect2 matches the rest, once for each distinct path.
"""

import re
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from cssselect2 import SelectorError, parser
from cssselect2.compiler import CompiledSelector
from selectolax.lexbor import LexborNode
from tinycss2 import serialize
from tinycss2.nth import parse_nth

from airflow_provider_nextstream.render.style.values import Tokens, keyword

_POSITIONS = {
    "first-child": ("nth-child",),
    "last-child": ("nth-last-child",),
    "only-child": ("nth-child", "nth-last-child"),
    "first-of-type": ("nth-of-type",),
    "last-of-type": ("nth-last-of-type",),
    "only-of-type": ("nth-of-type", "nth-last-of-type"),
    "empty": ("empty",),
}
_COUNTS = {"nth-child": 0, "nth-last-child": 1, "nth-of-type": 2, "nth-last-of-type": 3}
_NEVER_ON_PAPER = re.compile(
    "-.*|enabled|disabled|(user-)?(in)?valid|indeterminate|placeholder-shown|required|optional|read-only|read-write"
    "|autofill|host|modal|popover-open|fullscreen"
)
_UNPRINTED_PART = re.compile(r"::(-|backdrop|details-content|part\(|slotted\()|:-[\w-]+\(")
_IMPLIED_TAGS = frozenset({"html", "head", "body", "tbody", "tr", "colgroup"})


@dataclass(eq=False)
class Fact:
    kind: str  # a pseudo-class, or a sibling combinator
    concerns: Callable[[Any], object]  # whether an element needs it established at all
    step: int = 0
    offset: int = 1
    sibling: Callable[[Any], object] | None = None
    marker: str = field(init=False)

    def __post_init__(self) -> None:
        self.marker = f" {id(self)}"

    def holds(self, node: LexborNode, places: tuple[int, ...], previous: object, earlier: set["Fact"]) -> bool:
        """`places` are the element's positions from 1, in the order of _COUNTS.

        `earlier` holds the `~` facts that some earlier sibling has made true.
        """
        if self.sibling is not None:
            return self in earlier if self.kind == "~" else bool(previous and self.sibling(previous))
        if self.kind == "empty":
            return all(child.is_comment_node for child in node.iter(include_text=True))
        distance = places[_COUNTS[self.kind]] - self.offset
        if not self.step:
            return not distance
        return not distance % self.step and distance // self.step >= 0


class SelectorList:
    """The compiled selectors of one rule. Raises SelectorError for one that is invalid.

    A condition that is valid but not supported is left out, so that the selector matches at least what it should.
    """

    def __init__(self, prelude: Tokens) -> None:
        self.facts: list[Fact] = []
        self.attributes: set[str] = set()  # those whose value matters
        self.names: set[str] = set()  # of classes and ids
        self.left_out: list[str] = []
        self.compiled = []
        self._needs: list[set[str]] = []
        try:
            for selector in _printable(prelude):
                self._needs.append(set(_needed_names(selector.parsed_tree)) - _IMPLIED_TAGS)
                selector.parsed_tree = self._rewrite(selector.parsed_tree)
                self.compiled.append(CompiledSelector(selector))
        except (NotImplementedError, SyntaxError) as error:
            raise SelectorError from error

    def may_match(self, words: Set[str]) -> bool:
        """Whether it could match in markup whose tags, classes and ids are all among `words`, in lower case."""
        return any(needed <= words for needed in self._needs)

    def _rewrite(self, node: Any, concerns: Callable[[Any], object] | None = None) -> Any:
        if isinstance(node, parser.CompoundSelector):
            return self._rewrite_compound(node, concerns or _plain_test(node))
        left, right = self._rewrite(node.left), self._rewrite(node.right, concerns)
        if node.combinator not in ("+", "~"):
            return parser.CombinedSelector(left, node.combinator, right)
        fact = Fact(node.combinator, concerns or _plain_test(node.right), sibling=_test(left))
        return parser.CompoundSelector([self._stand_in(fact), *right.simple_selectors])

    def _rewrite_compound(self, node: Any, concerns: Callable[[Any], object]) -> Any:
        # Stand-ins go first, because the matcher files a rule under its last class.
        stand_ins, kept = [], []
        for simple in node.simple_selectors:
            if isinstance(simple, parser.PseudoClassSelector) and simple.name in _POSITIONS:
                stand_ins += [self._stand_in(Fact(kind, concerns)) for kind in _POSITIONS[simple.name]]
            elif isinstance(simple, parser.PseudoClassSelector) and _NEVER_ON_PAPER.fullmatch(simple.name):
                kept.append(parser.PseudoClassSelector("hover"))
            elif unsupported := _unsupported(simple):
                self.left_out.append(unsupported)
            elif isinstance(simple, parser.FunctionalPseudoClassSelector) and simple.name.startswith("nth-"):
                pattern = parse_nth(simple.arguments)
                if pattern is None or simple.name not in _COUNTS:
                    raise SelectorError
                stand_ins.append(self._stand_in(Fact(simple.name, concerns, *pattern)))
            else:
                known = len(self.left_out)
                for inner in getattr(simple, "selector_list", ()):
                    inner.parsed_tree = self._rewrite(inner.parsed_tree, concerns)
                if isinstance(simple, parser.NegationSelector) and len(self.left_out) > known:
                    continue
                if isinstance(simple, parser.IDSelector):
                    self.names.add(simple.ident)
                elif isinstance(simple, parser.ClassSelector):
                    self.names.add(simple.class_name)
                elif isinstance(simple, parser.AttributeSelector) and simple.operator:
                    self.attributes.add(simple.lower_name)
                kept.append(simple)
        return parser.CompoundSelector(stand_ins + kept)

    def _stand_in(self, fact: Fact) -> Any:
        self.facts.append(fact)
        return parser.ClassSelector(fact.marker)


def _printable(prelude: Tokens) -> Iterator[Any]:
    """Resets list parts such as ::backdrop beside `*`, and cssselect2 would refuse the whole list for them."""
    for tokens in split_selectors(prelude):
        if not _UNPRINTED_PART.search(serialize(tokens)):
            yield from parser.parse(tokens)


def split_selectors(prelude: Tokens) -> list[Tokens]:
    return [list(tokens) for is_comma, tokens in groupby(prelude, key=lambda token: token == ",") if not is_comma]


def _unsupported(simple: Any) -> str:
    if isinstance(simple, parser.RelationalSelector):
        return ":has()"
    if isinstance(simple, parser.FunctionalPseudoClassSelector):
        if simple.name == "dir":
            return ":dir()"
        if simple.name in _COUNTS and "of" in map(keyword, simple.arguments):
            return f":{simple.name}(... of ...)"
    return ""


def _needed_names(node: Any) -> Iterator[str]:
    if isinstance(node, parser.CombinedSelector):
        yield from _needed_names(node.left)
        yield from _needed_names(node.right)
        return
    for simple in node.simple_selectors:
        if isinstance(simple, parser.LocalNameSelector):
            yield simple.lower_local_name
        elif isinstance(simple, parser.ClassSelector):
            yield simple.class_name.lower()
        elif isinstance(simple, parser.IDSelector):
            yield simple.ident.lower()
        elif isinstance(simple, parser.MatchesAnySelector | parser.SpecificityAdjustmentSelector):
            choices = [set(_needed_names(inner.parsed_tree)) for inner in simple.selector_list]
            yield from set.intersection(*choices) if choices else ()


def _plain_test(compound: Any) -> Callable[[Any], object]:
    plain = (parser.LocalNameSelector, parser.ClassSelector, parser.IDSelector)
    return _test(parser.CompoundSelector([part for part in compound.simple_selectors if isinstance(part, plain)]))


def _test(tree: Any) -> Callable[[Any], object]:
    test: Callable[[Any], object] = CompiledSelector(parser.Selector(tree)).test
    return test
