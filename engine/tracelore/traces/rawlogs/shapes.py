"""Lines of text as a few shapes, and the way back from a place in a shape to each line's text.

An atom is a word with a digit, a path or an address. A shape has one character for each atom:

    09:00:01 job=17 wrote /tmp/a        line
    ①:①:① job=① wrote ⑥                 shape, shared by every such line
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.model.arrays import offsets_of, ranges
from tracelore.model.attribute import Attribute, tidied
from tracelore.model.packed_text import MOST_UNPACKED, PackedText
from tracelore.traces.numbering import numbered_pieces
from tracelore.traces.rawlogs.masking import ATOM, CODED, masked_blocks
from tracelore.traces.text import count_bytes

Span = tuple[int, int]
Cut = tuple[int, int, int, int]
"""A start and an end, each as a count of atoms and the bytes from the end of the last of those."""
Indices = NDArray[np.integer[Any]]

_ATOM = re.compile(ATOM)
_LINES_IN_CACHE = 1 << 15


class Lines:
    """Whole lines in UTF-8, each ending in a line break, with no control characters."""

    def __init__(self, text: bytes) -> None:
        numbers: dict[bytes, int] = defaultdict(count().__next__)
        self._text, lines = text, count_bytes(text, "\n")
        place = np.dtype(np.int32 if len(text) < 2**31 else np.int64)
        self.shape_of, self._first = np.empty(lines, np.int32), np.empty(lines, place)
        # For each line its start and then the end of each of its atoms. The rest is never touched.
        anchors, line, found = np.empty(len(text) // 2 + lines, place), 0, 0
        for block in masked_blocks(text):
            lengths = np.diff(block.shape_ends, prepend=0)
            codes, shapes = numbered_pieces(block.shapes, block.shape_ends - lengths, lengths, "\n")
            own = slice(line, line + len(codes))
            self.shape_of[own] = np.take([numbers[s] for s in shapes.split(b"\n")[1:]], codes)
            self._first[own] = block.firsts + place.type(found)
            anchors[found : found + len(block.anchors)] = block.anchors + place.type(block.start)
            line, found = own.stop, found + len(block.anchors)
        self.texts, self._anchors = [shape.decode() for shape in numbers], anchors[:found]
        self._find_examples()

    def __len__(self) -> int:
        return len(self.shape_of)

    def make_atoms(self, words: Mapping[int, Span]) -> None:
        """In each of these shapes, one more word is an atom. Shapes that become equal merge."""
        texts, ends = list(self.texts), np.full((len(self.texts), 2), -1, np.int32)
        for number, (start, end) in words.items():
            *atoms, rest = _ATOM.split((text := texts[number])[:end])
            ends[number] = len(atoms), len(rest.encode())
            texts[number] = text[:start] + CODED + text[end:]
        atoms_before, bytes_after = ends[self.shape_of].T
        gains = atoms_before >= 0
        previous = (self._first + atoms_before)[gains]
        added = self._anchors[previous] + bytes_after[gains]
        self._anchors = np.insert(self._anchors, previous + 1, added)
        self._first += np.cumsum(gains) - gains
        merged = Attribute.of([f" {text}" for text in texts])
        self.texts, self.shape_of = (
            [text[1:] for text in merged.values],
            merged.codes[self.shape_of],
        )
        self._find_examples()

    def _find_examples(self) -> None:
        self._examples = np.empty(len(self.texts), np.int64)
        self._examples[self.shape_of[::-1]] = np.arange(len(self))[::-1]

    def shape(self, number: int) -> Shape:
        line, text = int(self._examples[number]), self.texts[number]
        first = int(self._first[line])
        places = [found.start() for found in _ATOM.finditer(text)]
        start, *ends = self._anchors[first : first + len(places) + 1].tolist()
        example = self._text[start : self._text.index(b"\n", start)]
        ends = [end - start for end in ends]
        if not example.isascii():
            pieces = (example[a:b].decode() for a, b in zip([0, *ends], ends, strict=False))
            ends = list(accumulate(map(len, pieces)))
        return Shape(text, example.decode(), places, ends)

    def cut(self, lines: Indices, cuts: Sequence[Cut], cut_of: Indices) -> Attribute:
        """A piece of each line, given the place of its cut among `cuts`."""
        table = np.array(cuts, np.int32).reshape(-1, 4).T.copy()
        starts, lengths = np.empty((2, len(lines)), np.int64)
        for at in range(0, len(lines), _LINES_IN_CACHE):
            own = slice(at, at + _LINES_IN_CACHE)
            first = self._first.take(lines[own])
            before, lead, atoms, tail = table.take(cut_of[own], axis=1)
            starts[own] = self._anchors.take(first + before) + lead
            lengths[own] = np.maximum(self._anchors.take(first + atoms) + tail - starts[own], 0)
        return _column(*numbered_pieces(self._text, starts, lengths, "\n"))

    @cached_property
    def whole(self) -> Sequence[str]:
        if len(self) <= MOST_UNPACKED:
            return self._text.decode().split("\n")[:-1]
        import polars as pl

        return PackedText(pl.Series([self._text.decode()]).str.split("\n").explode()[:-1])


def _column(codes: NDArray[np.int32], lines: bytes) -> Attribute:
    """A line break stands before each distinct value."""
    if codes.max(initial=-1) < MOST_UNPACKED:  # polars takes longer than this to load
        return tidied(Attribute(lines.decode().split("\n")[1:], codes))
    import polars as pl

    lines += b"\n" * lines.endswith(b"\n")  # or an empty last value would be lost
    values = pl.read_csv(
        lines, has_header=False, separator="\0", quote_char=None, schema={"": pl.String}
    ).to_series()[1:]
    text = np.frombuffer(lines, np.uint8)
    breaks = np.flatnonzero(text == ord("\n"))
    edges = (text.take(breaks + side, mode="wrap") for side in (-1, 1))  # of the values
    if lines.isascii() and all(own.min() > ord(" ") for own in edges):
        return Attribute(PackedText(values.rechunk(), are_distinct=True), codes)
    return Attribute.of_series(values).take(codes)


class Shape:
    """A shape with one of its lines. Spans are in the shape, unless they are called actual."""

    def __init__(self, text: str, example: str, places: list[int], ends: list[int]) -> None:
        self.text, self.example = text, example
        self._places, self._ends = [-1, *places], [0, *ends]

    def actual(self, span: Span) -> str:
        return self.example[self._actual(span[0]) : self._actual(span[1])]

    def span(self, actual: Span) -> Span:
        """Widened to whole atoms."""
        return self._place(actual[0]), self._place(actual[1] - 1) + 1

    def cut(self, span: Span) -> Cut:
        return (*self._anchor(span[0]), *self._anchor(span[1]))

    def exact_cut(self, actual: Span) -> Cut:
        """If the span ends within an atom, the rest of that is as long in every line."""
        span = self.span(actual)
        before, lead, atoms, tail = self.cut(span)
        lead += actual[0] - self._actual(span[0])
        return before, lead, atoms, tail + actual[1] - self._actual(span[1])

    def _anchor(self, at: int) -> tuple[int, int]:
        atoms = bisect_left(self._places, at) - 1
        return atoms, len(self.text[self._places[atoms] + 1 : at].encode())

    def _actual(self, at: int) -> int:
        atoms = bisect_left(self._places, at) - 1
        return self._ends[atoms] + at - self._places[atoms] - 1

    def _place(self, actual: int) -> int:
        atoms = bisect_right(self._ends, actual) - 1
        place = self._places[atoms] + 1 + actual - self._ends[atoms]
        return min([place, *self._places[atoms + 1 : atoms + 2]])


class Groups:
    """Lines in numbered groups, each of one shape, so that one cut serves a whole group."""

    def __init__(self, lines: Lines, group_of: Indices, groups: int, among: Indices | None = None):
        self._lines, self._group_of = lines, group_of
        own = group_of if among is None else group_of[among]
        self.sizes = np.bincount(own, minlength=groups)
        self._starts = offsets_of(self.sizes)[:-1]
        order = np.argsort(own.astype(np.min_scalar_type(groups)), kind="stable")
        self._order = (order if among is None else among[order]).astype(np.int32)

    def cut(self, picks: Sequence[tuple[int, Cut]]) -> tuple[Indices, Attribute]:
        """For each pick in turn, its group's lines and their pieces."""
        groups = np.array([group for group, _ in picks], np.intp)
        sizes = self.sizes[groups]
        lines = self._order[ranges(self._starts[groups], sizes)]
        cut_of = np.arange(len(picks), dtype=np.int32).repeat(sizes)
        return lines, self._lines.cut(lines, [cut for _, cut in picks], cut_of)

    def sampled(self, first: int, of_each: int) -> Groups:
        """The `first` lines of all, and the first few of each group."""
        own = self._order[ranges(self._starts, np.minimum(self.sizes, of_each))]
        among = np.union1d(own, np.arange(min(first, len(self._group_of))))
        return Groups(self._lines, self._group_of, len(self.sizes), among)
