"""`tracelore classify`."""

from pathlib import Path
from typing import Annotated

import typer

from tracelore.file_kinds import Kind
from tracelore.learning.classification.options import ClassifyOptions
from tracelore.outputs import guard
from tracelore.traces.options import ReadOptions
from tracelore_cli.flags import Html, Inputs, Json
from tracelore_cli.status import Status
from tracelore_grammar.source import InputError, Place, Problem, Severity


def classify(
    inputs: Inputs,
    *,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="INPUT...", help="Traces to label, and to score on."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.lore", help="Save the classifier."),
    ] = None,
    saved: Annotated[
        str | None,
        typer.Option(metavar="FILE.lore", help="Label the inputs with a saved classifier."),
    ] = None,
    options: ClassifyOptions,
    reading: ReadOptions,
    json: Json = False,
    html: Html = None,
) -> None:
    """Learn a formula for each class, and label other traces with them."""
    from tracelore import api
    from tracelore.queries.caller import caller
    from tracelore.queries.saving import save_learned
    from tracelore.views.json.classify import classified_json
    from tracelore.views.reports.classify import outline
    from tracelore_cli.presenting import present

    place = Place(str(output))
    if output and saved:
        raise InputError.because("--saved only labels the inputs; leave out -o")
    if output and output.suffix.lower() != ".lore":
        raise InputError.at(place, "a classifier is saved as specs; end its name in .lore")
    guard().claim(output, Kind.CLASSIFIER)
    result = api.classify(inputs, test or None, saved=saved, **vars(options), **vars(reading))
    if output and not result.complete:
        message = "this was not written, since a class has no formula"
        caller().tell([Problem(message, place, Severity.WARNING)])
    elif output and not caller().interrupted:
        save_learned(result, output)
    present(result, outline(result), classified_json, json, html, inputs)
    raise typer.Exit(Status.DONE if result.complete else Status.NO)
