"""The signals of some runs, and where any formula about them holds."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.evaluation import Evaluator
from tracelore.logic.resets import cycles_back, running_for
from tracelore.model.condition_syntax import write_attribute
from tracelore.model.conditions import holds_in_log, tested_attributes
from tracelore.model.log import Log
from tracelore.model.wires import Role, unknown, unknown_signal
from tracelore_grammar.formula import Formula, Op, prop

Words = NDArray[np.uint64]
"""An evaluator's bit vector, cut into words."""


@dataclass(frozen=True, eq=False)
class Signal:
    name: str
    width: int
    """1 for a proposition, and 0 for numbers that are not those of a bus."""
    role: Role
    numbers: NDArray[np.float32] | NDArray[np.float64]
    """At each cycle, or NaN."""

    @property
    def written(self) -> str:
        """As a test names it."""
        return write_attribute(self.name)

    @cached_property
    def census(self) -> tuple[NDArray[np.floating], NDArray[np.intp]]:
        """Its values, rising, and how often each occurs."""
        return np.unique(self.numbers[~np.isnan(self.numbers)], return_counts=True)

    @property
    def changes(self) -> int:
        return int(np.count_nonzero(np.abs(np.diff(self.numbers)) > 0))

    @property
    def varies(self) -> bool:
        return bool(
            len(self.numbers) and np.fmin.reduce(self.numbers) < np.fmax.reduce(self.numbers)
        )


class Recording:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.evaluator = Evaluator(log)
        self.cycles = len(log.steps)
        self._size = (self.evaluator.mask.bit_length() + 63) // 64 * 8
        self._defined: set[str] = set()

    @cached_property
    def signals(self) -> list[Signal]:
        log, found = self.log, []
        for name in dict.fromkeys([*log.wires, *log.propositions, *log.attributes]):
            wire, column = log.wires.get(name), log.attributes.get(name)
            role = wire.role if wire else Role.UNDECLARED
            if name in log.propositions and not unknown_signal(name):
                values = self._steps_of(name).astype(np.float32)
                values[self._steps_of(unknown(name))] = np.nan
                found.append(Signal(name, 1, role, values))
            elif column and (numbers := column.numbers) is not None:
                found.append(Signal(name, wire.width if wire else _width(numbers), role, numbers))
        return found

    def bits(self, formula: Formula) -> int:
        for name in formula.propositions():
            for each in (name, unknown(name)):
                if each not in self._defined:
                    self._defined.add(each)
                    self.evaluator.define(each, self._steps_of(each))
        return self.evaluator.bits(formula)

    def words(self, formula: Formula) -> Words:
        return np.frombuffer(self.bits(formula).to_bytes(self._size, "little"), "<u8")

    def steps(self, formula: Formula) -> NDArray[np.bool_]:
        return self.evaluator.at_all_steps(self.bits(formula))

    def has_in_every_run(self, signal: str) -> bool:
        if not len(self.log) or signal not in self.log.attributes:
            return True
        given = self.log.attributes[signal].present | self.log.holds(unknown(signal))
        return bool(np.logical_or.reduceat(given, self.log.offsets[:-1]).all())

    def _steps_of(self, name: str) -> NDArray[np.bool_]:
        """A waveform's attributes are far quicker to read than its states."""
        log, signal = self.log, unknown_signal(name)
        if signal is not None:
            is_wire = signal in log.wires and name in log.propositions
            return ~log.attributes[signal].present if is_wire else np.zeros(self.cycles, np.bool_)
        if name in log.wires:
            return log.attributes[name].equals("1")
        is_test = name not in log.propositions and tested_attributes(name)
        return holds_in_log(name, log) if is_test else log.holds(name)


def count(words: Words) -> int:
    return int(np.bitwise_count(words).sum())


def episodes(words: Words) -> int:
    """Unbroken runs of cycles. The cycles of one run say little more than its first."""
    shifted = words << np.uint64(1)
    shifted[1:] |= words[:-1] >> np.uint64(63)
    return count(words & ~shifted)


def tested(formula: Formula, reset: Formula | None) -> Formula:
    """Where it holds, of the cycles at which a rule that has it is in force."""
    return formula & running_for(reset, cycles_back(formula))


def next_cycle(formula: Formula) -> Formula:
    """Weak, since a run may end at any cycle."""
    return Formula(Op.WEAK_NEXT, formula)


def before(formula: Formula) -> Formula:
    return Formula(Op.YESTERDAY, formula)


def rises(formula: Formula) -> Formula:
    return formula & ~before(formula)


def falls(name: str) -> Formula:
    return ~prop(name) & before(prop(name))


def _width(numbers: NDArray[np.float64]) -> int:
    known = numbers[~np.isnan(numbers)]
    is_bus = len(known) and known.min() >= 0 and (known == np.floor(known)).all()
    return max(int(known.max()).bit_length(), 2) if is_bus and np.isfinite(known.max()) else 0
