"""Reading test traces so that their events mean what they did in training."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from tracelore.deadline import Progress, no_progress
from tracelore.model.log import Log
from tracelore.model.reading import Reading
from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError, Problem, Severity


def require_plain_labels(options: ReadOptions) -> None:
    if options.positive:
        raise InputError.because("each label is a class of its own here; for --positive, use learn")


def load_test(
    sources: Sequence[str], options: ReadOptions, training: Log, progress: Progress = no_progress
) -> Log:
    """With the options that read `training`, but the label column may be missing."""
    options = replace(options, negative=(), save_templates=None)
    return _with_or_without_labels(sources, options, training.reading, progress)


def _with_or_without_labels(
    sources: Sequence[str], options: ReadOptions, saved: Reading, report: Progress
) -> Log:
    try:
        return load(sources, options, report, saved=saved)
    except InputError as error:
        if options.label is None or not _is_about_missing_labels(error, options.label):
            raise
    message = f"the test traces are read without the column {quote(options.label)}"
    log = load(sources, replace(options, label=None), report, saved=saved)
    return log.with_notes(Problem(message, severity=Severity.NOTE))


def _is_about_missing_labels(error: InputError, column: str) -> bool:
    return f'no column "{column}"' in str(error) or str(error).startswith("--label is for")
