"""All the lines that are read together, sorted into entries and variants.

A variant is a form with the codes and routes of some of its lines filled in. Lines of one variant
have the same tokens, and their values in the same places.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.building import distinct_rows
from tracelore.traces.rawlogs.entries import NO_ENTRY, Entries
from tracelore.traces.rawlogs.forms import Form
from tracelore.traces.rawlogs.masking import ATOM
from tracelore.traces.rawlogs.messages import Message
from tracelore.traces.rawlogs.outcomes import Telling, told_words
from tracelore.traces.rawlogs.shapes import Cut, Groups, Indices, Lines, Span
from tracelore.traces.rawlogs.values import gathered

# Values are compared within a stretch of the log, and a few lines of each variant outside it.
_SAMPLED_LINES, _SAMPLED_OF_EACH = 30_000, 20


class Batch:
    def __init__(self, lines: Lines, forms: Sequence[Form], entries: Entries) -> None:
        self.lines, self.entries = lines, entries
        starts = np.zeros(len(lines), np.bool_)
        starts[entries.lines] = True
        words = self._told(forms)
        keys: list[tuple[Any, int]] = [(lines.shape_of, len(forms)), (starts, 2)]
        keys += [(column.codes + 1, len(column.values) + 1) for column in words]
        self._variant_of, examples = distinct_rows(keys, len(lines))
        self.entry_variants = self._variant_of[entries.lines]
        self.forms = [forms[shape] for shape in lines.shape_of[examples].tolist()]
        self.messages: list[Message | None] = [
            form.message.told(
                [own[line] for own in words[: len(form.message.kept)]], form.header.level
            )
            if starts[line]
            else None
            for form, line in zip(self.forms, examples.tolist(), strict=True)
        ]
        """For each variant, unless its lines continue entries."""
        self.groups = Groups(lines, self._variant_of, len(examples))

    @cached_property
    def sample(self) -> Groups:
        return self.groups.sampled(_SAMPLED_LINES, _SAMPLED_OF_EACH)

    @cached_property
    def texts(self) -> list[str]:
        """Each entry with the lines that continue it."""
        parts: list[list[str]] = [[] for _ in range(len(self.entries.lines) + 1)]
        for entry, line in zip(self.entries.entry_of.tolist(), self.lines.whole, strict=True):
            parts[entry].append(line)
        return list(map("\n".join, parts[:NO_ENTRY]))

    def column(self, places: Iterable[tuple[int, Span]]) -> Attribute:
        """For each entry, the values in these spans of its variant."""
        places = list(places)
        words = {variant: self.forms[variant].shape.text[slice(*span)] for variant, span in places}
        is_fixed = len(words) == len(places) and not re.search(ATOM, "".join(words.values()))
        if is_fixed and all(self.messages[variant] for variant in words):
            cells = [words.get(variant, "").strip() for variant in range(len(self.forms))]
            return Attribute.of(cells).take(self.entry_variants)
        picks = [(variant, self.forms[variant].shape.cut(span)) for variant, span in places]
        return gathered(*self.of_entries(*self.groups.cut(picks)), len(self.entries.lines))

    def of_entries(self, lines: Indices, values: Attribute) -> tuple[Indices, Attribute]:
        """The values by entry. Of an entry's lines, only the first that has any counts."""
        if len(self.entries.lines) == len(self.lines):
            return lines, values
        entries = self.entries.entry_of[lines]
        first = np.full(len(self.entries.lines) + 1, len(self.lines))
        np.minimum.at(first, entries, lines)
        counts = (first[entries] == lines) & (entries != NO_ENTRY)
        return entries[counts], values.take(counts)

    def cut_entries(self, cut_of: Callable[[Form], Cut | None]) -> tuple[Indices, Attribute]:
        """The entries whose first line has such a piece, in order, and the pieces."""
        return cut_where(self.lines, self.entries.lines, self.entry_variants, [
            cut_of(form) for form in self.forms
        ])  # fmt: skip

    def _told(self, forms: Sequence[Form]) -> list[Attribute]:
        """For the first, second and further kept place of each line, the word there."""
        lines, members = self.lines, self.entries.lines
        shapes = lines.shape_of[members]
        occurs = np.bincount(shapes, minlength=len(forms)) > 0
        kept = [form.message.kept if own else () for form, own in zip(forms, occurs, strict=True)]
        columns = []
        for at in range(max(map(len, kept), default=0)):
            rows, words = [], []
            for telling in Telling:
                cuts = [
                    form.message_cut(own[at][1].span)
                    if at < len(own) and own[at][1].telling is telling
                    else None
                    for form, own in zip(forms, kept, strict=True)
                ]
                if any(cuts):
                    chosen, values = cut_where(lines, members, shapes, cuts)
                    rows.append(members[chosen])
                    words.append(told_words(values, telling))
            given = Attribute.concatenate(words).distinct()
            codes = np.full(len(lines), -1, np.int32)
            codes[np.concatenate(rows)] = given.codes
            columns.append(Attribute(given.values, codes))
        return columns


def cut_where(
    lines: Lines, members: Indices, group_of: Indices, cuts: Sequence[Cut | None]
) -> tuple[Indices, Attribute]:
    """The places among `members` of the lines whose group has a cut, and their pieces."""
    chosen = np.flatnonzero(np.array([cut is not None for cut in cuts], np.bool_)[group_of])
    if len(chosen) < len(members):
        members, group_of = members[chosen], group_of[chosen]
    return chosen, lines.cut(members, [cut or (0, 0, 0, 0) for cut in cuts], group_of)
