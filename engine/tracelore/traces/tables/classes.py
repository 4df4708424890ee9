"""Each case's class and label, from the label column."""

from __future__ import annotations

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
    stack: Stack, cases: Attribute, first_rows: NDArray[np.int32], options: ReadOptions
) -> tuple[list[str | None], NDArray[np.int8]]:
    """The class and the label of the traces that start at these rows."""
    columns = [part.table.columns[part.roles.label] for part in stack.parts if part.roles.label]
    if not columns:
        if options.positive:
            raise InputError.because("--positive needs a column of labels; name it with --label")
        return [None] * len(first_rows), np.full(len(first_rows), Label.POSITIVE, np.int8)
    column = Attribute.concatenate(columns).distinct().compact()
    of_case, differs = per_case(column, cases)
    if differs.any():
        row = first(differs)
        raise stack.error(
            f'case "{cases[row]}" is labelled "{column[row]}" here and '
            f'"{of_case[cases.codes[row]]}" before; give a case one label',
            row,
        )
    classes = of_case.take(cases.codes[first_rows])
    label_of = _labels(stack, list(classes.values), options)
    labels = classes.spread([label_of[value] for value in classes.values], Label.UNLABELLED)
    named = classes.map(lambda value: "" if label_of[value] is Label.UNLABELLED else value)
    return [name or None for name in named.cells()], labels.astype(np.int8)


def _labels(stack: Stack, values: list[str], options: ReadOptions) -> dict[str, Label]:
    known = meanings(values, options.positive)
    if known is None:
        # A column that merely has the usual name leaves the traces positive.
        return dict.fromkeys(values, Label.CLASS_MEMBER if options.label else Label.POSITIVE)
    if not options.positive:
        sides = (
            f"{label.name.lower()}: {listed(v for v in values if known[v] is label) or 'none'}"
            for label in (Label.POSITIVE, Label.NEGATIVE)
        )
        stack.note(f"labels read as {'; '.join(sides)}; --positive VALUE changes that")
    return known
