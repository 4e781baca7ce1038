"""Selectors, rewritten so that an element's style depends on its path from the root alone.

Whatever a selector asks about siblings (`:nth-child()`, `+`) is taken out as a *fact*, and a class that no document
can spell stands in for it. Facts are cheap to establish; cssselect2 matches the rest, once for each distinct path.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from cssselect2 import SelectorError, parser
from cssselect2.compiler import CompiledSelector
from selectolax.lexbor import LexborNode
from tinycss2.nth import parse_nth

from airflow_provider_nextstream.render.style.values import Tokens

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
_NEVER_ON_PAPER = frozenset({"enabled", "disabled", "valid", "invalid", "indeterminate", "placeholder-shown"})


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
    """The compiled selectors of one rule. Raises SelectorError for one that is invalid or not supported."""

    def __init__(self, prelude: Tokens) -> None:
        self.facts: list[Fact] = []
        self.attributes: set[str] = set()  # those whose value matters
        self.names: set[str] = set()  # of classes and ids
        self.compiled = []
        try:
            for selector in parser.parse(prelude):
                selector.parsed_tree = self._rewrite(selector.parsed_tree)
                self.compiled.append(CompiledSelector(selector))
        except (NotImplementedError, SyntaxError) as error:
            raise SelectorError from error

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
            elif isinstance(simple, parser.PseudoClassSelector) and simple.name in _NEVER_ON_PAPER:
                kept.append(parser.PseudoClassSelector("hover"))
            elif isinstance(simple, parser.FunctionalPseudoClassSelector) and simple.name.startswith("nth-"):
                pattern = parse_nth(simple.arguments)
                if pattern is None or simple.name not in _COUNTS:
                    raise SelectorError
                stand_ins.append(self._stand_in(Fact(simple.name, concerns, *pattern)))
            elif isinstance(simple, parser.RelationalSelector):
                raise SelectorError
            else:
                for inner in getattr(simple, "selector_list", ()):
                    inner.parsed_tree = self._rewrite(inner.parsed_tree, concerns)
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


def _plain_test(compound: Any) -> Callable[[Any], object]:
    plain = (parser.LocalNameSelector, parser.ClassSelector, parser.IDSelector)
    return _test(parser.CompoundSelector([part for part in compound.simple_selectors if isinstance(part, plain)]))


def _test(tree: Any) -> Callable[[Any], object]:
    test: Callable[[Any], object] = CompiledSelector(parser.Selector(tree)).test
    return test
