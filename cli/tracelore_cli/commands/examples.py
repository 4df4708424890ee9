"""`tracelore examples`."""

from pathlib import Path
from typing import Annotated

import typer

_IN_WHEEL = Path(__file__).parents[1] / "examples"
_IN_CHECKOUT = Path(__file__).parents[3] / "examples"


def examples(
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="Where they go.")] = "examples",
) -> None:
    """Copy the manual's example files into a folder, keeping any that are there."""
    from tracelore.outputs import write_output
    from tracelore.wording import counted
    from tracelore_cli.terminal import line, text

    source = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT
    copies = {
        Path(folder, path.relative_to(source)): path
        for path in source.rglob("*")
        # Installers compile the examples in Python.
        if path.is_file() and path.suffix != ".pyc"
    }
    missing = [copy for copy in copies if not copy.exists()]
    for copy in missing:
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_output(copy, copies[copy].read_bytes())
    kept = len(copies) - len(missing)
    ending = f", and kept {kept} already there." if kept else "."
    line(f"Copied {counted(len(missing), 'file')} to ", text(folder), ending)
