"""`tracelore mine`."""

from pathlib import Path
from typing import Annotated

import typer

from tracelore.mining.options import MineOptions
from tracelore.outputs import guard
from tracelore.traces.options import ReadOptions
from tracelore_cli.flags import Catalogue, Html, Inputs, Json


def mine(
    inputs: Inputs,
    options: MineOptions,
    read: ReadOptions,
    catalogue: Catalogue = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Save the rules as .lore or .decl."),
    ] = None,
    json: Json = False,
    html: Html = None,
) -> None:
    """Find the rules that the traces follow."""
    from tracelore import api
    from tracelore.queries.saving import save_mined
    from tracelore.traces.rule_files import rules_kind
    from tracelore.views.json.mine import mine_json
    from tracelore.views.reports.mine import outline
    from tracelore_cli.presenting import present

    guard().claim(output, rules_kind(output) if output else None)
    result = api.mine(inputs, catalogue=catalogue or [], **vars(options), **vars(read))
    try:
        present(result, outline(result), mine_json, json, html, inputs)
    finally:
        # A reader that closes the pipe early must not cost the file.
        if output and result.complete:
            save_mined(result, output)
