"""How each command grows with its input, and how it compares with an earlier release.

python -m benchmarks.scaling [--through WAY...] [--only REGEX] [--scale FACTOR]
python -m benchmarks.scaling --release PATH [--shared DATA] [--repeats N]

Each job runs at a usual size and at ten times that, along one dimension, through the command line,
Python and the server. Growth is that of the CPU seconds beyond start-up, and over 12 is flagged.
With `--release`, the `tracelore` command of another installation, the table has the ratios on large
inputs instead.
"""

from __future__ import annotations

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from benchmarks.measure import TRACELORE, Run, print_table, run_process
from benchmarks.scaling_ways import COMMANDS

WAYS = {"cli": TRACELORE} | {
    way: [sys.executable, "-m", "benchmarks.scaling_ways", way] for way in COMMANDS
}
MOST_GROWTH = 12
LEAST_SECONDS = 0.1  # less work than this is lost in the noise of start-up
TIMEOUT = 300
_SMALLEST = dict.fromkeys(("events", "spans", "lines"), 100) | dict.fromkeys(
    ("traces", "files", "specs", "plans", "parts"), 5
)


@dataclass(frozen=True)
class Job:
    title: str
    command: str
    """Its words in capitals name writers of `scaling_inputs`, and `<` is standard input."""
    dimension: str
    size: int
    fixed: Mapping[str, int] = field(default_factory=dict)
    target: float | None = None
    """How many times faster than the release it should be."""


def _with(flags: str, command: str) -> str:
    words, pipe, piped = command.partition(" < ")
    return f"{words} {flags}{pipe}{piped}"


_MINE, _CHECK = "mine TABLE", "check TABLE --spec SPECS"
_MONITOR, _LEARN = "monitor SPECS --format csv < TABLE", "learn LABELLED"
GROWTH = (
    Job("inspect, JSON lines", "inspect JSON_LINES", "events", 30_000, {"nested": 1}),
    # Up to 20,000 spans need no polars, and loading it at one size alone would look like growth.
    Job("inspect, OTLP", "inspect OTLP", "spans", 30_000),
    Job("inspect, Zipkin", "inspect ZIPKIN", "spans", 30_000),
    Job("mine, a raw log", "mine RAW_LINES", "lines", 20_000),
    Job("mine, a raw log with no cases", "mine MESSAGES", "kinds", 100, {"lines": 50_000}),
    Job("inspect, 1,000 sparse keys", "inspect JSON_LINES", "events", 20_000, {"sparse": 1000}),
    Job("inspect, JSON lines", "inspect JSON_LINES", "sparse", 200, {"events": 30_000}),
    Job("inspect, CSV", "inspect SMALL_FILES", "files", 500),
    Job("inspect, CSV", "inspect TABLE", "attributes", 20),
    *(
        Job(command.split()[0], command, dimension, size, {"specs": 20})
        for command in (_MINE, _CHECK, _MONITOR)
        for dimension, size in (("traces", 2000), ("length", 20), ("kinds", 100))
    ),
    Job("mine", _MINE, "attributes", 10),
    Job("check", _CHECK, "attributes", 10, {"specs": 20}),
    Job("monitor", _MONITOR, "attributes", 10, {"specs": 20}),
    Job("mine", "mine SMALL_FILES", "files", 300),
    Job("check", "check SMALL_FILES --spec SPECS", "files", 300, {"specs": 20}),
    Job("mine --html", f"{_MINE} --html out.html", "traces", 2000),
    Job("check --html", f"{_CHECK} --html out.html", "traces", 1000, {"specs": 20}),
    Job("check", _CHECK, "specs", 100),
    *(
        Job(f"{command.split()[0]} --per", _with("--per item", command), "keys", 50, fixed)
        for command in (_MINE, _CHECK, _MONITOR)
        for fixed in [{"specs": 20, "traces": 20, "length": 2000}]
    ),
    Job("check --json", f"{_CHECK} --json", "specs", 100),
    Job("monitor", _MONITOR, "specs", 100, {"kinds": 100}),
    Job("convert to XES", "convert TABLE --output out.xes", "traces", 500),
    Job("convert to .lore", "convert TABLE --output out.lore", "traces", 2000),
    Job("run", "run DOCUMENT", "traces", 1000),
    Job("run", "run DOCUMENT", "specs", 50),
    Job("fmt", "fmt DOCUMENT --check", "traces", 1000),
    Job("fmt", "fmt DOCUMENT --check", "specs", 200),
    Job("explain", "explain FORMULA", "parts", 20),
    Job("active", "active --target 'G(p0 -> F p1)' --props NAMES", "kinds", 3),
    Job("classify", "classify CLASSES", "traces", 1000),
    Job("classify", "classify CLASSES", "length", 20),
    Job("classify", "classify CLASSES", "kinds", 20),
    Job("learn", "learn CLASSES --positive early", "kinds", 20),
    Job("learn", _LEARN, "traces", 1000),
    Job("learn", _LEARN, "length", 100),
    Job("htn", "htn PLANS", "plans", 20),
    Job("htn", "htn PLANS", "wings", 3, {"plans": 20}),
)
AGAINST_RELEASE = (
    Job("raw lines", "inspect RAW_LINES", "lines", 1_000_000, target=8),
    Job("flat JSON lines", "inspect JSON_LINES", "events", 1_000_000, target=3),
    Job("nested JSON lines", "inspect JSON_LINES", "events", 1_000_000, {"nested": 1}, 3),
    Job("OTLP spans", "inspect OTLP", "spans", 1_000_000, target=3),
    Job("Zipkin spans", "inspect ZIPKIN", "spans", 1_000_000, target=3),
    Job("1,000 sparse keys", "inspect JSON_LINES", "events", 100_000, {"sparse": 1000}, 8),
    Job("small CSV files", "inspect SMALL_FILES", "files", 10_000, target=4),
    Job("mine", _MINE, "kinds", 1000, {"traces": 5000}, 4),
    Job("mine", _MINE, "kinds", 3000, {"traces": 5000}),
    Job("mine, a raw log with no cases", "mine MESSAGES", "kinds", 3000, {"lines": 100_000}),
    Job("mine, numeric columns", _MINE, "attributes", 200, target=3),
    Job("check --json", f"{_CHECK} --json", "specs", 2000, {"traces": 4000}, 3),
    Job("monitor", _MONITOR, "specs", 2000, {"kinds": 1000}),
    Job("htn, a larger world", "htn PLANS", "wings", 10, {"plans": 200}, 3),
)
_INPUTS = {
    "TABLE": ("csv", "traces length kinds attributes keys"),
    "SPECS": ("lore", "specs kinds"),
    "JSON_LINES": ("jsonl", "events nested sparse"),
    "OTLP": ("json", "spans"),
    "ZIPKIN": ("json", "spans"),
    "RAW_LINES": ("log", "lines"),
    "MESSAGES": ("log", "lines kinds"),
    "SMALL_FILES": ("d", "files"),
    "DOCUMENT": ("lore", "traces specs"),
    "CLASSES": ("csv", "traces length kinds"),
    "LABELLED": ("trace", "traces length"),
    "PLANS": ("lore", "plans wings"),
}
"""Each writer's suffix, and the sizes that it takes."""
_TEXTS: dict[str, Callable[[Mapping[str, int]], str]] = {
    "FORMULA": lambda sizes: (
        f"G(p0 -> F({' | '.join(f'p{n + 1}' for n in range(sizes['parts']))}))"
    ),
    "NAMES": lambda sizes: ",".join(f"p{n}" for n in range(sizes["kinds"])),
}


class Bench:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.seed = folder, seed
        # Both installations run from compiled modules, even if their folders are read-only.
        self.environment = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "compiled")}
        self.environment["PYTHONPATH"] = str(Path(__file__).parents[1])
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def run(self, program: Sequence[str], job: Job, size: int) -> Run:
        sizes = {**job.fixed, job.dimension: size}
        command, _, piped = job.command.partition(" < ")
        words = [self._input(word, sizes) for word in shlex.split(command)]
        with Path(self._input(piped, sizes) or os.devnull).open("rb") as stdin:
            # Output that was kept would count in every later child's peak.
            settings = {"stdin": stdin, "stdout": subprocess.DEVNULL}
            settings |= {"env": self.environment, "cwd": self.folder}
            return run_process([*program, *words], timeout=TIMEOUT, **settings)

    def start_up(self, program: Sequence[str], job: Job) -> float:
        """The same command on next to nothing. Its first run also compiles what it needs."""
        tiny = Job(job.title, job.command, "kinds", 4, _SMALLEST | _shape_of(job))
        return min(self.run(program, tiny, tiny.size).cpu_seconds for _ in range(2))

    def _input(self, word: str, sizes: Mapping[str, int]) -> str:
        if word not in _INPUTS:
            return _TEXTS[word](sizes) if word in _TEXTS else word
        suffix, taken = _INPUTS[word]
        settings = [f"{name}={sizes[name]}" for name in taken.split() if name in sizes]
        path = self.folder / f"{'-'.join([word.lower(), *settings])}.{suffix}"
        if not path.exists():
            # A process of its own, or its memory would count in every later child's peak.
            writer = [sys.executable, "-m", "benchmarks.scaling_inputs", word.lower(), path]
            seed = [f"seed={self.seed}"] * (word != "RAW_LINES")
            done = run_process([*writer, *settings, *seed], timeout=TIMEOUT, env=self.environment)
            if done.status:
                sys.exit(done.stderr)
        return str(path)


def growth(
    bench: Bench, jobs: Sequence[Job], scale: float, ways: Sequence[str]
) -> Iterator[list[object]]:
    start_ups: dict[tuple[str, str], float] = {}
    for job, way in product(jobs, ways):
        if not _suits(way, job.command):
            continue
        if (way, job.command) not in start_ups:
            start_ups[way, job.command] = bench.start_up(WAYS[way], job)
        size, start_up = _scaled(job, scale), start_ups[way, job.command]
        runs = [bench.run(WAYS[way], job, each) for each in (size, 10 * size)]
        usual, large = (max(run.cpu_seconds - start_up, LEAST_SECONDS) for run in runs)
        flag = _failure(*runs) or (f"over {MOST_GROWTH}" if large > MOST_GROWTH * usual else "")
        figures = *(run.cpu_seconds for run in runs), *(run.megabytes for run in runs)
        yield [job.title, f"{size:,} {job.dimension}", way, *figures, large / usual, flag]


def _suits(way: str, command: str) -> bool:
    is_written_out = bool(re.search("--(json|html|positive)", command))
    return way == "cli" or (
        command.split()[0] in COMMANDS[way] and not (way == "server" and is_written_out)
    )


def ratios(
    bench: Bench, jobs: Sequence[Job], scale: float, release: str, repeats: int
) -> Iterator[list[object]]:
    warmed: set[str] = set()
    for job in jobs:
        for program in ([release], TRACELORE) if job.command not in warmed else ():
            bench.start_up(program, job)
        warmed.add(job.command)
        size = _scaled(job, scale)
        rounds = [[bench.run(p, job, size) for p in ([release], TRACELORE)] for _ in range(repeats)]
        before, now = (
            sorted(runs, key=lambda run: run.cpu_seconds)[repeats // 2]
            for runs in zip(*rounds, strict=True)
        )
        ratio = None if _failure(before, now) else before.cpu_seconds / now.cpu_seconds
        missed = "missed" if ratio and job.target and ratio < job.target else ""
        flag = _failure(now) or (_failure(before) and f"release: {_failure(before)}") or missed
        figures = before.cpu_seconds, now.cpu_seconds, before.megabytes, now.megabytes
        yield [job.title, f"{size:,} {job.dimension}", *figures, ratio, job.target, flag]


def _shape_of(job: Job) -> dict[str, int]:
    """What a command needs of its input, however small."""
    return {"keys": 2} if job.dimension == "keys" else {}


def _scaled(job: Job, scale: float) -> int:
    return max(round(job.size * scale), min(job.size, 20))


def _failure(*runs: Run) -> str:
    """Status 1 says only that a spec was violated."""
    for run in runs:
        if run.timed_out or run.status not in (0, 1) or "Traceback" in run.stderr:
            return "timed out" if run.timed_out else f"failed: {run.stderr.strip()[-80:]!r}"
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", metavar="PATH", help="an earlier `tracelore` command")
    parser.add_argument("--shared", type=Path, help="for the row of BPI 2012")
    parser.add_argument("--only", default="", help="a regex for the titles and dimensions")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the sizes")
    parser.add_argument("--through", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--repeats", type=int, default=1, help="with --release, for a median")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    jobs = list(AGAINST_RELEASE if arguments.release else GROWTH)
    if arguments.release and arguments.shared:
        xes = arguments.shared.resolve() / "data/logs/xes/bpic2012.xes.gz"
        jobs.append(
            Job("BPI 2012 from XES", shlex.join(["inspect", str(xes)]), "log", 1, target=1.8)
        )
    jobs = [job for job in jobs if re.search(arguments.only, f"{job.title} {job.dimension}")]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.seed)
        if arguments.release:
            header = ["job", "size", "release: CPU s", "now", "release: MB", "now", "times faster"]
            release = str(Path(arguments.release).absolute())
            rows = ratios(bench, jobs, arguments.scale, release, arguments.repeats)
            print_table([*header, "target", ""], rows)
        else:
            header = ["job", "usual size", "through", "CPU s", "at ten times", "MB", "at ten times"]
            print_table(
                [*header, "growth", ""], growth(bench, jobs, arguments.scale, arguments.through)
            )


if __name__ == "__main__":
    main()
