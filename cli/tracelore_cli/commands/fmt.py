"""`tracelore fmt`."""

from __future__ import annotations

from typing import Annotated

import typer

from tracelore_cli.status import Status


def fmt(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files or folders; - formats standard input."),
    ],
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing; exit with 1 if a file would change.")
    ] = False,
) -> None:
    """Lay out .lore files in the standard way."""
    import sys

    from tracelore.queries.formatting import format_file, lore_files
    from tracelore_cli.progress import progress
    from tracelore_cli.terminal import line, show_problems, text
    from tracelore_grammar.source import InputError

    status = Status.DONE
    for path in lore_files(paths):
        try:
            with progress() as tell:
                tell(f"formatting {path}", 0, None)
                result = format_file(path, write=not check)
        except InputError as error:
            show_problems(error.problems)
            status = Status.BAD_INPUT
            continue
        if path == "-" and not check:
            sys.stdout.buffer.write(result.text.encode())
        elif result.changed:
            line("would format " if check else "formatted ", text(path))
        show_problems(result.problems)
        if result.problems:
            status = Status.BAD_INPUT
        elif check and result.changed:
            status = max(status, Status.NO)
    raise typer.Exit(status)
