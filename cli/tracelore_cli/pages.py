"""Writing the page that `--html` asks for."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tracelore.model.displayed import Displayed
from tracelore.outputs import write_output
from tracelore.wording import and_more

if TYPE_CHECKING:
    from tracelore.views.pages.page import Report

_MOST_INPUTS_NAMED = 3


def save_page(path: Path | None, result: Displayed, inputs: Sequence[str] = ()) -> None:
    if path is not None:
        write_output(path, result.page(_subject(inputs)))


def save_report(path: Path, report: Report, inputs: Sequence[str]) -> None:
    """For a page that shows more than one result."""
    from tracelore.views.pages.page import page

    write_output(path, page(report, _subject(inputs)))


def _subject(inputs: Sequence[str]) -> str:
    names = ["standard input" if name == "-" else Path(name).name or name for name in inputs]
    rest = len(names) - _MOST_INPUTS_NAMED
    return ", ".join(names[:_MOST_INPUTS_NAMED]) + and_more(rest)
