"""Traces, as reports quote them."""

from __future__ import annotations

from itertools import groupby

from tracelore.model.log import Log, State, Trace
from tracelore.views.outline import Case, Chips
from tracelore_grammar.names import write_state


def state_text(state: State) -> str:
    """Without quotes, for places where each state stands apart."""
    names = ", ".join(sorted(state))
    return names if len(state) == 1 else f"{{{names}}}"


def case(log: Log, trace: int) -> Case:
    return Case(log.title(trace), log=log, trace=trace)


def with_gaps(trace: Trace) -> str:
    """A short trace as a `.lore` file has it, with the time between its states if it has any."""
    from tracelore.traces.lore_steps import write_steps

    return next(write_steps(Log.of([trace]))) if trace.times else str(trace)


def steps(trace: Trace, width: int | None = 500, *, quoted: bool = False) -> Chips:
    """A trace's states with repeats folded, cut once they pass `width` characters."""
    shown, used, done = [], 0, 0
    for state, run in groupby(trace.states):
        if width is not None and used > width:
            shown.append(f"... {len(trace) - done:,} more")
            break
        times = len(list(run))
        shown.append((write_state if quoted else state_text)(state) + f"*{times}" * (times > 1))
        used, done = used + len(shown[-1]) + 1, done + times
    return Chips(shown, " ")
