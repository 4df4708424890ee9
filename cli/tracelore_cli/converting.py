"""Commands that convert only the values which need it.

To convert any value, even text or a default, Typer loads pydantic: a sixth of a small command.
"""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any, get_type_hints

from typer.core import TyperCommand, TyperGroup

_TEXT = (str, str | None, list[str], list[str] | None)
_NUMBERS = {int: int, int | None: int, float: float, float | None: float}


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
        kind = None if parameter.callback else types.get(parameter.name)
        parameter.process_value = partial(_processed, parameter, kind)


def _processed(parameter: Any, kind: Any, ctx: Any, value: Any) -> Any:
    if not parameter.required and (value is None or value is parameter.default):
        return value
    if kind in _TEXT and value:
        return value if isinstance(value, str) else list(value)
    if kind in (bool, bool | None) and isinstance(value, bool):
        return value
    if kind in _NUMBERS and not parameter.type_descriptor.is_ranged and str(value).isascii():
        # What is no number goes on to Typer, which has the message for it.
        with suppress(ValueError):
            return _NUMBERS[kind](value)
    return type(parameter).process_value(parameter, ctx, value)
