"""Rules with no assumption: signals that exclude one another, and values that never occur."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations

from tracelore.mining.signals.buses import FEW_VALUES, LONG_ENOUGH, number
from tracelore.mining.signals.drafts import Draft, Kind
from tracelore.mining.signals.explaining import FEWEST_TRIGGERS, Explainer
from tracelore.mining.signals.recording import Signal, count, episodes
from tracelore_grammar.formula import TRUE, conjunction, disjunction, prop

MISSED_MEETINGS = 15
"""Unrelated signals would have been high together this often. Chance misses all once in 3e6."""
MOST_EXCLUSIVE = 8


def exclusions(
    explainer: Explainer, signals: Sequence[Signal], sources: Mapping[str, frozenset[str]]
) -> Iterator[Draft]:
    """Groups of which at most one, or exactly one, is high. A signal and its source are no pair."""
    recording = explainer.recording
    running = recording.words(explainer.running)
    high = {s.name: recording.words(prop(s.name)) & running for s in signals if s.width == 1}

    def exclude(a: str, b: str) -> bool:
        missed = min(episodes(high[x]) * count(high[y]) for x, y in ((a, b), (b, a)))
        is_evident = missed >= MISSED_MEETINGS * count(running)
        return is_evident and not (high[a] & high[b]).any()

    left = list(high)
    while left:
        group = [left.pop(0)]
        for name in list(left):
            if len(group) < MOST_EXCLUSIVE and all(exclude(name, other) for other in group):
                group.append(left.pop(left.index(name)))
        parts = [~(prop(a) & prop(b)) for a, b in combinations(group, 2)]
        is_one_hot = sum(count(high[name]) for name in group) == count(running)
        is_derived = any(a in sources.get(b, ()) for a, b in permutations(group, 2))
        if len(group) > (2 if is_one_hot or is_derived else 1):
            rule = conjunction([disjunction(map(prop, group))] * is_one_hot + parts)
            yield Draft(TRUE, rule, tuple(group), Kind.INVARIANT)


def value_limits(explainer: Explainer, bus: Signal) -> Iterator[Draft]:
    """A bus is one-hot, or has a highest value that it keeps coming back to."""
    values, name = bus.census[0], bus.written
    if not 1 < len(values) <= FEW_VALUES or bus.width < 2:
        return
    running = explainer.recording.words(explainer.scope(bus.name, ahead=False))
    top = explainer.recording.words(prop(f"{name} == {number(values[-1])}")) & running
    if episodes(top) < FEWEST_TRIGGERS:
        return
    ones = {int(value).bit_count() for value in values}
    if ones <= {0, 1} and values[-1] > 2 and len(values) > 2:
        test = f"ones({name}) {'<=' if 0 in ones else '=='} 1"
    elif values[-1] < 2**bus.width - 1 and len(values) == values[-1] - values[0] + 1:
        test = f"{name} <= {number(values[-1])}"
    else:
        return
    yield Draft(TRUE, prop(test), (bus.name,), Kind.INVARIANT)


def constants(explainer: Explainer, flags: Sequence[Signal]) -> Iterator[Draft]:
    """An output such as `error` that was never raised."""
    if explainer.recording.cycles >= LONG_ENOUGH:
        for flag in flags:
            level = prop(flag.name) if flag.census[0][0] else ~prop(flag.name)
            yield Draft(TRUE, level, (flag.name,), Kind.INVARIANT)
