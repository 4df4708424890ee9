"""Finds the atoms in lines of text: the words with a digit, the paths and the addresses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.compiled import Compiled

INTEGER, NEGATIVE, NUMBER, CODED, LONG, PATH = "\x01\x02\x03\x04\x05\x06"
"""`17`, `-1`, `10.0.0.1` or `2.5`, `7f3a` or `web-1`, the same from 16 characters, and `/tmp`."""
ATOM = "[\x01-\x06]"

_DIGIT, _HEX, _LETTER, _MARK, _DOT, _SLASH, _AT = (1 << bit for bit in range(7))
_LETTERS = _HEX | _LETTER
_CLASSES = bytes(
    next((bit for bit, members in [
        (_DIGIT, r"\d"), (_HEX, "[a-fA-F]"), (_LETTER, r"\w"), (_MARK, r"[\\%+~$#-]"),
        (_DOT, r"\."), (_SLASH, "/"), (_AT, "@"),
    ] if re.match(members, chr(byte), re.ASCII)), 0)
    for byte in range(256)
)  # fmt: skip
_INTEGER, _NEGATIVE, _NUMBER, _CODED, _LONG, _PATH = range(ord(INTEGER), ord(PATH) + 1)
_LINE_END, _MINUS, _NINE, _BRACKET = b"\n-9("
_LONG_BYTES = 16
_HEX_BYTES = 8  # no word so long is spelt with a to f alone
_BLOCK_BYTES = 1 << 20  # so that a block's shapes are still in the cache when they are compared
_SECONDS_FOR_A_BYTE = 1e-7  # uncompiled
_SECONDS_TO_COMPILE = 1


class Masked(NamedTuple):
    """A block of lines. Places count from its start."""

    start: int
    shapes: memoryview
    shape_ends: NDArray[np.int32]
    anchors: NDArray[np.int32]
    """For each line its start and then the end of each of its atoms."""
    firsts: NDArray[np.int32]
    """Where each line's anchors begin."""


def masked_blocks(text: bytes) -> Iterator[Masked]:
    """Each line of `text` ends in a line break."""
    seconds, start = _SECONDS_FOR_A_BYTE * len(text), 0
    native = _COMPILED.load() if seconds > _SECONDS_TO_COMPILE else _COMPILED.if_worth(seconds)
    while start < len(text):
        end = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
        block = np.frombuffer(text, np.uint8, end - start, start)
        lines = int(np.count_nonzero(block == _LINE_END))
        shapes, anchors = np.empty_like(block), np.empty(len(block) // 2 + lines, np.int32)
        shape_ends, firsts = np.empty((2, lines), np.int32)
        arrays = block, np.frombuffer(_CLASSES, np.uint8), shapes, shape_ends, anchors, firsts
        if native:
            found = native(lines, *(array.ctypes.data for array in arrays))
        else:
            with _COMPILED.standing_in():
                found = _mask(lines, text[start:end], _CLASSES, *(own.data for own in arrays[2:]))
        yield Masked(start, shapes[: shape_ends[-1]].data, shape_ends, anchors[:found], firsts)
        start = end


def _mask(
    lines: int, text: Any, classes: Any, shapes: Any, shape_ends: Any, anchors: Any, firsts: Any
) -> int:
    """It runs on buffers as it stands, and on pointers when compiled. It counts the anchors."""
    at = out = found = 0
    for line in range(lines):
        firsts[line], anchors[found] = found, at
        found += 1
        while True:
            start, has = at, 0
            while True:
                byte = text[at]
                own = classes[byte]
                if not own:
                    break
                has |= own
                shapes[out] = byte
                at += 1
                out += 1
            if has & (_DIGIT | _SLASH | _AT) or has == _HEX:
                first, length, kind = text[start], at - start, 0
                if has == _DIGIT:
                    kind = _INTEGER
                elif classes[first] == _SLASH:
                    kind = _PATH
                elif has == _DIGIT | _MARK and first == _MINUS:
                    kind = _NEGATIVE
                elif not has & _LETTERS:
                    kind = _NUMBER if has & _DIGIT else 0
                elif has & (_DIGIT | _AT) or (has == _HEX and length >= _HEX_BYTES):
                    kind = _LONG if length >= _LONG_BYTES else _CODED
                    if has & ~_HEX == _DIGIT | _LETTER and first > _NINE:
                        # `phase2` has one digit and may be a name, and `pread64(` is one.
                        digits = 0
                        for place in range(start, at):
                            digits += classes[text[place]] == _DIGIT
                        if digits <= 1 + (byte == _BRACKET) and classes[text[start + 1]] != _DIGIT:
                            kind = 0
                if kind:
                    shapes[out - length], anchors[found] = kind, at
                    out += 1 - length
                    if classes[text[at - 1]] == _DOT:  # a full stop
                        shapes[out], anchors[found] = text[at - 1], at - 1
                        out += 1
                    found += 1
            at += 1
            if byte == _LINE_END:
                break
            shapes[out] = byte
            out += 1
        shape_ends[line] = out
    return found


_SIGNATURE = f"int64(int64{', CPointer(uint8)' * 3}{', CPointer(int32)' * 3})"
_COMPILED = Compiled(lambda: _mask, _SIGNATURE, __file__)
