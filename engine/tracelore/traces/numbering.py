"""Numbers the pieces of a text, so that only the distinct ones ever become Python's strings."""

from __future__ import annotations

from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.compiled import Compiled

_SECONDS_FOR_A_PIECE = 2e-7  # in a dictionary
_pieces_so_far = 0
_WORD = 8
_AHEAD = 16  # pieces; waiting for memory would take most of the time


def numbered_pieces(
    text: bytes | memoryview,
    starts: NDArray[np.integer[Any]],
    lengths: NDArray[np.integer[Any]],
    mark: str,
) -> tuple[NDArray[np.int32], bytes]:
    """Each piece's number, in order of first appearance, and the distinct pieces as one text.

    The pieces do not hold `mark`, which stands before each of the distinct ones.
    """
    global _pieces_so_far
    _pieces_so_far += len(starts)
    # Readers come block by block, so as many again as there have been are likely to follow.
    if not (native := _COMPILED.if_worth(_SECONDS_FOR_A_PIECE * _pieces_so_far)):
        with _COMPILED.standing_in():
            numbers: dict[bytes, int] = defaultdict(count().__next__)
            spans = map(slice, starts.tolist(), (starts + lengths).tolist())
            pieces = map(bytes(text).__getitem__, spans)
            codes = np.fromiter(map(numbers.__getitem__, pieces), np.int32, len(starts))
            return codes, mark.encode().join([b"", *numbers])
    starts, lengths = (np.ascontiguousarray(own, np.int64) for own in (starts, lengths))
    # Only as much of these as the distinct pieces need is ever touched.
    kept = np.empty(lengths.sum(where=lengths > 0) + len(starts), np.uint8)
    bounds, codes = np.zeros(len(starts) + 1, np.int64), np.empty(len(starts), np.int32)
    bits = len(starts).bit_length() + 1
    arrays = np.frombuffer(text, np.uint8), starts, lengths, codes, kept, bounds
    slots = np.zeros(1 << bits, np.int32)
    # Python's hashes differ from run to run, so no file can be made for its pieces to collide.
    settings = len(starts), len(text), ord(mark), bits, hash(__name__)
    size = native(*settings, *(array.ctypes.data for array in (*arrays, slots)))
    if size < 0:
        raise IndexError("a piece lies outside its text")
    return codes, kept[:size].tobytes()


def _kernel() -> Any:
    from llvmlite import ir
    from numba import extending, uint64, void
    from numba.core import cgutils

    def typed_word_at(_: Any, pointer: Any, index: Any) -> Any:
        def load(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            place = builder.gep(arguments[0], arguments[1:])
            return builder.load(builder.bitcast(place, ir.IntType(64).as_pointer()), align=1)

        return uint64(pointer, index), load

    def typed_prefetch(_: Any, pointer: Any, index: Any) -> Any:
        def fetch(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
            place = builder.bitcast(builder.gep(arguments[0], arguments[1:]), byte)
            kind = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
            intrinsic = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(intrinsic, [place, flag(0), flag(3), flag(1)])  # data, to be read and kept

        return void(pointer, index), fetch

    word_at, prefetch = map(extending.intrinsic, (typed_word_at, typed_prefetch))

    def number(
        pieces: int,
        size: int,
        mark: int,
        bits: int,
        seed: int,
        text: Any,
        starts: Any,
        lengths: Any,
        codes: Any,
        kept: Any,
        bounds: Any,
        slots: Any,
    ) -> int:
        """A hash table with open addressing.

        A slot's low `bits` are 1 more than its piece's number, and the rest are of its hash.
        """
        distinct, odd, low = 0, uint64(0x9E3779B97F4A7C15), (1 << bits) - 1
        for piece in range(pieces):
            prefetch(text, starts[min(piece + _AHEAD, pieces - 1)])
            start, length = starts[piece], lengths[piece]
            if start < 0 or length < 0 or start + length > size:
                return -1
            last, mixed = length - _WORD, uint64(seed + length)
            for at in range(0, length, _WORD if last >= 0 else 1):
                word = word_at(text, start + min(at, last)) if last >= 0 else text[start + at]
                mixed = (mixed ^ uint64(word)) * odd
                mixed ^= mixed >> uint64(29)
            codes[piece] = mixed * odd >> uint64(33)
        for piece in range(pieces):
            coming = min(piece + _AHEAD, pieces - 1)
            prefetch(text, starts[coming])
            prefetch(slots, codes[coming] & low)
            start, length = starts[piece], lengths[piece]
            last, slot, high = length - _WORD, codes[piece] & low, codes[piece] & ~low
            while slots[slot]:
                differs, other = uint64(slots[slot] & ~low != high), 0
                if not differs:
                    other = bounds[(slots[slot] & low) - 1] + 1
                    differs = uint64(bounds[slots[slot] & low] - other != length)
                if not differs and last >= 0:
                    for at in range(0, length, _WORD):
                        place = min(at, last)
                        differs |= word_at(text, start + place) ^ word_at(kept, other + place)
                elif not differs:
                    for at in range(length):
                        differs |= uint64(text[start + at] ^ kept[other + at])
                if not differs:
                    break
                slot = (slot + 1) & low
            if not slots[slot]:
                end = bounds[distinct]
                kept[end] = mark
                for at in range(length):
                    kept[end + 1 + at] = text[start + at]
                distinct += 1
                slots[slot], bounds[distinct] = high | distinct, end + 1 + length
            codes[piece] = (slots[slot] & low) - 1
        return int(bounds[distinct])

    return number


_POINTERS = "uint8", "int64", "int64", "int32", "uint8", "int64", "int32"
_SIGNATURE = f"int64({'int64, ' * 5}{', '.join(f'CPointer({own})' for own in _POINTERS)})"
_COMPILED = Compiled(_kernel, _SIGNATURE, __file__)
