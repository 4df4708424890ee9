"""The levels of a measurement at which flags switch, such as a thermostat's 19 degrees."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.cuts import roundest
from tracelore.mining.signals.buses import FEW_VALUES, Numbers, number, sample
from tracelore.mining.signals.recording import Signal

LEAST_EVIDENCE = 12.0
"""That a flag keeps to one side of a level. Chance gives as much once in 160,000 tries."""
NEAREST = 4
"""The switches closest to a level show how far it may lie from the closest of all."""

Cycles = NDArray[np.bool_]


def limit_tests(signals: Sequence[Signal]) -> Iterator[tuple[Signal, str]]:
    """Both sides of each level that some flag's value, rise or fall never passes."""
    measures = [s for s in signals if s.width != 1 and len(s.census[0]) > FEW_VALUES]
    for flag in (signal for signal in signals if signal.width == 1 and measures):
        for cycles in _occasions(flag):
            sampled = cycles[: len(sample(flag.numbers))]
            spells = int(np.count_nonzero(sampled[1:] & ~sampled[:-1]))
            for measure in measures if spells >= NEAREST else ():
                for sign in (1, -1):
                    if _evidence(sign * sample(measure.numbers), sampled, spells) >= LEAST_EVIDENCE:
                        yield from ((measure, test) for test in _tests(measure, sign, cycles))


def _occasions(flag: Signal) -> Iterator[Cycles]:
    """The cycles at which it is high, low, rising or falling, and those just before."""
    high, low = flag.numbers == 1, flag.numbers == 0
    for cycles in (high, low, high & np.roll(low, 1), low & np.roll(high, 1)):
        yield cycles
        yield np.append(cycles[1:], False)


def _evidence(numbers: Numbers, cycles: Cycles, spells: int) -> float:
    """How unlikely it is that so many spells all miss the higher numbers by chance."""
    below = np.count_nonzero(numbers <= np.fmax.reduce(numbers[cycles]))
    return -spells * float(np.log(below / np.count_nonzero(~np.isnan(numbers)))) if below else 0.0


def _tests(measure: Signal, sign: int, cycles: Cycles) -> Iterator[str]:
    seen, values = sign * measure.numbers[cycles], sign * measure.census[0]
    seen = np.sort(seen[np.isfinite(seen)])[-NEAREST:].tolist()
    if not seen or not len(beyond := values[np.isfinite(values) & (values > seen[-1])]):
        return
    low, high = seen[-1], float(beyond.min())
    # Designers choose round numbers, and other conditions may hide the level itself.
    for reach in dict.fromkeys([high, max(high, 2 * low - seen[0])]):
        within, without = roundest(low, reach), -roundest(-reach, -low)
        level = min(within, without, key=_digits)
        # Nothing is known of the level itself unless it occurs.
        for relation in ("<", ">", "<=", ">=") if level in values else ("<", ">"):
            yield f"{measure.written} {relation} {number(sign * level + 0.0)}"


def _digits(value: float) -> int:
    return len(number(abs(value)).replace(".", "").strip("0"))
