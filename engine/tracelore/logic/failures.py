"""The traces or slices that break a spec, with the way back to their steps, lines and keys."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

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

_MOST_NEIGHBOURS, _MOST_STEPS_TOGETHER = 64, 4096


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

    def take(self, numbers: Traces | slice) -> Failures:
        return Failures(self.among, self.indices[numbers], self.own_steps.take(numbers))

    def further_steps(self) -> NDArray[np.int64]:
        """Each one's `Failure.steps` but the first, end to end."""
        own, counts = self.own_steps, self.own_steps.counts - 1
        steps = own.steps[ranges(own.starts + 1, counts)]
        return self.among.whole_steps(np.repeat(self.indices, counts), steps)

    def __getitem__(self, number: int) -> Failure:
        return Failure(self.among, int(self.indices[number]), self.own_steps[number])

    def __iter__(self) -> Iterator[Failure]:
        """Neighbours are evaluated together, once one of them is to be blamed."""
        log, start = self.among.log, 0
        while len(indices := self.indices[start : start + _MOST_NEIGHBOURS]):
            count = np.count_nonzero(log.lengths[indices].cumsum() <= _MOST_STEPS_TOGETHER) or 1
            valued = cache(partial(Valuation, log=log, traces=indices[:count]))
            for place, index in enumerate(indices[:count].tolist()):
                yield Failure(self.among, index, self.own_steps[start + place], (valued, place))
            start += int(count)


@dataclass(frozen=True, eq=False)
class Failure:
    """One trace or slice on which a formula is false. Steps count from 1 in the whole trace."""

    among: Slices
    index: int
    own_steps: NDArray[np.int64]
    _neighbours: tuple[Callable[[Formula], Valuation], int] | None = field(default=None, repr=False)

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

    @property
    def numbers(self) -> NDArray[np.int64] | None:
        """For a slice, where each of its steps stands in the whole trace."""
        if not self.among.per:
            return None
        return self.among.whole_steps(self.index, np.arange(self.among.log.lengths[self.index]) + 1)

    def why(self, formula: Formula) -> Blame:
        """What to blame for its first failure. The blame's steps count within a slice."""
        return blame(self.truth(formula), int(self.own_steps[0]))

    def blames(self, formula: Formula) -> Iterator[Blame]:
        """One for each of `steps`."""
        truth = self.truth(formula)
        return (blame(truth, int(step)) for step in self.own_steps)

    def truth(self, formula: Formula) -> Truth:
        if self._neighbours is None:
            return truth_on(formula, self.among.log, self.index, self.numbers)
        valued, place = self._neighbours
        return Truth(valued(formula), place, self.numbers)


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
