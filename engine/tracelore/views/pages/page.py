"""A report as a whole document, or as a fragment for a notebook."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.resources import files

from tracelore.views.pages.markup import Html, html, tag

# The last two keep notebooks from typesetting the text between dollar signs.
_ROOT = "div.tracelore-report.tex2jax_ignore.mathjax_ignore"


@dataclass(frozen=True)
class Report:
    kind: str
    """In words, as "Mined rules"."""
    body: Html


def page(report: Report, subject: str = "") -> str:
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
    body = tag("body", tag("main", header, tag(_ROOT, report.body)), tag("script", script))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def fragment(report: Report) -> str:
    """It takes the notebook's colours, and styles nothing outside itself."""
    style, script = tag("style", _asset("report.css")), tag("script", _asset("report.js"))
    return str(html(style, tag(f"{_ROOT}.in-notebook", report.body), script))


@cache
def _asset(name: str) -> Html:
    return Html(files("tracelore.views.pages").joinpath(name).read_text("utf-8"))
