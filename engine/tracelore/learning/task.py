"""What the learner is asked, and what formulas are made of: events, and terms if need be."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from tracelore.learning.examples import Examples, Flags, Indices
from tracelore.learning.options import LearnOptions
from tracelore.learning.sketch import Fillings, Sketch
from tracelore.logic.clock import require_times
from tracelore.logic.normal_form import negation, nnf
from tracelore.logic.vocabulary import with_comparisons
from tracelore.model.column_names import find_column, unknown_column
from tracelore.model.log import Label, Log, State
from tracelore.model.slicing import Slicer, Slices, keys_of, no_slices
from tracelore.model.spec import Spec
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError, Problem

if TYPE_CHECKING:
    from tracelore.learning.terms.signals import Signal
    from tracelore.learning.terms.splits import Findings, Splitter, Terms

# Among few traces no cut can beat chance, so each conflict may have a bound of its own. Among
# many, conflicts that take more than one are noise.
_FEW_TRACES = 60
_MOST_CONFLICTS_TIMED = 8
# Nobody reads the cuts of a larger formula.
_LARGEST_CENTRED = 60


@dataclass(frozen=True, eq=False)
class Task:
    given: Log
    options: LearnOptions
    sketch: Sketch
    operators: frozenset[Op]
    letters: dict[State, int]
    terms: Terms
    joined: frozenset[str] = frozenset()
    """With keys: the events that have none and join every slice, since the answer names them."""

    @cached_property
    def per(self) -> tuple[str, ...]:
        return keys_of(self.options.per)

    @cached_property
    def examples(self) -> Examples:
        slices, sketch = self._slices, self.sketch
        for bound in self.sketch.clock_bounds:
            require_times(self._labelled[0], bound)
        return Examples(
            slices.log,
            self.letters,
            bounded=[term for term in self.terms if term.bound],
            by_times=bool(sketch.clock_bounds or (sketch.distances and self.is_timed)),
            owners=slices.traces if slices.per else None,
            hidden=self.keyless - self.joined,
        )

    @cached_property
    def budget(self) -> int:
        return math.floor(self.options.noise * self.examples.total + 1e-9)

    @cached_property
    def is_contradictory(self) -> bool:
        return self.examples.least_errors > self.budget

    @cached_property
    def is_timed(self) -> bool:
        if self.given.times is None:
            return False
        timed = self.given.timed[self.given.labelled(Label.POSITIVE, Label.NEGATIVE)]
        return bool(len(timed) and timed.all())

    @cached_property
    def has_more_than_events(self) -> bool:
        return self.is_timed or self.has_columns

    @property
    def has_columns(self) -> bool:
        return len(self.given.attributes) > len(self.per)

    @property
    def keyless(self) -> frozenset[str]:
        """The events that have none of the keys, and that the pattern does not name."""
        if not (self.per and len(self.given)):
            return frozenset()
        return self._slicer.keyless.difference(self.sketch.written.propositions())

    @cached_property
    def compared(self) -> tuple[Log, list[Problem]]:
        """The log with a proposition for each comparison, and what is wrong with the pattern's."""
        if self.sketch.is_any_formula and not self.terms:
            return self.given, []
        formulas = self.sketch.written, *self.terms
        return with_comparisons(self.given, [Spec(formula) for formula in formulas])

    @cached_property
    def restating(self) -> list[str]:
        """The columns that have one value for each label, or for each class."""
        from tracelore.learning.terms.restating import restating_columns

        return restating_columns(self.given, self._columns)

    def with_terms(self) -> tuple[Task, Findings]:
        """With the deadlines and comparisons that tell the labels apart, if any do."""
        others = [name for name in self._columns if name not in self.restating]
        findings = self._splitter(others).grow(desperate=self.is_contradictory)
        if self.restating and not findings.rules:
            findings = self._splitter(self._columns).grow(desperate=self.is_contradictory)
        usable = {term: signal for term, signal in findings.terms.items() if self._allows(term)}
        task = replace(self, terms=usable) if usable else self
        return task._with_conflicts_timed() or task, findings

    def centred(self, fillings: Fillings) -> tuple[Task, Fillings]:
        """With the cuts that they use in the middle of their gaps. No verdict changes."""
        if not self.terms or self.sketch.size(fillings) > _LARGEST_CENTRED:
            return self, fillings
        from tracelore.learning.terms.centring import centred

        log, owners, _ = self._labelled
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        normal = nnf(self.sketch.fill(fillings))
        moves = centred(normal, self.terms, log, lambda held: np.logical_and.reduceat(held, starts))
        if not moves:
            return self, fillings
        task = replace(self, terms={moves.get(t, t): signal for t, signal in self.terms.items()})
        moved = tuple(filling.substitute(moves) for filling in fillings)
        return (
            (task, moved) if task.mistakes(moved) == self.mistakes(fillings) else (self, fillings)
        )

    def mistakes(self, fillings: Fillings) -> tuple[int, ...]:
        return self.examples.traces(self.examples.wrong(self.sketch.fill(fillings)))

    def can_judge(self, formula: Formula) -> bool:
        """Whether it has only the operators, propositions and bounded terms of this task."""
        operators, bounded, names = _parts(formula)
        return (
            operators <= self.operators
            and names <= set(self.examples.names)
            and all(term in self.terms or negation(term) in self.terms for term in bounded)
        )

    def _allows(self, formula: Formula) -> bool:
        """Whether the operators can say it or its negation."""
        return any(_parts(side)[0] <= self.operators for side in (formula, negation(formula)))

    @cached_property
    def the_same_in_time(self) -> Examples:
        """Examples in which any difference in time counts."""
        owners = self._slices.traces if self.per else None
        return Examples(self._slices.log, {}, by_times=True, owners=owners)

    @cached_property
    def _slicer(self) -> Slicer:
        slicer = Slicer(self.compared[0], self.per)
        if not slicer.count:
            raise InputError.because(no_slices(self.per))
        return slicer

    @cached_property
    def _slices(self) -> Slices:
        log = self.compared[0]
        if not self.per or not len(log):
            return Slices.unsliced(log)
        slices = self._slicer.slices({*self.joined, *self.sketch.written.propositions()})
        for trace in np.setdiff1d(log.labelled(Label.NEGATIVE), slices.traces)[:1].tolist():
            keys = " and ".join(map(quote, self.per))
            message = f"this negative trace has no step with {keys}, so no slice of it can break"
            raise InputError.at(log.place(trace), f"{message} a formula; leave it out")
        return slices

    @cached_property
    def _labelled(self) -> tuple[Log, Indices, Flags]:
        """The labelled slices, the number of each one's trace among those, and its label."""
        log, chosen = self._slices.log, self._slices.log.labelled(Label.POSITIVE, Label.NEGATIVE)
        traces, owners = np.unique(self._slices.traces[chosen], return_inverse=True)
        log = log if len(chosen) == len(log) else log.select(chosen)
        return log, owners, self.given.labels[traces] == Label.POSITIVE

    @cached_property
    def _columns(self) -> list[str]:
        attributes = self.given.attributes
        if self.options.events_only or not attributes:
            return []
        left_out = {find_column(name, attributes) for name in (*self.options.ignore, *self.per)}
        for name in self.options.ignore:
            if find_column(name, attributes) is None:
                raise unknown_column(name, attributes, InputError.because)
        return [name for name in attributes if name not in left_out]

    @property
    def _uses_time(self) -> bool:
        # The SAT engine's nodes all have size 1, and a term with a bound has more.
        by_sat = self.options.engine == "sat" or self.options.shared
        return self.is_timed and bool(self.sketch.free) and not (self.options.events_only or by_sat)

    def _splitter(self, columns: Sequence[str], *, counting: bool = True) -> Splitter:
        from tracelore.learning.terms import signals
        from tracelore.learning.terms.splits import Splitter

        log, owners, positive = self._labelled
        log = replace(log, attributes={name: log.attributes[name] for name in columns})
        events = signals.commonest_events(log, self.keyless - self.joined)
        asked: list[Signal] = signals.counts(events) * counting + signals.comparisons(log)
        asked += signals.durations(events, self.operators) if self._uses_time else []
        return Splitter(log, owners, positive, asked, events)

    def _with_conflicts_timed(self) -> Task | None:
        """Equal events at different times are not the same trace, whatever chance says."""
        few = self.examples.least_errors - self.budget <= _MOST_CONFLICTS_TIMED
        if not (self._uses_time and self.is_contradictory and few):
            return None
        task, splitter = self, self._splitter((), counting=False)
        traces = np.unique(self._slices.traces[self._slices.log.labels <= Label.NEGATIVE])
        for _ in range(_MOST_CONFLICTS_TIMED if len(traces) <= _FEW_TRACES else 1):
            pair = task.examples.traces(np.array(task.examples.conflicts[0]))
            cuts = self._cuts(splitter, np.searchsorted(traces, pair))
            found = next(((t, s) for t, s in cuts if t not in task.terms and self._allows(t)), None)
            if found is None:
                return None
            task = replace(task, terms=task.terms | dict([found]))
            if not task.is_contradictory:
                return task
        return None

    def _cuts(self, splitter: Splitter, traces: Indices) -> Iterator[tuple[Formula, Signal]]:
        """Those that part these traces best, and then those at each gap in which two differ."""
        from tracelore.learning.terms.signals import Pause

        yield from ((split.term, split.question.signal) for split in splitter.best_splits(traces))
        log, owners, positive = self._labelled
        pause, pair = Pause(Op.NEXT, 1), (traces[positive[traces] == side][0] for side in (1, 0))
        ours, theirs = (pause.values(log.select(np.flatnonzero(owners == t))) for t in pair)
        for gaps in zip(ours.tolist(), theirs.tolist(), strict=False):
            if -math.inf < min(gaps) < max(gaps):
                yield pause.above(min(gaps), max(gaps)), pause


@lru_cache(maxsize=256)
def _parts(formula: Formula) -> tuple[set[Op], list[Formula], set[str]]:
    """Its operators, bounded subformulas and propositions. Each update asks again."""
    nodes = list(formula.subformulas())
    names = {node.name for node in nodes if node.op is Op.PROP}
    return {n.op for n in nodes if n.children}, [n for n in nodes if n.bound], names
