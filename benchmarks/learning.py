"""`tracelore learn` on the shared instances, beside Bolt.

python -m benchmarks.learning --shared ../shared --bolt PATH
"""

from __future__ import annotations

import argparse
import csv
import resource
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.measure import TRACELORE, Run, median_run, print_table, run_process
from tracelore.learning.learner import Learner
from tracelore.learning.options import LearnOptions
from tracelore.learning.search.sieve import KERNEL
from tracelore.traces.loading import load
from tracelore_grammar.parser import parse_formula

BOLT_ARGUMENTS = [8, 10, "beam-search", 100, 70]
BOLT_SECONDS = 20
BOLT_BYTES = 6 << 30


@dataclass
class Row:
    name: str
    generating: int | None
    published: int | None
    """The better of `bolt` and `bolt+NR` in peers.tsv."""
    ours: Run
    bolt_size: int | None = None
    bolt_seconds: float | None = None
    process_seconds: float | None = None
    library_seconds: float | None = None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--bolt", type=Path, help="Bolt's binary")
    parser.add_argument("--only", default="*", help="a glob of instance names")
    arguments = parser.parse_args()
    folder = arguments.shared / "data" / "ltlf"
    generating = {
        r["file"]: int(r["size"]) for r in read(folder / "generated/index.tsv") if r["size"]
    }
    published: dict[str, int] = {}
    for record in read(folder / "peers.tsv"):
        if record["tool"].startswith("bolt") and record["size"]:
            name = Path(record["file"]).name
            published[name] = min(int(record["size"]), published.get(name, 1 << 30))
    KERNEL.load()
    rows: list[Row] = []

    def measured(path: Path) -> list[object]:
        name = path.name.removesuffix(".gz")
        ours = run_process([*TRACELORE, "learn", path, "--timeout", 10, "--json"])
        rows.append(row := Row(name, generating.get(name), published.get(name), ours))
        if arguments.bolt:
            race(row, arguments.bolt, path)
        answer = ours.json
        return [
            *(name.removesuffix(".trace"), row.generating, row.published, answer["size"]),
            *("yes" if answer["minimal"] else f"none below {answer['lower_bound']}", ours.seconds),
            *(ours.megabytes, row.bolt_size, row.bolt_seconds),
            *(row.process_seconds, row.library_seconds),
        ]

    paths = [
        p for p in sorted(folder.glob(f"*/{arguments.only}.trace*")) if "format-" not in p.name
    ]
    header = ["instance", "generating size", "peers.tsv size", "size", "proved", "seconds", "MB"]
    header += ["Bolt size", "Bolt seconds", "seconds to Bolt's size", "without start-up"]
    print_table(header, map(measured, paths))
    print_table(["measure", "result"], summary(rows))


def read(path: Path) -> list[dict[str, str]]:
    with path.open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def race(row: Row, bolt: Path, path: Path) -> None:
    run = run_process([bolt, path, *BOLT_ARGUMENTS], timeout=BOLT_SECONDS, preexec_fn=limit_memory)
    if run.status != 0 or not run.stdout.strip():
        return
    row.bolt_size, row.bolt_seconds = parse_formula(run.stdout.strip()).size, run.seconds
    reach = median_run([*TRACELORE, "learn", path, "--stop-size", row.bolt_size, "--json"])
    if reach.json["size"] > row.bolt_size:
        raise SystemExit(f"{path.name}: did not reach Bolt's size of {row.bolt_size}")
    row.process_seconds = reach.seconds
    row.library_seconds = median(seconds_to_reach(path, row.bolt_size) for _ in range(3))


def limit_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (BOLT_BYTES, BOLT_BYTES))


def seconds_to_reach(path: Path, size: int) -> float:
    started = time.perf_counter()
    Learner(load([path]), LearnOptions(stop_size=size)).learn()
    return time.perf_counter() - started


def summary(rows: list[Row]) -> list[list[object]]:
    solved = [row for row in rows if row.ours.json["formula"]]
    size = {row.name: row.ours.json["size"] for row in solved}
    small = [r for r in rows if (r.generating or 99) <= 9 and not r.name.startswith("scale")]
    compared = [row for row in solved if row.published]
    table: list[list[object]] = [
        ["solved in 10 s", f"{len(solved)} of {len(rows)}"],
        ["proved smallest", sum(row.ours.json["minimal"] for row in rows)],
        [
            "proved, of those generated from size 9 or less",
            f"{sum(row.ours.json['minimal'] for row in small)} of {len(small)}",
        ],
        ["larger than in peers.tsv", sum(size[r.name] > r.published for r in compared)],
        [
            "size over peers.tsv, geometric mean",
            mean([size[r.name] / r.published for r in compared]),
        ],
        [
            "size over the generating formula, geometric mean",
            mean([size[r.name] / r.generating for r in solved if r.generating]),
        ],
        ["most memory, MB", max(row.ours.megabytes for row in rows)],
    ]
    if slow := [row for row in rows if (row.bolt_seconds or 0) >= 1]:
        table += [
            [f"solved by Bolt in {BOLT_SECONDS} s", sum(bool(row.bolt_size) for row in rows)],
            ["instances on which Bolt needs 1 s or more", len(slow)],
            [
                "times faster to its size, as a process",
                mean([r.bolt_seconds / r.process_seconds for r in slow]),
            ],
            [
                "times faster without start-up",
                mean([r.bolt_seconds / r.library_seconds for r in slow]),
            ],
        ]
    return table


def mean(ratios: list[float]) -> float | None:
    return geometric_mean(ratios) if ratios else None


if __name__ == "__main__":
    main()
