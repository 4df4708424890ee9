"""For labels that no short formula separates: the most accurate formula that is found at each size.

Nothing here is proved. Single rules are tried exhaustively, and beams of rising width grow them.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from copy import copy
from itertools import islice
from typing import NamedTuple

import numpy as np

from tracelore.learning.best import Best, awkwardness
from tracelore.learning.composition.beam import beam_search
from tracelore.learning.composition.moves import Reach
from tracelore.learning.composition.rounds import starts_of
from tracelore.learning.composition.state import CompositionState
from tracelore.learning.examples import Examples, Indices
from tracelore.learning.search.contexts import Breadth
from tracelore.learning.search.sample import Objective, Sample
from tracelore.learning.search.sieve import Sieve
from tracelore.learning.search.sites import OPEN, sites
from tracelore.learning.sketch import ANY_FORMULA, Fillings, Sketch
from tracelore.learning.task import Task
from tracelore.learning.terms.counting import as_count
from tracelore.logic.cuts import log_likelihood
from tracelore.logic.normal_form import negation, nnf
from tracelore.logic.simplify import simplified
from tracelore.logic.words import WORD
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op

SHORT_SIZE = 15
"""About the most that can be read at a glance."""
# Some 2,000 traces of a business process. More would only narrow the search.
_SAMPLE_WORDS = 600
# The weight of the commoner label, so that the other's is a whole number to within 3%.
_UNIT_WEIGHT = 16
_RULES_PER_SIZE = 6
# For each of & and |: how many rules get a beam beside them, how large they may be, and how much
# more a mistake counts that the other side could never mend.
_ANCHORS = 2
_ANCHOR_SIZE = 6
_STRICTNESS = 8
_NEARLY_RIGHT = 0.9
_BANK_BYTES = 50e6
_REACH = Reach(top=1500, inner=150)


class Row(NamedTuple):
    fillings: Fillings
    formula: Formula
    wrong: Indices
    """The examples that it gets wrong."""
    missed: int
    accepted: int
    """Positive traces that it rejects, and negative ones that it accepts."""


class Frontier:
    def __init__(self, task: Task, hints: list[Formula], work: float, *, balanced: bool) -> None:
        """`hints` are tried whatever their size. If `balanced`, both labels weigh the same."""
        self.task, self.examples, self._work = task, task.examples, work
        self.totals = self.examples.totals
        self._weights = (1 / self.totals[0], 1 / self.totals[1]) if balanced else (1, 1)
        self._hints = [side for hint in hints for side in (hint, negation(hint))]
        self._most_size = task.options.max_size or task.sketch.least_size - 1 + SHORT_SIZE
        self._sieve = Sieve(task.options.jobs)
        self._best: dict[int, tuple[tuple[float, int], Row]] = {}
        self._judged: set[Fillings] = set()
        self.finished = False
        self.turns = self._turns()

    @property
    def rows(self) -> list[Row]:
        """By rising size, each better than the one before."""
        rows: list[Row] = []
        for _, (_, row) in sorted(self._best.items()):
            rows += [row] if not rows or self._cost(row) < self._cost(rows[-1]) else []
        return rows

    def plainest(self, row: Row) -> Row:
        """With the same verdicts: as a short count if it is one, and else with `X` for `N`."""
        sketch, fillings = self.task.sketch, row.fillings
        count = as_count(self.examples, row.formula) if sketch.is_any_formula else None
        if count and count.size <= self._most_size and self.task.can_judge(nnf(count)):
            return row._replace(fillings=(nnf(count),), formula=count)
        for number in range(row.formula.size if Op.NEXT in self.task.operators else 0):
            site = next(islice(sites(fillings, sketch.free), number, None), None)
            if site and site.node.op is Op.WEAK_NEXT and not site.node.bound:
                strong = site.replaced(fillings, Formula(Op.NEXT, *site.node.children))
                if np.array_equal(self.examples.wrong(sketch.fill(strong)), row.wrong):
                    fillings = strong
        return row._replace(fillings=fillings, formula=sketch.present(fillings))

    def accuracy(self, row: Row) -> float:
        return self.examples.balanced_accuracy(row.wrong)

    def bits(self, size: int, missed: int = 0, accepted: int = 0) -> float:
        """What it takes to state a formula, and then the labels given its verdicts.

        By this measure an exception costs more as part of a formula than as a wrong label.
        """
        positives, negatives = self.totals
        sides = np.array([positives - missed, missed]), np.array([accepted, negatives - accepted])
        labels = -float(log_likelihood(sides[0], sides[0] + sides[1]).sum())
        return size * node_bits(self.examples) + labels

    def tersest(self) -> Row | None:
        """The row that states the labels in the fewest bits, constants aside."""
        telling = [row for row in self.rows if self.accuracy(row) > 0.5]
        return min(telling, key=self._bits_of, default=None)

    def best_within(self, size: float | None) -> Row:
        """The tersest, if there is no size. A constant only if there is nothing else."""
        telling = [row for row in self.rows if self.accuracy(row) > 0.5] or self.rows
        if size is None:
            return self.tersest() or telling[0]
        return [telling[0], *(row for row in telling if row.formula.size <= size)][-1]

    def beats_guessing(self, row: Row) -> bool:
        return self._bits_of(row) < self.bits(0, self.totals[0])

    def is_terser_than(self, size: int, missed: int = 0, accepted: int = 0) -> bool:
        """Whether this formula is a list of exceptions: a shorter and its mistakes say as much."""
        rivals = [self.bits(0, self.totals[0]), *map(self._bits_of, self.rows)]
        return min(rivals) < self.bits(size, missed, accepted)

    def _bits_of(self, row: Row) -> float:
        return self.bits(row.formula.size, row.missed, row.accepted)

    def _cost(self, row: Row) -> float:
        return round(row.missed * self._weights[0] + row.accepted * self._weights[1], 12)

    def _turns(self) -> Iterator[None]:
        task, sketch, work = self.task, self.task.sketch, self._work
        most = self._most_size
        sample, objective = self._sample()
        best = Best(self.examples, sketch, 0, most)
        state = CompositionState(self._sieve, best, task.operators, _BANK_BYTES, sample)
        state.tolerance = -1
        hints = [hint for hint in self._hints if task.can_judge(hint)]
        met = starts_of(state) + [(hint,) for hint in hints if sketch.is_any_formula]
        self._judge(self._leaders(met, sample, objective, 2))
        yield
        yield from state.deepen(work / 10)
        if sketch.is_any_formula:
            rules = yield from state.fill(
                *((OPEN,), 0, objective, sample.cost(met[0][0], objective)),
                most_size=min(most, 7),
                work=work / 8,
                keep=_RULES_PER_SIZE,
                breadth=Breadth.RULES,
            )
            hints += [rule.formula for rule in rules]
            met += [(rule.formula,) for rule in rules]
        state.remember(hints)
        width = 1
        while (left := work - self._sieve.work) > 0 and width < 50:
            seeds, met = met, []
            yield from beam_search(
                state, seeds, objective, width=width, reach=_REACH, work=left, met=met
            )
            met = self._leaders(seeds + met, sample, objective, 2 * width + 1)
            self._judge(self._leaders(met, sample, objective, 2))
            if width == 1 and sketch.is_any_formula and self._sieve.work < work:
                met += yield from self._beside(state, hints, objective)
            width = 2 * width + 1
            yield
        self._judge(self._leaders(met, sample, objective, 2))
        self.finished = True

    def _beside(
        self, state: CompositionState, rules: list[Formula], objective: Objective
    ) -> Generator[None, None, list[Fillings]]:
        """A beam beside each of a few rules that are rarely wrong in one direction.

        Such a rule is seldom the best of its size, so a beam that may replace it always does.
        """
        found: list[Fillings] = []
        missed, accepted = objective
        for op, strict, start in (
            (Op.OR, Objective(missed, accepted * _STRICTNESS), FALSE),
            (Op.AND, Objective(missed * _STRICTNESS, accepted), TRUE),
        ):
            small = {state.sample.verdicts(r): r for r in reversed(rules) if r.size <= _ANCHOR_SIZE}
            ranked = sorted(small.values(), key=lambda rule: state.sample.cost(rule, strict))
            for rule in ranked[:_ANCHORS] if op in self.task.operators else ():
                beside, met = copy(state), list[Fillings]()
                beside.sketch = Sketch(Formula(op, rule, ANY_FORMULA))
                yield from beam_search(
                    *(beside, [(start,)], objective),
                    width=1,
                    reach=_REACH,
                    work=self._work / 10,
                    met=met,
                )
                found += [(simplified(beside.sketch.fill(fillings)),) for fillings in met]
        return found

    def _leaders(
        self, found: list[Fillings], sample: Sample, objective: Objective, count: int
    ) -> list[Fillings]:
        """The best few of each size on the sample."""
        sketch, by_size = self.task.sketch, dict[int, list[Fillings]]()
        for fillings in sorted(
            dict.fromkeys(found), key=lambda f: sample.cost(sketch.fill(f), objective)
        ):
            by_size.setdefault(sketch.size(fillings), []).append(fillings)
        return [fillings for ranked in by_size.values() for fillings in ranked[:count]]

    def _judge(self, found: list[Fillings]) -> None:
        sketch, most = self.task.sketch, self.task.options.max_size or math.inf
        short = self._most_size
        for fillings in found:
            if fillings in self._judged or sketch.size(fillings) > most:
                continue
            self._judged.add(fillings)
            self._sieve.work += self.examples.check_work
            formula = sketch.present(fillings)
            wrong = self.examples.wrong(formula)
            row = Row(fillings, formula, wrong, *self.examples.by_label(wrong))
            if formula.size > short and len(wrong) and len(formula.propositions()) != 1:
                # Only a high count is still read at a glance.
                continue
            rank = self._cost(row), awkwardness(formula)
            if formula.size not in self._best or rank < self._best[formula.size][0]:
                self._best[formula.size] = rank, row

    def _sample(self) -> tuple[Sample, Objective]:
        """Traces at random, with half of the room for each label if it needs that much."""
        examples, rng = self.examples, np.random.default_rng(0)
        counts, weights = examples.counts.copy(), []
        sides = examples.positive, ~examples.positive
        needs = [int((examples.lengths[side] + 1).sum()) for side in sides]
        for side, other, weight, total in zip(
            sides, needs[::-1], self._weights, self.totals, strict=True
        ):
            room = max(_SAMPLE_WORDS * WORD // 2, _SAMPLE_WORDS * WORD - other)
            dealt = rng.permutation(np.flatnonzero(side).repeat(counts[side]))
            is_new = np.zeros(len(dealt), np.bool_)
            is_new[np.unique(dealt, return_index=True)[1]] = True
            dealt = dealt[
                : 1 + np.searchsorted(np.cumsum(is_new * (examples.lengths[dealt] + 1)), room)
            ]
            counts[side] = np.bincount(dealt, minlength=len(counts))[side]
            weights.append(weight * total / len(dealt))
        objective = Objective(*(round(_UNIT_WEIGHT * w / min(weights)) for w in weights))
        return Sample(examples, np.flatnonzero(counts), weighted=True, counts=counts), objective


def pruned(formula: Formula) -> list[Formula]:
    """Whole, and with one part left out in each way. An exception is often such a part."""
    places = sites((formula,), [0]) if formula.size <= 4 * SHORT_SIZE else ()
    found = (site.replaced((formula,), end)[0] for site in places for end in (TRUE, FALSE))
    return [part for part in dict.fromkeys((formula, *found)) if part.size <= SHORT_SIZE]


def node_bits(examples: Examples) -> float:
    """What stating one node takes: half are operators, of which there are eight, and half literals.

    Few traces say little, so against them a node counts for less, or no formula would be worth it.
    """
    return min((3 + math.log2(2 * len(examples.names) + 2)) / 2 + 0.5, examples.total / 10)


def is_convincing(best: Best) -> bool:
    """Whether the formula is nearly right, and far shorter than the labels, so no accident."""
    examples, size = best.examples, best.ceiling
    if best.wrong is None or examples.balanced_accuracy(best.wrong) < _NEARLY_RIGHT:
        return False
    labels = -log_likelihood(np.array(examples.positive.sum()), np.array(len(examples)))
    return bool(size * (3 + math.log2(2 * len(examples.names) + 2)) <= labels)
