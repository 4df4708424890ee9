"""The open cases and slices, and how time, idleness and want of room end them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from heapq import nsmallest

from tracelore.logic.monitoring.clocks import Clock
from tracelore.logic.monitoring.reports import Report
from tracelore.logic.monitoring.routing import Cell, Router, bindings
from tracelore.logic.monitoring.watch import Record, Watch
from tracelore.logic.options import MonitorOptions
from tracelore_grammar.durations import read_duration
from tracelore_grammar.source import InputError

# Up to some 20 MB of slices are all kept, so that a key which comes back counts as one slice.
SLICES_BEFORE_FREEING = 50_000
# Finding the idlest slices takes a look at all, so this share of them goes at once.
SHARE_DROPPED = 0.1


class Lives:
    def __init__(self, whole: Watch, routers: dict[Watch, Router], options: MonitorOptions) -> None:
        self._whole, self._routers, self._most = whole, routers, options.max_slices
        self.cases: dict[str, Record] = {}
        self.idle = None if options.idle is None else _duration(options.idle)
        self.free_at = min(SLICES_BEFORE_FREEING, options.max_slices)
        """With more slices than this under some keys, it is time to `free` them."""
        self.dropped = 0

    def close(self, case: str) -> list[Report]:
        reports = self._whole.close(self.cases.pop(case)) if case in self.cases else []
        for watch, router in self._routers.items():
            reports += router.end((case, *[""] * len(watch.per)))
        return reports

    def records(self) -> dict[Watch, Collection[Record]]:
        cases = {} if self._whole.is_empty else {self._whole: self.cases.values()}
        return {**cases, **{w: router.slices.values() for w, router in self._routers.items()}}

    def end_idle(
        self, case: str, keys: list[tuple[Router, tuple[Cell, ...]]], time: int
    ) -> Iterator[Report]:
        """A step's own time shows that its case or slice was idle, even if the clock lags."""
        if case in self.cases:
            yield from self._pass_time(self._whole, self.cases[case], time)
        for router, cells in keys:
            for binding in bindings(case, cells):
                if binding in router.slices:
                    yield from self._pass_time(router.watch, router.slices[binding], time)

    def set_alarm(self, clock: Clock, watch: Watch, record: Record) -> None:
        due = watch.due(record)
        if due is None and self.idle is not None and self._may_be_idle(watch, record):
            due = record.time + self.idle
        clock.set(due, watch, record)

    def ring(self, clock: Clock, later: int = 0) -> Iterator[Report]:
        for due, watch, record in clock.ringing(later):
            yield from self._pass_time(watch, record, due + 1)
            if self._is_open(watch, record):
                self.set_alarm(clock, watch, record)

    def _pass_time(self, watch: Watch, record: Record, now: int) -> Iterator[Report]:
        """A deadline that is still to come keeps a case from being idle."""
        while (due := watch.due(record)) is not None and due < now:
            yield from watch.wait(record, due + 1)
        if due is None and self.idle is not None and record.time + self.idle < now:
            if watch.per:
                yield from self._routers[watch].end(record.binding)
            elif self._may_be_idle(watch, record):
                self.forget(watch, record)
                yield from watch.close(record)
                for router in self._routers.values():
                    router.forget_steps(record.binding[0])

    def _may_be_idle(self, watch: Watch, record: Record) -> bool:
        """A stream that is one case, and is sliced by keys, goes on after any pause."""
        return bool(watch.per or record.binding[0]) or not self._routers

    def _is_open(self, watch: Watch, record: Record) -> bool:
        if watch.per:
            return self._routers[watch].slices.get(record.binding) is record
        return self.cases.get(record.binding[0]) is record

    def forget(self, watch: Watch, record: Record) -> None:
        if watch.per:
            self._routers[watch].forget(record)
        else:
            del self.cases[record.binding[0]]

    def free(self, router: Router, now: int) -> list[Report]:
        """Forget the finished slices and, if there are still too many, the idlest."""
        watch, most = router.watch, self._most
        for record in router.finished(now):
            router.forget(record)
            watch.drop(record, quietly=True)
        reports = []
        if len(router.slices) > most:
            count = len(router.slices) - int(most * (1 - SHARE_DROPPED))
            for record in nsmallest(count, router.slices.values(), lambda r: (r.line, r.step)):
                router.forget(record)
                reports += watch.drop(record)
            self.dropped += count
        largest = max(len(own.slices) for own in self._routers.values())
        self.free_at = min(max(SLICES_BEFORE_FREEING, 2 * largest), most)
        return reports


def _duration(text: str) -> int:
    if (duration := read_duration(text)) is None:
        raise InputError.because(f'idle must be a time with its unit, as in 5m, not "{text}"')
    return duration
