"""`tracelore run`."""

from __future__ import annotations

from functools import partial
from typing import Annotated

import typer

from tracelore.learning.options import LearnOptions
from tracelore_cli.flags import Html, Json


def run(
    file: Annotated[str, typer.Argument(metavar="FILE.lore")],
    watch: Annotated[
        bool, typer.Option("--watch", help="Answer again whenever the file or its logs change.")
    ] = False,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="For each line that sets none.")
    ] = LearnOptions.timeout,
    json: Json = False,
    html: Html = None,
) -> None:
    """Answer every question in a .lore file, and learn the domain of its plans."""
    from tracelore.queries.caller import caller
    from tracelore.queries.file_run import FileRun
    from tracelore.queries.session import Session
    from tracelore_cli.running import collect, keep_reporting, report

    if watch and file == "-":
        raise typer.BadParameter("standard input cannot be watched; name a file")
    running = FileRun(file, Session(timeout))
    present = partial(report, json=json, html=html, file=file)
    if watch:
        keep_reporting(running, present, json)
    raise typer.Exit(present(collect(running, caller().searching())))
