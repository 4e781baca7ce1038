"""The Jinja environment: a template sees its data and its folder, and the same input always gives the same HTML."""

from collections.abc import Callable, MutableMapping
from decimal import Decimal
from typing import Any

from jinja2 import BaseLoader, Environment, Template, TemplateNotFound, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.template.arithmetic import OPERATORS, calculate
from airflow_provider_nextstream.render.template.faults import Missing
from airflow_provider_nextstream.render.template.filters import FILTERS
from airflow_provider_nextstream.render.template.printing import format_arguments, printed

# Filters that only the rewriter below can name.
_PRINT, _METHOD, _LITERAL = "as text", "as method", "as decimal"


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(OPERATORS)

    def __init__(self, assets: Assets) -> None:
        super().__init__(loader=_FolderLoader(assets), autoescape=True, undefined=Missing, auto_reload=False)
        self.filters = {**FILTERS, _PRINT: printed, _METHOD: self._method, _LITERAL: Decimal}
        self.policies["json.dumps_kwargs"] = {"sort_keys": True, "default": printed}
        del self.globals["lipsum"]

    def build(self, source: str, name: str) -> Template:
        tree = _Rewriter().visit(self.parse(source, name)).set_environment(self)
        return self.template_class.from_code(self, self.compile(tree, name, name), self.globals)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """`order.items` is the data's key or nothing. Python's methods appear only where they are called."""
        if type(obj) is dict:
            try:
                return obj[attribute]
            except KeyError:
                return self.undefined(obj=obj, name=attribute)
        value = super().getattr(obj, attribute)
        is_method = callable(value) and isinstance(obj, str | list | int | Decimal)
        return self.undefined(obj=obj, name=attribute) if is_method else value

    def getitem(self, obj: Any, argument: Any) -> Any:
        return self.getattr(obj, argument) if isinstance(argument, str) else super().getitem(obj, argument)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        return calculate(operator, left, right)

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        safe_format = super().wrap_str_format(value)
        if safe_format is None:
            return None
        if value.__name__ == "format_map":
            return lambda fields: safe_format(format_arguments(fields))
        return lambda *args, **kwargs: safe_format(*format_arguments(args), **format_arguments(kwargs))

    def _method(self, obj: Any, name: str) -> Any:
        return super().getattr(obj, name)


class _FolderLoader(BaseLoader):
    def __init__(self, assets: Assets) -> None:
        self._assets = assets

    def load(self, environment: Environment, name: str, globals: MutableMapping[str, Any] | None = None) -> Template:
        assert isinstance(environment, Sandbox)
        path = self._assets.locate(printed(name))
        try:
            source = self._assets.text(path)
        except DocumentError as error:
            if self._assets.exists(path):
                raise
            raise TemplateNotFound(path) from error
        return environment.build(source, path)


class _Rewriter(NodeTransformer):
    """Gives Jinja's syntax the meaning that documents need, once, when a template is compiled."""

    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        return self._print_each(node)

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        return self._print_each(node)

    def visit_Const(self, node: nodes.Const) -> nodes.Node:
        if isinstance(node.value, float):
            return _filtered(nodes.Const(repr(node.value), lineno=node.lineno), _LITERAL)
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        self.generic_visit(node)
        if isinstance(node.node, nodes.Getattr):
            node.node = _filtered(node.node.node, _METHOD, nodes.Const(node.node.attr, lineno=node.lineno))
        return node

    def visit_Import(self, node: nodes.Import | nodes.FromImport | nodes.Include) -> nodes.Node:
        # Jinja runs a file without context only once, so its variables would pass from one document to the next.
        node.with_context = True
        return self.generic_visit(node)

    visit_FromImport = visit_Include = visit_Import

    def _print_each(self, node: nodes.Output | nodes.Concat) -> nodes.Node:
        self.generic_visit(node)
        node.nodes = [part if isinstance(part, nodes.TemplateData) else _filtered(part, _PRINT) for part in node.nodes]
        return node


def _filtered(value: nodes.Expr, name: str, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, name, list(arguments), [], None, None, lineno=value.lineno)
