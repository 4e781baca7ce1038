"""Gives Jinja's syntax the meaning that documents need, once, when a template is compiled."""

from functools import partial, reduce
from typing import Any, cast

from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.visitor import NodeTransformer

from airflow_provider_nextstream.render.template.escaping import ends_in_css_string

# Filters that no template can spell.
AS_TEXT, AS_METHOD, AS_DECIMAL, AS_CONDITION = "as text", "as method", "as decimal", "as condition"
AS_CSS_STRING, AS_MARKUP, AS_WRITTEN = "as CSS string", "as markup", "as written"
_LONGEST_DECLARATION = 1000


class Generator(CodeGenerator):
    """Prints each `{{ value }}` with one call. Jinja's own way makes a Markup of each, which doubles a table's time."""

    def _output_child_to_const(self, node: nodes.Expr, frame: Frame, finalize: Any) -> str:
        if not isinstance(node, nodes.TemplateData):
            raise nodes.Impossible  # Jinja would escape a constant first, and so print `none` as "None".
        return super()._output_child_to_const(node, frame, finalize)

    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        if frame.eval_ctx.autoescape and not frame.eval_ctx.volatile:
            self.write("(environment.as_html(")
        else:
            super()._output_child_pre(node, frame, finalize)


class Rewriter(NodeTransformer):
    _written = ""  # the end of the template's own text so far

    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        self.generic_visit(node)
        for index, part in enumerate(node.nodes):
            if isinstance(part, nodes.TemplateData):
                self._written = (self._written + part.data)[-_LONGEST_DECLARATION:]
            elif ends_in_css_string(self._written):
                node.nodes[index] = _filtered(part, AS_CSS_STRING)
        return node

    def visit_FilterBlock(self, node: nodes.FilterBlock | nodes.AssignBlock) -> nodes.Node:
        self.generic_visit(node)
        if node.filter is not None:
            node.filter = _filtered(node.filter, AS_MARKUP)
        return node

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        node.nodes = [_filtered(self.visit(part), AS_TEXT) for part in node.nodes]
        return node

    def visit_Const(self, node: nodes.Const) -> nodes.Node:
        if isinstance(node.value, float):
            return _filtered(nodes.Const(repr(node.value), lineno=node.lineno), AS_DECIMAL)
        return node

    def visit_Mul(self, node: nodes.Mul) -> nodes.Node:
        self.generic_visit(node)
        if isinstance(node.left, nodes.Const) and isinstance(node.left.value, str):
            node.left = _filtered(node.left, AS_WRITTEN)
        return node

    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:
        """`a < b < c` becomes `a is lt(b) and b is lt(c)`."""
        self.generic_visit(node)
        lefts = [node.expr, *(right.expr for right in node.ops)]
        tests: list[nodes.Expr] = [
            nodes.Test(left, right.op, [right.expr], [], None, None, lineno=node.lineno)
            for left, right in zip(lefts, node.ops, strict=False)
        ]
        return reduce(partial(nodes.And, lineno=node.lineno), tests)

    def visit_If(self, node: nodes.If | nodes.CondExpr | nodes.For) -> nodes.Node:
        self.generic_visit(node)
        if node.test is not None:
            node.test = _as_condition(cast(nodes.Expr, node.test))
        return node

    def visit_And(self, node: nodes.And | nodes.Or) -> nodes.Node:
        self.generic_visit(node)
        node.left = _as_condition(node.left)
        return node

    def visit_Not(self, node: nodes.Not) -> nodes.Node:
        self.generic_visit(node)
        node.node = _as_condition(node.node)
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        self.generic_visit(node)
        if isinstance(node.node, nodes.Getattr):
            node.node = _filtered(node.node.node, AS_METHOD, nodes.Const(node.node.attr, lineno=node.lineno))
        return node

    def visit_Import(self, node: nodes.Import | nodes.FromImport | nodes.Include) -> nodes.Node:
        # Jinja runs a file without context only once, so its variables would pass from one document to the next.
        node.with_context = True
        return self.generic_visit(node)

    visit_FromImport = visit_Include = visit_Import
    visit_CondExpr = visit_For = visit_If
    visit_AssignBlock = visit_FilterBlock
    visit_Or = visit_And


def _as_condition(value: nodes.Expr) -> nodes.Expr:
    return value if isinstance(value, nodes.Test | nodes.Not) else _filtered(value, AS_CONDITION)


def _filtered(value: nodes.Expr, name: str, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, name, list(arguments), [], None, None, lineno=value.lineno)
