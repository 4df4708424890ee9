"""The distinct labelled traces of a log, against which every answer is checked.

With keys, an example is a trace's distinct slices, and a formula accepts it if it holds in all.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.evaluation import Evaluator
from tracelore.logic.normal_form import negation
from tracelore.model.building import states_with_signals
from tracelore.model.log import Label, Log, State, offsets_of, ranges
from tracelore_grammar.formula import Formula, prop

Key = tuple[bool, Hashable]
"""An example's label and content."""
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


class Examples:
    def __init__(
        self,
        log: Log,
        letters: dict[State, int],
        *,
        bounded: Sequence[Formula] = (),
        by_times: bool = False,
        owners: Indices | None = None,
        hidden: Collection[str] = (),
    ) -> None:
        """Examples that share `letters` give equal traces equal keys, whatever their logs.

        Traces differ where one of `bounded` does, or `by_times`, in any gap. If they are slices,
        `owners` ascends and has the trace of each. No answer may name what is `hidden`.
        """
        self.names = tuple(name for name in log.propositions if name not in hidden)
        self.bounded = bounded
        labelled = log.labelled(Label.POSITIVE, Label.NEGATIVE)
        if log.attributes or log.times is not None:
            log = replace(log, attributes={}, times=log.times if bounded or by_times else None)
        log = _with_letters_for(bounded, log if len(labelled) == len(log) else log.select(labelled))
        codes = [letters.setdefault(state, len(letters)) for state in log.states]
        self.is_sliced = owners is not None
        if owners is None:
            self._traces = labelled
            first, self._example_of = log.variants(times=by_times, labels=True)
            self.log = log if len(first) == len(log) else log.select(first)
            self._offsets = np.arange(len(first) + 1)
            contents: Sequence[Hashable] = self.log.contents(codes, times=by_times)
        else:
            self._traces, owners = np.unique(owners[labelled], return_inverse=True)
            contents = self._group(log, owners, log.contents(codes, times=by_times))
            first = np.unique(self._example_of, return_index=True)[1]
        self.counts = np.bincount(self._example_of)
        self.first_trace = self._traces[first]
        self.positive: Flags = self.log.labels[self._offsets[:-1]] == Label.POSITIVE
        self.keys: list[Key] = list(zip(self.positive.tolist(), contents, strict=True))
        self.index = {key: number for number, key in enumerate(self.keys)}
        self._evaluator = Evaluator(self.log)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def total(self) -> int:
        """The number of labelled traces, repeats included."""
        return len(self._traces)

    @property
    def lacks_a_label(self) -> bool:
        return bool(self.positive.all() or not self.positive.any())

    @property
    def check_work(self) -> float:
        """Roughly the nanoseconds that checking a small formula takes."""
        return 1e5 + (20 if self.log.times is not None else 3) * len(self.log.steps)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """In bits: the states, and a guard between each two slices."""
        return np.diff(self.log.offsets[self._offsets] + self._offsets) - 1

    def slices(self, examples: Indices) -> tuple[Indices, Indices]:
        """Their traces in `log`, and how many each has."""
        sizes = np.diff(self._offsets)[examples]
        return ranges(self._offsets[examples], sizes), sizes

    def wrong(self, formula: Formula) -> Indices:
        verdicts = self._evaluator.verdicts(formula)
        if self.is_sliced:
            verdicts = np.logical_and.reduceat(verdicts, self._offsets[:-1])
        return np.flatnonzero(verdicts != self.positive)

    def among(self, *groups: Indices) -> Flags:
        """Which examples are in any of these. numpy's own set operations take 5 ms to import."""
        flags = np.zeros(len(self), np.bool_)
        flags[np.concatenate(groups)] = True
        return flags

    def weight(self, examples: Indices) -> int:
        return int(self.counts[examples].sum())

    def by_label(self, examples: Indices) -> tuple[int, int]:
        """How many positive and how many negative traces they stand for."""
        positives = self.weight(examples[self.positive[examples]])
        return positives, self.weight(examples) - positives

    def balanced_accuracy(self, wrong: Indices) -> float:
        """The mean of the two labels' shares that are right."""
        sides = zip(self.by_label(wrong), self.totals, strict=True)
        return 1 - sum(errors / max(total, 1) for errors, total in sides) / 2

    @cached_property
    def totals(self) -> tuple[int, int]:
        return self.by_label(np.arange(len(self)))

    def traces(self, examples: Indices) -> tuple[int, ...]:
        """Their indices in the original log, repeats included."""
        return tuple(self._traces[self.among(examples)[self._example_of]].tolist())

    def outvoted(self) -> Indices:
        """A side of each conflict, so that some formula gets all the other examples right."""
        if self.is_sliced:
            return np.array([negative for _, negative in self.conflicts], np.intp)
        rarer = [min(pair, key=self.counts.__getitem__) for pair in self.conflicts]
        return np.array(rarer, np.intp)

    @property
    def least_errors(self) -> int:
        """No formula makes fewer. One wrong positive may cause many conflicts among slices."""
        return int(bool(self.conflicts)) if self.is_sliced else self.weight(self.outvoted())

    @cached_property
    def conflicts(self) -> list[tuple[int, int]]:
        """Pairs of a positive and a negative example that are the same.

        With keys, each of the negative's slices is in some positive, and its first in this one.
        """
        if not (self.is_sliced and len(self)):
            return [
                (number, self.index[False, content])
                for number, (positive, content) in enumerate(self.keys)
                if positive and (False, content) in self.index
            ]
        owners = np.arange(len(self)).repeat(np.diff(self._offsets))
        good = self.positive[owners]
        holder = np.full(len(owners), -1)
        holder[self._variants[good]] = owners[good]
        held = holder[self._variants]
        covered = np.minimum.reduceat(held, self._offsets[:-1]) >= 0
        negatives = np.flatnonzero(covered & ~self.positive)
        return list(zip(held[self._offsets[negatives]].tolist(), negatives.tolist(), strict=True))

    def telling_slices(self, examples: Indices) -> list[int]:
        """Traces of `log` whose labels settle these: of a negative, one that no positive has."""
        slices, sizes = self.slices(examples)
        if not self.is_sliced:
            return list(slices.tolist())
        good, variants = self.positive[examples].repeat(sizes), self._variants[slices]
        telling = np.flatnonzero(~np.isin(variants, variants[good]))
        firsts = np.unique(examples.repeat(sizes)[telling], return_index=True)[1]
        return [*slices[good].tolist(), *slices[telling[firsts]].tolist()]

    def with_bounded(self, formula: Formula) -> Formula:
        """With each of `bounded` for the proposition that stands for it in `log`."""
        terms = {_stand_in(term): term for term in self.bounded}
        negated = {~name: negation(term) for name, term in terms.items()}
        return formula.substitute(terms | negated) if terms else formula

    def _group(self, log: Log, owners: Indices, contents: list[bytes]) -> list[Hashable]:
        numbers: dict[Key, int] = {}
        chosen: list[list[int]] = []
        example_of = []
        for start, end in pairwise(offsets_of(np.bincount(owners)).tolist()):
            distinct = dict(zip(contents[start:end], range(start, end), strict=True))
            key = bool(log.labels[start] == Label.POSITIVE), frozenset(distinct)
            example_of.append(numbers.setdefault(key, len(numbers)))
            chosen += [list(distinct.values())] * (len(numbers) - len(chosen))
        kept = [number for slices in chosen for number in slices]
        variants: dict[bytes, int] = {}
        numbered = [variants.setdefault(contents[number], len(variants)) for number in kept]
        self._variants = np.array(numbered, np.intp)
        self._example_of, self.log = np.array(example_of, np.intp), log.select(kept)
        self._offsets = offsets_of(list(map(len, chosen)))
        return [content for _, content in numbers]


def _with_letters_for(bounded: Sequence[Formula], log: Log) -> Log:
    """With a proposition for each, so that equal letters still mean equal verdicts."""
    if not bounded:
        return log
    truths = map(Evaluator(log).steps, bounded)
    letters, steps = states_with_signals((log.letters, log.steps), len(log.propositions), truths)
    names = (*log.propositions, *(_stand_in(term).name for term in bounded))
    return replace(log, propositions=names, letters=letters, steps=steps)


def _stand_in(term: Formula) -> Formula:
    return prop(f"\0{term}")
