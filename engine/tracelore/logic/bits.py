"""The temporal operators on bit vectors, written once for Python integers and compiled words.

A trace is stored backwards in time, so its last state is its lowest bit and time's flow becomes a
carry. Traces that share a vector have a zero guard bit between them. `mask` marks the states.
`after` has a bit on a trace's lowest state if the value that follows that state is true: never
for X, U and F at a trace's end, always for N, R and G, and the previous word's top state where a
trace is spread over several words.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Bits = TypeVar("Bits", int, NDArray[np.uint64])


def shift(a: Bits, mask: Bits, after: Bits) -> Bits:
    """X a or N a."""
    return ((a + a) | after) & mask


def until(a: Bits, b: Bits, after: Bits) -> Bits:
    """a U b. With `mask` for a, it is F b."""
    either = a | b
    return b | (either & ((either + b + after) ^ either ^ b))


def release(a: Bits, b: Bits, after: Bits) -> Bits:
    """a R b, which is b U (a & b) but for `after`. With zero for a, it is G b."""
    return until(b, a & b, after)
