"""The operators on bit vectors, written once for Python integers and compiled words.

A trace is stored backwards in time, so its last state is its lowest bit and time's flow becomes a
carry. Traces that share a vector have a zero guard bit between them. Here are two, in `a U b`:

    step      .  1 2 3 4  .  1 2 3
    mask      0  1 1 1 1  0  1 1 1
    a         0  1 1 0 1  0  0 1 1
    b         0  0 0 1 0  0  1 0 0
    a U b     0  1 1 1 0  0  1 0 0     adding b to a | b carries each b back along its run of a

`after` has a bit on a trace's lowest state if the value that follows that state is true: the
operator's `at_edge` at a trace's end, and the previous word's top state where a trace is spread
over several words.
"""

from collections.abc import Callable, Sequence
from operator import lshift, rshift
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tracelore_grammar.bounds import Bound
from tracelore_grammar.operators import FUTURE, OPERATORS, PRESENT, Algebra, Direction, Op

Bits = TypeVar("Bits", int, NDArray[np.uint64])

_Function = Callable[[Any, Any, Any], Any]
_FUNCTIONS = Algebra[_Function](
    true=lambda a, b, mask: mask,
    false=lambda a, b, mask: mask & 0,
    both=lambda f, g: lambda a, b, mask: f(a, b, mask) & g(a, b, mask),
    either=lambda f, g: lambda a, b, mask: f(a, b, mask) | g(a, b, mask),
    negate=lambda f: lambda a, b, mask: f(a, b, mask) ^ mask,
)
_OPERANDS: list[_Function] = [lambda a, b, mask: a, lambda a, b, mask: b]

SETTLES = {op: _FUNCTIONS.expand(row.settles, _OPERANDS) for op, row in OPERATORS.items()}
CONTINUES = {op: _FUNCTIONS.expand(row.continues, _OPERANDS) for op, row in OPERATORS.items()}
"""The two halves of each operator's row, as functions of its operands and the mask."""

_REVERSED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def shift(a: Bits, mask: Bits, after: Bits) -> Bits:
    """X a or N a."""
    return ((a + a) | after) & mask


def shift_back(a: Any, mask: Any, before: Any) -> NDArray[np.uint64]:
    """Y a or Z a, within machine words."""
    return np.asarray(((a >> 1) | before) & mask)


def until(a: Bits, b: Bits, after: Bits) -> Bits:
    """a U b. Every operator that recurs is `continues U settles`."""
    # Where only `a` holds, the sum has a zero exactly if a carry arrives.
    return b | (a ^ (a & ((a | b) + b + after)))


def since(a: Any, b: Any, before: Any, longest: int) -> NDArray[np.uint64]:
    """a S b within machine words, by doubling, since numpy cannot mirror a word quickly."""
    b, distance = b | (a & before), 1
    while distance < longest:
        b = b | (a & (b >> distance))
        a, distance = a & (a >> distance), 2 * distance
    return np.asarray(b)


def apply(op: Op, values: Sequence[int], mask: int, last: int) -> int:
    """An operator's vector from its operands'. `last` marks each trace's last state."""
    a, b = (*values, 0, 0)[:2]
    row = OPERATORS[op]
    settles: int = SETTLES[op](a, b, mask)
    if row.direction is PRESENT:
        return settles
    continues: int = CONTINUES[op](a, b, mask)
    if row.at_edge:
        settles |= continues & (last if row.direction is FUTURE else mask & ~(mask >> 1))
    if row.recurs:
        return carried(continues, settles, row.direction)
    return settles | (continues & _along(row.direction)(a, 1))


def carried(a: int, b: int, direction: Direction) -> int:
    """a U b, or a S b. A carry runs only one way, so the past is the future in a mirror."""
    if direction is FUTURE:
        return until(a, b, 0)
    size = (max(a.bit_length(), b.bit_length()) + 7) // 8
    return _mirrored(until(_mirrored(a, size), _mirrored(b, size), 0), size)


def carried_within(a: int, b: int, direction: Direction, steps: Bound) -> int:
    """a U[steps] b, or a S[steps] b. Guard bits are in neither, so they stop every run."""
    along = _along(direction)
    if steps.high is None:
        reached = carried(a, b, direction)
    else:
        reached = _repeated(a, b, along, steps.high - steps.low + 1)[1]
    if not steps.low:
        return reached
    lasting = _repeated(a, 0, along, steps.low)[0]
    return lasting and lasting & along(reached, steps.low)


def _repeated(a: int, b: int, along: Callable[[int, int], int], count: int) -> tuple[int, int]:
    """Where `a` holds for `count` steps, and where it leads to `b` within them, by doubling."""
    done = 1
    while a and done < count:
        # The last round overlaps the steps that are done, which does no harm.
        distance = min(done, count - done)
        a, b = a & along(a, distance), b | (a & along(b, distance))
        done += distance
    return a, b


def _along(direction: Direction) -> Callable[[int, int], int]:
    """Brings to each step the value that lies some steps in this direction."""
    return lshift if direction is FUTURE else rshift


def _mirrored(bits: int, size: int) -> int:
    return int.from_bytes(bits.to_bytes(size, "little").translate(_REVERSED_BYTES), "big")
