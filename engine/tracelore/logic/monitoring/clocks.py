"""How far time is known to have come, and which cases and slices are waiting for it."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from itertools import count

from tracelore.logic.monitoring.watch import Record, Watch
from tracelore.model.log import NO_TIME

_order = count()


class Clock:
    """The time of a whole stream, or of one case if each has its own."""

    __slots__ = ("alarms", "arrived", "latest", "lost", "slack")

    def __init__(self) -> None:
        self.latest = NO_TIME
        self.slack = 0
        """The longest step back so far. Steps may come that late again, so alarms wait for it."""
        self.lost = 0
        """The sum of the steps back, where each counts as a gap of zero."""
        self.arrived = 0
        """When the latest step came, by the monitor's own clock."""
        self.alarms: list[tuple[int, int, Watch, Record]] = []

    def tick(self, time: int, *, steady: bool) -> int:
        """Take a step's recorded time, and return the time to measure with."""
        time += self.lost
        if time >= self.latest:
            self.latest = time
        elif steady:
            self.lost += self.latest - time
            return self.latest
        else:
            self.slack = max(self.slack, self.latest - time)
        return time

    def set(self, due: int | None, watch: Watch, record: Record) -> None:
        """An alarm that is set already rings first, and the later one is set then."""
        if due is not None and (record.alarm is None or due < record.alarm):
            record.alarm = due
            heapq.heappush(self.alarms, (due, next(_order), watch, record))

    def ringing(self, later: int = 0) -> Iterator[tuple[int, Watch, Record]]:
        """The alarms that lie before the latest step's time, or before so much `later`."""
        while self.alarms and self.alarms[0][0] < self.latest - self.slack + later:
            due, _, watch, record = heapq.heappop(self.alarms)
            if record.alarm == due:
                record.alarm = None
                yield due, watch, record
