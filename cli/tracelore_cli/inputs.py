"""Reading a command's inputs."""

from __future__ import annotations

from collections.abc import Sequence

from tracelore.model.log import Log
from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions
from tracelore_cli.terminal import progress, show_problems


def read_inputs(inputs: Sequence[str], options: ReadOptions) -> Log:
    """Load with a progress bar, and show the readers' notes on standard error."""
    with progress() as report:
        log = load(inputs, options, report)
    show_problems(log.notes)
    return log
