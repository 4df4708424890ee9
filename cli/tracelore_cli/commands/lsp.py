"""`tracelore lsp`."""

from typing import Annotated

import typer


def lsp(
    stdio: Annotated[
        bool, typer.Option("--stdio", help="The default; some editors pass it.")
    ] = True,
) -> None:
    """Serve editors, with the Language Server Protocol on standard input and output."""
    from tracelore_server.start import serve

    raise typer.Exit(serve())
