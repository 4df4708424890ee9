"""Rules saved by `mine -o` on data that they have not seen, and the most unusual traces.

python -m benchmarks.gate --shared ../shared [--only halves,hdfs,unusual] [--logs NAME,NAME]

A real log is written out in order of time and cut at a line. Rules are saved from one side and
checked on the other, leaving aside the traces that have new events.
"""

from __future__ import annotations

import argparse
import gzip
import random
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import tracelore
from benchmarks.measure import print_table
from tracelore.logic.checking import CheckResult
from tracelore.mining.gate import gates
from tracelore.model.log import Log

XES = ["sepsis", "helpdesk", "receipt", "bpic2012"]
RAW = ["OpenSSH", "OpenStack"]
CUTS = [0.3, 0.5, 0.7]


def saved(old: object, folder: Path) -> tuple[Path, list[float]]:
    """The file, and the false alarms that it promised, in per cent."""
    path = folder / "rules.lore"
    result = tracelore.mine(old)
    tracelore.save(result, path)
    return path, [round(100 * g.false_alarms, 2) for g in gates(result)[:1] if g.false_alarms]


def stopped(checked: CheckResult) -> tuple[int, int]:
    """Of the traces with no new event, or the slices under the first key, how many fail."""
    specs = [each for each in checked.specs if each.spec.per == checked.specs[0].spec.per]
    log, known = specs[0].slices.log, np.ones(len(specs[0].slices), np.bool_)
    for event in checked.new_events:
        known &= ~np.logical_or.reduceat(log.holds(event.name), log.offsets[:-1])
    failing = np.unique(np.concatenate([each.violations.indices for each in specs]))
    return int(known[failing].sum()), int(known.sum())


def as_lines(log: Log) -> list[str]:
    assert log.dates is not None
    cases = np.repeat([f"c{number}" for number in range(len(log))], log.lengths)
    events = np.array([" ".join(state) for state in log.states])[log.steps]
    table = pl.DataFrame({"case": cases, "event": events, "time": log.dates})
    return table.sort("time", maintain_order=True).write_csv().splitlines(keepends=True)


def halves(data: Path, names: list[str], folder: Path) -> Iterator[list[object]]:
    for name in names:
        if name in RAW:
            with gzip.open(data / "raw" / f"{name}_2k.log.gz", "rt") as file:
                header, lines, suffix = "", file.readlines(), "log"
        else:
            header, *lines = as_lines(tracelore.load(data / "xes" / f"{name}.xes.gz"))
            suffix = "csv"
        for cut in CUTS:
            sides = [folder / f"{side}.{suffix}" for side in ("first", "second")]
            line = round(cut * len(lines))
            for path, part in zip(sides, (lines[:line], lines[line:]), strict=True):
                path.write_text(header + "".join(part))
            for old, new in (sides, sides[::-1]):
                rules, promised = saved(old, folder)
                checked = tracelore.check(new, rules)
                failing, traces = stopped(checked)
                strict = sum(not each.spec.tolerance for each in checked.specs)
                own = "yes" if tracelore.check(old, rules) else "NO"
                promise = f"{promised[0]}%" if promised else "too few"
                alarms = f"{failing} of {traces:,} ({failing / max(1, traces):.1%})"
                yield [name, cut, old.stem, len(checked.specs), strict, own, promise, alarms]


def hdfs_blocks(data: Path, name: str) -> list[list[str]]:
    with gzip.open(data / "hdfs" / f"{name}.txt.gz", "rt") as file:
        return [line.rpartition(",")[2].split() for line in file]


def hdfs(data: Path, folder: Path) -> Iterator[list[object]]:
    rules, promised = saved(hdfs_blocks(data, "train_normal"), folder)
    normal, anomalous = (hdfs_blocks(data, f"test_{kind}") for kind in ("normal", "anomalous"))
    checked = tracelore.check(normal, rules, negative=anomalous)
    alarms = f"{len(checked.failing)} of {len(normal):,}"
    yield [
        len(checked.specs),
        f"{promised[0]}%",
        alarms,
        f"{len(checked.caught) / len(anomalous):.2%}",
    ]


def unusual(data: Path, names: list[str]) -> Iterator[list[object]]:
    for name in names:
        normal, anomalous = (
            hdfs_blocks(data, f"{name}_{kind}") for kind in ("normal", "anomalous")
        )
        for seed in range(3):
            mixed_in = random.Random(seed).sample(anomalous, round(len(normal) * 0.02))
            ranked = tracelore.mine(normal + mixed_in).unusual[: len(mixed_in)]
            right = sum(each.trace >= len(normal) for each in ranked)
            yield [name, seed, f"{right} of {len(mixed_in)}", f"{right / len(mixed_in):.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--only", default="halves,hdfs,unusual")
    parser.add_argument("--logs", default=",".join([*XES, *RAW, "test", "blocks"]))
    arguments = parser.parse_args()
    data, only = arguments.shared / "data" / "logs", arguments.only.split(",")
    logs = arguments.logs.split(",")
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        if "halves" in only:
            header = [
                "log",
                "cut",
                "mined",
                "rules",
                "strict",
                "pass their log",
                "promised",
                "false alarms",
            ]
            print_table(header, halves(data, [n for n in logs if n in XES + RAW], Path(scratch)))
        if "hdfs" in only:
            print_table(
                ["HDFS rules", "promised", "false alarms", "recall"], hdfs(data, Path(scratch))
            )
        if "unusual" in only:
            header = ["HDFS blocks", "seed", "anomalous among the most unusual", "share"]
            print_table(header, unusual(data, [n for n in logs if n in ("test", "blocks")]))


if __name__ == "__main__":
    main()
