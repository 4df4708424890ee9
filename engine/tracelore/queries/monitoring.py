"""Monitoring a stream: it joins the reader, the monitor and the clock."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import IO

from tracelore.logic.monitor import Monitor
from tracelore.logic.monitoring.reports import Report
from tracelore.logic.options import MonitorOptions
from tracelore.logic.resets import reset_of, spec_under_reset
from tracelore.model.arrivals import Arrivals
from tracelore.model.reading import Reading
from tracelore.model.spec import SpecFile
from tracelore.queries.caller import caller
from tracelore.traces.saved_reading import options_under, settings_of
from tracelore.traces.streams.chunks import chunks_of
from tracelore.traces.streams.options import StreamOptions
from tracelore.traces.streams.reading import StreamReader
from tracelore_grammar.durations import SECOND
from tracelore_grammar.source import Problem, Severity

# With --live, a deadline is reported at most this many seconds after it has passed.
TICK_SECONDS = 0.05
# A stream may never end, so names that are still missing after these steps get a warning.
STEPS_BEFORE_DOUBTING = 1000


class Monitoring:
    def __init__(
        self,
        rules: SpecFile,
        options: MonitorOptions,
        stream: StreamOptions,
        *,
        props: Iterable[str] = (),
        allow_new: bool = False,
    ) -> None:
        reset = reset_of(Reading(settings_of(options_under(rules.reading, stream.for_files()))))
        self.monitor = Monitor(
            [spec_under_reset(spec, reset) for spec in rules.specs],
            options,
            declared=(*rules.declared, *props),
            allow_new=allow_new or not rules.declared,
        )
        self._reader = StreamReader(stream, rules, timed=self.monitor.needs_times)
        self._live = stream.live
        self._told: set[Problem] = set()

    def chunks_of(self, stream: IO[bytes]) -> Iterator[bytes]:
        return chunks_of(stream, TICK_SECONDS if self._live else None)

    def follow(
        self, chunks: Iterable[bytes], *, complete: bool = False
    ) -> Iterator[Iterable[Report]]:
        """The reports of each batch. Show them all before asking for the next, which may wait."""
        monitor, waited = self.monitor, 0
        for chunk in chunks:
            now, before = time.monotonic_ns(), monitor.steps
            yield self._take(self._reader.read(chunk) if chunk else (), now)
            self._tell(monitor.faults())
            if self._live and now - waited >= TICK_SECONDS * SECOND:
                yield monitor.wait(waited := now)
            if 0 < before < STEPS_BEFORE_DOUBTING <= monitor.steps:
                self._tell(replace(p, severity=Severity.WARNING) for p in monitor.names.problems())
        yield self._take(self._reader.rest(), time.monotonic_ns())
        yield monitor.finish(complete=complete)

    def conclude(self) -> None:
        """Tell what the whole stream has shown of the input and the specs."""
        self._tell([*self._reader.notes(final=True), *self.monitor.faults()])
        self._tell(self.monitor.problems())

    @property
    def bad_input(self) -> bool:
        return any(problem.is_error for problem in self._told)

    @property
    def passed(self) -> bool:
        return not (self.monitor.broken() or self.monitor.names.new_events or self.bad_input)

    def _take(self, batches: Iterable[Arrivals], now: int) -> Iterable[Report]:
        return chain.from_iterable(self.monitor.take(self._noted(b, now), now) for b in batches)

    def _noted(self, arrivals: Arrivals, now: int) -> Arrivals:
        self._tell(self._reader.notes())
        if self._live and arrivals.times is None:
            return replace(arrivals, times=[now] * len(arrivals), own_clocks=False)
        return arrivals

    def _tell(self, problems: Iterable[Problem]) -> None:
        if new := [problem for problem in problems if problem not in self._told]:
            self._told.update(new)
            caller().tell(new)
