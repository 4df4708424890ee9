"""A report as a whole document, or as a fragment for a notebook."""

from __future__ import annotations

import os
import re
import shlex
from base64 import b64encode
from collections.abc import Callable
from datetime import datetime
from functools import cache
from hashlib import sha256
from html import escape, unescape
from importlib.metadata import version
from importlib.resources import files

from tracelore.model.displayed import Displayed
from tracelore.outputs import guard
from tracelore.queries.caller import caller
from tracelore.queries.keywords import inputs_of
from tracelore.views.outline import Badge, Line, Outline, Section, Tone, advised
from tracelore.views.pages.cases import Casebook
from tracelore.views.pages.drawing import Drawing
from tracelore.views.pages.key import key_to
from tracelore.views.pages.markup import Html, html, tag
from tracelore.views.reports.choosing import Report, report_of
from tracelore.views.sharing import file_name, shareable
from tracelore.wording import and_more, first_few
from tracelore_grammar.source import Problem, Severity

# The last two keep notebooks from typesetting the text between dollar signs.
_ROOT = "tracelore-report tex2jax_ignore mathjax_ignore"
_MOST_PROBLEMS = 50
_MOST_WORDS_OF_A_COMMAND = 60
_TONES: dict[Severity, Tone] = {
    Severity.ERROR: "bad",
    Severity.WARNING: "unsure",
    Severity.NOTE: "quiet",
}


def page(result: Displayed, subject: str = "") -> str:
    report, safe, script = report_of(result), _safe_for(result), _asset("report.js")
    subject = safe(subject)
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
    main = tag("main", header, _root(report, safe, _ROOT), _origin(safe))
    body = tag("body", main, tag("script", script))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def fragment(result: Displayed) -> str:
    """It takes the notebook's colours, and styles nothing outside itself."""
    style, script = tag("style", _asset("report.css")), tag("script", _asset("report.js"))
    root = _root(report_of(result), _safe_for(result), f"{_ROOT} in-notebook")
    return str(html(style, root, script))


def _safe_for(result: Displayed) -> Callable[[str], str]:
    return shareable([*inputs_of([result]), *guard().inputs])


def _root(report: Report, safe: Callable[[str], str], classes: str) -> Html:
    """Errors and warnings go above the report, and notes below it."""
    distinct = list(dict.fromkeys(report.problems))
    faults = [problem for problem in distinct if problem.severity is not Severity.NOTE]
    notes = [problem for problem in distinct if problem.severity is Severity.NOTE]
    drawing = Drawing(casebook := Casebook(safe))
    body = drawing.of([_problems(faults), advised(report.outline, caller().spelled)])
    cut = "" if report.log is None else casebook.add_the_rest(report.log)
    body = html(body, drawing.of([Line(cut, "quiet"), _problems(notes), key_to(body)]))
    # Every word of the page passes here, those in pictures too.
    shown = re.sub(r"(?<=>)[^<]+", lambda text: escape(safe(unescape(text[0]))), body)
    cases = casebook.as_json().replace("&", "&amp;").replace("'", "&#39;").replace("<", "&lt;")
    return Html(f"""<div class="{classes}" data-cases='{cases}'>{shown}</div>""")


def _problems(problems: list[Problem]) -> Outline:
    shown, spelled = problems[:_MOST_PROBLEMS], caller().spelled
    lines = [
        Line((Badge(p.severity.value, _TONES[p.severity]), f" {spelled(str(p))}")) for p in shown
    ]
    return Section("", [lines, Line(and_more(len(problems) - len(shown)))], "notes")


def _origin(safe: Callable[[str], str]) -> Html:
    now = datetime.now().astimezone()
    made = f"Made by Tracelore {version('tracelore')} on {now:%Y-%m-%d at %H:%M %z}"
    words = [shlex.quote(safe(_without_folder(word))) for word in caller().command]
    command = " ".join(first_few(words, _MOST_WORDS_OF_A_COMMAND))
    return tag("footer", made, (", with ", tag("code", command)) if command else ", from Python")


def _without_folder(word: str) -> str:
    """Of any word that names a file, an output or a glob."""
    flag = "".join(re.findall(r"^(?:--[\w-]+=|-o)", word))
    value = word.removeprefix(flag)
    folder = os.path.dirname(re.split(r"[*?[]", value)[0])  # noqa: PTH120 (it may be no path)
    return flag + (file_name(value) if os.path.isdir(folder) else value)  # noqa: PTH112


@cache
def _asset(name: str) -> Html:
    return Html(files("tracelore.views.pages").joinpath(name).read_text("utf-8"))
