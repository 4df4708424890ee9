"""The reports of `tracelore monitor`. There may be millions, so each is a few joined strings."""

from __future__ import annotations

import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache
from typing import Any

from rich.text import Text

from tracelore.logic.automata.dfa import Verdict
from tracelore.logic.monitor import ClassReport, Monitor, Report, SpecReport
from tracelore_cli.terminal import line, out, table, text
from tracelore_grammar.names import escape_unprintable

LINES_HELD = 10_000
MARKS = {
    Verdict.VIOLATED: ("✗", "bad"),
    Verdict.FALSE_SO_FAR: ("?", "unsure"),
    Verdict.TRUE_SO_FAR: ("·", "quiet"),
    Verdict.SATISFIED: ("✓", "good"),
}


class _Writer(ABC):
    def __init__(self, monitor: Monitor, violations_only: bool) -> None:
        self._monitor = monitor
        self._violations_only = violations_only
        self._held: list[str] = []
        self._ending = cache(self._spec_ending)

    def write(self, reports: Iterable[Report]) -> None:
        held, opening, ending = self._held, self._opening, self._ending
        for report in reports:
            if not isinstance(report, SpecReport):
                held.append(opening(report.case, report.step) + self._class_ending(report))
            elif not self._violations_only or report.verdict is Verdict.VIOLATED:
                case, step, spec, verdict = report
                held.append(opening(case, step) + ending(spec, verdict))
            if len(held) > LINES_HELD:
                self.flush()

    def flush(self) -> None:
        sys.stdout.write("".join(self._held))
        sys.stdout.flush()
        self._held.clear()

    def close(self) -> None:
        self.flush()

    @abstractmethod
    def _opening(self, case: str, step: int) -> str: ...

    @abstractmethod
    def _spec_ending(self, spec: int, verdict: Verdict) -> str: ...

    @abstractmethod
    def _class_ending(self, report: ClassReport) -> str: ...


class TextWriter(_Writer):
    def close(self) -> None:
        """A summary is worth its lines only where there are several cases."""
        super().close()
        specs, tallies = self._monitor.specs, self._monitor.tallies()
        if specs and tallies[0].total() > 1:
            verdicts = [verdict.value for verdict in Verdict]
            rows = table("spec", *verdicts, numeric=verdicts)
            for spec, tally in zip(specs, tallies, strict=False):
                rows.add_row(text(spec.title, "formula"), *(f"{tally[v]:,}" for v in Verdict))
            line()
            out.print(rows)

    def _opening(self, case: str, step: int) -> str:
        return f"{escape_unprintable(case)} step {step}: " if case else f"step {step}: "

    def _spec_ending(self, spec: int, verdict: Verdict) -> str:
        mark, style = MARKS[verdict]
        title = text(self._monitor.specs[spec].title, "formula")
        with out.capture() as captured:
            line(Text(f"{mark} {verdict.value}", style), "  ", title)
        return captured.get()

    def _class_ending(self, report: ClassReport) -> str:
        possible = ", ".join(report.possible) or "no class"
        matching = f" (matching now: {', '.join(report.matching)})" if report.matching else ""
        return escape_unprintable(f"possible: {possible}{matching}") + "\n"


class JsonLinesWriter(_Writer):
    def _opening(self, case: str, step: int) -> str:
        return f'{{"case": {json.dumps(case)}, "step": {step}, '

    def _spec_ending(self, spec: int, verdict: Verdict) -> str:
        return _rest({"spec": self._monitor.specs[spec].title, "verdict": verdict.value})

    def _class_ending(self, report: ClassReport) -> str:
        return _rest({"possible": report.possible, "matching": report.matching})


class JsonWriter(JsonLinesWriter):
    """One document, written as it grows."""

    def __init__(self, monitor: Monitor, violations_only: bool) -> None:
        super().__init__(monitor, violations_only)
        self._held.append('{"reports": [\n')
        self._separator = " "

    def close(self) -> None:
        summary = [
            {"spec": spec.title, "formula": str(spec.formula)}
            | {verdict.value.replace(" ", "_"): tally[verdict] for verdict in Verdict}
            for spec, tally in zip(self._monitor.specs, self._monitor.tallies(), strict=False)
        ]
        self._held.append("], " + _rest({"specs": summary}))
        super().close()

    def _opening(self, case: str, step: int) -> str:
        separator, self._separator = self._separator, ","
        return separator + super()._opening(case, step)


def _rest(members: dict[str, Any]) -> str:
    """The end of an object that has already been opened."""
    return json.dumps(members)[1:] + "\n"
