"""Slicing by its definition, and random logs with keys for it."""

from dataclasses import replace
from itertools import product

import numpy as np
from hypothesis import strategies as st

from tests.oracles import with_random_times
from tracelore.model.attribute import Attribute
from tracelore.model.log import Log, Trace

EVENTS = ["a", "b", "c", "reset"]


def naive_slices(trace, per, named, keyed_events):
    """`trace` is a list of (event, {key: [values]}). Gives each slice's steps, from 0."""
    combinations = dict.fromkeys(
        values for _, keys in trace for values in product(*(keys.get(key, []) for key in per))
    )

    def joins(event, keys, values):
        own = [(keys[key], value) for key, value in zip(per, values, strict=True) if keys.get(key)]
        if not own:
            return event in named and event not in keyed_events
        return all(value in listed for listed, value in own)

    return {
        values: [i for i, (event, keys) in enumerate(trace) if joins(event, keys, values)]
        for values in combinations
    }


def keyed_events(traces, per):
    return {event for trace in traces for event, keys in trace if any(map(keys.get, per))}


def keyed_traces(keys, most_values=1):
    values = st.lists(st.sampled_from("123"), max_size=most_values)
    keyed = st.tuples(
        st.sampled_from(EVENTS[:3]), st.fixed_dictionaries(dict.fromkeys(keys, values))
    )
    step = st.one_of(keyed, keyed, st.tuples(st.sampled_from(EVENTS), st.just({})))
    return st.lists(st.lists(step, min_size=1, max_size=12), min_size=1, max_size=3)


def log_of(traces, keys):
    log = Log.of(Trace.of(event for event, _ in trace) for trace in traces)
    steps = [own for trace in traces for _, own in trace]
    columns = {key: Attribute.of_lists([own.get(key, []) for own in steps]) for key in keys}
    return replace(log, attributes=columns)


def random_keyed_traces(rng, keys):
    """Traces as `naive_slices` takes them, and their times. Each has a step with every key."""

    def step():
        event = rng.choice(EVENTS)
        counts = {key: rng.choice([0, 1, 1, 1, 2]) * (event != "reset") for key in keys}
        return event, {key: rng.choices("123", k=count) for key, count in counts.items()}

    traces = [[step() for _ in range(rng.randint(1, 12))] for _ in range(rng.randint(1, 3))]
    for trace in traces:
        trace.insert(rng.randrange(len(trace)), ("a", {key: ["1"] for key in keys}))
    times = [with_random_times(rng, Trace.of("a" * len(trace))).times for trace in traces]
    return traces, times


def timed_log_of(traces, times, keys):
    return replace(log_of(traces, keys), times=np.concatenate(times))
