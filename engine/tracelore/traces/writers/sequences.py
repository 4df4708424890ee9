"""The formats that hold traces and little else."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tracelore.model.log import Label, Log
from tracelore.traces.formats.bolt import GROUPS
from tracelore.traces.formats.scarlet import ALL_OPERATORS
from tracelore.traces.formats.texada import END_OF_STATE, END_OF_TRACE
from tracelore.traces.writers.columns import event_column, require_events
from tracelore_grammar.source import InputError


def write_lore(log: Log) -> str:
    from tracelore.traces.lore import write_traces

    return write_traces(log)


def write_trace(log: Log) -> str:
    _check_names(log, "trace", r"[,\n\r]|^\s|\s$|^-{3,}$|^$")
    states = [",".join(map(str, row)) for row in _truth_table(log).tolist()]
    sections = [
        [";".join(trace) for trace in _spelt(log.select(log.labelled(label)), states)]
        for label in (Label.POSITIVE, Label.NEGATIVE)
    ]
    # Scarlet would keep a final line end in the last name.
    ending = [log.operators or ALL_OPERATORS, "---", ",".join(log.propositions)]
    return "\n".join([*sections[0], "---", *sections[1], "---", *ending])


def write_bolt(log: Log) -> str:
    table = _truth_table(log)
    groups = {
        key: [
            dict(zip(log.propositions, table[log.word(trace)].T.tolist(), strict=True))
            for trace in log.labelled(label).tolist()
        ]
        for key, label in GROUPS.items()
    }
    counts = {f"number_{key}": len(traces) for key, traces in groups.items()} | {
        "number_traces": len(log),
        "number_atomic_propositions": len(log.propositions),
        "max_length_traces": int(log.lengths.max()),
    }
    about = {"atomic_propositions": log.propositions, "trace_type": "finite"}
    return json.dumps({**groups, **about, **counts}) + "\n"


def write_words(log: Log) -> str:
    require_events(log, "words")
    _check_names(log, "words", r"[\s,]|^$")
    events = [" ".join(state) for state in log.states]
    return "".join(" ".join(trace) + "\n" for trace in _spelt(log, events))


def write_texada(log: Log) -> str:
    _check_names(log, "texada", r"[\n\r]|^\s|\s$|^(--|\.\.|)$")
    states = ["".join(f"{name}\n" for name in sorted(state)) for state in log.states]
    if event_column(log) is not None:
        return "".join("".join(trace) + f"{END_OF_TRACE}\n" for trace in _spelt(log, states))
    # A last state needs its mark only if it is empty, or if nothing else would show the form.
    mark, always = f"{END_OF_STATE}\n", log.lengths.max() == 1
    return "".join(
        mark.join(trace) + (mark if always or not trace[-1] else "") + f"{END_OF_TRACE}\n"
        for trace in _spelt(log, states)
    )


def _spelt(log: Log, states: Sequence[str]) -> Iterator[list[str]]:
    return ([states[letter] for letter in log.word(trace).tolist()] for trace in range(len(log)))


def _truth_table(log: Log) -> NDArray[np.int8]:
    if not log.propositions:
        raise InputError.because("this format needs at least one proposition; write lore instead")
    table = np.zeros((len(log.letters), len(log.propositions)), np.int8)
    for row, letter in zip(table, log.letters, strict=True):
        row[list(letter)] = 1
    return table


def _check_names(log: Log, format: str, unwritable: str) -> None:
    for name in log.propositions:
        if re.search(unwritable, name):
            raise InputError.because(
                f'{format} cannot hold the name "{name}"; write lore or csv instead'
            )
