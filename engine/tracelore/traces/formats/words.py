"""A trace a line, with spaces between events. Every line may start with `name,`."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import chain

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.building import log_of_arrays, states_of_events
from tracelore.model.log import Log
from tracelore.traces.options import ReadOptions
from tracelore.traces.text import Source
from tracelore_grammar.names import normalize

_NAMED = re.compile(r"([^\s,()]+),([^,]*[^,\s][^,]*)")


def read(source: Source, options: ReadOptions) -> Log:
    numbered = enumerate(map(str.strip, source.text().split("\n")), 1)
    lines = {number: line for number, line in numbered if line}
    texts, names = list(lines.values()), [""] * len(lines)
    if all(map(_NAMED.fullmatch, texts)):
        names = [text.partition(",")[0] for text in texts]
        texts = [text.partition(",")[2] for text in texts]
    traces = [text.split() for text in texts]
    lengths = np.array([len(trace) for trace in traces], np.intp)
    events = Attribute.of(list(chain.from_iterable(traces))).map(normalize)
    steps_lines = np.repeat(list(lines), lengths)
    log = log_of_arrays(source.name, events.values, states_of_events(events), lengths, steps_lines)
    return replace(log, names=names)
