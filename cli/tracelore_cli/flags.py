"""Flags that commands share, and flags made from the engine's option classes."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from tracelore.file_kinds import Kind
from tracelore.model.displayed import PAGE_SUFFIXES
from tracelore.options import OptionInfo, Options, describe
from tracelore.outputs import OutputOptions, guarding
from tracelore.traces.options import ReadOptions
from tracelore_grammar.source import InputError, Place

Inputs = Annotated[
    list[str],
    typer.Argument(metavar="INPUT", help="Files, folders or globs; - is standard input."),
]
Catalogue = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="A .lore file of your own patterns. Repeatable."),
]
Props = Annotated[
    str, typer.Option(metavar="A,B", help="Names that are right even if they never occur.")
]
AllowNew = Annotated[
    bool, typer.Option("--allow-new", help="Accept events that the spec file does not declare.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def _page_path(path: Path | None) -> Path | None:
    """Refused before any work is done."""
    if path and path.suffix.lower() not in PAGE_SUFFIXES:
        raise InputError.at(Place(str(path)), "--html writes a page here; end its name in .html")
    return path


Html = Annotated[
    Path | None,
    typer.Option(
        "--html", metavar="FILE", help="Also write the report as a page.", callback=_page_path
    ),
]


def with_option_flags(command: Callable[..., None], typed: list[str]) -> Callable[..., None]:
    """Replace each parameter whose type is an `Options` class by a flag for each of its fields.

    A command that can write a file also gets `--force`, and runs under the guard on outputs.
    """
    parameters: list[inspect.Parameter] = []
    groups: dict[str, type[Options]] = {}
    for parameter in inspect.signature(command, eval_str=True).parameters.values():
        if inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, Options):
            groups[parameter.name] = parameter.annotation
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
    writes = ReadOptions in groups.values() or any(p.name == "html" for p in parameters)
    groups |= {"outputs": OutputOptions} if writes else {}
    infos = [info for group in groups.values() for info in describe(group).values()]
    parameters += map(_flag, _needed(infos, parameters, typed))

    def gathered(**flags: Any) -> None:
        options = {
            name: group(
                **{i.field: flags.pop(i.field, _unset(i)) for i in describe(group).values()}
            )
            for name, group in groups.items()
        }
        if not isinstance(outputs := options.pop("outputs", None), OutputOptions):
            return command(**flags, **options)
        from tracelore_cli.attending import attending

        with (
            guarding(outputs.force) as guard,
            attending(["tracelore", *typed], live=not flags.get("json")),
        ):
            guard.claim(flags.get("html"), Kind.PAGE)
            return command(**flags, **options)

    gathered.__doc__ = command.__doc__
    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered


def _needed(
    infos: list[OptionInfo], own: list[inspect.Parameter], typed: list[str]
) -> list[OptionInfo]:
    """Each flag costs half a millisecond. Help, completion and a misspelt flag need them all."""
    names = {word[2:].partition("=")[0] for word in typed if word.startswith("--")}
    known = {*(info.name for info in infos), *(p.name.replace("_", "-") for p in own)}
    return [info for info in infos if info.name in names] if typed and names <= known else infos


def _unset(info: OptionInfo) -> Any:
    return None if info.repeats else info.default


def _flag(info: OptionInfo) -> inspect.Parameter:
    switch_off = f"/--no-{info.name}" if info.kind is bool and info.default is not False else ""
    metavar = info.metavar or "|".join(info.choices) or None
    flag = typer.Option(f"--{info.name}{switch_off}", help=info.help, metavar=metavar)
    kind: Any = list[str] if info.repeats else info.kind
    return inspect.Parameter(
        info.field,
        inspect.Parameter.KEYWORD_ONLY,
        default=_unset(info),
        annotation=Annotated[kind | None, flag],
    )
