"""Scarlet's `.trace`: positive traces, negative traces, operators and names, between `---`."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tracelore.model.building import log_of_arrays, states_of_matrix
from tracelore.model.log import Label, Log
from tracelore.traces.options import ReadOptions
from tracelore.traces.text import Source
from tracelore_grammar.names import normalize
from tracelore_grammar.source import InputError

ALL_OPERATORS = "All Operators"
Line = tuple[int, str]

_LASSO = (
    "this file holds Flie's lassos, which are infinite words, and Tracelore learns from finite "
    'traces; to read each as the finite trace that is written, remove every "::k" and the last '
    "two sections"
)


def read(source: Source, options: ReadOptions) -> Log:
    positive, negative, operators, names, formula = _sections(source)
    lines = positive + negative
    if not lines:
        return Log.of([])
    if (holds := _matrix([text for _, text in lines])) is None:
        raise _first_fault(source, lines)
    if formula and names and names[0][1].isdigit():
        raise source.error(_LASSO, names[0][0])
    matrix, lengths = holds
    log = log_of_arrays(
        source.name,
        _names(source, names, matrix.shape[1]),
        states_of_matrix(matrix),
        lengths,
        lines=np.repeat([number for number, _ in lines], lengths),
        labels=np.repeat([Label.POSITIVE, Label.NEGATIVE], [len(positive), len(negative)]),
    )
    listed = ",".join(text for _, text in operators)
    everything = listed.casefold().split() in ([], ALL_OPERATORS.casefold().split())
    return replace(log, operators=None if everything else listed)


def _sections(source: Source) -> list[list[Line]]:
    sections: list[list[Line]] = [[]]
    for number, line in enumerate(source.text().split("\n"), 1):
        line = line.strip()
        if line.startswith("---") and not line.strip("-"):
            sections.append([])
        elif line:
            sections[-1].append((number, line))
    if len(sections) == 1 and sections[0]:
        message = "the file ends before the --- that follows the positive traces; is it cut off?"
        raise source.error(message, sections[0][-1][0])
    return [sections[at] if at < len(sections) else [] for at in range(5)]


def _matrix(traces: list[str]) -> tuple[NDArray[np.bool_], NDArray[np.intp]] | None:
    """A row for each state and each trace's length, or `None` if anything is amiss."""
    data = (
        "\n".join([*(trace.rstrip(";") for trace in traces), ""]).encode().translate(None, b" \t")
    )
    width = traces[0].partition(";")[0].count(",") + 1
    if len(data) % (2 * width):
        return None
    cells = np.frombuffer(data, np.uint8).reshape(-1, 2 * width)
    digits, commas, ends = cells[:, ::2], cells[:, 1:-1:2], cells[:, -1]
    is_last = ends == ord("\n")
    if (
        (digits | 1 != ord("1")).any()
        or (commas != ord(",")).any()
        or not (is_last | (ends == ord(";"))).all()
    ):
        return None
    return digits == ord("1"), np.diff(np.flatnonzero(is_last), prepend=-1)


def _first_fault(source: Source, lines: list[Line]) -> InputError:
    width = lines[0][1].partition(";")[0].count(",") + 1
    for number, text in lines:
        if "::" in text:
            return source.error(_LASSO, number, text.index("::") + 1)
        column = 1
        for state in text.rstrip(";").split(";"):
            if not re.fullmatch(r"[ \t]*[01][ \t]*(,[ \t]*[01][ \t]*)*", state):
                message = f'"{state[:40]}" is not a state; write 0s and 1s with commas between'
                return source.error(message, number, column)
            if (found := state.count(",") + 1) != width:
                message = (
                    f"this state has {found} values but the first has {width}; make them agree"
                )
                return source.error(message, number, column)
            column += len(state) + 1
    raise AssertionError("the traces were refused without a fault")


def _names(source: Source, lines: list[Line], width: int) -> list[str]:
    if not lines:
        return list("pqrstuvwxyz"[:width]) if width <= 11 else [f"p{i}" for i in range(width)]
    names = [normalize(name.strip()) for _, text in lines for name in text.rstrip(",").split(",")]
    if len(names) != width or len(set(names) - {""}) != width:
        message = (
            f"states have {width} values, so list {width} different names, with commas between"
        )
        raise source.error(message, lines[0][0])
    return names
