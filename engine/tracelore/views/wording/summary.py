"""The words of a log's summary."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import groupby

from tracelore.model.log import State, Trace
from tracelore.traces.summary import AttributeSummary, Summary
from tracelore.wording import and_more, first_few
from tracelore_grammar.names import write_state

_MOST_TALLIED = 20


def facts(summary: Summary) -> dict[str, str]:
    """Those of length, period, labels and classes that are worth saying."""
    least, median, most = summary.lengths
    unlabelled = set(summary.labels) in ({"positive"}, {"class_member"})
    found = {
        "length": f"{least:,} to {most:,}, median {median:,g}" if least < most else f"{most:,}",
        "period": " to ".join(summary.period or ()),
        "labels": "" if unlabelled else _tally(summary.labels),
        "classes": _tally(summary.classes),
    }
    return {name: fact for name, fact in found.items() if fact and summary.traces}


def runs(
    trace: Trace, width: int | None, write: Callable[[State], str] = write_state
) -> Iterator[str]:
    """A trace's states with repeats folded, cut once they pass `width` characters."""
    used, steps = 0, 0
    for state, run in groupby(trace.states):
        if width is not None and used > width:
            yield f"... {len(trace) - steps:,} more"
            return
        times = len(list(run))
        yield (written := write(state) + (f"*{times}" if times > 1 else ""))
        used, steps = used + len(written) + 1, steps + times


def values(attribute: AttributeSummary) -> str:
    if attribute.range:
        return " to ".join(f"{number:.15g}" for number in dict.fromkeys(attribute.range))
    shown = [value if len(value) <= 24 else f"{value[:21]}..." for value in attribute.commonest]
    shown = shown if sum(map(len, shown)) < 40 else shown[:1]
    others = attribute.distinct - len(shown)
    return ", ".join(shown) + and_more(others)


def _tally(counts: dict[str, int]) -> str:
    shown = [f"{count:,} {name}" for name, count in counts.items()]
    return ", ".join(first_few(shown, _MOST_TALLIED, "..."))
