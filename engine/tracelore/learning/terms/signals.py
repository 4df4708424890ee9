"""Numbers that a log has at each step. Cutting one gives a formula that holds above the cut.

    the amount                    cut at 500   "amount > 500"
    minus the wait for a reply    cut at -2 s  F[<=2s] reply
    the retries still to come     cut at 1     F(retry & X F retry)

A step with no such number has minus infinity, which is above no cut.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tracelore.learning.terms.counting import MOST_COUNT, at_least
from tracelore.logic.cuts import Floats, is_clock, is_quantity, middle, middle_duration
from tracelore.logic.normal_form import negation
from tracelore.model.attribute import Attribute, Kind
from tracelore.model.log import Log
from tracelore.redaction import for_sharing
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import TRUE, Formula, Op, prop
from tracelore_grammar.operators import DUAL, OPERATORS

# Screening takes signals times events, so only the commonest of each take part.
_MOST_EVENTS = 48
_MOST_VALUES = 160
# Each is one `X`, and the formula has to stay short.
_MOST_STEPS = 11


class Signal(ABC):
    is_term: ClassVar[bool] = True
    """Otherwise plain operators say it, and it is only a hint to the search."""

    @abstractmethod
    def values(self, log: Log) -> Floats: ...

    @abstractmethod
    def above(self, low: float, high: float) -> Formula:
        """It holds where the signal is `high` or more, and not where it is `low` or less."""


@dataclass(frozen=True)
class Count(Signal):
    """How often an event occurs from here on."""

    is_term = False
    event: str
    sign: int

    def values(self, log: Log) -> Floats:
        before = np.concatenate([[0.0], np.cumsum(log.holds(self.event))])
        to_come = before[log.offsets[1:]].repeat(log.lengths) - before[:-1]
        return np.asarray(np.minimum(to_come, MOST_COUNT) * self.sign)

    def above(self, low: float, high: float) -> Formula:
        formula = at_least(int(low if self.sign > 0 else -high) + 1, self.event)
        return formula if self.sign > 0 else negation(formula)


@dataclass(frozen=True)
class StepsToCome(Signal):
    is_term = False
    sign: int

    def values(self, log: Log) -> Floats:
        to_come = log.offsets[1:].repeat(log.lengths) - 1.0 - np.arange(len(log.steps))
        return np.asarray(np.minimum(to_come, _MOST_STEPS) * self.sign)

    def above(self, low: float, high: float) -> Formula:
        formula = TRUE
        for _ in range(int(low if self.sign > 0 else -high) + 1):
            formula = Formula(Op.NEXT, formula)
        return formula if self.sign > 0 else negation(formula)


@dataclass(frozen=True)
class Value(Signal):
    column: str
    text: str

    def values(self, log: Log) -> Floats:
        return log.attributes[self.column].equals(self.text).astype(np.float64)

    def above(self, low: float, high: float) -> Formula:
        return _comparison(self.column, "==", self.text)


@dataclass(frozen=True)
class Quantity(Signal):
    column: str
    sign: int

    def values(self, log: Log) -> Floats:
        numbers = log.attributes[self.column].numbers
        assert numbers is not None
        return np.where(np.isnan(numbers), -np.inf, numbers * self.sign)

    def above(self, low: float, high: float) -> Formula:
        return _comparison(self.column, "<>"[self.sign > 0], middle(low, high) * self.sign + 0.0)


class Duration(Signal):
    """Its terms have a bound in clock time."""


@dataclass(frozen=True)
class Wait(Duration):
    """Until the next such event, or since the last. It is infinite if there is none."""

    op: Op
    event: str
    sign: int

    def values(self, log: Log) -> Floats:
        direction = OPERATORS[self.op].direction
        holds, times = log.holds(self.event)[::direction], log.elapsed[::direction]
        places = np.append(np.flatnonzero(holds), len(holds))
        nearest = np.repeat(places, np.diff(places, prepend=-1))[:-1]
        lengths = log.lengths[::direction]
        waits = np.abs(times.take(nearest, mode="clip") - times)
        inside = nearest < np.cumsum(lengths).repeat(lengths)
        return np.where(inside, waits, np.inf)[::direction] * self.sign

    def above(self, low: float, high: float) -> Formula:
        soon = Formula(self.op, prop(self.event), bound=Bound(0, _limit(low, high), clock=True))
        return negation(soon) if self.sign > 0 else soon


@dataclass(frozen=True)
class Pause(Duration):
    """With `X`, until the next step; with `F`, until the trace's end."""

    op: Op
    sign: int

    def values(self, log: Log) -> Floats:
        last = log.offsets[1:] - 1
        if self.op is Op.EVENTUALLY:
            return (log.elapsed[last].repeat(log.lengths) - log.elapsed) * float(self.sign)
        gaps = np.diff(log.elapsed, append=0) * float(self.sign)
        gaps[last] = -np.inf
        return gaps

    def above(self, low: float, high: float) -> Formula:
        limit = _limit(low, high)
        if self.sign < 0:
            return Formula(self.op, TRUE, bound=Bound(0, limit, clock=True))
        return Formula(self.op, TRUE, bound=Bound(limit + 1, None, clock=True, strict=True))


def commonest_events(log: Log, hidden: Collection[str] = ()) -> list[str]:
    totals = dict.fromkeys(log.propositions, 0)
    for state, uses in zip(log.states, np.bincount(log.steps).tolist(), strict=False):
        for name in state:
            totals[name] += uses
    occurring = (name for name, total in totals.items() if total and name not in hidden)
    return sorted(occurring, key=lambda name: -totals[name])[:_MOST_EVENTS]


def counts(events: list[str]) -> list[Signal]:
    counted = (Count(event, sign) for sign in (1, -1) for event in events)
    return [*counted, StepsToCome(1), StepsToCome(-1)]


def durations(events: list[str], operators: Collection[Op]) -> list[Signal]:
    """The plainest first, since of two that split the traces alike the first is taken."""
    operators = {*operators, *(DUAL.get(op, op) for op in operators)}
    waits = [op for op in (Op.EVENTUALLY, Op.ONCE) if op in operators]
    pauses = [(Op.EVENTUALLY, 1), (Op.NEXT, 1), (Op.NEXT, -1)]
    return [
        *(Wait(op, event, sign) for op in waits for sign in (1, -1) for event in events),
        *(Pause(op, sign) for op, sign in pauses if op in operators),
    ]


def comparisons(log: Log) -> list[Signal]:
    """Both ways to cut each quantity, and the commonest values of the other columns."""
    trace = np.arange(len(log)).repeat(log.lengths)
    quantities: list[Signal] = []
    values: list[tuple[int, Value]] = []
    for name, cells in log.attributes.items():
        if cells.kind in (Kind.DATE, Kind.LIST) or "`" in name or not _is_public(name, "12345"):
            continue
        if is_quantity(name, cells) and cells.numbers is not None:
            if not is_clock(cells.numbers[cells.present], trace[cells.present]):
                quantities += Quantity(name, 1), Quantity(name, -1)
        else:
            values += ((n, Value(name, text)) for n, text in _recurring(name, cells, trace))
    values.sort(key=lambda entry: -entry[0])
    return quantities + [value for _, value in values[:_MOST_VALUES]]


def _recurring(name: str, cells: Attribute, trace: np.ndarray) -> Iterator[tuple[int, str]]:
    """Each value that could mark a kind of trace, with the number of traces that have it."""
    pairs = np.unique((cells.codes + 1) * (trace[-1] + 1) + trace) // (trace[-1] + 1)
    traces = np.bincount(pairs)[1:]
    for code in np.argsort(-traces, kind="stable")[:_MOST_VALUES].tolist():
        text = cells.values[code]
        writable = not {"'", '"'} <= set(text) and text.isprintable()
        varies = len(cells.values) > 1 or not cells.present.all()
        if traces[code] > 1 and varies and writable and _is_public(name, text):
            yield int(traces[code]), text


def _is_public(name: str, text: str) -> bool:
    """Formulas get saved and shown, so no credential or address may enter one."""
    return for_sharing(f"{name}={text}") == f"{name}={text}"


def _comparison(column: str, relation: str, value: float | str) -> Formula:
    from tracelore.model.conditions import write_comparison

    return prop(write_comparison(column, relation, value))


def _limit(low: float, high: float) -> int:
    return middle_duration(*sorted((int(abs(low)), int(abs(high)))))
