"""The one way in which long computations are limited, stopped and watched."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Told the stage of work, the units done, and the units in all if that is known."""


def no_progress(stage: str, done: int, total: int | None) -> None:
    """The default `Progress`."""


class Deadline:
    """Passes after `seconds`, when cancelled from any thread, or when its parent passes."""

    def __init__(self, seconds: float = math.inf, *, parent: Deadline | None = None) -> None:
        self._started = time.monotonic()
        self._end = self._started + seconds
        self._parent = parent
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True

    @property
    def cancelled(self) -> bool:
        return self._cancelled or (self._parent is not None and self._parent.cancelled)

    def remaining(self) -> float:
        own = 0.0 if self._cancelled else max(0.0, self._end - time.monotonic())
        return own if self._parent is None else min(own, self._parent.remaining())

    def passed(self) -> bool:
        return self.remaining() == 0

    def elapsed(self) -> float:
        return time.monotonic() - self._started
