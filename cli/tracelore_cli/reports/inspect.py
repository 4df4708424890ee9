"""The report of `tracelore inspect`."""

from __future__ import annotations

from rich.text import Text

from tracelore.traces.summary import Summary
from tracelore.views.wording import summary as words
from tracelore.wording import counted
from tracelore_cli.terminal import bar, line, out, table, text

_MOST_ROWS = 20
_MOST_CHARACTERS = 160
_WIDEST_TITLE = 16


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
            values = text(words.values(attribute))
            rows.add_row(text(attribute.name), f"{attribute.events:,}", values)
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
    for name, fact in words.facts(summary).items():
        line(Text(f"{name:8}", "quiet"), text(fact))


def _show_frequencies(summary: Summary, most: int | None) -> None:
    shown, numeric = summary.frequencies[:most], ("events", "traces")
    if any(found.template for found in summary.frequencies):
        # Names and templates are both long, so one stands under the other.
        rows = table(*numeric, "activity and its template", numeric=numeric)
        for found in shown:
            name = text(found.name)
            if found.template and found.template != found.name:
                name = Text.assemble(name, "\n  ", text(found.template, "quiet"))
            rows.add_row(f"{found.events:,}", f"{found.traces:,}", name)
    else:
        rows = table("activity", *numeric, "", numeric=numeric)
        for found in shown:
            share = bar(found.traces / summary.traces)
            rows.add_row(text(found.name), f"{found.events:,}", f"{found.traces:,}", share)
    out.print("", rows)
    _show_rest(len(summary.frequencies), most)


def _show_variants(summary: Summary, width: int | None) -> None:
    rows = table("traces", "first", "variant", numeric=["traces"])
    if width:
        rows.columns[1].max_width = _WIDEST_TITLE
        rows.columns[1].overflow = "ellipsis"
    for variant in summary.commonest:
        rows.add_row(
            f"{variant.traces:,}",
            text(variant.first),
            text(" ".join(words.runs(variant.example, width))),
        )
    out.print("", rows)


def _show_rest(count: int, most: int | None) -> None:
    if most is not None and count > most:
        line(Text(f"and {count - most:,} more; --all lists them", "quiet"))
