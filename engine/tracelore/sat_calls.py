"""Calls into python-sat that Ctrl-C cannot break."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def shielded(call: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
    """On the main thread, python-sat takes SIGINT for itself and jumps out of the solver."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(call, *arguments, **keywords).result()
