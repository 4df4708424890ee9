"""Starting to learn by asking: from examples, and from the answers of an earlier run."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from tracelore.learning.active.learner import ActiveLearner
from tracelore.learning.active.options import ActiveOptions
from tracelore.learning.active.questions import has_one_event_a_step
from tracelore.model.building import join
from tracelore.outputs import guard
from tracelore.queries.reading import read_log
from tracelore.traces.given_specs import split_names
from tracelore.traces.journal import Journal
from tracelore.traces.options import ReadOptions
from tracelore_grammar.declarations import declared_propositions
from tracelore_grammar.parser import parse_document


def propositions_in(text: str) -> list[str]:
    """As a `props` line has them, so that `on(a, b)` is one; else any text between commas."""
    document = parse_document(f"props {text}")
    return split_names(text) if document.problems else declared_propositions(document)


def resumed(
    names: list[str],
    options: ActiveOptions,
    inputs: list[str],
    reading: ReadOptions,
    output: Path | None,
) -> ActiveLearner:
    # It is only added to, and no other output may replace it.
    guard().protect(filter(None, [output]))
    journal = None if output is None else Journal(output)
    others = [name for name in inputs if not output or Path(name).resolve() != output.resolve()]
    if len(others) < len(inputs) and output and not output.exists():
        others = inputs
    log = read_log(others, (), reading) if others or reading.negative else None
    given = join([part for part in (log, journal.log if journal else None) if part is not None])
    if not names and has_one_event_a_step(given):
        options = replace(options, one_event=True)
    return ActiveLearner(names, options, log=log, journal=journal)
