"""Evaluates LTLf on a whole log at once: a formula's truth at every step is one big integer."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.bits import release, shift, until
from tracelore.model.log import Log
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.source import InputError


def apply(op: Op, values: Sequence[int], mask: int, last: int) -> int:
    """An operator's bit vector from its operands'. `last` marks each trace's last state."""
    a, b = (*values, 0, 0)[:2]
    match op:
        case Op.AND:
            return a & b
        case Op.OR:
            return a | b
        case Op.NOT:
            return a ^ mask
        case Op.NEXT:
            return shift(a, mask, 0)
        case Op.WEAK_NEXT:
            return shift(a, mask, last)
        case Op.EVENTUALLY:
            return until(mask, a, 0)
        case Op.ALWAYS:
            return release(0, a, last)
        case Op.UNTIL:
            return until(a, b, 0)
        case Op.RELEASE:
            return release(a, b, last)
        case Op.WEAK_UNTIL:
            return until(a, b, last)
        case Op.IMPLIES:
            return (a ^ mask) | b
        case Op.IFF:
            return a ^ b ^ mask
        case Op.TRUE:
            return mask
        case Op.FALSE:
            return 0
        case Op.LAST:
            return last
    raise InputError.because("a formula with holes has no truth value; use it with learn or mine")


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
        self._propositions: dict[str, int] = {}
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
        return apply(node.op, children, self.mask, self.last)

    def proposition(self, name: str) -> int:
        if name not in self._propositions:
            self._propositions[name] = self.from_steps(self.log.holds(name))
        return self._propositions[name]

    def from_steps(self, values: NDArray[np.bool_]) -> int:
        spread = np.zeros_like(self._is_state)
        spread[self._is_state] = values
        return _to_integer(spread)

    def at_first_steps(self, bits: int) -> NDArray[np.bool_]:
        return self._unpack(bits).take(self._starts)

    def at_all_steps(self, bits: int) -> NDArray[np.bool_]:
        return self._unpack(bits)[self._is_state]

    def _unpack(self, bits: int) -> NDArray[np.bool_]:
        return np.unpackbits(np.frombuffer(bits.to_bytes(self._bytes), np.uint8)).view(np.bool_)


def _to_integer(values: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(values).tobytes())
