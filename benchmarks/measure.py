"""Timing whole processes, and printing the tables. Needs a POSIX system."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TRACELORE = [str(Path(sys.executable).with_name("tracelore"))]


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    status: int
    timed_out: bool
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


def run_process(command: Sequence[object], *, timeout: float = 120, **settings: Any) -> Run:
    """Run to the end or the timeout. `settings` go to `subprocess.Popen`."""
    settings.setdefault("stdin", subprocess.DEVNULL)
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        settings.setdefault("stdout", out)
        process = subprocess.Popen(
            list(map(str, command)), stderr=err, start_new_session=True, **settings
        )
        timer = threading.Timer(timeout, _kill_group, [process.pid])
        timer.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        finally:
            timer.cancel()
            _kill_group(process.pid)
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        return Run(
            seconds=seconds,
            cpu_seconds=usage.ru_utime + usage.ru_stime,
            megabytes=usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
            status=process.returncode,
            timed_out=seconds >= timeout,
            stdout=out.read().decode(errors="replace"),
            stderr=err.read().decode(errors="replace"),
        )


def median_run(command: Sequence[object], *, repeats: int = 3, **settings: Any) -> Run:
    runs = sorted((run_process(command, **settings) for _ in range(repeats)), key=_seconds)
    return runs[len(runs) // 2]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they come."""
    print("|", " | ".join(header), "|")
    print("|" + "---|" * len(header))
    for row in rows:
        print("|", " | ".join(map(_cell, row)), "|", flush=True)
    print()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}"
    return "" if value is None else str(value).replace("|", "\\|")


def _seconds(run: Run) -> float:
    return run.seconds


def _kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
