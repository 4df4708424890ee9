"""Every filling of a pattern, of one size, that is within an error budget on a sample."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from tracelore.learning.search import programs as steps
from tracelore.learning.search.bank import Bank, pieces
from tracelore.learning.search.contexts import MOST_PAIRS, Breadth, Contexts, Shape, shapes
from tracelore.learning.search.frames import compile_frame
from tracelore.learning.search.programs import Integers, Matrix, Programs
from tracelore.learning.search.requests import Columns
from tracelore.learning.search.sample import ACCEPTS, ERRORS, MISSES
from tracelore.learning.search.sieve import Hits, Sieve
from tracelore.learning.sketch import Fillings, Sketch
from tracelore_grammar.formula import Formula

Part = tuple[tuple[int, ...], Shape]
"""The size of each hole, and the shape of the largest. It means the same on every sample."""

# A level that takes less is always built: no scan is much shorter.
_FREE_GROWTH_NANOSECONDS = 0.5e6


@dataclass
class Enumeration:
    sieve: Sieve
    bank: Bank
    sketch: Sketch
    budget: int
    breadth: Breadth = Breadth.MEANINGS

    def __post_init__(self) -> None:
        self._only_contexts: Contexts | None = None

    def parts(self, size: int) -> Iterator[Part]:
        """Parts that together hold every formula of this size, once `deepen` has succeeded."""
        for division in self.sketch.divisions(size):
            for shape, _ in shapes(max(division), self.bank.depth, self.bank.depth):
                yield division, shape

    def needed_depth(self, sizes: tuple[int, ...]) -> int:
        """The bank must hold every hole but the largest, and that one's side operands."""
        second, largest = sorted((1, *sizes))[-2:]
        return max(second, (largest - 1) // 2)

    def is_hopeless(self) -> bool:
        sketch, sample = self.sketch, self.bank.sample
        misses = sample.cost(sketch.extreme(range(len(sketch.holes)), hopeful=True), MISSES)
        accepts = sample.cost(sketch.extreme(range(len(sketch.holes)), hopeful=False), ACCEPTS)
        return misses + accepts > self.budget

    def largest_size(self) -> float:
        """If nothing up to this size fits, nothing does."""
        sketch = self.sketch
        if self.is_hopeless() or len(sketch.named) > len(self.bank.levels[0]):
            return 0
        spare = sum(sketch.occurrences[hole] for hole in sketch.free)
        if spare and self.bank.largest is None:
            return math.inf
        return sketch.least_size + spare * ((self.bank.largest or 1) - 1)

    def scan(self, part: Part) -> Iterator[Iterator[Fillings]]:
        """After each short turn, what it found, with the fewest errors first."""
        division, shape = part
        if len(self.sketch.named) > len(self.bank.levels[0]):
            return
        *others, largest = sorted(range(len(division)), key=lambda hole: division[hole])
        sizes = [0 if hole in self.sketch.named else size for hole, size in enumerate(division)]
        sizes[largest] -= sum(shape) + len(shape)
        spans = [self.bank.levels[size] for size in sizes]
        for chosen in self._choices(others, largest, spans):
            if not len(chosen):
                # A dead end ends the turn too, or many holes would run past the deadline.
                yield iter(())
                continue
            contexts = self._contexts(chosen, others, largest)
            for programs, hits in contexts.scan(shape, spans[largest]):
                yield self._decoded(contexts, programs, hits, others, largest)
                contexts.budget = self.budget

    def _choices(self, holes: list[int], last: int, spans: list[range]) -> Iterator[Integers]:
        """Rows of bank columns for `holes`, leaving out those that no later choice can save."""

        def extend(chosen: Integers) -> Iterator[Integers]:
            done = chosen.shape[1]
            if done == len(holes) or not len(chosen):
                yield chosen
                return
            hole, span = holes[done], spans[holes[done]]
            for rows in pieces(range(len(chosen)), MOST_PAIRS // (len(span) + 1)):
                batch = chosen[rows.start : rows.stop]
                live = np.zeros((len(batch), len(span)), np.int8)
                for hopeful, objective in (True, MISSES), (False, ACCEPTS):
                    frame = self.sketch.extreme([*holes[done + 1 :], last], hopeful=hopeful)
                    programs, extras = self._frames(frame, batch, holes[:done], hole)
                    columns = Columns(self.bank.sample.words, self.bank.columns, extras)
                    search = self.bank.columns, span, objective, self.budget
                    hits = self.sieve.sift(columns, programs, *search)
                    live[hits.program, hits.candidate - span.start] += 1
                row, candidate = np.nonzero(live == 2)
                yield from extend(np.column_stack([batch[row], candidate + span.start]))

        return extend(np.empty((1, 0), np.int64))

    def _contexts(self, chosen: Integers, others: list[int], hole: int) -> Contexts:
        # With one hole the frame never changes, so its contexts serve every size.
        if others or self._only_contexts is None:
            frames, extras = self._frames(self.sketch.normal, chosen, others, hole)
            self._only_contexts = Contexts(
                *(self.sieve, self.bank, frames, extras, self.sketch.polarities[hole]),
                *(ERRORS, self.budget, self.breadth),
            )
        self._only_contexts.budget = self.budget
        return self._only_contexts

    def _frames(
        self, frame: Formula, chosen: Integers, others: list[int], hole: int
    ) -> tuple[Programs, Matrix]:
        """A program for each row of choices. It starts with a note of each choice."""
        fixed: list[Formula] = []
        slots = {self.sketch.holes[other]: slot for slot, other in enumerate(others)}
        code = compile_frame(frame, self.sketch.holes[hole], slots, fixed)
        notes = [steps.NOTE | slot << steps.INDEX_SHIFT for slot in slots.values()]
        programs = np.tile(np.array(notes + code, np.int64), (len(chosen), 1))
        for position, step in enumerate(notes + code):
            unary = step & steps.KIND_BITS in steps.UNARY_KINDS
            if not unary and step & steps.SOURCE_BITS in (steps.BANK, steps.NEGATED):
                slot = step >> steps.INDEX_SHIFT
                programs[:, position] += (chosen[:, slot] - slot) << steps.INDEX_SHIFT
        sample = self.bank.sample
        return programs, sample.matrix([sample.value(part) for part in fixed])

    def _decoded(
        self, contexts: Contexts, programs: Programs, hits: Hits, others: list[int], largest: int
    ) -> Iterator[Fillings]:
        for hit in np.argsort(hits.cost, kind="stable"):
            program = programs[hits.program[hit]]
            notes = (program[: len(others)] >> steps.INDEX_SHIFT).tolist()
            filled = dict(zip(others, map(self.bank.formula, notes), strict=True))
            filled[largest] = contexts.filling(program, hits.candidate[hit])
            fillings = tuple(filled[hole] for hole in range(len(filled)))
            if self.sketch.admits(fillings):
                yield fillings


def deepen(
    enumeration: Enumeration, size: int, last_work: float, memory: float
) -> Generator[None, None, bool]:
    """Grow the bank for this size, and tell whether the memory sufficed.

    A level that is not needed is built only if it costs little beside the scans that it shortens.
    """
    bank, divisions = enumeration.bank, list(enumeration.sketch.divisions(size))
    needed = max(map(enumeration.needed_depth, divisions), default=1)
    useful = max((size for division in divisions for size in division), default=1)
    needed = max(needed, min(useful, bank.least_depth))
    while bank.depth < useful and bank.growth_bytes() <= memory:
        work = bank.growth_work()
        if bank.depth >= needed and work > _FREE_GROWTH_NANOSECONDS + last_work:
            break
        enumeration.sieve.work += work
        yield from bank.grow()
    return bank.depth >= needed
