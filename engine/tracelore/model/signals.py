"""Wide tables: a row is a state, and each column a signal."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute
from tracelore.model.numbers import NO_VALUE, TRUTH
from tracelore_grammar.names import atom_text

MOST_CATEGORIES = 50
Signals = dict[str, NDArray[np.bool_]]


def is_switch(column: Attribute) -> bool:
    """Whether the column holds only truth values."""
    if len(column.values) > len(TRUTH) or not column.values:
        return False
    if (one := column.values[0].casefold()) not in TRUTH and one not in NO_VALUE:
        return False
    values = {value.casefold() for value in column.values} - NO_VALUE
    return bool(values) and values <= TRUTH.keys()


def is_on(column: Attribute) -> NDArray[np.bool_]:
    return column.where(lambda value: TRUTH.get(value.casefold()))


def is_blank(column: Attribute) -> NDArray[np.bool_]:
    if len(column.values) > MOST_CATEGORIES or NO_VALUE.isdisjoint(
        map(str.casefold, column.values)
    ):
        return ~column.present
    return ~column.where(lambda value: value.casefold() not in NO_VALUE)


def signals_of(columns: Mapping[str, Attribute], *, categories: bool) -> Signals:
    """A proposition for each switch and, if asked, an atom such as `mode(auto)` for each text."""
    signals = {}
    for name, column in columns.items():
        if is_switch(column):
            signals[name] = is_on(column)
        elif categories and column.numbers is None and len(column.values) <= MOST_CATEGORIES:
            for code, value in enumerate(column.values):
                signals[atom_text(name, [value])] = column.codes == code
    return signals
