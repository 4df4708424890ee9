"""A report as a whole document, or as a fragment for a notebook."""

from __future__ import annotations

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from tracelore.model.displayed import Displayed
from tracelore.views.outline import Badge, Line, Tone
from tracelore.views.pages.drawing import drawn
from tracelore.views.pages.markup import Html, html, tag
from tracelore.views.reports.choosing import Report, report_of
from tracelore.wording import and_more
from tracelore_grammar.source import Problem, Severity

# The last two keep notebooks from typesetting the text between dollar signs.
_ROOT = "div.tracelore-report.tex2jax_ignore.mathjax_ignore"
_MOST_PROBLEMS = 50
_TONES: dict[Severity, Tone] = {
    Severity.ERROR: "bad",
    Severity.WARNING: "unsure",
    Severity.NOTE: "quiet",
}


def page(result: Displayed, subject: str = "") -> str:
    report = report_of(result)
    script = _asset("report.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = tag(
        "head",
        Html('<meta charset="utf-8">'),
        Html('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        Html(f'<meta http-equiv="Content-Security-Policy" content="{policy}">'),
        tag("title", " · ".join(filter(None, [subject, report.kind]))),
        tag("style", _asset("page.css"), _asset("report.css")),
    )
    brand = tag("p.brand", tag("b", "Tracelore"), report.kind if subject else None)
    header = tag("header", brand, tag("h1", subject or report.kind))
    body = tag("body", tag("main", header, tag(_ROOT, _body(report))), tag("script", script))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def fragment(result: Displayed) -> str:
    """It takes the notebook's colours, and styles nothing outside itself."""
    style, script = tag("style", _asset("report.css")), tag("script", _asset("report.js"))
    return str(html(style, tag(f"{_ROOT}.in-notebook", _body(report_of(result))), script))


def _body(report: Report) -> Html:
    """Errors and warnings go above the report, and notes below it."""
    distinct = list(dict.fromkeys(report.problems))
    faults = [problem for problem in distinct if problem.severity is not Severity.NOTE]
    notes = [problem for problem in distinct if problem.severity is Severity.NOTE]
    return html(_problems(faults), drawn(report.outline), _problems(notes))


def _problems(problems: list[Problem]) -> Html:
    shown = problems[:_MOST_PROBLEMS]
    lines = [Line((Badge(p.severity.value, _TONES[p.severity]), f" {p}")) for p in shown]
    return tag("div.notes", drawn([lines, Line(and_more(len(problems) - len(shown)))]))


@cache
def _asset(name: str) -> Html:
    return Html(files("tracelore.views.pages").joinpath(name).read_text("utf-8"))
