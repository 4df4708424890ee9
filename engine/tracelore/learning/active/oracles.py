"""Who answers the questions of active learning, when it is not a person."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass

from tracelore.learning.active.options import CommandOptions
from tracelore.logic.evaluation import Evaluator
from tracelore.model.log import Log, Trace
from tracelore_grammar.formula import Formula
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError, Place

Oracle = Callable[[Trace], bool | None]
"""Says whether a trace is good, or None to skip it."""

_PRINTED_ANSWERS: dict[str, bool | None] = {
    **dict.fromkeys(["yes", "y", "true", "+"], True),
    **dict.fromkeys(["no", "n", "false", "-"], False),
    **dict.fromkeys(["skip", "?"], None),
}
_STATUS_ANSWERS = {0: True, 1: False, 125: None}
_MOST_QUOTED = 200


def holds(formula: Formula, trace: Trace) -> bool:
    return bool(Evaluator(Log.of([trace])).verdicts(formula)[0])


@dataclass(frozen=True)
class CommandOracle:
    """Runs a shell command for each trace, which it gets on standard input and nowhere else.

    Most programs that crash exit with 1, so that status means no only if nothing was printed.
    """

    command: str
    options: CommandOptions

    def __call__(self, trace: Trace) -> bool | None:
        status, printed, complaint = self._run(trace)
        answer = _last_line(printed)
        if answer.casefold() in _PRINTED_ANSWERS and status in _STATUS_ANSWERS:
            return _PRINTED_ANSWERS[answer.casefold()]
        if status not in _STATUS_ANSWERS or (status and complaint.strip()):
            said = f", saying {quote(_last_line(complaint))}" if complaint.strip() else ""
            raise _fault(trace, f"failed with status {status}{said}")
        if answer:
            raise _fault(trace, f"printed {quote(answer)}")
        return _STATUS_ANSWERS[status]

    def _run(self, trace: Trace) -> tuple[int, str, str]:
        with subprocess.Popen(
            self.command,
            shell=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            seconds = self.options.oracle_timeout
            try:
                printed, complaint = process.communicate(self._text(trace) + "\n", seconds)
            except subprocess.TimeoutExpired:
                _kill(process)
                remedy = "raise --oracle-timeout if it needs longer"
                raise _fault(trace, f"gave no answer in {seconds:g} s", remedy) from None
            except KeyboardInterrupt:
                _kill(process)
                raise
        return process.returncode, printed, complaint

    def _text(self, trace: Trace) -> str:
        if self.options.oracle_format == "lore":
            return f"+ {trace}"
        return json.dumps([sorted(state) for state in trace.states], ensure_ascii=False)


def _kill(process: subprocess.Popen[str]) -> None:
    if sys.platform == "win32":
        # The command is a child of the shell, and would hold its pipes open.
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()[:_MOST_QUOTED]


def _fault(
    trace: Trace,
    what: str,
    remedy: str = "it must print yes, no or skip, or exit silently with 0, 1 or 125",
) -> InputError:
    return InputError.at(Place("--oracle"), f"on the trace {trace}, the command {what}; {remedy}")
