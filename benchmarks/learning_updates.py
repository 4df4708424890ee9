"""Traces arrive one by one, and each update is timed against a new learner on the same traces.

It uses only what every release has, so that `learning_generated` can run it in each one's Python:

python benchmarks/learning_updates.py SEED LAST FILE...
"""

import json
import sys
from random import Random
from time import perf_counter

from tracelore import Learner, load

KNOWN_AT_FIRST = 20


def updates(path, seed, last):
    """Whether the trace refuted the formula, and the seconds of the update and of a new learner."""
    traces = list(load(path))
    Random(seed).shuffle(traces)
    learner = Learner(traces[:KNOWN_AT_FIRST])
    formula = learner.learn().formula
    for number, trace in enumerate(traces[KNOWN_AT_FIRST:last]):
        started = perf_counter()
        learner.add(trace)
        earlier, formula = formula, learner.learn().formula
        middle = perf_counter()
        # Traces that change nothing are many and alike, so a few stand for all.
        if formula != earlier or number % 20 == 0:
            Learner(learner.log).learn()
            yield formula != earlier, middle - started, perf_counter() - middle


if __name__ == "__main__":
    seed, last, *paths = sys.argv[1:]
    # This loads the kernel.
    Learner(load(paths[-1])).learn()
    print(json.dumps([row for path in paths for row in updates(path, int(seed), int(last))]))
