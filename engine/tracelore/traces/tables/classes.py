"""Each case's class and label, from the label column."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute
from tracelore.model.log import Label
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.labels import meanings, per_case
from tracelore.traces.tables.stack import Stack
from tracelore.traces.tables.table import first
from tracelore.wording import listed
from tracelore_grammar.source import InputError


def classes_of(
    stack: Stack, cases: Attribute, first_rows: NDArray[np.integer], options: ReadOptions
) -> tuple[list[str | None], NDArray[np.int8]]:
    """The class and the label of the traces that start at these rows."""
    columns = [part.table.columns[part.roles.label] for part in stack.parts if part.roles.label]
    if not columns:
        if options.positive:
            raise InputError.because("--positive needs a column of labels; name it with --label")
        return [None] * len(first_rows), np.full(len(first_rows), Label.POSITIVE, np.int8)
    of_case = of_each_case(Attribute.concatenate(columns).distinct(), cases, stack.error)
    classes, labels, notes = named_labels(of_case.take(cases.codes[first_rows]), options)
    for note in notes:
        stack.note(note)
    return classes, labels


def of_each_case(
    labels: Attribute, cases: Attribute, error_at: Callable[[str, int], InputError]
) -> Attribute:
    of_case, differs = per_case(labels, cases)
    if differs.any():
        row = first(differs)
        raise error_at(
            f'case "{cases[row]}" is labelled "{labels[row]}" here and '
            f'"{of_case[cases.codes[row]]}" before; give a case one label',
            row,
        )
    return of_case


def named_labels(
    values: Attribute, options: ReadOptions
) -> tuple[list[str | None], NDArray[np.int8], list[str]]:
    """The class and the label that each value stands for, and a note on how they were told."""
    values, notes = values.compact(), []
    label_of = meanings(values.values, options.positive)
    if label_of is None:
        # A column that merely has the usual name leaves the traces positive.
        label = Label.CLASS_MEMBER if options.label else Label.POSITIVE
        label_of = dict.fromkeys(values.values, label)
    elif not options.positive:
        sides = (
            f"{side.name.lower()}: {listed(v for v in label_of if label_of[v] is side) or 'none'}"
            for side in (Label.POSITIVE, Label.NEGATIVE)
        )
        notes.append(f"labels read as {'; '.join(sides)}; --positive VALUE changes that")
    labels = values.spread([label_of[value] for value in values.values], Label.UNLABELLED)
    named = values.map(lambda value: "" if label_of[value] is Label.UNLABELLED else value)
    return [name or None for name in named.cells()], labels.astype(np.int8), notes
