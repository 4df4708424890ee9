"""Checking with bounds beside Reelay, and with keys beside DejaVu.

Timescales generates the traces, and is given as the folder that holds its package. DejaVu is given
as its class path, and needs `java`, `scalac` and `scala` on the PATH. Run the repeats on an idle
machine: ten properties of 10 million steps take about five minutes, and 1.2 GB of disk at a time.
"""

from __future__ import annotations

import argparse
import gzip
import importlib
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import polars as pl

import tracelore
from benchmarks.measure import TRACELORE, Run, median_run, print_table, run_process
from tracelore.logic.checking import check

Row = list[object]

# Timescales is slow, so a long trace repeats a block of this many steps, and then fails.
BLOCK_STEPS = 200_000
_BETWEEN = "(r & !q & O q)"
_RESPONSE = "(s -> O[{a},{b}] p) & !(!s S[>={b}] p)"
PROPERTIES = {
    "AbsentAQ": ("absence_after_q", "O[<={b}] q -> (!p S q)"),
    "AbsentBR": ("absence_before_r", "r -> H[<={b}] !p"),
    "AbsentBQR": ("absence_between_q_and_r", _BETWEEN + " -> (!p S[{a},{b}] q)"),
    "AlwaysAQ": ("always_after_q", "O[<={b}] q -> (p S q)"),
    "AlwaysBR": ("always_before_r", "r -> H[<={b}] p"),
    "AlwaysBQR": ("always_between_q_and_r", _BETWEEN + " -> (p S[{a},{b}] q)"),
    "RecurGLB": ("recurrence_globally", "O[<={b}] p"),
    "RecurBQR": ("recurrence_between_q_and_r", _BETWEEN + " -> (O[<={b}](p | q) S q)"),
    "RespondGLB": ("response_globally", _RESPONSE),
    "RespondBQR": ("response_between_q_and_r", f"{_BETWEEN} -> (({_RESPONSE}) S q)"),
}

FILE_RULE = "G(close -> Y(!close S open))"
DEJAVU_FILE_RULE = "prop file : Forall f . (close(f) -> (Exists m . @ [open(f,m),close(f))))"
# A telemetry error has an argument of its own, so the rover's rule is by no key.
_MARS = (
    "G((CMD_COMPLETE & {c}) -> (Y(!(CMD_COMPLETE & {c} | TLM_TR_ERROR) S (CMD_DISPATCH & {c}))"
    " & O[<={b}s](CMD_DISPATCH & {c})))"
)
_ARM, _MOB = "\"arg == 'ARM_PRM_SETDMP'\"", "\"arg == 'MOB_NAV_PRM_SET'\""
_ARM_ROWS = [1674, 1680, 32618, 32717, 48749]
# Each log's rule, its keys, and the rows at which DejaVu finds it violated.
PUBLISHED = [
    ("msl-50k", _MARS.format(c=_ARM, b=5), "", sorted([*_ARM_ROWS, 38605, 42991])),
    ("msl-50k", _MARS.format(c=_ARM, b=50), "", _ARM_ROWS),
    ("msl-50k", _MARS.format(c=_MOB, b=5), "", [15808]),
    ("msl-50k", _MARS.format(c=_MOB, b=50), "", [15808]),
    ("file", FILE_RULE, "file", [110004]),
    ("access", "G(access -> ((!logout S login) & (!close S open)))", "user,file", [110006]),
    ("locks", "G(sleep -> !(!rel S acq))", "thread,lock", []),
    ("locks", "G(acq -> !Y(!rel S acq))", "lock", []),
    ("locks", "G(rel -> Y(!rel S acq))", "thread,lock", [105001]),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, help="For the published violations.")
    parser.add_argument("--timescales", type=Path, metavar="FOLDER")
    parser.add_argument("--reelay", metavar="PROGRAM", help="Its ryjson.")
    parser.add_argument("--dejavu", metavar="CLASSPATH")
    parser.add_argument("--steps", type=int, default=10_000_000)
    parser.add_argument("--files", type=int, default=800_000, help="For the log of files.")
    parser.add_argument("--only", nargs="*", choices=list(PROPERTIES), default=list(PROPERTIES))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.shared:
            header = ["log", "per", "rows", "check agrees", "seconds", "monitor agrees", "seconds"]
            print_table(header, published(arguments.shared / "data" / "timed", Path(folder)))
        # A child's peak memory starts from this process's, so this comes before the large traces.
        if arguments.files:
            rows = files(Path(folder), arguments.files, arguments.dejavu, arguments.repeats)
            print_table(["log of files", "seconds", "CPU seconds", "MB", "violated at"], rows)
        if arguments.timescales:
            sys.path.append(str(arguments.timescales))
            bench = Timescales(Path(folder), arguments.steps, arguments.repeats)
            header = ["property", "Reelay s", "CSV s", "ratio", "JSON Lines s", "ratio"]
            rows = (bench.beside(name, arguments.reelay) for name in arguments.only)
            print_table([*header, "loaded s", "ratio"], rows)
            header = ["RespondGLB, bound", "process s", "loaded s", "loaded, by the clock s"]
            print_table(header, map(bench.with_bound, (10, 100, 1000)))


def published(data: Path, folder: Path) -> Iterator[Row]:
    for name, rule, per, expected in PUBLISHED:
        log = folder / f"{name}.csv"
        log.write_bytes(gzip.decompress((data / f"{name}.csv.gz").read_bytes()))
        flags = ["--per", per, "--case", "none", "--order", "file"]
        checked = run_process([*TRACELORE, "check", log, "-f", rule, *flags, "--json"])
        with log.open() as stdin:
            command = [*TRACELORE, "monitor", rule, *flags, "--violations", "--json"]
            watched = run_process(command, stdin=stdin)
        reported = sorted(report["step"] for report in watched.json["reports"])
        agreement = [_failing_steps(checked) == expected, checked.seconds]
        yield [name, per, len(expected), *agreement, reported == expected, watched.seconds]


class Timescales:
    def __init__(self, folder: Path, steps: int, repeats: int) -> None:
        self._csv, self._jsonl = folder / "trace.csv", folder / "trace.jsonl"
        self._steps, self._repeats = steps, repeats

    def beside(self, name: str, reelay: str | None) -> Row:
        pattern, trace = self._generated(name, 100)
        trace.write_ndjson(self._jsonl)
        rule, theirs = _rule(name, 100), None
        if reelay:
            run = median_run([reelay, "-x", pattern, self._jsonl], repeats=self._repeats)
            turns = map(json.loads, Path(f"{self._jsonl}.ryl").read_text().splitlines())
            assert next(t["time"] for t in turns if not t["value"]) == len(trace) - 1, name
            theirs = run.seconds
        ours = [self._process(path, rule, len(trace)) for path in (self._csv, self._jsonl)]
        ours.append(self._loaded(tracelore.load(self._csv), rule, len(trace)))
        return [name, theirs, *(cell for own in ours for cell in (own, theirs and theirs / own))]

    def with_bound(self, bound: int) -> Row:
        steps, rule = len(self._generated("RespondGLB", bound)[1]), _rule("RespondGLB", bound)
        log = tracelore.load(self._csv)
        loaded = (self._loaded(log, text, steps) for text in (rule, re.sub(r"(\d+)", r"\1s", rule)))
        return [bound, self._process(self._csv, rule, steps), *loaded]

    def _generated(self, name: str, bound: int) -> tuple[str, pl.DataFrame]:
        """Reelay's pattern, and a trace that fails at its last step. It is written as CSV too."""
        generate, blocks = importlib.import_module("timescales").generate, []
        for fails in (False, True):
            random.seed(bound)
            size = min(BLOCK_STEPS, self._steps)
            pattern, _, rows = generate(
                PROPERTIES[name][0], 3 * bound // 10, bound, 1, 7, size, 0, fails
            )
            blocks.append(pl.DataFrame([row.data for row in rows]))
        trace = pl.concat([*blocks[:1] * (self._steps // size - 1), blocks[1]]).with_row_index(
            "time"
        )
        trace.write_csv(self._csv)
        if name == "AbsentBQR":  # as published, a bracket makes it miss its own failure
            pattern = f"historically({pattern.removeprefix('historically')})"
        return pattern, trace

    def _process(self, path: Path, rule: str, steps: int) -> float:
        run = median_run([*TRACELORE, "check", path, "-f", rule], repeats=self._repeats)
        assert f"fails at step {steps}:" in run.stdout, run.stdout + run.stderr
        return run.seconds

    def _loaded(self, log: tracelore.Log, rule: str, steps: int) -> float:
        formula, times = tracelore.parse_formula(rule), []
        for _ in range(self._repeats):
            started = time.perf_counter()
            [result] = check(log, [formula]).specs
            times.append(time.perf_counter() - started)
            assert result.violations.pairs() == [(0, steps)]
        return median(times)


def files(folder: Path, count: int, dejavu: str | None, repeats: int) -> Iterator[Row]:
    """DejaVu's log: all are opened, and an eighth closed, opened and closed, and one once more."""
    again = range(count - count // 8, count + 1)
    phases = [(range(1, count + 1), "read"), (again[::-1], ""), (again, "write")]
    phases += [(again[::-1], ""), (again[-1:], "")]
    ours, theirs = folder / "files.csv", folder / "files.dejavu.csv"
    with ours.open("w") as table, theirs.open("w") as events:
        table.write("event,file,mode\n")
        for numbers, mode in phases:
            table.writelines(f"{'open' if mode else 'close'},{n},{mode}\n" for n in numbers)
            events.writelines(f"open,{n},{mode}\n" if mode else f"close,{n}\n" for n in numbers)
    command = [*TRACELORE, "check", ours, "-f", FILE_RULE, "--per", "file", "--json"]
    run = median_run(command, repeats=repeats)
    yield _figures(
        f"check, {sum(len(numbers) for numbers, _ in phases):,} events", run, _failing_steps(run)
    )
    with ours.open() as stdin:
        command = [*TRACELORE, "monitor", FILE_RULE, "--per", "file", "--violations", "--json"]
        run = run_process(command, stdin=stdin)
    yield _figures("monitor", run, [report["step"] for report in run.json["reports"]])
    if dejavu:
        (folder / "file.qtl").write_text(DEJAVU_FILE_RULE)
        for step in ["scala", "dejavu.Verify", "file.qtl"], ["scalac", "TraceMonitor.scala"]:
            command = [step[0], "-cp", f".:{dejavu}", *step[1:]]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        command = ["scala", "-J-Xmx16g", "-cp", f".:{dejavu}", "TraceMonitor", theirs, 20]
        run = median_run(command, repeats=repeats, cwd=folder, timeout=600)
        violated = re.findall(r"violated on event number (\d+)", run.stdout)
        yield _figures("DejaVu, monitoring alone", run, list(map(int, violated)))


def _rule(name: str, bound: int) -> str:
    return f"G({PROPERTIES[name][1].format(a=3 * bound // 10, b=bound)})"


def _failing_steps(run: Run) -> list[int]:
    return sorted(step for found in run.json["specs"][0]["violations"] for step in found["steps"])


def _figures(name: str, run: Run, steps: list[int]) -> Row:
    return [name, run.seconds, run.cpu_seconds, run.megabytes, ", ".join(map(str, steps))]


if __name__ == "__main__":
    main()
