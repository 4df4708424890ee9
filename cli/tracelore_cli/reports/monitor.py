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
from tracelore.logic.monitor import Monitor
from tracelore.logic.monitoring.reports import ClassReport, EventReport, Report, SpecReport
from tracelore.model.slicing import write_key
from tracelore.model.spec import Spec
from tracelore.views.reports.monitor import summary
from tracelore_cli.drawing import draw
from tracelore_cli.terminal import line, out, text
from tracelore_grammar.names import escape_unprintable, quote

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
        shown = map(self._worth_a_line, monitor.specs)
        monitor.report_only([{Verdict.VIOLATED} if violations_only else own for own in shown])
        self._held: list[str] = []
        self._ending = cache(self._spec_ending)

    def write(self, reports: Iterable[Report]) -> None:
        """None is held back once it returns."""
        held, opening, ending = self._held, self._opening, self._ending
        # A case's reports come in a row, and open alike.
        last_case, last_step, opened = "", -1, ""
        for report in reports:
            if type(report) is SpecReport:
                case, step, spec, verdict, key, _, trigger, _ = report
                if case is not last_case or step != last_step or key or not case:
                    last_case, last_step, opened = "" if key else case, step, opening(report)
                said = ending(spec, verdict)
                held.append(opened + (self._with_trigger(said, report) if trigger else said))
            elif isinstance(report, ClassReport):
                held.append(opening(report) + self._class_ending(report))
            elif isinstance(report, EventReport):
                held.append(opening(report) + self._event_ending(report))
            if len(held) > LINES_HELD:
                self.flush()
        self.flush()

    def flush(self) -> None:
        sys.stdout.write("".join(self._held))
        sys.stdout.flush()
        self._held.clear()

    def close(self) -> None:
        self.flush()

    def _worth_a_line(self, spec: Spec) -> set[Verdict]:
        return set(Verdict)

    @abstractmethod
    def _opening(self, report: Report) -> str: ...

    @abstractmethod
    def _spec_ending(self, spec: int, verdict: Verdict) -> str: ...

    @abstractmethod
    def _with_trigger(self, ending: str, report: SpecReport) -> str: ...

    @abstractmethod
    def _class_ending(self, report: ClassReport) -> str: ...

    @abstractmethod
    def _event_ending(self, report: EventReport) -> str: ...


class TextWriter(_Writer):
    def close(self) -> None:
        """A summary is worth its lines only where it says more than the reports did."""
        super().close()
        specs, tallies = self._monitor.specs, self._monitor.tallies()
        if any(
            t.total() > (0 if s.per or s.window else 1) for s, t in zip(specs, tallies, strict=True)
        ):
            line()
            draw(summary(self._monitor))

    def _worth_a_line(self, spec: Spec) -> set[Verdict]:
        """Slices and mined rules are many, and the summary counts those that hold."""
        is_brief = (spec.per or spec.window) and not self._monitor.options.changes
        return {verdict for verdict in Verdict if not (is_brief and verdict.holds)}

    def _opening(self, report: Report) -> str:
        if report.case and not report.key:
            return f"{escape_unprintable(report.case)} step {report.step}: "
        subject, step = report.case, f"step {report.step}"
        if report.key:
            subject = f"{subject} {write_key(dict(report.key))}".lstrip()
        if report.key or (not subject and report.line not in (0, report.step)):
            step += f" (line {report.line})"
        return f"{escape_unprintable(subject)} {step}: " if subject else f"{step}: "

    def _spec_ending(self, spec: int, verdict: Verdict) -> str:
        mark, style = MARKS[verdict]
        title = text(self._monitor.specs[spec].title, "formula")
        with out.capture() as captured:
            line(Text(f"{mark} {verdict.value}", style), "  ", title)
        return captured.get()

    def _with_trigger(self, ending: str, report: SpecReport) -> str:
        step, line = report.trigger or (0, 0)
        again = "again, " * report.again
        return f"{ending.rstrip()}  ({again}triggered at step {step}, line {line})\n"

    def _event_ending(self, report: EventReport) -> str:
        remedy = "add it to the spec file's props, or give --allow-new"
        return f"✗ {escape_unprintable(quote(report.event))} was never seen before; {remedy}\n"

    def _class_ending(self, report: ClassReport) -> str:
        possible = ", ".join(report.possible) or "no class"
        matching = f" (matching now: {', '.join(report.matching)})" if report.matching else ""
        return escape_unprintable(f"possible: {possible}{matching}") + "\n"


class JsonLinesWriter(_Writer):
    def _opening(self, report: Report) -> str:
        key = (
            f'"key": {json.dumps(dict(report.key))}, "line": {report.line}, ' if report.key else ""
        )
        return f'{{"case": {json.dumps(report.case)}, "step": {report.step}, {key}'

    def _spec_ending(self, spec: int, verdict: Verdict) -> str:
        return _rest({"spec": self._monitor.specs[spec].title, "verdict": verdict.value})

    def _with_trigger(self, ending: str, report: SpecReport) -> str:
        trigger = report.trigger and report.trigger._asdict()
        return ending[:-2] + ", " + _rest({"trigger": trigger, "again": report.again})

    def _event_ending(self, report: EventReport) -> str:
        return _rest({"new_event": report.event})

    def _class_ending(self, report: ClassReport) -> str:
        return _rest({"possible": report.possible, "matching": report.matching})


class JsonWriter(JsonLinesWriter):
    """One document, written as it grows."""

    def __init__(self, monitor: Monitor, violations_only: bool) -> None:
        super().__init__(monitor, violations_only)
        sys.stdout.write('{"reports": [\n')
        self._separator = " "

    def flush(self) -> None:
        if self._held:
            self._held[:] = [self._separator + ",".join(self._held)]
            self._separator = ","
        super().flush()

    def close(self) -> None:
        summary = [
            {"spec": spec.title, "formula": str(spec.formula), "per": spec.per}
            | {verdict.value.replace(" ", "_"): tally[verdict] for verdict in Verdict}
            for spec, tally in zip(self._monitor.specs, self._monitor.tallies(), strict=False)
        ]
        new, dropped = sorted(self._monitor.names.new_events), self._monitor.dropped
        super().close()
        print("], " + _rest({"specs": summary, "new_events": new, "dropped": dropped}), end="")


def _rest(members: dict[str, Any]) -> str:
    """The end of an object that has already been opened."""
    return json.dumps(members)[1:] + "\n"
