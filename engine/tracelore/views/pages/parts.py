"""The small pieces that give every page one look."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal

from tracelore.model.log import Trace
from tracelore.views.pages.markup import Content, Html, html, tag
from tracelore.views.timeline import state_text
from tracelore.views.wording.summary import runs
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import Problem, Severity

Tone = Literal["", "good", "bad", "unsure", "quiet", "verdict"]

_MOST_TRACE_CHARACTERS = 500
_MOST_PROBLEMS = 50
_LONGEST_HEADLINE = 160
_TONES: dict[Severity, Tone] = {
    Severity.ERROR: "bad",
    Severity.WARNING: "unsure",
    Severity.NOTE: "quiet",
}


def section(heading: str, *content: Content) -> Html:
    """Nothing, if there is no content."""
    body = html(*content)
    return tag("section", tag("h2", heading), body) if body else body


def paragraph(words: str, tone: Tone = "") -> Html:
    return tag(f"p.{tone}", words) if words else html()


def banner(words: str, tone: Tone) -> Html:
    return tag(f"p.banner.{tone}", words) if words else html()


def badge(words: str, tone: Tone) -> Html:
    return tag(f"span.badge.{tone}", words)


def folded(summary: str, *content: Content, unfolded: bool = False) -> Html:
    """Nothing, if there is no content."""
    body = html(*content)
    return body and tag("details", tag("summary", summary), body, open="" if unfolded else None)


def tiles(figures: Mapping[str, int | str]) -> Html:
    """Headline figures, each above its name."""
    shown = ((name, f"{n:,}" if isinstance(n, int) else n) for name, n in figures.items())
    return tag("dl.tiles", (tag("div", tag("dt", name), tag("dd", n)) for name, n in shown))


def facts(named: Mapping[str, Content]) -> Html:
    return tag("dl.facts", ((tag("dt", name), tag("dd", fact)) for name, fact in named.items()))


def code(formula: Formula | str) -> Html:
    return tag("code", str(formula))


def formula_card(formula: Formula, english: str, *rest: Content, label: str = "") -> Html:
    written = str(formula)
    length = "long" if len(written) > _LONGEST_HEADLINE else ""
    return tag(
        "div.card",
        label and tag("h3", label),
        tag(f"p.headline.{length}", code(written)),
        paragraph(english),
        *rest,
    )


def bar(share: float, words: str, tone: Tone = "") -> Html:
    """Full only at 1 and empty only at 0."""
    width = share if share in (0, 1) else min(max(share, 0.03), 0.96)
    track = tag("span.track", tag("span", style=f"width:{width:.1%}"))
    return tag(f"span.bar.{tone}", track, tag("span", words))


def steps(trace: Trace) -> Html:
    states = runs(trace, _MOST_TRACE_CHARACTERS, state_text)
    return tag("span.steps", ((tag("code", state), " ") for state in states))


def with_problems(body: Content, problems: Iterable[Problem]) -> Html:
    """Errors and warnings go above the body, and notes below it."""
    distinct = list(dict.fromkeys(problems))
    notes = [problem for problem in distinct if problem.severity is Severity.NOTE]
    faults = [problem for problem in distinct if problem.severity is not Severity.NOTE]
    return html(_problems(faults), body, _problems(notes))


def _problems(problems: list[Problem]) -> Html:
    shown = [
        tag("li", badge(problem.severity.value, _TONES[problem.severity]), " ", str(problem))
        for problem in problems[:_MOST_PROBLEMS]
    ]
    rest = len(problems) - len(shown)
    return html(shown and tag("ul.notes", shown, tag("li", f"and {rest:,} more") if rest else None))
