"""`tracelore classify`."""

from pathlib import Path
from typing import Annotated

import typer

from tracelore.learning.classification.options import ClassifyOptions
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
    from tracelore.files import write_text
    from tracelore.learning.classification.inputs import load_test, require_plain_labels
    from tracelore.learning.classification.learner import ClassLearner, apply_classifier
    from tracelore.learning.classification.rules import Classifier
    from tracelore.views.json.classify import classified_json
    from tracelore_cli.inputs import read_inputs
    from tracelore_cli.pages import save_page
    from tracelore_cli.reports.classify import show_classified
    from tracelore_cli.terminal import interruptible, progress, show_json, show_problems

    if saved and (test or output or options.folds or options.holdout):
        raise InputError.because(
            "--saved only labels the inputs; leave out --test, -o, --folds and --holdout"
        )
    require_plain_labels(reading)
    if output:
        _require_replaceable(output)
    log, tested = read_inputs(inputs, reading), None
    if test:
        with progress() as report:
            tested = load_test(test, reading, log, report)
        show_problems(tested.notes)
    options = options.with_scoring(len(log), tested=bool(test))
    with interruptible() as deadline:
        if saved:
            from tracelore.traces.specs import load_specs

            classifier = Classifier.of(load_specs(saved), saved)
            result = apply_classifier(classifier, log, abstain=options.abstain)
        else:
            with progress() as report:
                result = ClassLearner(log, options, tested).learn(deadline, report)
        show_problems(result.notes)
        if json:
            show_json(classified_json(result))
        else:
            show_classified(result)
        save_page(html, result, inputs)
    if not result.complete:
        if output:
            message = "this was not written, since a class has no formula"
            show_problems([Problem(message, Place(str(output)), Severity.WARNING)])
        raise typer.Exit(Status.NO)
    if output:
        write_text(output, result.text)


def _require_replaceable(path: Path) -> None:
    """A slip of the hand must not cost the user a file of traces."""
    from tracelore.traces.text import read_text
    from tracelore_grammar.parser import parse_document
    from tracelore_grammar.syntax import SpecLine

    if path.suffix.lower() != ".lore":
        raise InputError.at(
            Place(str(path)), "a classifier is saved as specs; end its name in .lore"
        )
    if path.is_file():
        document = parse_document(read_text(str(path)))
        statements = [block.statement for block in document.blocks if block.statement]
        if document.problems or not all(
            isinstance(s, SpecLine) and s.class_name for s in statements
        ):
            message = "this file holds more than a classifier; give another name, or delete it"
            raise InputError.at(Place(str(path)), message)
