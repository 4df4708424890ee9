"""Texada's format: a proposition a line. `--` ends a trace, and `..` ends a state.

In a file with no `..`, every line is a state of its own.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute
from tracelore.model.building import log_of_arrays, states_of_events, states_of_runs
from tracelore.model.log import Log
from tracelore.traces.options import ReadOptions
from tracelore.traces.text import Source
from tracelore_grammar.names import normalize

END_OF_TRACE = "--"
END_OF_STATE = ".."


def read(source: Source, options: ReadOptions) -> Log:
    text = Attribute.of([*source.text().split("\n"), END_OF_TRACE])
    text = text.map(lambda line: normalize(line.strip()))
    rows = np.flatnonzero(text.present)
    text = text.take(rows)
    ends_trace, ends_state = text.equals(END_OF_TRACE), text.equals(END_OF_STATE)
    names = text.map(lambda line: "" if line in (END_OF_TRACE, END_OF_STATE) else line)
    if ends_state.any():
        # `..` right after another mark is a state where nothing holds.
        starts = np.flatnonzero(_follows(ends_state | ends_trace) & ~ends_trace)
        states = states_of_runs(
            [(code,) for code in range(len(names.values))] + [()], names.codes, starts
        )
    else:
        starts = np.flatnonzero(~ends_trace)
        states = states_of_events(names.take(starts))
    lengths = np.bincount(np.cumsum(ends_trace)[starts])
    return log_of_arrays(source.name, names.values, states, lengths[lengths > 0], rows[starts] + 1)


def _follows(marks: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.append(True, marks[:-1])
