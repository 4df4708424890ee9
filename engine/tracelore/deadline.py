"""The one way in which long computations are limited, stopped and watched."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[str, int, int | None], None]
"""Told the stage of work, the units done, and the units in all if that is known."""


def no_progress(stage: str, done: int, total: int | None) -> None:
    """The default `Progress`."""


class _Clock:
    """The time that counts against deadlines."""

    def __init__(self) -> None:
        self._lock, self._holders = threading.Lock(), 0
        # The seconds that were left out, and the reading while it stands. Readers take no lock.
        self._state: tuple[float, float | None] = 0.0, None

    def now(self) -> float:
        left_out, standing_at = self._state
        return time.monotonic() - left_out if standing_at is None else standing_at

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """For what only the first run after installing does, so that it gets as far as others."""
        with self._lock:
            self._holders += 1
            self._state = 0.0, self.now()
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._state = time.monotonic() - self.now(), None


CLOCK = _Clock()


class Deadline:
    """Passes after `seconds`, when cancelled from any thread, or when its parent passes."""

    def __init__(self, seconds: float = math.inf, *, parent: Deadline | None = None) -> None:
        self._started = time.monotonic()
        self._counted_from = CLOCK.now()
        self._end = self._counted_from + seconds
        self._parent = parent
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True

    @property
    def cancelled(self) -> bool:
        return self._cancelled or (self._parent is not None and self._parent.cancelled)

    def remaining(self) -> float:
        own = 0.0 if self._cancelled else max(0.0, self._end - CLOCK.now())
        return own if self._parent is None else min(own, self._parent.remaining())

    def passed(self) -> bool:
        return self.remaining() == 0

    def spent(self) -> float:
        """The part of `elapsed` that counts against it."""
        return CLOCK.now() - self._counted_from

    def elapsed(self) -> float:
        return time.monotonic() - self._started
