"""What follows from a log's distinct states alone. The parts of a log share it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracelore.model.wires import unknown_signal


@dataclass(frozen=True, eq=False)
class Alphabet:
    propositions: tuple[str, ...]
    letters: Sequence[tuple[int, ...]]

    @cached_property
    def states(self) -> list[frozenset[str]]:
        return [frozenset(self.propositions[p] for p in letter) for letter in self.letters]

    @cached_property
    def letters_with(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {name: [] for name in self.propositions}
        for number, letter in enumerate(self.letters):
            for proposition in letter:
                found[self.propositions[proposition]].append(number)
        return found

    def seen_through(self, names: Iterable[str]) -> tuple[NDArray[np.intp], list[frozenset[str]]]:
        """The states that differ in these names, and for each letter which of them it is."""
        named = frozenset(names)
        letters = list({letter for name in named for letter in self.letters_with.get(name, ())})
        numbers: dict[frozenset[str], int] = {frozenset(): 0}
        kind_of = np.zeros(len(self.letters), np.intp)
        states = (self.states[letter] & named for letter in letters)
        kind_of[letters] = [numbers.setdefault(state, len(numbers)) for state in states]
        return kind_of, list(numbers)

    @cached_property
    def has_unknowns(self) -> bool:
        """Whether some signal is ever x or z."""
        return any(map(unknown_signal, self.propositions))
