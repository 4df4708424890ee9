"""One call of the sieve, as numpy and the kernel both take it."""

from __future__ import annotations

from typing import NamedTuple

from tracelore.learning.search.programs import Integers, Matrix, Programs
from tracelore.learning.search.sample import Objective, SampleWords

CACHED_WORDS = 1 << 16
"""So many fit the processor's second cache."""


class Columns(NamedTuple):
    """What programs run on: the sample's layout, and the columns that their operands name."""

    words: SampleWords
    bank: Matrix
    extras: Matrix


class Pairing(NamedTuple):
    """Each row has two programs for one context: one runs on candidates, and one on operands."""

    place: int
    """The step of the first that names the operand."""
    turned_place: int
    """The step of the second that names the candidate."""
    operands: range
    sides: Integers
    """A row for each. It has the words on which to thin out the candidates and the operands, if
    any, and then gets the number of each that is left."""


class Request(NamedTuple):
    columns: Columns
    programs: Programs
    budgets: Integers
    candidates: Matrix
    span: range
    objective: Objective
    visits: list[int]
    """It gets counts whose sum is the words that candidates reached while within the budget."""
    pairing: Pairing | None = None
