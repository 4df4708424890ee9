"""The steps of traces as `.lore` text: `request(id=7) 120ms {reply, cached, id=7}`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import groupby, pairwise, zip_longest

import numpy as np

from tracelore.model.attribute import Kind, list_members
from tracelore.model.building import combined
from tracelore.model.log import Log, State
from tracelore_grammar import limits
from tracelore_grammar.durations import write_duration
from tracelore_grammar.names import write_proposition, write_state
from tracelore_grammar.tokens import write_attribute


def write_steps(log: Log) -> Iterator[str]:
    """A text for each trace."""
    states = _states(log)
    gaps = np.diff(log.elapsed, prepend=0).tolist() if log.timed.any() else []
    pause = cache(write_duration)
    for (start, end), is_timed in zip(pairwise(log.offsets.tolist()), log.timed, strict=True):
        words = states[start:end]
        if is_timed:
            pauses = [pause(gap) if gap else "" for gap in gaps[start + 1 : end]]
            if not any(pauses):
                pauses[:1] = [pause(0)]
            words = [word for pair in zip_longest(words, pauses) for word in pair if word]
        yield " ".join(_with_repeats(words))


def _states(log: Log) -> list[str]:
    if not log.attributes:
        plain = [write_state(state) for state in log.states]
        return [plain[letter] for letter in log.steps.tolist()]
    pairs = [
        column.map(partial(_pairs, name, column.kind)) for name, column in log.attributes.items()
    ]
    written = cache(lambda letter, details: _with_attributes(log.states[letter], details))
    return list(map(written, log.steps.tolist(), combined(pairs, ", ").cells()))


def _pairs(name: str, kind: Kind, cell: str) -> str:
    values = list_members(cell) if kind is Kind.LIST else [cell]
    return ", ".join(write_attribute(name, value) for value in values)


def _with_attributes(state: State, details: str) -> str:
    if not details:
        return write_state(state)
    names = [write_proposition(name) for name in sorted(state)]
    if len(names) == 1 and not names[0].endswith(")"):
        return f"{names[0]}({details})"
    return "{" + ", ".join([*names, details]) + "}"


def _with_repeats(words: Sequence[str]) -> Iterator[str]:
    for word, repeats in groupby(words):
        times = len(list(repeats))
        short = times < 3 or len(words) > limits.TRACE_STATES
        yield from [word] * times if short else [f"{word}*{times}"]
