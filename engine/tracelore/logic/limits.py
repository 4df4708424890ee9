"""How far the construction of an automaton may go, and the ways in which it gives up."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tracelore.deadline import Deadline
from tracelore_grammar.source import InputError

MAX_STATES = 20_000
OPERATIONS_PER_STATE = 60
LEAST_OPERATIONS = 50_000
DEEPEST_DIAGRAM = 3_000
"""A bound of k steps makes diagrams k deep, and near here it runs out of operations anyway."""


class Undecided(InputError):
    """A question about formulas was given up. Its answer is unknown."""


class TooManyStates(Undecided):
    """The automaton is past the state limit."""


class NeedsClock(Undecided):
    """The formula has a bound in clock time, which no automaton here can follow."""


class OutOfTime(Undecided):
    """The deadline passed."""


class Budget:
    """Limits the states, and with them the work on edges, which can explode within one state."""

    def __init__(self, max_states: int = MAX_STATES, deadline: Deadline | None = None) -> None:
        self._max_states = max_states
        self._max_operations = max(LEAST_OPERATIONS, OPERATIONS_PER_STATE * max_states)
        self._deadline = deadline

    def check(self, *, states: int = 0, operations: int = 0) -> None:
        if states > self._max_states or operations > self._max_operations:
            raise self.refusal()
        if self._deadline is not None and self._deadline.passed():
            raise OutOfTime.because("time ran out while building an automaton")

    @contextmanager
    def depth(self) -> Iterator[None]:
        """Room for work on diagrams, which recurses once for each variable."""
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(max(usual, DEEPEST_DIAGRAM))
        try:
            yield
        except RecursionError:
            raise self.refusal() from None
        finally:
            sys.setrecursionlimit(usual)

    def refusal(self) -> InputError:
        return TooManyStates.because(
            f"this formula's automaton is too large for the limit of {self._max_states:,} states;"
            " split the formula into separate rules, or raise --max-states"
        )
