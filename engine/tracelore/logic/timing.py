"""What can be told of a formula with clock bounds, which has no automaton.

Two one-sided methods stand in for one. A trial of short timed traces may find a model. A coarser
formula with no clock may show that there is none.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import accumulate, combinations, permutations
from random import Random

from tracelore.logic.evaluation import Evaluator
from tracelore.logic.normal_form import negation, nnf
from tracelore.model.log import Log, State, Trace
from tracelore_grammar.bounds import Bound
from tracelore_grammar.durations import LONGEST, SECOND
from tracelore_grammar.formula import Formula, Op, conjunction, prop
from tracelore_grammar.operators import DUAL, OPERATORS

WORDS_TRIED = 400
TIMINGS_TRIED = 6
LONGEST_TRIED = 6
"""Together they take about 30 ms, which a hover can afford."""

Word = tuple[State, ...]


def timed_models(
    formula: Formula, *, one_event: bool = False, events: Collection[str] | None = None
) -> list[Trace]:
    """Short traces that satisfy it, each with other states. Those that time decides come first."""
    rng = Random(0)
    written = (end for bound in formula.bounds() if bound.clock for end in bound.ends)
    ends = {end or SECOND for end in written if isinstance(end, int)}
    gaps = sorted({0, *(gap for end in ends for gap in (end // 2, end, 2 * end))})
    gaps = [gap for gap in gaps if gap * LONGEST_TRIED < LONGEST]
    traces = [
        Trace(word, times=tuple(accumulate(rng.choices(gaps, k=len(word) - 1), initial=0)))
        for word in dict.fromkeys(_words(formula.propositions(), one_event, events, rng))
        for _ in range(TIMINGS_TRIED * min(len(ends), 3) if word[1:] else 1)
    ]
    verdicts = Evaluator(Log.of(traces)).verdicts(formula).tolist()
    timely = {trace.states for trace, holds in zip(traces, verdicts, strict=True) if not holds}

    def plainness(trace: Trace) -> tuple[object, ...]:
        ties = len(trace) - len(set(trace.times or ()))
        names = [len(state) for state in trace.states]
        return trace.states not in timely, len(trace), max(names) > 1, ties, sum(names), trace.times

    best: dict[Word, Trace] = {}
    for trace in sorted(
        (t for t, holds in zip(traces, verdicts, strict=True) if holds), key=plainness
    ):
        best.setdefault(trace.states, trace)
    return list(best.values())


def without_clock(formula: Formula, *, one_event: bool = False) -> Formula:
    """A formula with no clock bound that has a model if this one does.

    Each part with such a bound becomes a proposition, tied to what is so whatever the times.
    """
    stand_ins: dict[Formula, Formula] = {}

    def coarser(node: Formula, children: list[Formula]) -> Formula:
        if not (node.bound and node.bound.clock):
            return node.with_children(children)
        is_universal = OPERATORS[node.op].at_edge
        parts = map(negation if is_universal else nnf, children)
        part = Formula(DUAL[node.op] if is_universal else node.op, *parts, bound=node.bound)
        name = stand_ins.setdefault(part, prop(f"\0{len(stand_ins)}"))
        return ~name if is_universal else name

    coarse = formula.fold(coarser)
    facts = [~name | Formula(part.op, *part.children) for part, name in stand_ins.items()]
    for part, name in stand_ins.items():
        if OPERATORS[part.op].recurs and part.bound and not part.bound.low:
            facts.append(~part.children[-1] | name)
    for a, b in permutations(stand_ins, 2):
        if (a.op, a.children) == (b.op, b.children) and _lies_within(a.bound, b.bound):
            facts.append(~stand_ins[a] | stand_ins[b])
    if one_event:
        facts += [~(prop(a) & prop(b)) for a, b in combinations(formula.propositions(), 2)]
    return coarse & Formula(Op.ALWAYS, conjunction(facts))


def _lies_within(inner: Bound | None, outer: Bound | None) -> bool:
    assert inner and outer
    return outer.admits(inner.low) and outer.admits(LONGEST if inner.high is None else inner.high)


def _words(
    names: list[str], one_event: bool, events: Collection[str] | None, rng: Random
) -> Iterator[Word]:
    letters = [frozenset([name]) for name in names if events is None or name in events]
    others = [frozenset([event]) for event in events or () if event not in names]
    letters += others[:1] if one_event and events is not None else [frozenset()]
    for tried in range(WORDS_TRIED if letters else 0):
        word = rng.choices(letters, k=rng.randint(1, rng.randint(2, LONGEST_TRIED)))
        if tried % 3 == 0 and not one_event:
            word = [
                state.union(*rng.choices(letters, k=rng.randint(0, len(names)))) for state in word
            ]
        yield tuple(word)
