"""The report of `tracelore inspect`."""

from __future__ import annotations

from itertools import groupby

from rich.text import Text

from tracelore.traces.log import Trace
from tracelore.traces.summary import AttributeSummary, Summary
from tracelore.wording import counted
from tracelore_cli.terminal import bar, line, out, table, text
from tracelore_grammar.names import write_state

_MOST_ROWS = 20
_MOST_CHARACTERS = 160


def show_summary(summary: Summary, *, everything: bool = False) -> None:
    _show_counts(summary)
    if not summary.traces:
        return
    most = None if everything else _MOST_ROWS
    _show_frequencies(summary, most)
    _show_variants(summary, None if everything else _MOST_CHARACTERS)
    if summary.attributes:
        rows = table("attribute", "events", "values", numeric=["events"])
        for attribute in summary.attributes[:most]:
            rows.add_row(text(attribute.name), f"{attribute.events:,}", text(_values(attribute)))
        out.print("", rows)
        _show_rest(len(summary.attributes), most)


def _show_counts(summary: Summary) -> None:
    names = len(summary.frequencies)
    counts = [
        counted(summary.traces, "trace"),
        counted(summary.events, "event"),
        f"{names:,} {'activity' if names == 1 else 'activities'}",
        counted(summary.variants, "variant"),
    ]
    line(Text(", ".join(counts), "heading"))
    least, median, most = summary.lengths
    facts = {
        "length": f"{least:,} to {most:,}, median {median:,g}" if least < most else f"{most:,}",
        "period": " to ".join(summary.period or ()),
        "labels": ""
        if set(summary.labels) in ({"positive"}, {"class_member"})
        else _tally(summary.labels),
        "classes": _tally(summary.classes),
    }
    for name, fact in facts.items():
        if fact and summary.traces:
            line(Text(f"{name:8}", "quiet"), text(fact))


def _show_frequencies(summary: Summary, most: int | None) -> None:
    has_templates = any(found.template for found in summary.frequencies)
    last = "template" if has_templates else ""
    rows = table("activity", "events", "traces", last, numeric=["events", "traces"])
    for found in summary.frequencies[:most]:
        share = bar(found.traces / summary.traces)
        detail = text(found.template or "", "quiet") if has_templates else share
        rows.add_row(text(found.name), f"{found.events:,}", f"{found.traces:,}", detail)
    out.print("", rows)
    _show_rest(len(summary.frequencies), most)


def _show_variants(summary: Summary, width: int | None) -> None:
    rows = table("traces", "first", "variant", numeric=["traces"])
    for variant in summary.commonest:
        rows.add_row(
            f"{variant.traces:,}", text(variant.first), text(_states(variant.example, width))
        )
    out.print("", rows)


def _show_rest(count: int, most: int | None) -> None:
    if most is not None and count > most:
        line(Text(f"and {count - most:,} more; --all lists them", "quiet"))


def _states(trace: Trace, width: int | None) -> str:
    parts, used, steps = [], 0, 0
    for state, run in groupby(trace.states):
        if width is not None and used > width:
            parts.append(f"... {len(trace) - steps:,} more")
            break
        times = len(list(run))
        parts.append(write_state(state) + (f"*{times}" if times > 1 else ""))
        used, steps = used + len(parts[-1]) + 1, steps + times
    return " ".join(parts)


def _values(attribute: AttributeSummary) -> str:
    if attribute.range:
        return " to ".join(f"{number:.15g}" for number in dict.fromkeys(attribute.range))
    shown = [value if len(value) <= 24 else f"{value[:21]}..." for value in attribute.commonest]
    shown = shown if sum(map(len, shown)) < 40 else shown[:1]
    others = attribute.distinct - len(shown)
    return ", ".join(shown) + (f" and {others:,} more" if others else "")


def _tally(counts: dict[str, int]) -> str:
    shown = [f"{count:,} {name}" for name, count in counts.items()]
    return ", ".join(shown[:_MOST_ROWS] + ["..."] * (len(shown) > _MOST_ROWS))
