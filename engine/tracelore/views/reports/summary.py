"""The report of a log, as `inspect` gives it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tracelore.redaction import for_sharing, is_credential
from tracelore.traces.summary import AttributeSummary, Summary
from tracelore.views.outline import Bar, Facts, Figures, Inline, Outline, Span, Table, Under
from tracelore.views.traces import steps
from tracelore.wording import and_more, counted, first_few, percent

_MOST_ROWS = 20
_MOST_CHARACTERS = 160


def outline(summary: Summary, full: bool = False, everything: bool = False) -> Iterator[Outline]:
    names = len(summary.frequencies)
    counts = [
        counted(summary.traces, _unit(summary)),
        counted(summary.events, "event"),
        f"{names:,} {'activity' if names == 1 else 'activities'}",
        counted(summary.variants, "variant"),
    ]
    yield Figures(counts, Span(", ".join(counts), "heading"))
    if not summary.traces:
        return
    most = None if everything else _MOST_ROWS
    yield _facts(summary), _frequencies(summary, full, most), _variants(summary, full, everything)
    if summary.keys:
        yield _keys(summary, most)
    rows: list[list[Inline]] = [[a.name, a.events, _values(a, full)] for a in summary.attributes]
    yield _table("Attributes", ["attribute", "events", "values"], rows, 2, most)


def _unit(summary: Summary) -> str:
    return "slice" if summary.per else "trace"


def _keys(summary: Summary, most: int | None) -> Table:
    rows: list[list[Inline]] = [
        [
            ",".join(key.per),
            key.slices,
            key.events,
            key.kinds,
            percent(key.order),
            "yes" if key.is_good else "",
            "" if any(map(is_credential, key.per)) else _few(list(map(for_sharing, key.examples))),
        ]
        for key in summary.keys
    ]
    headings = ["key", "slices", "events", "kinds", "order", "good", "examples"]
    return _table("Keys", headings, rows, 6, most)


def _few(values: Sequence[str]) -> str:
    """As many as fit in a column."""
    shown = [value if len(value) <= 24 else f"{value[:21]}..." for value in values]
    return " ".join(shown if sum(map(len, shown)) < 24 else shown[:1])


def _facts(summary: Summary) -> Facts:
    least, median, most = summary.lengths
    unlabelled = set(summary.labels) in ({"positive"}, {"class_member"})
    lengths = f"{least:,} to {most:,}, median {median:,g}" if least < most else f"{most:,}"
    period, classes = " to ".join(summary.period or ()), _tally(summary.classes)
    labels = "" if unlabelled else _tally(summary.labels)
    return Facts(
        {
            "per": ",".join(summary.per),
            "length": lengths,
            "period": period,
            "labels": labels,
            "classes": classes,
        }
    )


def _frequencies(summary: Summary, full: bool, most: int | None) -> Table:
    found, total = summary.frequencies, summary.traces
    rows: list[list[Inline]]
    if not any(each.template for each in found):
        rows = [[each.name, each.events, each.traces, Bar(each.traces / total)] for each in found]
        return _table(
            "Activities",
            ["activity", "events", f"{_unit(summary)}s", "share" * full],
            rows,
            0,
            most,
        )
    # Names and templates are both long, so one stands under the other.
    rows = [
        [f.events, f.traces, (f.name, Under("" if f.template in (None, f.name) else f.template))]
        for f in found
    ]
    return _table(
        "Activities", ["events", f"{_unit(summary)}s", "activity and its template"], rows, 2, most
    )


def _variants(summary: Summary, full: bool, everything: bool) -> Table:
    rows: list[list[Inline]] = [
        [
            variant.traces,
            variant.first,
            steps(variant.example)
            if full
            else steps(variant.example, None if everything else _MOST_CHARACTERS, quoted=True),
            Bar(variant.traces / summary.traces),
        ]
        for variant in summary.commonest
    ]
    headings = [f"{_unit(summary)}s", "first", "variant", *["share"] * full]
    return _table("Commonest variants", headings, rows, 2, None)


def _table(
    title: str, headings: list[str], rows: list[list[Inline]], wide: int, most: int | None
) -> Table:
    rest = "--all lists them"
    return Table(headings, rows, len(rows), title=title, wide=wide, most=most, rest=rest)


def _values(attribute: AttributeSummary, full: bool) -> str:
    if is_credential(attribute.name):
        return "not shown: they may be credentials"
    if attribute.range:
        return " to ".join(f"{number:.15g}" for number in dict.fromkeys(attribute.range))
    # What is cut short could no longer be known for an address or a token.
    values = map(for_sharing, attribute.commonest) if full else attribute.commonest
    shown = [value if len(value) <= 24 else f"{value[:21]}..." for value in values]
    shown = shown if sum(map(len, shown)) < 40 else shown[:1]
    return ", ".join(shown) + and_more(attribute.distinct - len(shown))


def _tally(counts: dict[str, int]) -> str:
    shown = [f"{count:,} {name}" for name, count in counts.items()]
    return ", ".join(first_few(shown, _MOST_ROWS, "..."))
