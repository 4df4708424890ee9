"""Reading test traces so that their events mean what they did in training."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tracelore.deadline import Progress, no_progress
from tracelore.files import write_text
from tracelore.model.log import Log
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
    if not training.templates:
        return _with_or_without_labels(sources, options, progress)
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "templates.toml"))
        write_text(path, _templates_text(training, options))
        log = _with_or_without_labels(sources, replace(options, templates=path), progress)
    notes = (replace(n, message=n.message.replace(path, "the training logs")) for n in log.notes)
    return replace(log, notes=tuple(notes))


def _with_or_without_labels(sources: Sequence[str], options: ReadOptions, report: Progress) -> Log:
    try:
        return load(sources, options, report)
    except InputError as error:
        if options.label is None or not _is_about_missing_labels(error, options.label):
            raise
    message = f"the test traces are read without the column {quote(options.label)}"
    log = load(sources, replace(options, label=None), report)
    return log.with_notes(Problem(message, severity=Severity.NOTE))


def _is_about_missing_labels(error: InputError, column: str) -> bool:
    return f'no column "{column}"' in str(error) or str(error).startswith("--label is for")


def _templates_text(training: Log, options: ReadOptions) -> str:
    from tracelore.traces.rawlogs.templates import Template, read_templates, templates_text

    saved = read_templates(options.templates) if options.templates else []
    found = [Template(name, text) for name, text in training.templates.items()]
    return templates_text(list(dict.fromkeys(saved + found)))
