"""Short runs in which many signals move as one, because the test did the same thing throughout.

There two signals may agree, or one lead another, only because nothing ever set them apart. What can
be trusted is a rule about the next cycle that held in several different situations.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tracelore.mining.signals.buses import LONG_ENOUGH
from tracelore.mining.signals.recording import Signal

FEWEST_FLAGS = 5
SITUATIONS_PER_FLAG = 2
"""Flags that varied freely would give 2^n situations; a fixed script gives about one for each."""
FEWEST_SITUATIONS = 3


def situations_in_lockstep(signals: Sequence[Signal]) -> NDArray[np.intp] | None:
    """For each cycle, a number for its one-bit signals' values; None if those vary enough."""
    flags = [signal.numbers == 1 for signal in signals if signal.width == 1 and signal.varies]
    if len(flags) < FEWEST_FLAGS or len(flags[0]) >= LONG_ENOUGH:
        return None
    situations = np.unique(np.array(flags), axis=1, return_inverse=True)[1]
    return situations if situations.max() < SITUATIONS_PER_FLAG * len(flags) else None


def is_varied(situations: NDArray[np.intp], triggers: NDArray[np.bool_]) -> bool:
    return len(np.unique(situations[triggers])) >= FEWEST_SITUATIONS
