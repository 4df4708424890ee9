"""The question that teaches most: a short trace on which the remaining candidates disagree.

A candidate weighs less the larger it is, and the best trace leaves half of the weight on each
side. It is picked from a pool and then improved by small edits. The pool has every very short
trace, and a shortest one that tells each candidate from the first, so no difference is too deep.
"""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, product
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from tracelore.deadline import Deadline
from tracelore.learning.learner import Learner
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.limits import Undecided
from tracelore.logic.reasoning import difference
from tracelore.model.column_names import find_column
from tracelore.model.log import Label, Log, State, Trace
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError

Word = tuple[State, ...]

_THINKING_SECONDS = 1.0
"""For one question, since a person is waiting. Half of it may go to listing candidates."""
_CANDIDATE_COUNTS = (32, 128, 512)
"""The smallest that fit and differ in meaning. More are listed if no new trace splits those."""
_WEIGHT_PER_SIZE = 0.5
_COST_PER_STEP = 0.03
"""Taken from the share of weight on a trace's lighter side: short traces are easier to judge."""
_COST_PER_TRUTH = 0.002
_MOST_SHORT_WORDS = 700
_MOST_LETTERS = 64
_MOST_STATES = 2000
_WORDS_EDITED = 3
_MOST_EDITS = 300


@dataclass(frozen=True)
class Question:
    trace: Trace
    accepting: tuple[Formula, ...] = ()
    """The candidates that hold on it, smallest first."""
    rejecting: tuple[Formula, ...] = ()


def next_question(
    learner: Learner,
    skipped: Iterable[Trace] = (),
    *,
    one_event: bool | None = None,
    deadline: Deadline | None = None,
    events_alone: bool = True,
) -> Question | None:
    """A trace that is neither in the learner's log nor skipped, or None if none splits.

    Unless the caller can show `events_alone`, it may be one slice of a key, and have times.
    """
    log = learner.log
    if not log.propositions:
        return None
    task = learner.task
    if events_alone and (task.terms or task.per or learner.sketch.written.uses_clock()):
        raise InputError.because(
            "a question is a trace of events alone, and this search uses keys, times or attributes"
        )
    if one_event is None:
        one_event = has_one_event_a_step(log)
    known = {trace.states for trace in (*log.select(log.variants()[0]), *skipped)}
    deadline = Deadline(_THINKING_SECONDS, parent=deadline)
    for wanted in _CANDIDATE_COUNTS:
        half = Deadline(deadline.remaining() / 2, parent=deadline)
        candidates = learner.alternatives(wanted, half)
        askable = _over_events(candidates, log) if task.has_columns else candidates
        if any(formula.uses_clock() for formula in askable):
            question = _timed_split(askable, log, one_event, deadline)
        else:
            question = best_split(askable, log.propositions, known, one_event, deadline)
        if question or len(candidates) < wanted:
            return question
    return None


def _over_events(candidates: Sequence[Formula], log: Log) -> list[Formula]:
    """No trace is made up with the values that a comparison would need."""
    events = set(log.propositions)
    kept = [formula for formula in candidates if events.issuperset(formula.propositions())]
    if kept[:1] != list(candidates[:1]):
        raise InputError.because("this formula compares attributes, and a question has no values")
    return kept


def in_kind(trace: Trace, log: Log, per: Sequence[str]) -> Trace:
    """With what it needs to stand among the log's traces: times, and one value of each key."""
    times = trace.times
    if times is None and len(log) and log.timed.all():
        gaps = np.diff(log.elapsed)
        usual = median_low(gaps[gaps > 0].tolist() or [0])
        times = tuple(usual * step for step in range(len(trace)))
    keys = {find_column(key, log.attributes) or key: ["1"] * len(trace) for key in per}
    return Trace.of(trace.states, trace.label, times=times, attributes=keys)


def has_one_event_a_step(log: Log) -> bool:
    used = np.unique(log.steps).tolist()
    return bool(used) and all(len(log.letters[letter]) == 1 for letter in used)


def best_split(
    candidates: Sequence[Formula],
    propositions: Sequence[str],
    known: Collection[Word] = (),
    one_event: bool = False,
    deadline: Deadline | None = None,
) -> Question | None:
    """The candidates come smallest first. No word that is `known` is asked about."""
    if len(candidates) < 2:
        return None
    letters = _letters(candidates, propositions, one_event)
    events = propositions if one_event else None
    differences = [trace.states for trace in _differences(candidates, events, deadline)]
    # An edit of a word that was skipped may still split as that word does.
    nearby = (edit for word in differences if word in known for edit in _edits(word, letters))
    pool = _new([*_short_words(letters), *differences, *nearby], known)
    best: Word | None = None
    while pool:
        verdicts = _verdicts(candidates, map(Trace, pool))
        leaders = _leaders(pool, verdicts, candidates)
        if not leaders or pool[leaders[0]] == best:
            break
        best, sides = pool[leaders[0]], verdicts[:, leaders[0]]
        edits = (edit for leader in leaders for edit in _edits(pool[leader], letters))
        pool = _new([best, *edits], known)
    return None if best is None else _question(Trace(best), candidates, sides)


def _timed_split(
    candidates: Sequence[Formula], log: Log, one_event: bool, deadline: Deadline
) -> Question | None:
    """Edits know no times, so only the traces that tell a candidate from the first compete."""
    known = {(trace.states, trace.times) for trace in log.select(log.variants(times=True)[0])}
    found = _differences(candidates, log.propositions if one_event else None, deadline)
    pool = [in_kind(trace, log, ()) for trace in found]
    if not (pool := [trace for trace in pool if (trace.states, trace.times) not in known]):
        return None
    verdicts = _verdicts(candidates, pool)
    best = _leaders([trace.states for trace in pool], verdicts, candidates)[0]
    return _question(pool[best], candidates, verdicts[:, best])


def _question(trace: Trace, candidates: Sequence[Formula], sides: NDArray[np.bool_]) -> Question:
    return Question(
        replace(trace, label=Label.UNLABELLED),
        tuple(formula for formula, holds in zip(candidates, sides, strict=True) if holds),
        tuple(formula for formula, holds in zip(candidates, sides, strict=True) if not holds),
    )


def _new(words: Iterable[Word], known: Collection[Word]) -> list[Word]:
    return [word for word in dict.fromkeys(words) if word not in known]


def _letters(candidates: Sequence[Formula], names: Sequence[str], one_event: bool) -> list[State]:
    """States over what the candidates mention, the plainest first."""
    mentioned = dict.fromkeys(name for formula in candidates for name in formula.propositions())
    if one_event:
        other = [name for name in names if name not in mentioned][:1]
        return [frozenset([name]) for name in [*mentioned, *other][:_MOST_LETTERS]]
    subsets = (s for size in range(len(mentioned) + 1) for s in combinations(mentioned, size))
    return [frozenset(subset) for subset in islice(subsets, _MOST_LETTERS)]


def _short_words(letters: Sequence[State]) -> Iterator[Word]:
    words = (word for length in range(1, 9) for word in product(letters, repeat=length))
    return islice(words, _MOST_SHORT_WORDS)


def _differences(
    candidates: Sequence[Formula], events: Sequence[str] | None, deadline: Deadline | None
) -> Iterator[Trace]:
    for other in candidates[1:]:
        with contextlib.suppress(Undecided):
            trace = difference(
                *(candidates[0], other),
                one_event=events is not None,
                events=events,
                max_states=_MOST_STATES,
                deadline=deadline,
            )
            if trace is not None:
                yield trace


def _edits(word: Word, letters: Sequence[State]) -> Iterator[Word]:
    """The word with one step dropped, changed or added."""
    dropped = (word[:at] + word[at + 1 :] for at in range(len(word)) if len(word) > 1)
    written = (
        (*word[:at], letter, *word[at + replaced :])
        for letter in letters
        for replaced in (1, 0)
        for at in range(len(word) + 1 - replaced)
    )
    return islice((edit for edits in (dropped, written) for edit in edits), _MOST_EDITS)


def _verdicts(candidates: Sequence[Formula], traces: Iterable[Trace]) -> NDArray[np.bool_]:
    evaluator = Evaluator(Log.of(traces))
    return np.array([evaluator.verdicts(formula) for formula in candidates])


def _leaders(
    words: Sequence[Word], verdicts: NDArray[np.bool_], candidates: Sequence[Formula]
) -> list[int]:
    """The best few of the words that split at all."""
    weights = _WEIGHT_PER_SIZE ** np.array([f.size - candidates[0].size for f in candidates])
    share = weights @ verdicts / weights.sum()
    costs = [_COST_PER_STEP * len(w) + _COST_PER_TRUTH * sum(map(len, w)) for w in words]
    scores = np.round(np.minimum(share, 1 - share) - costs, 9)
    splitting = np.flatnonzero(verdicts.any(axis=0) & ~verdicts.all(axis=0))
    ranked = splitting[np.argsort(-scores[splitting], kind="stable")]
    return [int(word) for word in ranked[:_WORDS_EDITED]]
