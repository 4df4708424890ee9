"""What may be guaranteed of a bus: a value, or how its value comes from others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.mining.signals.recording import Signal
from tracelore.model.conditions import LARGEST_EXACT

FEW_VALUES = 32
"""A bus with no more is a state or a small counter, and each of its values is worth a look."""
MOST_FLAGS = 8
"""A bus that is no wider may be a bundle of flags, and each of its bits is worth a look."""
LONG_ENOUGH = 1_000
"""Cycles. In a shorter run, what never occurred was mostly not exercised."""
SAMPLED_CYCLES = 20_000
"""Enough to propose a relation. Every rule is then held to all the cycles."""
LONGEST_DELAY = 3
MOST_BUSES_ADDED = 8
LANDMARKS = 3
FEWEST_SIGHTINGS = 5
LEAST_SHARE_OF_STEPS = 0.25
"""Of a counter's changes. One that counts both ways and is cleared still passes."""
ABOVE_CHANCE = 3
"""A relation must explain this many times more of a bus's changes than any other value would."""

Numbers = NDArray[np.floating[Any]]


def sample(numbers: Numbers) -> Numbers:
    return numbers[:SAMPLED_CYCLES]


def number(value: Any) -> str:
    return repr(float(value)).removesuffix(".0")


def bits_of(bus: Signal) -> list[str]:
    ends = (0, bus.width - 1) if len(bus.numbers) >= LONG_ENOUGH else ()
    places = range(bus.width) if bus.width <= MOST_FLAGS else ends
    return [f"{bus.written}[{place}]" for place in places]


def landmarks(bus: Signal) -> list[float]:
    """Of many values, those that the design singles out: where a counter jumps from or rests."""
    numbers = bus.numbers
    jumps = np.flatnonzero(np.abs(np.diff(numbers)) > 1)
    found = {0.0} & set(bus.census[0][:1].tolist())
    for among in (numbers, numbers[jumps], numbers[jumps + 1]):
        values, counts = np.unique(among[among < LARGEST_EXACT], return_counts=True)
        usual = max(FEWEST_SIGHTINGS, ABOVE_CHANCE * len(among) / len(bus.census[0]))
        common = np.argsort(-counts, kind="stable")[:LANDMARKS]
        found.update(values[common[counts[common] >= usual]].tolist())
    return sorted(found)


def telling_values(bus: Signal) -> Sequence[float]:
    """The values of a wide bus in a short run are those of its test, and tell nothing."""
    if bus.width > MOST_FLAGS and len(bus.numbers) < LONG_ENOUGH:
        return []
    return bus.census[0].tolist() if len(bus.census[0]) <= FEW_VALUES else landmarks(bus)


def value_tests(bus: Signal) -> list[str]:
    values = telling_values(bus)
    return [f"{bus.written} == {number(value)}" for value in values if value < LARGEST_EXACT]


def own_step_tests(bus: Signal) -> Iterator[str]:
    """It stays, counts or shifts."""
    name, now, was = bus.written, sample(bus.numbers)[1:], sample(bus.numbers)[:-1]
    yield f"{name} == past({name})"
    if not _is_exact(bus):
        return
    size, changed = 1 << bus.width, (now != was) & ~np.isnan(now - was)
    moves = ((now - was)[changed] % size).astype(np.int64)
    steps, counts = np.unique(moves, return_counts=True)
    common = steps[counts >= LEAST_SHARE_OF_STEPS * len(moves)].tolist()
    for step in common:
        is_down, starts = step > size // 2, was[changed][moves == step]
        if len(np.unique(starts)) < (2 if step in (1, size - 1) else 3):
            continue
        moved = f"past({name}) {f'- {size - step}' if is_down else f'+ {step}'}"
        wraps = (starts < size - step if is_down else starts + step >= size).any()
        # One that is turned back has a limit of its own. Any other would wrap in a longer run.
        is_limited = (counts[steps != step].sum() >= FEWEST_SIGHTINGS) and not wraps
        yield f"{name} == {moved}" if is_limited else f"{name} == ({moved}) % {size}"
    top = bus.width - 1
    if top > 1 and _explains(bus, now % (size // 2) == was // 2):
        yield f"{name}[{top - 1}:0] == past({name}[{top}:1])"
    if top > 1 and _explains(bus, now // 2 == was % (size // 2)):
        yield f"{name}[{top}:1] == past({name}[{top - 1}:0])"


def source_tests(bus: Signal, others: Sequence[Signal], delay: int) -> Iterator[str]:
    """It copies, adds or subtracts what other buses held `delay` cycles before."""
    now = sample(bus.numbers)[1:]

    def earlier(other: Signal) -> tuple[str, Numbers]:
        name = other.written
        text = name if not delay else f"past({name}{f', {delay}' * (delay > 1)})"
        return text, np.roll(sample(other.numbers), delay)[1:]

    sources = [earlier(other) for other in others if other is not bus and other.width > 1]
    yield from (f"{bus.written} == {text}" for text, was in sources if _explains(bus, now == was))
    if delay > 1 or not _is_exact(bus) or bus.width < 4:
        return
    terms = [earlier(o) for o in others if o.width > 3 and _is_exact(o) and (delay or o is not bus)]
    for (a, x), (b, y) in combinations(terms[:MOST_BUSES_ADDED], 2):
        for text, value in ((f"{a} + {b}", x + y), (f"{a} - {b}", x - y), (f"{b} - {a}", y - x)):
            if _explains(bus, (now == value % 2**bus.width) & (x != 0) & (y != 0)):
                yield f"{bus.written} == ({text}) % {2**bus.width}"


def _is_exact(bus: Signal) -> bool:
    return 1 < 1 << bus.width < LARGEST_EXACT


def _explains(bus: Signal, holds: NDArray[np.bool_]) -> bool:
    """Whether a relation holds where the bus changes, more often than by chance."""
    numbers = sample(bus.numbers)
    changes = (numbers[1:] != numbers[:-1]) & ~np.isnan(numbers[1:]) & (numbers[1:] != 0)
    counting = changes & (np.abs(np.diff(numbers)) == 1)
    if 2 * counting.sum() > changes.sum() > counting.sum() + FEWEST_SIGHTINGS:
        changes &= ~counting  # What is loaded into a counter shows only in its jumps.
    chance = min(ABOVE_CHANCE / len(bus.census[0]), 0.9) * changes.sum()
    return bool((holds & changes).sum() >= max(FEWEST_SIGHTINGS, chance))
