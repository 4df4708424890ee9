"""A few rules that one group of traces follows and the others break.

Rules are chosen greedily: each catches the most outsiders still at large, less a price for its
false alarms. Precision and recall are measured on traces that the choice has not seen.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tracelore.deadline import Deadline, Progress
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.normal_form import size
from tracelore.mining.corpus import Corpus
from tracelore.mining.counterexamples import with_counterexamples
from tracelore.mining.counting import Workers
from tracelore.mining.finder import Finder
from tracelore.mining.kernel import traces_where
from tracelore.mining.open_patterns import OpenSearch, is_open
from tracelore.mining.options import MineOptions
from tracelore.mining.packing import Ints
from tracelore.mining.pattern import Pattern
from tracelore.mining.result import Detection, SeparatingRule, Separation
from tracelore.mining.search import Instances
from tracelore.traces.log import Label, Log
from tracelore_grammar.source import InputError

MAX_RULES = 8
MAX_CLASSES = 20
LEAST_TO_HOLD_OUT = 5
LEAST_GAIN = 0.001
PRICE_OF_SIZE = 0.005
STRICT_PRICE, EVEN_PRICE = 30.0, 1.0
"""What a share of false alarms costs, in shares of outsiders caught. Outsiders are often far
rarer in life than in a labelled sample, so strict rules stand unless even ones do much better."""
WORTH_LENIENCY = 0.05

Traces = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Groups:
    class_name: str | None
    insiders: Traces
    outsiders: Traces


@dataclass(frozen=True, eq=False)
class _Pick:
    instance: Instances
    broken_by: NDArray[np.bool_]
    """For each trace of the log."""


def groups_of(log: Log) -> list[Groups]:
    """Positive against negative traces, or else each class against the others."""
    if len(negative := log.labelled(Label.NEGATIVE)):
        return [Groups(None, log.labelled(Label.POSITIVE, Label.CLASS_MEMBER), negative)]
    members: dict[str, list[int]] = defaultdict(list)
    if any(log.classes):
        for trace in log.labelled(Label.POSITIVE, Label.CLASS_MEMBER).tolist():
            if name := log.classes[trace]:
                members[name].append(trace)
    if len(members) > MAX_CLASSES:
        message = f"there are {len(members):,} classes, and at most {MAX_CLASSES} can be separated"
        raise InputError.because(f"{message}; pick one with --positive, or another --label")
    everyone = np.array([trace for traces in members.values() for trace in traces], np.intp)
    return [
        Groups(name, np.array(traces, np.intp), np.setdiff1d(everyone, traces))
        for name, traces in sorted(members.items())
        if len(members) > 1
    ]


class Separator:
    def __init__(
        self,
        log: Log,
        patterns: Sequence[Pattern],
        options: MineOptions,
        deadline: Deadline,
        workers: Workers,
    ) -> None:
        self._log, self._patterns, self._options = log, patterns, options
        self._deadline, self._workers = deadline, workers
        firsts, self._variant_of = log.variants()
        self._evaluator = Evaluator(log.select(firsts))

    def separate(self, groups: Groups, progress: Progress) -> Separation:
        held_out = None
        if split := self._split(groups):
            progress("separating, with traces held out", 0, None)
            held_out = _detection(self._choose(split[0])[1], split[1])
        progress("separating", 0, None)
        finder, picks = self._choose(groups)
        rules = [replace(finder.rules(p.instance)[0], class_name=groups.class_name) for p in picks]
        rules = with_counterexamples(rules, finder.corpus)
        at_large, separating = groups.outsiders, []
        for rule, pick in zip(rules, picks, strict=True):
            caught = at_large[pick.broken_by[at_large]]
            example = int(caught[self._log.lengths[caught].argmin()])
            in_all = int(pick.broken_by[groups.outsiders].sum())
            separating.append(SeparatingRule(rule, in_all, len(caught), example))
            at_large = at_large[~pick.broken_by[at_large]]
        return Separation(groups.class_name, tuple(separating), _detection(picks, groups), held_out)

    def _split(self, groups: Groups) -> tuple[Groups, Groups] | None:
        random = np.random.default_rng(self._options.seed)
        (held_in, kept_in), (held_out, kept_out) = halves = [
            np.split(random.permutation(traces), [round(len(traces) * self._options.holdout)])
            for traces in (groups.insiders, groups.outsiders)
        ]
        if min(len(part) for half in halves for part in half) < LEAST_TO_HOLD_OUT:
            return None
        return (
            replace(groups, insiders=kept_in, outsiders=kept_out),
            replace(groups, insiders=held_in, outsiders=held_out),
        )

    def _choose(self, groups: Groups) -> tuple[Finder, list[_Pick]]:
        finder = Finder(self._options)
        finder.update(self._log, groups.insiders, self._deadline, self._workers)
        candidates = [found for found in self._candidates(finder) if len(found)]
        picks = self._cover(finder, candidates, groups, STRICT_PRICE)
        if (merit := _merit(_detection(picks, groups))) < 1 - WORTH_LENIENCY:
            lenient = self._cover(finder, candidates, groups, EVEN_PRICE)
            if _merit(_detection(lenient, groups)) > merit + WORTH_LENIENCY:
                picks = lenient
        return finder, picks

    def _candidates(self, finder: Finder) -> Iterator[Instances]:
        for pattern in self._patterns:
            if is_open(pattern):
                yield from OpenSearch(pattern, finder).instances()
            else:
                yield finder.search(pattern)

    def _cover(
        self, finder: Finder, candidates: list[Instances], groups: Groups, price: float
    ) -> list[_Pick]:
        picks: list[_Pick] = []
        at_large, accepted = groups.outsiders, groups.insiders
        outside, inside = (Corpus(finder.corpus.vocabulary) for _ in range(2))
        while candidates and len(at_large) and len(picks) < (self._options.top or MAX_RULES):
            for corpus, traces in ((outside, at_large), (inside, accepted)):
                corpus.update(self._log, traces)
                corpus.counts.deadline, corpus.counts.workers = self._deadline, self._workers
            gains, useful = [], []
            for found in candidates:
                caught = _breakers(found, outside) / len(groups.outsiders)
                found, caught = found.take(caught >= LEAST_GAIN), caught[caught >= LEAST_GAIN]
                if len(found):
                    gain = caught - price * _breakers(found, inside) / len(groups.insiders)
                    gains.append(gain / (1 + PRICE_OF_SIZE * size(found.pattern.formula)))
                    useful.append(found)
            candidates = useful
            best = max(range(len(gains)), key=lambda place: gains[place].max(), default=None)
            if best is None or gains[best].max() < LEAST_GAIN:
                break
            picks.append(pick := self._pick(finder, candidates[best], gains[best]))
            at_large, accepted = (
                traces[~pick.broken_by[traces]] for traces in (at_large, accepted)
            )
        return _without_idle(picks, groups.outsiders)

    def _pick(self, finder: Finder, found: Instances, gains: NDArray[np.float64]) -> _Pick:
        """Of the best, the one that most traces bear out."""
        instance = found.take(np.lexsort((-found.activated, -gains))[:1])
        names = [finder.corpus.vocabulary.names[number] for number in instance.rows[0]]
        verdicts = self._evaluator.verdicts(found.pattern.instance(*names))
        return _Pick(instance, ~verdicts[self._variant_of])


def _breakers(found: Instances, corpus: Corpus) -> Ints:
    return corpus.counts.of(traces_where(~found.pattern.formula), found.pattern.holes, found.rows)


def _without_idle(picks: list[_Pick], outsiders: Traces) -> list[_Pick]:
    """Later picks can leave an earlier one with nothing that it alone catches."""
    for pick in picks[::-1]:
        others = [other for other in picks if other is not pick]
        if _flagged(others, outsiders) == _flagged(picks, outsiders):
            picks = others
    return picks


def _flagged(picks: Sequence[_Pick], traces: Traces) -> int:
    return int(np.any([pick.broken_by[traces] for pick in picks], axis=0).sum())


def _detection(picks: Sequence[_Pick], groups: Groups) -> Detection:
    caught, alarms = _flagged(picks, groups.outsiders), _flagged(picks, groups.insiders)
    return Detection(caught, len(groups.outsiders) - caught, alarms, len(groups.insiders) - alarms)


def _merit(detection: Detection) -> float:
    alarms = detection.false_alarms / (detection.false_alarms + detection.accepted)
    return detection.recall - alarms
