"""The traces or slices that break a spec, with the way back to their steps, lines and keys."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.blame import Blame, blame
from tracelore.logic.compliance import StepLists
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.truth import Truth, Valuation, truth_on
from tracelore.model.log import ranges
from tracelore.model.slicing import Slices
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import Place

Traces = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Failures:
    """The traces, or for a spec with keys the slices, on which a formula is false."""

    among: Slices
    indices: Traces
    """Into `among.log`, rising."""
    own_steps: StepLists
    """Where each fails, counted within it."""

    def __len__(self) -> int:
        return len(self.indices)

    @cached_property
    def traces(self) -> Traces:
        """Each one's whole trace."""
        return self.among.traces[self.indices]

    @cached_property
    def steps(self) -> NDArray[np.int64]:
        """Where each first fails, from 1 in its whole trace."""
        return self.among.whole_steps(self.indices, self.own_steps.firsts)

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.traces.tolist(), self.steps.tolist(), strict=True))

    def part(self, start: int, end: int) -> Failures:
        return Failures(self.among, self.indices[start:end], self.own_steps.take(slice(start, end)))

    def further_steps(self) -> NDArray[np.int64]:
        """Each one's `Failure.steps` but the first, end to end."""
        own, counts = self.own_steps, self.own_steps.counts - 1
        steps = own.steps[ranges(own.starts + 1, counts)]
        return self.among.whole_steps(np.repeat(self.indices, counts), steps)

    def explained(self, formula: Formula, count: int) -> Iterator[tuple[Failure, Blame]]:
        """The first few, each with its `why`."""
        if not len(chosen := self.indices[:count]):
            return
        valuation = Valuation(formula, self.among.log, chosen)
        for number in range(len(chosen)):
            failure = self[number]
            truth = Truth(valuation, number, failure.numbers)
            yield failure, blame(truth, int(failure.own_steps[0]))

    def __getitem__(self, number: int) -> Failure:
        return Failure(self.among, int(self.indices[number]), self.own_steps[number])

    def __iter__(self) -> Iterator[Failure]:
        return map(self.__getitem__, range(len(self)))


@dataclass(frozen=True, eq=False)
class Failure:
    """One trace or slice on which a formula is false. Steps count from 1 in the whole trace."""

    among: Slices
    index: int
    own_steps: NDArray[np.int64]

    @property
    def trace(self) -> int:
        return int(self.among.traces[self.index])

    @property
    def title(self) -> str:
        """Its trace's title, or its key's values."""
        return self.among.log.title(self.index)

    @property
    def key(self) -> dict[str, str]:
        return self.among.key(self.index)

    @property
    def step(self) -> int:
        return int(self.among.whole_steps(self.index, int(self.own_steps[0])))

    @property
    def steps(self) -> list[int]:
        """Every failing trigger of a `G` rule; otherwise only `step`."""
        return list(self.among.whole_steps(self.index, self.own_steps).tolist())

    @property
    def place(self) -> Place:
        return self.among.log.place(self.index, int(self.own_steps[0]) - 1)

    @cached_property
    def numbers(self) -> NDArray[np.int64] | None:
        """For a slice, where each of its steps stands in the whole trace."""
        if not self.among.per:
            return None
        return self.among.whole_steps(self.index, np.arange(self.among.log.lengths[self.index]) + 1)

    def why(self, formula: Formula) -> Blame:
        """What to blame for its first failure. The blame's steps count within a slice."""
        return next(self.blames(formula))

    def blames(self, formula: Formula) -> Iterator[Blame]:
        """One for each of `steps`."""
        truth = truth_on(formula, self.among.log, self.index, self.numbers)
        return (blame(truth, int(step)) for step in self.own_steps)


def only_by_bounds(failures: Failures, formula: Formula) -> NDArray[np.bool_]:
    """Which of them would hold if the formula had no bounds: they are late, or early."""
    if not (len(failures) and formula.bounds()):
        return np.zeros(len(failures), np.bool_)
    verdicts = Evaluator(failures.among.log).verdicts(formula.with_bounds(lambda _: None))
    return verdicts[failures.indices]


def telling_failures(
    failures: Failures, count: int, preferred: NDArray[np.bool_] | None = None
) -> list[Failure]:
    """The shortest failing traces that differ from one another, the `preferred` ones first."""
    log = failures.among.log
    order = np.argsort(log.lengths[failures.indices], kind="stable")
    if preferred is not None:
        order = order[np.argsort(~preferred[order], kind="stable")]
    chosen: dict[bytes, Failure] = {}
    for number in order[: 1000 * count]:
        failure = failures[int(number)]
        chosen.setdefault(log.word(failure.index).tobytes(), failure)
        if len(chosen) == count:
            break
    return list(chosen.values())
