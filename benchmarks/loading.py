"""How fast and how lean logs load.

python -m benchmarks.loading --shared ../shared [--pm4py PYTHON]
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Run, median_run, print_table, run_process

LOAD = "import sys; from tracelore.traces.loading import load; print(len(load(sys.argv[1]).steps))"
PM4PY_LOAD = "import sys, pm4py; print(len(pm4py.read_xes(sys.argv[1], variant=sys.argv[2])))"
# A process of its own writes the table, or its memory would count in every later child's peak.
GENERATE = "import sys; from benchmarks.loading import generate; generate(*sys.argv[1:])"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--pm4py", metavar="PYTHON", help="a Python that has pm4py")
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    data, repeats = arguments.shared / "data", arguments.repeats
    header = ["input", "tool", "events", "seconds", "CPU seconds", "MB"]
    print_table(header, real_logs(data, arguments.pm4py, repeats))
    print_table(header, generated_logs(arguments.events, repeats))


def real_logs(data: Path, pm4py: str | None, repeats: int) -> Iterator[list[object]]:
    for name in ("logs/xes/bpic2012.xes.gz", "logs/xes/sepsis.xes.gz"):
        yield load_row(data / name, repeats)
        for variant in ("iterparse", "rustxes") if pm4py else ():
            run = median_run([pm4py, "-c", PM4PY_LOAD, data / name, variant], repeats=repeats)
            yield row(Path(name).name, f"pm4py, {variant}", run)
    for name in (
        "logs/csv/receipt.csv.gz",
        "logs/hdfs/blocks_anomalous.txt.gz",
        "ltlf/generated/scale-traces-50000.trace.gz",
    ):
        yield load_row(data / name, repeats)


def generated_logs(events: int, repeats: int) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        for order in ("by-case", "by-time", "shuffled"):
            path = Path(folder, f"{order}.csv")
            run_process([sys.executable, "-c", GENERATE, path, order, events])
            yield load_row(path, repeats)
            path.unlink()


def generate(path: str, order: str, events: str) -> None:
    """About 20 events a case, 100 activities, times in milliseconds, and two attributes."""
    import numpy as np
    import polars as pl

    random, count = np.random.default_rng(1), int(events)
    cases = np.sort(random.integers(0, count // 20, count))
    times = 1_700_000_000_000 + cases * 60_000 + random.integers(0, 30 * 86_400_000, count)
    frame = pl.DataFrame(
        {
            "case": cases,
            "activity": random.integers(0, 100, count),
            "time": times.astype("datetime64[ms]"),
            "resource": random.integers(0, 500, count),
            "amount": random.integers(0, 10_000, count) / 10,
        }
    )
    if order != "shuffled":
        frame = frame.sort(["case", "time"] if order == "by-case" else "time")
    else:
        frame = frame[random.permutation(count)]
    names = (
        pl.format(f"{name} {{}}", name).alias(name) for name in ("case", "activity", "resource")
    )
    frame.with_columns(names).write_csv(path)


def load_row(path: Path, repeats: int) -> list[object]:
    return row(
        path.name, "Tracelore", median_run([sys.executable, "-c", LOAD, path], repeats=repeats)
    )


def row(name: str, tool: str, run: Run) -> list[object]:
    events = f"{int(run.stdout.split()[-1]):,}" if run.status == 0 else "failed"
    return [name, tool, events, run.seconds, run.cpu_seconds, run.megabytes]


if __name__ == "__main__":
    main()
