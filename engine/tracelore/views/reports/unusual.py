"""The most unusual traces of a mined log, each with its reason."""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.mining.result import MineResult, Reason, Unusual
from tracelore.views.outline import Inline, Outline, Paragraph, Section, Span, Table
from tracelore.views.traces import case
from tracelore.wording import counted
from tracelore_grammar.names import quote

_IN_TERMINAL = 3


def unusual(result: MineResult, full: bool) -> Outline:
    if not full:
        return Section("Most unusual:", _in_brief(result.unusual))
    rows: Iterator[list[Inline]] = (
        [case(each.among.log, each.place), " ".join(said(r, each) for r in each.reasons[:3])]
        for each in result.unusual
    )
    return Table(["Trace", "Why"], rows, len(result.unusual), title="Most unusual", wide=1)


def _in_brief(ranked: tuple[Unusual, ...]) -> Iterator[Paragraph]:
    """One trace for each of the strongest reasons, since a list of twins would say little."""
    first: dict[Reason, Unusual] = {}
    for each in ranked:
        first.setdefault(each.reasons[0], each)
    for reason, each in list(first.items())[:_IN_TERMINAL]:
        more = f" And {counted(len(each.reasons) - 1, 'more reason')}." * (len(each.reasons) > 1)
        yield Paragraph((Span(each.title, "heading"), f": {said(reason, each)}{more}"), hang=2)


def said(reason: Reason, trace: Unusual) -> str:
    others = reason.traces - 1
    unit = "other slice" if trace.among.per else "other trace"
    alone = f"like {counted(others, unit)}" if others else f"unlike any {unit}"
    if isinstance(reason.cause, str):
        return f"It has {quote(reason.cause)}, {alone}."
    return f"It breaks a rule, {alone}: {reason.cause.english}"
