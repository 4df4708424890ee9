"""Commands that convert only the values which need it.

To convert any value, even text or a default, Typer loads pydantic: a sixth of a small command.
"""

from __future__ import annotations

from functools import partial
from typing import Any, get_type_hints

from typer.core import TyperCommand, TyperGroup

_TEXT = (str, str | None, list[str], list[str] | None)


class SparingCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _spare(self.get_params(ctx), get_type_hints(self.callback))
        return super().parse_args(ctx, args)


class SparingGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _spare(self.get_params(ctx), {})
        return super().parse_args(ctx, args)


def _spare(parameters: list[Any], types: dict[str, Any]) -> None:
    for parameter in parameters:
        is_text = types.get(parameter.name) in _TEXT and parameter.callback is None
        parameter.process_value = partial(_processed, parameter, is_text)


def _processed(parameter: Any, is_text: bool, ctx: Any, value: Any) -> Any:
    if not parameter.required and (value is None or value is parameter.default):
        return value
    if is_text and value:
        return value if isinstance(value, str) else list(value)
    return type(parameter).process_value(parameter, ctx, value)
