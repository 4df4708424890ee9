"""How every command ends: a report or a JSON document, and perhaps a page."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from tracelore.model.displayed import Displayed
from tracelore.outputs import write_output
from tracelore.queries.caller import working
from tracelore.views.outline import Outline
from tracelore.wording import and_more

R = TypeVar("R", bound=Displayed)

_MOST_INPUTS_NAMED = 3


def present(
    result: R,
    report: Outline,
    document: Callable[[R], Any],
    json: bool,
    html: Path | None,
    inputs: Sequence[str] = (),
) -> None:
    """The page comes first, since a reader such as `head` may end the command at any line."""
    if html is not None:
        names = ["standard input" if name == "-" else Path(name).name or name for name in inputs]
        subject = ", ".join(names[:_MOST_INPUTS_NAMED]) + and_more(len(names) - _MOST_INPUTS_NAMED)
        with working("drawing the page"):
            write_output(html, result.page(subject))
    if json:
        show_json(document(result))
    else:
        from tracelore_cli.drawing import draw

        draw(report)


def show_json(document: Any) -> None:
    from tracelore.views.json.text import pieces

    sys.stdout.writelines(pieces(document))
    print()
