"""Options are declared once, as fields of a frozen dataclass.

The command line makes its flags from the fields, `.lore` files take them as `name=value`, and the
Python API takes them as keywords. A field is a `bool`, `int`, `float`, `str` or `Literal`, any of
these or `None`, or a `tuple[str, ...]` for an option that repeats. Modules that declare options
import nothing heavy, since `--help` loads them all.
"""

from __future__ import annotations

import dataclasses
import math
import types
import typing
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Literal, TypeVar

from tracelore_grammar.fixes import Respelling
from tracelore_grammar.source import InputError, Place, Problem, closest

T = TypeVar("T")
O = TypeVar("O", bound="Options")  # noqa: E741


def option(
    default: T,
    help: str,
    *,
    metavar: str | None = None,
    least: float = -math.inf,
    most: float = math.inf,
    in_files: bool = True,
) -> T:
    """Declare a field. One that runs a command, connects or writes has `in_files=False`."""
    details = {"help": help, "metavar": metavar, "least": least, "most": most, "in_files": in_files}
    return dataclasses.field(default=default, metadata=details)


@dataclass(frozen=True)
class OptionInfo:
    field: str
    default: Any
    kind: type
    choices: tuple[str, ...]
    repeats: bool
    help: str
    metavar: str | None
    least: float
    most: float
    in_files: bool

    @property
    def name(self) -> str:
        return self.field.rstrip("_").replace("_", "-")

    def is_given(self, options: Options) -> bool:
        return bool(getattr(options, self.field) != self.default)

    def parse(self, text: str) -> Any:
        try:
            value = {"true": True, "false": False}[text] if self.kind is bool else self.kind(text)
        except (KeyError, ValueError):
            value = text
        self.check(value)
        return value

    def check(self, value: Any) -> None:
        if not self._accepts(value):
            problem = Problem(f"{self.name} must be {self._expectation()}, not {value!r}")
            meant = closest(str(value), ("true", "false") if self.kind is bool else self.choices)
            raise InputError(problem.offering(Respelling(str(value), meant)) if meant else problem)

    def _accepts(self, value: Any) -> bool:
        if self.kind is bool:
            return isinstance(value, bool)
        if self.kind is str:
            return isinstance(value, str) and (not self.choices or value in self.choices)
        protocol = "__index__" if self.kind is int else "__float__"
        return hasattr(value, protocol) and self.least <= value <= self.most

    def _expectation(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        noun = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
        if self.most < math.inf:
            return f"{noun[self.kind]} from {self.least:g} to {self.most:g}"
        return noun[self.kind] + (f", {self.least:g} or more" if self.least > -math.inf else "")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The base of every set of options. It checks types and ranges."""

    unused: ClassVar[Collection[str]] = ()
    """Inherited fields that mean nothing here, and so get no flag."""

    def __post_init__(self) -> None:
        for info in describe(type(self)).values():
            value = getattr(self, info.field)
            if info.repeats:
                items = (value,) if isinstance(value, str) else tuple(value or ())
                object.__setattr__(self, info.field, items)
                for item in items:
                    info.check(item)
            elif value is not info.default:
                info.check(value)


def describe(options: type[Options]) -> dict[str, OptionInfo]:
    """The options of a class, by the names that flags and files use."""
    return _describe(typing.cast(type, options))


@cache
def _describe(options: type) -> dict[str, OptionInfo]:
    hints = typing.get_type_hints(options)
    infos = [
        OptionInfo(field.name, field.default, *_shape(hints[field.name]), **field.metadata)
        for field in dataclasses.fields(options)
        if field.name not in getattr(options, "unused", ())
    ]
    return {info.name: info for info in infos}


def from_file(options: type[O], settings: Iterable[tuple[str, str, Place]]) -> O:
    """Build options from a file's `name=value` settings, reporting every bad one."""
    known = describe(options)
    values: dict[str, Any] = {}
    problems = []
    for name, text, place in settings:
        try:
            info = _allowed_in_file(name, known)
            value = info.parse(text)
            if not info.repeats and values.get(info.field, value) != value:
                raise InputError.because(f"{name} is given twice, and takes one value; remove one")
            values[info.field] = (*values.get(info.field, ()), value) if info.repeats else value
        except InputError as error:
            problems += [dataclasses.replace(problem, place=place) for problem in error.problems]
    if problems:
        raise InputError(*problems)
    return options(**values)


def _allowed_in_file(name: str, known: dict[str, OptionInfo]) -> OptionInfo:
    if name not in known:
        usable = [other for other, info in known.items() if info.in_files]
        error = InputError.because(f'"{name}" is not an option here')
        raise error.guessing(name, usable, f"; the options are {', '.join(usable)}")
    if not known[name].in_files:
        raise InputError.because(f'"{name}" is refused in files; give --{name} on the command line')
    return known[name]


def _shape(hint: Any) -> tuple[type, tuple[str, ...], bool]:
    """The kind of value, its choices, and whether the option repeats."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        return _shape(arguments[0])
    if origin is Literal:
        return str, arguments, False
    return (arguments[0], (), True) if origin is tuple else (hint, (), False)
