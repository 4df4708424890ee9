"""How fast raw logs are read and their keys found, and how well their lines are grouped.

python -m benchmarks.raw_logs [--loghub FOLDER] [--before PYTHON] [--drain3 PYTHON]

FOLDER holds Loghub's samples, `NAME_2k.log` and `NAME_2k.log_structured.csv`, at any depth.
"""

from __future__ import annotations

import argparse
import csv
import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.measure import median_run, print_table

LOAD = "import sys; from tracelore.traces.loading import load; log = load(sys.argv[1])"
KEYS = f"{LOAD}; from tracelore.model.keys import rank_keys; assert rank_keys(log)[0].is_good"
DRAIN = """
import sys
from drain3 import TemplateMiner
miner = TemplateMiner()
for line in open(sys.argv[1]):
    miner.add_log_message(line)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loghub", type=Path, metavar="FOLDER")
    parser.add_argument("--before", metavar="PYTHON", help="a Python with an earlier Tracelore")
    parser.add_argument("--drain3", metavar="PYTHON", help="a Python that has drain3")
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.lines:
        print_table(["lines", "job", "seconds", "CPU seconds", "MB"], timings(arguments))
    if arguments.loghub:
        header = ["sample", "events", "true", "grouping accuracy", "good keys"]
        print_table(header, accuracies(arguments.loghub))


def timings(arguments: argparse.Namespace) -> Iterator[list[object]]:
    jobs = [
        ("read", sys.executable, LOAD),
        ("read, and find keys", sys.executable, KEYS),
        ("read, before", arguments.before, LOAD),
        ("Drain3", arguments.drain3, DRAIN),
    ]
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "service.log")).open("w") as file:
            file.writelines(service_lines(arguments.lines))
        for job, python, code in jobs:
            if python:
                run = median_run([python, "-c", code, path], repeats=arguments.repeats)
                seconds = "failed" if run.status else run.seconds
                yield [f"{arguments.lines:,}", job, seconds, run.cpu_seconds, run.megabytes]


def service_lines(count: int) -> Iterator[str]:
    """Twenty requests at a time, each of five lines with addresses, names, paths and statuses."""
    chance, time = random.Random(1), datetime(2026, 3, 2)
    running: list[list[str]] = []
    for _ in range(count):
        if len(running) < 20:
            running.append(request(chance))
        at = chance.randrange(len(running))
        time += timedelta(milliseconds=chance.randrange(20))
        yield f"{time.isoformat(' ', 'milliseconds')} {running[at].pop(0)}\n"
        if not running[at]:
            del running[at]


def request(chance: random.Random) -> list[str]:
    number, pick = chance.randrange, chance.choice
    start = f"INFO [http-{number(8)}] app.web.Server - req={chance.getrandbits(32):08x}"
    return [
        f"{start} request received from 10.0.{number(255)}.{number(255)}:{number(60_000)}",
        f"{start} token verified for {pick(['ann', 'bo', 'chen', 'dara', 'eli'])}",
        f"{start} cache {pick(['hit', 'miss'])} on /orders/{number(9999)}",
        f"{start} query finished with {number(99)} rows in {chance.random():.3f} ms",
        f"{start} response sent status={pick([200, 200, 404])} ms={number(999)}",
    ]


def accuracies(folder: Path) -> Iterator[list[object]]:
    """A line is right if it is grouped with exactly the lines that share its true template."""
    from tracelore.model.keys import rank_keys
    from tracelore.traces.loading import load

    shares = []
    for path in sorted(folder.rglob("*_2k.log"), key=lambda path: path.name):
        with path.with_name(f"{path.name}_structured.csv").open() as rows:
            true = groups(enumerate((row["EventId"] for row in csv.DictReader(rows)), 1))
        log = load(path)
        found = groups(zip(log.lines.tolist(), log.steps.tolist(), strict=True))
        shares.append(sum(map(len, found & true)) / sum(map(len, true)))
        keys = " ".join(",".join(key.per) for key in rank_keys(log) if key.is_good)
        yield [path.name, len(found), len(true), shares[-1], keys]
    yield ["mean", None, None, sum(shares) / len(shares), None]


def groups(named: Iterable[tuple[int, object]]) -> set[frozenset[int]]:
    lines = defaultdict(set)
    for line, name in named:
        lines[name].add(line)
    return set(map(frozenset, lines.values()))


if __name__ == "__main__":
    main()
