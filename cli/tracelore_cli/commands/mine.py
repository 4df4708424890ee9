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
    from tracelore_cli.pages import save_page
    from tracelore_cli.reports.mine import show_mined
    from tracelore_cli.terminal import show_json

    guard().claim(output, rules_kind(output) if output else None)
    result = api.mine(inputs, catalogue=catalogue or [], **vars(options), **vars(read))
    try:
        show_json(mine_json(result)) if json else show_mined(result)
        save_page(html, result, inputs)
    finally:
        # A reader that closes the pipe early must not cost the file.
        if output and result.complete:
            save_mined(result, output)
