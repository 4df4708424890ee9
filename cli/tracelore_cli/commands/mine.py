"""`tracelore mine`."""

from pathlib import Path
from typing import Annotated

import typer

from tracelore.mining.options import MineOptions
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
    from tracelore.mining.miner import Miner
    from tracelore.model.log import Log
    from tracelore.traces.rule_files import read_own_patterns
    from tracelore.views.json.mine import mine_json
    from tracelore_cli.inputs import read_inputs
    from tracelore_cli.pages import save_page
    from tracelore_cli.reports.mine import saving_notes, show_mined
    from tracelore_cli.terminal import interruptible, progress, show_json, show_problems

    own = read_own_patterns(catalogue or [], inputs) if options.pattern else []
    # A misspelt pattern or destination is reported before a long read.
    miner = Miner(Log.of([]), options, own)
    if output:
        from tracelore.traces import rule_files as saving

        saving.check_destination(output, [*inputs, *read.negative, *(catalogue or [])])
    miner.update(read_inputs(inputs, read))
    with interruptible() as deadline:
        with progress() as report:
            result = miner.mine(deadline, report)
        show_problems(result.notes)
        saved = saving.save_rules(result, output) if output and result.complete else None
        if json:
            show_json(mine_json(result))
        else:
            show_mined(result)
        save_page(html, result, inputs)
        if saved is not None:
            show_problems(saving_notes(result, saved, str(output)))
