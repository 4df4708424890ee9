import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.logic.slices import EVENTS, keyed_events, keyed_traces, log_of, naive_slices
from tracelore.model.slicing import Slicer, TooManyCopies, keys_of, slice_log
from tracelore_grammar.source import InputError

KEYS = ["user", "file", "host"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    keyed_traces(KEYS, most_values=2),
    st.lists(st.sampled_from(KEYS), min_size=1, unique=True),
    st.sets(st.sampled_from(EVENTS)),
)
def test_slices_are_those_of_the_definition(traces, per, named):
    slices = Slicer(log_of(traces, KEYS), per).slices(named)
    found = []
    for index, piece in enumerate(slices.log):
        trace = int(slices.traces[index])
        steps = [int(slices.whole_steps(index, step + 1)) - 1 for step in range(len(piece))]
        assert [{traces[trace][step][0]} for step in steps] == list(piece.states)
        found.append((trace, tuple(slices.key(index).values()), steps))
    assert found == [
        (number, values, steps)
        for number, trace in enumerate(traces)
        for values, steps in naive_slices(trace, per, named, keyed_events(traces, per)).items()
    ]


def test_a_slice_is_named_by_its_values():
    trace = [("a", {"user": ["1"], "file": ["x"]})]
    assert list(slice_log(log_of([trace], KEYS), KEYS[:2]).log.names) == ["user=1, file=x"]
    assert slice_log(log_of([trace, trace], KEYS), ["user"]).log.title(1) == "trace 2: user=1"
    assert keys_of(["pid, fd", "pid"]) == ("pid", "fd")


def test_keys_that_give_no_slice_are_refused():
    log = log_of([[("a", {"user": ["1"]}), ("b", {"file": ["x"]})]], KEYS)
    with pytest.raises(InputError, match='no attribute "usr"; did you mean "user"'):
        slice_log(log, ["usr"])
    with pytest.raises(InputError, match='no step has all of "user", "file"'):
        slice_log(log, ["user", "file"])


def test_shared_steps_times_slices_has_a_limit():
    trace = [("a", {"user": [str(user)]}) for user in range(5000)] + [("reset", {})] * 5000
    log = log_of([trace], ["user"])
    assert len(slice_log(log, ["user"], {"a"})) == 5000
    with pytest.raises(TooManyCopies, match=r"24,995,000 times, because of .*reset"):
        slice_log(log, ["user"], {"a", "reset"})
