"""`tracelore mine`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tracelore.mining.options import MineOptions
from tracelore.outputs import guard
from tracelore.traces.options import ReadOptions
from tracelore_cli.flags import Catalogue, Html, Inputs, Json
from tracelore_grammar.source import InputError

if TYPE_CHECKING:
    from tracelore.mining.result import MineResult
    from tracelore.views.outline import Outline


def _report(result: "MineResult") -> "Outline":
    from tracelore.views.reports.mine import outline

    return outline(result)


def _document(result: "MineResult", exceptions: bool) -> Any:
    from tracelore.views.json.mine import mine_json

    return mine_json(result, exceptions=exceptions)


def mine(
    inputs: Inputs,
    options: MineOptions,
    read: ReadOptions,
    catalogue: Catalogue = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Save the rules as .lore, .decl or .sv."
        ),
    ] = None,
    exceptions: Annotated[
        bool, typer.Option("--exceptions", help="With --json, list every trace that breaks a rule.")
    ] = False,
    json: Json = False,
    html: Html = None,
) -> None:
    """Find the rules that the traces follow."""
    from tracelore import api
    from tracelore_cli.presenting import present

    if exceptions and not json:
        raise InputError.because("--exceptions goes with --json; a page from --html has them too")
    if output:
        from tracelore.traces.rule_files import rules_kind

        guard().claim(output, rules_kind(output))
    result = api.mine(inputs, catalogue=catalogue or [], **vars(options), **vars(read))
    try:
        document = partial(_document, exceptions=exceptions)
        present(result, None if json else _report(result), document, json, html, inputs)
    finally:
        # A reader that closes the pipe early must not cost the file.
        if output and result.complete:
            from tracelore.queries.saving import save_mined

            save_mined(result, output)
