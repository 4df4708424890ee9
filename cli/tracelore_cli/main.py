"""The entry point: finds the command, and turns faults into messages and exit statuses."""

from __future__ import annotations

import errno
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, NoReturn, TextIO

import typer

from tracelore_cli.converting import SparingGroup
from tracelore_cli.flags import with_option_flags
from tracelore_cli.input_lists import CommandWithInputLists
from tracelore_cli.status import Status
from tracelore_grammar.source import InputError, Place, Problem

COMMANDS = (
    *("run", "learn", "mine", "check", "classify", "active", "monitor", "explain", "htn"),
    *("inspect", "patterns", "convert", "fmt", "examples", "lsp"),
)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    _prepare_streams()
    try:
        try:
            _application(arguments)(arguments, prog_name="tracelore")
        finally:
            # A failed write must surface here, and not while the interpreter shuts down.
            sys.stdout.flush()
    except InputError as error:
        _fail(*error.problems)
    except KeyboardInterrupt:
        sys.exit(Status.INTERRUPTED)
    except MemoryError:
        _fail(Problem("out of memory; give a smaller input, or ask for less"))
    except OSError as error:
        _discard(sys.stdout)
        # Windows reports a closed pipe as an invalid argument.
        if error.errno == errno.EPIPE or (os.name == "nt" and error.errno == errno.EINVAL):
            sys.exit(Status.NO)
        _fail(Problem(error.strerror or str(error), Place(str(error.filename or ""))))
    finally:
        gc.freeze()


def _prepare_streams() -> None:
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115 (it stays open)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # What is redirected must read back, so it is UTF-8 even where the locale is not.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _discard(stream: TextIO) -> None:
    """What could not be written must not fail again as the interpreter shuts down."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _fail(*problems: Problem) -> NoReturn:
    from tracelore_cli.terminal import show_problems

    try:
        show_problems(problems)
    except OSError:
        _discard(sys.stderr)
    sys.exit(Status.BAD_INPUT)


def _application(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        cls=SparingGroup,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_tracelore)
    is_listing = arguments in (["--help"], ["--version"])
    # Only the command that was asked for is loaded.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        command = getattr(import_module(f"tracelore_cli.commands.{name}"), name)
        register = app.command(name, cls=CommandWithInputLists, short_help=command.__doc__)
        # A command that is only listed needs no flags, and there are hundreds to make.
        register((lambda: None) if is_listing else with_option_flags(command, arguments))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tracelore {version('tracelore')}")
        raise typer.Exit


def _tracelore(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Learn temporal formulas, rules and HTN domains from traces, logs and plans."""
