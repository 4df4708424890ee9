"""Times, attributes and variants of a log."""

import pytest

from tracelore import InputError, Label, Log, Trace
from tracelore.model.building import join


def test_elapsed_time_is_the_sum_of_the_gaps():
    log = Log.of([Trace.of("abcd", times=[50, 60, 20, 25]), Trace.of("ab", times=[-5, 2])])
    assert log.elapsed.tolist() == [0, 10, 10, 15, 0, 7]
    assert log.rearranged([0, 0], [0, 3, 1, 2], [2, 2]).elapsed.tolist() == [0, 15, 0, 0]
    assert log[0].times == (0, 10, 10, 15)


def test_a_joined_log_has_traces_with_and_without_times():
    log = join([Log.of([Trace.of("ab")]), Log.of([Trace.of("ab", times=[3, 9])])])
    assert log.timed.tolist() == [False, True]
    assert log.elapsed.tolist() == [0, 0, 0, 6]
    assert log.select([1, 0]).timed.tolist() == [True, False]


def test_times_and_labels_tell_variants_apart_only_when_asked():
    log = Log.of(
        [
            Trace.of("ab", times=[0, 1]),
            Trace.of("ab", Label.NEGATIVE, times=[7, 8]),
            Trace.of("ab", times=[0, 0]),
            Trace.of("ab"),
        ]
    )
    assert log.variants()[1].tolist() == [0, 0, 0, 0]
    assert log.variants(times=True)[1].tolist() == [0, 0, 1, 2]
    assert log.variants(labels=True)[1].tolist() == [0, 1, 0, 0]


def test_a_step_may_have_several_values():
    cells = ["[x]", "", ["y", "[x]"], []]
    log = Log.of([Trace.of("a"), Trace.of("abcd", attributes={"item": cells})])
    steps, values = Log.of(log).attributes["item"].members()
    assert (steps.tolist(), values.cells()) == ([1, 3, 3], ["[x]", "y", "[x]"])


def test_a_trace_needs_a_time_for_each_state():
    with pytest.raises(InputError, match="1 value for 2 states"):
        Trace.of("ab", times=[0])
