"""HTML that is safe by construction: all text is escaped unless it is already `Html`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from tracelore.views.svg import escaped


class Html(str):
    """Markup of our own. Formatting or joining it gives plain text again."""

    __slots__ = ()


Content: TypeAlias = "str | Iterable[Content] | None"


def html(*content: Content) -> Html:
    return Html("".join(map(_markup, content)))


def tag(name: str, *content: Content, **attributes: str | float | None) -> Html:
    """`"div.card.wide"` has two classes. Underscores in attribute names become hyphens."""
    name, *classes = name.split(".")
    given = {"class": " ".join(filter(None, classes)) or None, **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{escaped(str(value))}"'
        for key, value in given.items()
        if value is not None
    )
    return Html(f"<{name}{written}>{html(*content)}</{name}>")


def _markup(content: Content) -> str:
    if content is None:
        return ""
    if isinstance(content, str):
        return content if isinstance(content, Html) else escaped(content)
    return html(*content)
