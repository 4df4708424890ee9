"""Small pieces of SVG, with no style sheet, script or id, so that any page can hold many.

Everything neutral is drawn in `currentColor`. Alone, that is a grey that reads on white and on
black; a page gets its own text colour with `svg.tracelore { color: inherit }`.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from html import escape

from tracelore.wording import shortened
from tracelore_grammar.names import escape_unprintable

INK = "currentColor"
GREY, GOOD, BAD, NOTICE = "#7b818a", "#2e9e5b", "#e5484d", "#b9800f"
FONT_SIZE = 13
CHARACTER_WIDTH = 7.9
LONGEST_LABEL = 400
"""Names that are alike often differ only at their ends, so none of a likely length is cut."""
FONTS = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"


def document(
    width: float, height: float, title: str, parts: Iterable[str], role: str = "img"
) -> str:
    return element(
        "svg",
        element("title", escaped(title)) + "".join(parts),
        xmlns="http://www.w3.org/2000/svg",
        class_="tracelore",
        role=role,
        width=width,
        height=height,
        viewBox=f"0 0 {width:g} {height:g}",
        color=GREY,
        font_family=FONTS,
        font_size=FONT_SIZE,
    )


def element(tag: str, content: str = "", **attributes: str | float) -> str:
    """`content` is markup. Underscores in attribute names become hyphens."""
    written = ""
    for name, value in attributes.items():
        text = escape(value) if isinstance(value, str) else format(value, "g")
        written += f' {name.rstrip("_").replace("_", "-")}="{text}"'
    return f"<{tag}{written}>{content}</{tag}>"


def label(x: float, y: float, text: str, anchor: str = "start", fill: str = INK) -> str:
    """Text centred on `y`. A very long one is cut, and shown whole on hovering."""
    shown = _shortened(text)
    whole = element("title", escaped(text)) if shown.endswith("…") else ""
    return element("text", escape(shown) + whole, x=x, y=y + 4.5, text_anchor=anchor, fill=fill)


def label_width(text: str) -> float:
    wide = (unicodedata.east_asian_width(char) in "WF" for char in _shortened(text))
    return CHARACTER_WIDTH * sum(1 + is_wide for is_wide in wide)


def stroke(path: str, opacity: float = 1) -> str:
    return element("path", d=path, fill="none", stroke=INK, stroke_width=1.3, opacity=opacity)


def arrowhead(x: float, y: float, degrees: float) -> str:
    placed = f"translate({x:g} {y:g}) rotate({degrees:g})"
    return element("path", d="M0 0L-8 -3.5V3.5Z", fill=INK, transform=placed)


def _shortened(text: str) -> str:
    return shortened(escape_unprintable(text), LONGEST_LABEL)


def escaped(text: str) -> str:
    """Users' text as it may stand in SVG or HTML."""
    return escape(escape_unprintable(text))
