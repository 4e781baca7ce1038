"""The Jinja environment: a template sees its data and its folder, and the same input always gives the same HTML."""

from collections.abc import Callable, MutableMapping
from decimal import Decimal
from typing import Any

from jinja2 import BaseLoader, Environment, Template, TemplateNotFound
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.template.arithmetic import OPERATORS, Written, calculate
from airflow_provider_nextstream.render.template.comparing import COMPARISONS, TRUTH_TESTS, condition, key_for
from airflow_provider_nextstream.render.template.compiling import (
    AS_CONDITION,
    AS_CSS_STRING,
    AS_DECIMAL,
    AS_MARKUP,
    AS_METHOD,
    AS_TEXT,
    AS_WRITTEN,
    Generator,
    Rewriter,
)
from airflow_provider_nextstream.render.template.escaping import as_css_string, as_markup
from airflow_provider_nextstream.render.template.faults import Missing
from airflow_provider_nextstream.render.template.filters import FILTERS, texts_of
from airflow_provider_nextstream.render.template.interpolation import format_arguments
from airflow_provider_nextstream.render.template.printing import as_html, printed


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(OPERATORS)
    code_generator_class = Generator
    as_html = staticmethod(as_html)

    def __init__(self, assets: Assets) -> None:
        super().__init__(
            loader=_FolderLoader(assets), autoescape=True, undefined=Missing, finalize=printed, auto_reload=False
        )
        self.filters = {
            **FILTERS,
            AS_TEXT: printed,
            AS_METHOD: self._method,
            AS_DECIMAL: Decimal,
            AS_CONDITION: condition,
            AS_CSS_STRING: as_css_string,
            AS_WRITTEN: Written,
            AS_MARKUP: as_markup,
        }
        self.tests = {**self.tests, **COMPARISONS, **TRUTH_TESTS, AS_CONDITION: condition}
        self.policies["json.dumps_kwargs"] = {"sort_keys": True, "default": printed}
        del self.globals["lipsum"]

    def build(self, source: str, name: str) -> Template:
        tree = Rewriter().visit(self.parse(source, name)).set_environment(self)
        return self.template_class.from_code(self, self.compile(tree, name, name), self.globals)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """`order.items` is the data's key or nothing. Python's methods appear only where they are called."""
        try:
            if type(obj) is dict:
                return obj[attribute]
            if type(obj) is Namespace and not attribute.startswith("_"):
                return getattr(obj, attribute)
        except (KeyError, AttributeError):
            if type(obj) is dict and (key := key_for(attribute, obj)) in obj:
                return obj[key]
            return self.undefined(obj=obj, name=attribute)
        value = super().getattr(obj, attribute)
        is_method = callable(value) and isinstance(obj, str | list | int | Decimal)
        return self.undefined(obj=obj, name=attribute) if is_method else value

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(argument, str):
            return self.getattr(obj, argument)
        return super().getitem(obj, key_for(argument, obj) if type(obj) is dict else argument)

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
        if name == "get" and type(obj) is dict:
            return lambda key, default=None: obj.get(key_for(key, obj), default)
        if name == "join" and isinstance(obj, str):
            return lambda values: obj.join(texts_of(values))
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
