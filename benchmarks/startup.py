"""How long small jobs take as whole processes, and the paper's six targets.

python -m benchmarks.startup
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.ltlf_instances import Family, instance
from benchmarks.measure import TRACELORE, median_run, print_table, run_process
from tracelore.traces.writing import write_log

ROOT = Path(__file__).parent.parent
COMMANDS = [
    "--help",
    "run examples/door.lore",
    "learn examples/requests.lore",
    "mine examples/orders.csv",
    "check examples/shop/orders.csv --spec examples/shop/rules.lore",
    "explain G(a->F(b))",
    "htn examples/delivery.lore",
]
PAPER_TARGETS = ["X p0", "p0 & X p1", "X(p0 & p1)", "N(p0 & p1)", "p0 U p1", "p0 R p1"]


def main() -> None:
    print_table(["command", "seconds", "with an empty cache folder", "MB"], map(timed, COMMANDS))
    print_table(["target", "engine", "answer", "proved", "seconds"], paper_rows())


def timed(command: str) -> list[object]:
    arguments = [*TRACELORE, *command.split()]
    usual = median_run(arguments, repeats=7, cwd=ROOT)
    cold = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"XDG_CACHE_HOME": cache}
            cold.append(run_process(arguments, cwd=ROOT, env=environment).seconds)
    return [f"`{command}`", usual.seconds, median(cold), usual.megabytes]


def paper_rows() -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "target.trace"
        for target in PAPER_TARGETS:
            family = Family(target, lambda *_, text=target: text, 3, traces=40, length=12)
            write_log(instance(family, 0).log, path)
            for engine in "auto", "sat":
                run = run_process([*TRACELORE, "learn", path, "--engine", engine, "--json"])
                yield [target, engine, run.json["formula"], run.json["minimal"], run.seconds]


if __name__ == "__main__":
    main()
