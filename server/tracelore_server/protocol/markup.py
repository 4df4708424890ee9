"""Sections as Markdown, plain text and HTML. Whatever users wrote stays text."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable

from tracelore_grammar.names import escape_unprintable
from tracelore_server.notes import Panel, Section

_QUOTED_OR_ACTIVE = re.compile(r'("(?:[^"\\]|\\.)*")|[\\`*_\[\]<>&~|$#@]|:(?=//)|(?<=www)\.')


def printable(text: str) -> str:
    return "\n".join(map(escape_unprintable, text.split("\n")))


def inert(text: str) -> str:
    """For messages and titles, where VS Code would turn `[a](b)` and `$(icon)` into more."""
    return re.sub(r"([\]$])\(", r"\1 (", escape_unprintable(text))


def as_markdown(sections: Iterable[Section]) -> str:
    parts = []
    for section in sections:
        parts.append(_QUOTED_OR_ACTIVE.sub(_defused, escape_unprintable(section.title)))
        if section.text:
            fence = _fence(section.text, 3)
            parts.append(f"{fence}lore\n{printable(section.text)}\n{fence}")
    return "\n\n".join(filter(None, parts))


def as_plain_text(sections: Iterable[Section]) -> str:
    return printable("\n\n".join("\n".join(filter(None, [s.title, s.text])) for s in sections))


def as_html(panel: Panel) -> str:
    parts = [f"<h1>{_html(panel.title)}</h1>"]
    for section in panel.sections:
        body = section.svg or (section.text and f"<pre>{_html(section.text)}</pre>")
        tag = "h2" if body else "p"
        parts += [section.title and f"<{tag}>{_html(section.title)}</{tag}>", body]
    return "\n".join(filter(None, parts))


def _html(text: str) -> str:
    return html.escape(printable(text))


def _defused(match: re.Match[str]) -> str:
    if name := match[1]:
        return f"{_fence(name, 1)}{name}{_fence(name, 1)}"
    return f"\\{match[0]}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
