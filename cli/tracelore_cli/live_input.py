"""Standard input, for a command that answers while it reads."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable
from typing import Any, TextIO, cast


def live_lines(before_waiting: Callable[[], None]) -> TextIO:
    """Calls back before each read, so that output can be batched and yet never held back."""
    return io.TextIOWrapper(io.BufferedReader(_Announced(before_waiting)), encoding="utf-8-sig")


class _Announced(io.RawIOBase):
    def __init__(self, before_waiting: Callable[[], None]) -> None:
        self._before_waiting = before_waiting

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._before_waiting()
        return cast(io.BufferedReader, sys.stdin.buffer).readinto1(buffer)
