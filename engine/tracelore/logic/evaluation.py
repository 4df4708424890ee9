"""Evaluates LTLf on a whole log at once: a formula's truth at every step is one big integer."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.bits import CONTINUES, SETTLES, apply, carried_within
from tracelore.logic.clock import Clock, require_times
from tracelore.logic.normal_form import negation
from tracelore.model.log import Log
from tracelore.model.wires import unknown
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.operators import ATOMS, DUAL, OPERATORS, Direction
from tracelore_grammar.source import InputError

_GATES = (Op.PROP, Op.NOT, Op.AND, Op.OR)


class Evaluator:
    """Bit vectors over one log, laid out as `tracelore.logic.bits` describes."""

    def __init__(self, log: Log) -> None:
        self.log = log
        # Positions count from the top bit, where the first trace's guard is.
        self._starts = log.offsets[:-1] + np.arange(1, len(log) + 1)
        self._bytes = (len(log.steps) + len(log) + 7) // 8
        self._is_state = np.zeros(self._bytes * 8, np.bool_)
        self._is_state[: len(log.steps) + len(log)] = True
        self._is_state[self._starts - 1] = False
        # A mask takes ten times as long as a slice, and a log is often one long trace.
        self._states = slice(1, len(log.steps) + 1) if len(log) == 1 else self._is_state
        self._propositions: dict[str, int] = {}
        self._clocks: dict[Direction, Clock] = {}
        self._has_unknowns = log.alphabet.has_unknowns
        self.mask = _to_integer(self._is_state)
        self.first = self.mask & ~(self.mask >> 1)
        self.last = self.mask & ~(self.mask << 1)

    def bits(self, formula: Formula) -> int:
        return formula.fold(self.combine)

    def verdicts(self, formula: Formula) -> NDArray[np.bool_]:
        """For each trace, whether it satisfies the formula."""
        return self.at_first_steps(self.bits(formula))

    def steps(self, formula: Formula) -> NDArray[np.bool_]:
        """For each step of the log, whether the formula holds from there."""
        return self.at_all_steps(self.bits(formula))

    def combine(self, node: Formula, children: Sequence[int]) -> int:
        """A node's vector, given its children's."""
        if node.op is Op.PROP:
            return self.proposition(node.name)
        if node.op in ATOMS or (node.bound and node.bound.holes):
            message = "a formula with holes has no truth value; use it with learn or mine"
            raise InputError.because(message)
        if node.bound:
            return self.bounded(node.op, children, node.bound)
        if node.op is Op.NOT and self._has_unknowns:
            return self._denial(node.children[0], children[0])
        return apply(node.op, children, self.mask, self.last)

    def define(self, name: str, steps: NDArray[np.bool_]) -> None:
        """Give a proposition's truth at each step, where the log's states lack it."""
        self._propositions[name] = self.from_steps(steps)

    def bounded(self, op: Op, values: Sequence[int], bound: Bound) -> int:
        """The vector of an operator with a bound."""
        row, mask = OPERATORS[op], self.mask
        if row.at_edge:
            return mask ^ self.bounded(DUAL[op], [value ^ mask for value in values], bound)
        if bound.clock:
            require_times(self.log, bound)
        if not row.recurs:
            near = mask if bound.admits(1) else 0
            if bound.clock and mask:
                near = self.from_steps(self._clock(row.direction).next_within(bound))
            return near & apply(op, values, mask, self.last)
        goal, kept = (half[op](values[0], values[-1], mask) for half in (SETTLES, CONTINUES))
        if not (bound.clock and goal):
            return goal and carried_within(kept, goal, row.direction, bound)
        steps = None if kept == mask else self.at_all_steps(kept), self.at_all_steps(goal)
        return self.from_steps(self._clock(row.direction).until(*steps, bound))

    def proposition(self, name: str) -> int:
        if name not in self._propositions:
            self._propositions[name] = self.from_steps(self.log.holds(name))
        return self._propositions[name]

    def from_steps(self, values: NDArray[np.bool_]) -> int:
        spread = np.zeros_like(self._is_state)
        spread[self._states] = values
        return _to_integer(spread)

    def at_first_steps(self, bits: int) -> NDArray[np.bool_]:
        if len(self.log) == 1:
            return np.array([bool(bits & self.first)])
        return self._unpack(bits).take(self._starts)

    def at_all_steps(self, bits: int) -> NDArray[np.bool_]:
        return self._unpack(bits)[self._states]

    def _denial(self, denied: Formula, bits: int) -> int:
        """As in Verilog, a signal that is unknown is not high, and not low either."""
        if denied.op is Op.PROP:
            return (bits | self.proposition(unknown(denied.name))) ^ self.mask
        is_logic = all(node.op in _GATES for node in denied.subformulas())
        return self.bits(negation(denied)) if is_logic else bits ^ self.mask

    def _clock(self, direction: Direction) -> Clock:
        if direction not in self._clocks:
            self._clocks[direction] = Clock(self.log, direction)
        return self._clocks[direction]

    def _unpack(self, bits: int) -> NDArray[np.bool_]:
        return np.unpackbits(np.frombuffer(bits.to_bytes(self._bytes), np.uint8)).view(np.bool_)


def _to_integer(values: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(values).tobytes())
