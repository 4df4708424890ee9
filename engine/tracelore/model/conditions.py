"""The small language of `--prop 'hot=temp > 30'`. It is parsed, and never run as Python."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np
from lark import Token, Transformer_NonRecursive, UnexpectedInput, v_args
from lark.exceptions import VisitError
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute, Kind, list_members, tidy
from tracelore.model.building import states_with_signals
from tracelore.model.column_names import find_column, unknown_column
from tracelore.model.condition_syntax import parse_test, write_attribute
from tracelore.model.log import NO_TIME, Log
from tracelore.model.numbers import DECIMAL_COMMA, read_number
from tracelore.model.regexes import compile_regex
from tracelore.model.signals import Signals, is_on, is_switch
from tracelore.model.wires import unknown_signal
from tracelore_grammar.durations import SECOND, read_duration
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"=": operator.eq, "==": operator.eq, "!=": operator.ne},
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "%": np.mod},
}
_EQUALITIES = ("=", "==", "!=")
SINCE_LAST, SINCE_START = "since_last", "since_start"
LARGEST_EXACT = 2**53
"""Past it, floats skip whole numbers, so wide buses are compared and cut up as text."""
MOST_STEPS_BACK = 1_000

RowError = Callable[[str, int], InputError]
Truths = NDArray[np.bool_]


@dataclass(frozen=True)
class _Column:
    name: str
    cells: Attribute


@dataclass(frozen=True, eq=False)
class Timing:
    """Each step's time in nanoseconds, if there are any, and whether it starts a trace."""

    times: NDArray[np.int64] | None
    starts: Truths

    @classmethod
    def of(cls, log: Log) -> Timing:
        starts = np.zeros(len(log.steps), np.bool_)
        starts[log.offsets[:-1]] = True
        return cls(log.times, starts)

    def seconds(self, name: str) -> NDArray[np.float64]:
        """Since the last step, of which a first step has none, or since the trace began."""
        assert self.times is not None
        gaps = np.where(self.starts, 0, np.diff(self.times, prepend=0).clip(0))
        if name == SINCE_LAST:
            return np.where(self.starts, np.nan, gaps / SECOND)
        total = np.cumsum(gaps)
        return np.asarray((total - total[self.starts][np.cumsum(self.starts) - 1]) / SECOND)


Value = _Column | str | NDArray[Any]


def define_propositions(
    definitions: Sequence[str],
    columns: Mapping[str, Attribute],
    taken: Collection[str],
    error_at: RowError,
    timing: Timing | None = None,
) -> Signals:
    """Where each `name=test` holds. A comparison with a missing value is false."""
    signals: Signals = {}
    for definition in definitions:
        name, equals, test = (tidy(part) for part in definition.partition("="))
        if not (name and equals and test) or name[-1] in "<>!" or test[0] == "=":
            raise _fault(definition, "write a name, = and a test, as in 'hot=temp > 30'")
        if name in taken or name in signals:
            raise _fault(definition, f'"{name}" is already a proposition; choose another name')
        signals[name] = _Evaluation(definition, columns, error_at, timing).run(test)
    return signals


def with_definitions(log: Log, definitions: Sequence[str]) -> Log:
    """Add a proposition for each `name=test`, over the log's attributes and times."""
    signals = define_propositions(
        definitions, log.attributes, log.propositions, partial(_error_at, log), Timing.of(log)
    )
    return with_signals(log, signals)


def write_comparison(attribute: str, relation: str, value: float | str | bool) -> str:
    """A test that `with_conditions` reads back."""
    if isinstance(value, str):
        literal = f'"{value}"' if "'" in value else f"'{value}'"
    elif isinstance(value, bool):
        literal = str(value).lower()
    else:
        literal = repr(float(value)).removesuffix(".0")
    return f"{write_attribute(attribute)} {relation} {literal}"


def with_conditions(log: Log, names: Iterable[str]) -> Log:
    """Add a proposition for each unknown name that compares attributes, as `temp > 30` does."""
    signals = {}
    for name in names:
        if name not in log.propositions and tested_attributes(name):
            with suppress(InputError):
                signals[name] = holds_in_log(name, log)
    return with_signals(log, signals)


def holds_in_log(name: str, log: Log) -> Truths:
    return condition_holds(name, log.attributes, partial(_error_at, log), Timing.of(log))


def condition_holds(
    name: str, columns: Mapping[str, Attribute], error_at: RowError, timing: Timing | None = None
) -> Truths:
    """For each row, whether a name such as `temp > 30` holds."""
    return _Evaluation(name, columns, error_at, timing).run(name)


def _error_at(log: Log, message: str, step: int) -> InputError:
    trace = int(log.offsets.searchsorted(step, side="right")) - 1
    return InputError.at(log.place(trace, step - int(log.offsets[trace])), message)


def with_signals(log: Log, signals: Signals) -> Log:
    if not signals:
        return log
    states = log.letters, log.steps
    letters, steps = states_with_signals(states, len(log.propositions), signals.values())
    return replace(log, propositions=(*log.propositions, *signals), letters=letters, steps=steps)


def signals_in(formula: Formula) -> frozenset[str]:
    """The propositions and attributes whose values its truth rests on."""
    names = (unknown_signal(name) or name for name in formula.propositions())
    return frozenset(signal for name in names for signal in tested_attributes(name) or [name])


def tested_attributes(name: str) -> tuple[str, ...]:
    """The attributes that a proposition's name compares, if it reads as a comparison."""
    return attributes_in(name) if re.search("[<>=]", name) else ()


def attributes_in(test: str) -> tuple[str, ...]:
    with suppress(UnexpectedInput):
        tokens = parse_test(test).scan_values(lambda leaf: isinstance(leaf, Token))
        return tuple(dict.fromkeys(t.strip("`") for t in tokens if t.type.endswith("NAME")))
    return ()


def _fault(definition: str, message: str) -> InputError:
    return InputError.because(f"prop '{definition}': {message}")


@v_args(inline=True)
class _Evaluation(Transformer_NonRecursive[Token, Value]):
    def __init__(
        self,
        definition: str,
        columns: Mapping[str, Attribute],
        error_at: RowError,
        timing: Timing | None = None,
    ) -> None:
        super().__init__()
        self._definition, self._columns, self._error_at = definition, columns, error_at
        self._timing = timing

    def run(self, test: str) -> Truths:
        try:
            with np.errstate(all="ignore"):
                holds = self._truths(self.transform(parse_test(test)))
        except UnexpectedInput as error:
            ended = getattr(getattr(error, "token", None), "type", "") == "$END"
            cause = "it ends too soon" if ended else f'cannot read "{test[error.pos_in_stream :]}"'
            raise self._fault(
                f"{cause}; put text in quotes, and odd column names in `backticks`"
            ) from error
        except VisitError as error:
            raise error.orig_exc from None
        if not holds.ndim:
            raise self._fault("it tests no attribute; a column's name goes bare, or in `backticks`")
        return holds

    def column(self, token: Token) -> Value:
        name = find_column(token.strip("`"), self._columns)
        if name is None and token in (SINCE_LAST, SINCE_START):
            if self._timing is None or self._timing.times is None:
                raise self._fault(f"{token} needs times, and there are none; name them with --time")
            if (untimed := self._timing.times == NO_TIME).any():
                raise self._error_at(
                    f"{token} needs times, and this trace has none", int(untimed.argmax())
                )
            return self._timing.seconds(token)
        if name is None:
            raise unknown_column(token.strip("`"), self._columns, self._fault, "attribute")
        return _Column(name, self._columns[name])

    def number(self, token: Token) -> Value:
        return np.array(float(token))

    def duration(self, token: Token) -> Value:
        if (nanoseconds := read_duration(token)) is None:
            raise self._fault(f"{token} is not a whole number of nanoseconds")
        return np.array(nanoseconds / SECOND)

    def text(self, token: Token) -> str:
        return str(token[1:-1])

    def true(self) -> Value:
        return np.array(True)

    def false(self) -> Value:
        return np.array(False)

    def either(self, left: Value, right: Value) -> Value:
        return self._truths(left) | self._truths(right)

    def both(self, left: Value, right: Value) -> Value:
        return self._truths(left) & self._truths(right)

    def negated(self, value: Value) -> Value:
        return ~self._truths(value)

    def arithmetic(self, left: Value, sign: Token, right: Value) -> Value:
        return np.asarray(_OPERATORS[sign](self._numbers(left), self._numbers(right)))

    def negative(self, _: Token, value: Value) -> Value:
        return -self._numbers(value)

    def absolute(self, value: Value) -> Value:
        return np.abs(self._numbers(value))

    def past(self, value: Value, steps: Token | None) -> Value:
        """The value some steps before. A trace's first steps have none."""
        distance = self._whole(steps or "1", "steps", 1, MOST_STEPS_BACK)
        if self._timing is None:
            raise self._fault("past needs the steps before, which are not at hand here")
        firsts = np.flatnonzero(self._timing.starts)
        early = (firsts[:, None] + np.arange(distance)).clip(max=len(self._timing.starts) - 1)
        if isinstance(value, _Column) and (_is_text(value) or _is_huge(value)):
            codes = np.roll(value.cells.codes, distance)
            codes[early] = MISSING
            return _Column(value.name, replace(value.cells, codes=codes))
        numbers = np.roll(
            np.broadcast_to(self._numbers(value), self._timing.starts.shape), distance
        )
        numbers[early] = np.nan
        return numbers

    def ones(self, value: Value) -> Value:
        return self._of_bits(value, np.bitwise_count, int.bit_count)

    def bits(self, value: Value, high: Token, low: Token | None) -> Value:
        """`bus[3]` or `bus[7:4]`, where bit 0 is the lowest."""
        start = self._whole(low or high, "a bit's number", 0, 1 << 20)
        mask = (2 << self._whole(high, "the high bit", start, start + 52) - start) - 1
        return self._of_bits(
            value, lambda n: n >> min(start, 63) & mask, lambda n: n >> start & mask
        )

    def _of_bits(
        self, value: Value, of_array: Callable[[Any], Any], of_integer: Callable[[int], int]
    ) -> Value:
        if isinstance(value, _Column) and _is_huge(value):
            found = [of_integer(int(v)) if v.isdecimal() else np.nan for v in value.cells.values]
            return value.cells.spread(np.array(found, float), np.nan)
        numbers = self._numbers(value)
        return np.where(np.isnan(numbers), np.nan, of_array(numbers.astype(np.int64)))

    def _whole(self, written: str, what: str, least: int, most: int) -> int:
        if not (written.isdecimal() and least <= int(written) <= most):
            raise self._fault(f"{what} must be a whole number from {least} to {most:,}")
        return int(written)

    def has(self, value: Value) -> Truths:
        if isinstance(value, _Column) and value.cells.numbers is None:
            return value.cells.present
        return ~np.isnan(self._numbers(value))

    def compared(self, *chain: Any) -> Value:
        links = zip(chain[:-1:2], chain[1::2], chain[2::2], strict=True)
        return reduce(np.logical_and, (self._compare(*link) for link in links))

    def among(self, value: Value, *choices: Value) -> Truths:
        return reduce(np.logical_or, (self._compare(value, "==", choice) for choice in choices))

    def not_among(self, value: Value, *choices: Value) -> Value:
        return self.has(value) & ~self.among(value, *choices)

    def contains(self, value: Value, token: Token) -> Value:
        part = self.text(token)
        return self._cells(value).where(lambda cell: part in cell)

    def matches(self, value: Value, token: Token) -> Value:
        return self._cells(value).where(compile_regex(self.text(token), "prop").search)

    def _compare(self, left: Value, relation: str, right: Value) -> Truths:
        compare, sides = _OPERATORS[relation], (left, right)
        if (
            relation in _EQUALITIES
            and (any(map(_is_text, sides)) or any(map(_is_huge, sides)))
            and not any(isinstance(side, np.ndarray | np.generic) for side in sides)
        ):
            if isinstance(left, str):
                left, right = right, left
            if isinstance(right, str):
                return _among_members(self._cells(left), right, wanted=relation != "!=")
            one, other = self._cells(left), self._cells(right)
            codes = Attribute.concatenate([one, other]).distinct().codes.reshape(2, -1)
            return np.asarray(compare(*codes) & one.present & other.present)
        if relation in _EQUALITIES and any(map(_is_truth, sides)):
            return np.asarray(
                compare(self._truths(left), self._truths(right)) & self.has(left) & self.has(right)
            )
        a, b = self._numbers(left), self._numbers(right)
        return np.asarray(compare(a, b) & ~np.isnan(a) & ~np.isnan(b))

    def _cells(self, value: Value) -> Attribute:
        if not isinstance(value, _Column):
            raise self._fault("text can only be compared with an attribute, bare or in `backticks`")
        return value.cells

    def _truths(self, value: Value) -> Truths:
        if isinstance(value, _Column) and is_switch(value.cells):
            return is_on(value.cells)
        if not _is_truth(value):
            what = f'"{value.name}"' if isinstance(value, _Column) else "a number or text"
            raise self._fault(f"{what} is not true or false; compare it with something")
        return np.asarray(value)

    def _numbers(self, value: Value) -> NDArray[np.float64]:
        if isinstance(value, str):
            raise self._fault(
                f'"{value}" is text, not a number; a column\'s name goes in `backticks`'
            )
        if not isinstance(value, _Column):
            return np.asarray(value, np.float64)
        if value.cells.numbers is not None:
            return value.cells.numbers
        text = value.cells.where(
            lambda cell: read_number(cell) is None and read_number(cell, DECIMAL_COMMA) is None
        )
        commas = value.cells.where(lambda cell: "," in cell)
        if not (text.any() or commas.any()):
            return np.full(len(value.cells), np.nan)
        row = int((text if text.any() else commas).argmax())
        cause = (
            "is not a number" if text.any() else "has a comma that may mark decimals or thousands"
        )
        message = (
            f'"{value.cells[row]}" in "{value.name}" {cause}; write it as 1234.5, or leave it empty'
        )
        raise self._error_at(message, row)

    def _fault(self, message: str) -> InputError:
        return _fault(self._definition, message)


def _among_members(cells: Attribute, text: str, *, wanted: bool) -> Truths:
    """A list equals each of its members."""
    if cells.kind is Kind.LIST:
        return cells.where(lambda cell: (text in (cell, *list_members(cell))) == wanted)
    return cells.where(lambda cell: (cell == text) == wanted)


def _is_text(value: Value) -> bool:
    return isinstance(value, str) or (isinstance(value, _Column) and value.cells.numbers is None)


def _is_huge(value: Value) -> bool:
    if not isinstance(value, _Column) or value.cells.kind is not Kind.INTEGER:
        return False
    return value.cells.numbers is not None and bool((value.cells.numbers >= LARGEST_EXACT).any())


def _is_truth(value: Value) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype == np.bool_
