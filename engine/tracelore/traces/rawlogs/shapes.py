"""Lines of text as a few shapes, and the way back from a place in a shape to each line's text.

An atom is a word with a digit, a path or an address. A shape has one character for each atom:

    09:00:01 job=17 wrote /tmp/a        line
    ①:①:① job=① wrote ⑥                 shape, shared by every such line
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, count
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tracelore.model.arrays import offsets_of, ranges
from tracelore.model.attribute import MOST_UNPACKED, Attribute, PackedText

if TYPE_CHECKING:
    import polars as pl

INTEGER, NEGATIVE, NUMBER, CODED, LONG, PATH = "\x01\x02\x03\x04\x05\x06"
"""`17`, `-1`, `10.0.0.1` or `2.5`, `7f3a` or `web-1`, the same from 16 characters, and `/tmp`."""
ATOM = "[\x01-\x06]"

Span = tuple[int, int]
Cut = tuple[int, int, int, int]
"""A start and an end, each as a count of atoms and the bytes from the end of the last of those."""
Indices = NDArray[np.integer[Any]]

_DIGIT, _HEX, _LETTER, _MARK, _DOT, _SLASH, _AT = (1 << bit for bit in range(7))
_LETTERS = _HEX | _LETTER
_CLASSES = bytes(
    next((bit for bit, members in [
        (_DIGIT, r"\d"), (_HEX, "[a-fA-F]"), (_LETTER, r"\w"), (_MARK, r"[\\%+~$#-]"),
        (_DOT, r"\."), (_SLASH, "/"), (_AT, "@"),
    ] if re.match(members, chr(byte), re.ASCII)), 0)
    for byte in range(256)
)  # fmt: skip
_MAY_BE_ATOM = np.array([bool(c & (_DIGIT | _SLASH | _AT)) or c == _HEX for c in range(256)])
_ATOM = re.compile(ATOM)
_LONG_BYTES = 16
_HEX_BYTES = 8  # no word so long is spelt with a to f alone


class Lines:
    """Blocks of whole lines in UTF-8, each ending in a line break, with no control characters."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        numbers: dict[bytes, int] = defaultdict(count().__next__)
        self._blocks = list(blocks) or [b""]
        codes, anchors, firsts = [], [], []
        for block in self._blocks:
            masked, own, first = _masked(block)
            shapes = masked.split(b"\n")[:-1]
            codes.append(np.fromiter(map(numbers.__getitem__, shapes), np.int32, len(shapes)))
            anchors.append(own)
            firsts.append(first)
        sizes = [len(own) for own in codes]
        self.shape_of = np.concatenate(codes)
        self.texts = [shape.decode() for shape in numbers]
        # For each line its start and then the end of each of its atoms, within its block.
        self._anchors = np.concatenate(anchors)
        self._first = np.concatenate(firsts) + offsets_of(list(map(len, anchors)))[:-1].repeat(
            sizes
        )
        self._block_of = np.arange(len(sizes), dtype=np.uint32).repeat(sizes)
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
        block, first = self._blocks[self._block_of[line]], int(self._first[line])
        places = [found.start() for found in _ATOM.finditer(text)]
        start, *ends = self._anchors[first : first + len(places) + 1].tolist()
        example = block[start : block.index(b"\n", start)]
        ends = [end - start for end in ends]
        if not example.isascii():
            pieces = (example[a:b].decode() for a, b in zip([0, *ends], ends, strict=False))
            ends = list(accumulate(map(len, pieces)))
        return Shape(text, example.decode(), places, ends)

    def cut(self, lines: Indices, cuts: Indices) -> Attribute:
        """A piece of each line, given a column of `cuts` for each."""
        first, blocks = self._first[lines], self._block_of[lines]
        starts = self._anchors[first + cuts[0]] + cuts[1]
        ends = np.maximum(self._anchors[first + cuts[2]] + cuts[3], starts)
        if len(self) <= MOST_UNPACKED:  # polars takes longer than this to load
            places = zip(blocks.tolist(), starts.tolist(), ends.tolist(), strict=True)
            return Attribute.of([self._blocks[at][a:b].decode().strip() for at, a, b in places])
        import polars as pl

        texts = pl.lit(self._series.gather(blocks))
        pieces = texts.bin.slice(pl.lit(pl.Series(starts)), pl.lit(pl.Series(ends - starts)))
        return Attribute.of_series(pl.select(pieces.cast(pl.String)).to_series())

    @cached_property
    def whole(self) -> Sequence[str]:
        if len(self) <= MOST_UNPACKED:
            return b"".join(self._blocks).decode().split("\n")[:-1]
        import polars as pl

        lines = self._series.cast(pl.String).str.strip_suffix("\n").str.split("\n")
        return PackedText(lines.explode())

    @cached_property
    def _series(self) -> pl.Series:
        import polars as pl

        return pl.Series(self._blocks, dtype=pl.Binary)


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
        self._order = order if among is None else among[order]

    def cut(self, picks: Sequence[tuple[int, Cut]]) -> tuple[Indices, Attribute]:
        """For each pick in turn, its group's lines and their pieces."""
        groups = np.array([group for group, _ in picks], np.intp)
        sizes = self.sizes[groups]
        lines = self._order[ranges(self._starts[groups], sizes)]
        cuts = np.array([cut for _, cut in picks], np.int32).reshape(-1, 4).T.repeat(sizes, axis=1)
        return lines, self._lines.cut(lines, cuts)

    def sampled(self, first: int, of_each: int) -> Groups:
        """The `first` lines of all, and the first few of each group."""
        own = self._order[ranges(self._starts, np.minimum(self.sizes, of_each))]
        among = np.union1d(own, np.arange(min(first, len(self._group_of))))
        return Groups(self._lines, self._group_of, len(self.sizes), among)


def _masked(block: bytes) -> tuple[bytes, NDArray[np.int32], NDArray[np.int64]]:
    """The shapes, the anchors of all lines, and where each line's anchors begin."""
    text = np.frombuffer(block, np.uint8)
    starts, ends, kinds = _atoms(text, np.frombuffer(block.translate(_CLASSES), np.uint8))
    bounds = np.empty(2 * len(starts) + 2, np.int64)
    bounds[0], bounds[1:-1:2], bounds[2:-1:2], bounds[-1] = 0, starts + 1, ends, len(text)
    stays = np.zeros(len(bounds) - 1, np.bool_)
    stays[::2] = True
    masked = text.copy()
    masked[starts] = kinds
    line_starts = np.append(0, np.flatnonzero(text == ord("\n")) + 1)[:-1]
    before = np.searchsorted(starts, line_starts)
    anchors = np.insert(ends.astype(np.int32), before, line_starts)
    return masked[stays.repeat(np.diff(bounds))].tobytes(), anchors, before + np.arange(len(before))


def _atoms(text: NDArray[np.uint8], classes: NDArray[np.uint8]) -> tuple[Indices, Indices, Indices]:
    edges = np.flatnonzero(np.diff(classes != 0, prepend=False))
    has = np.bitwise_or.reduceat(classes, edges[::2]) if len(edges) else classes[:0]
    chosen = np.flatnonzero(_MAY_BE_ATOM.take(has))
    starts, ends, has = edges[2 * chosen], edges[2 * chosen + 1], has[chosen]
    lengths, first = ends - starts, text[starts]
    is_path, has_letters = first == ord("/"), has & _LETTERS > 0
    is_atom = (has & _DIGIT > 0) | is_path | (has_letters & (has & _AT > 0))
    is_atom |= (has == _HEX) & (lengths >= _HEX_BYTES)
    may_be_word = np.flatnonzero((has & ~np.uint8(_HEX) == _DIGIT | _LETTER) & (first > ord("9")))
    is_atom[may_be_word] = ~_are_words(text, classes, starts[may_be_word], ends[may_be_word])
    kinds = np.where(has_letters, ord(CODED) + (lengths >= _LONG_BYTES), ord(NUMBER))
    kinds[has == _DIGIT] = ord(INTEGER)
    kinds[(has == _DIGIT | _MARK) & (first == ord("-"))] = ord(NEGATIVE)
    kinds[is_path] = ord(PATH)
    ends -= (text[ends - 1] == ord(".")) & (lengths > 1)  # a full stop
    return starts[is_atom], ends[is_atom], kinds[is_atom]


def _are_words(
    text: NDArray[np.uint8], classes: NDArray[np.uint8], starts: Indices, ends: Indices
) -> NDArray[np.bool_]:
    """`phase2` has one digit and may be a name, and `pread64(` is one."""
    if not len(starts):
        return np.zeros(0, np.bool_)
    lengths = ends - starts
    is_digit = classes[ranges(starts.astype(np.int64), lengths)] == _DIGIT
    digits = np.add.reduceat(is_digit, offsets_of(lengths)[:-1], dtype=np.int32)
    is_name = (digits == 1) | ((text[ends] == ord("(")) & (digits <= 2))
    return np.asarray(is_name & (classes[starts + 1] != _DIGIT))
