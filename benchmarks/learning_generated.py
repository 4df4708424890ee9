"""The learner on problems of our own generator: proofs, added traces and noise.

python -m benchmarks.learning_generated [--seed N] [--baseline PATH] [proofs added noise]
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from random import Random
from statistics import geometric_mean, median

from benchmarks.learning import Programs, warmed
from benchmarks.ltlf_instances import Family, Instance, instance, random_text, written
from benchmarks.measure import print_table, run_process
from tracelore.learning.learner import Learner
from tracelore.learning.options import LearnOptions
from tracelore.logic.evaluation import Evaluator
from tracelore.model.log import Label, Log, Trace


@dataclass
class Setting:
    seed: int
    each: int
    programs: Programs
    folder: Path

    def files(self, size: int, propositions: int) -> list[Path]:
        problems = islice(irreducible(size, propositions, self.seed), self.each)
        return [written(problem, self.folder) for problem in problems]


def main() -> None:
    tables = {"proofs": proofs, "added": added, "noise": noise}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--each", type=int, default=5, help="problems of each size")
    parser.add_argument("--baseline", type=Path, help="an earlier release's tracelore command")
    parser.add_argument("tables", nargs="*", default=list(tables))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        programs = warmed(arguments.baseline, Path(scratch))
        for name in arguments.tables:
            tables[name](Setting(arguments.seed, arguments.each, programs, Path(scratch)))


def irreducible(size: int, propositions: int, seed: int, traces: int = 200) -> Iterator[Instance]:
    """Random problems that no formula smaller than the target fits, on any machine the same."""
    family = Family(
        f"random-{size}", lambda r, n: random_text(r, n, size), propositions, traces=traces
    )
    options = LearnOptions(max_size=size - 1, first=True, timeout=600)
    for number in count(seed * 10_000):
        problem = instance(family, number)
        if not Learner(problem.log, options).learn().fits:
            yield problem


def proofs(setting: Setting) -> None:
    def rows(size: int, propositions: int) -> Iterator[list[object]]:
        paths = setting.files(size, propositions)
        for name, program in setting.programs.items():
            runs = [run_process([program, "learn", path, "--json"]) for path in paths]
            seconds = [run.seconds for run in runs]
            proved = f"{sum(run.json['minimal'] for run in runs)} of {len(runs)}"
            yield [size, propositions, name, proved, median(seconds), max(seconds)]

    header = ["size", "propositions", "program", "proved in 10 s", "median seconds", "slowest"]
    print_table(header, (row for case in [(13, 3), (12, 5)] for row in rows(*case)))


def added(setting: Setting) -> None:
    script = Path(__file__).with_name("learning_updates.py")

    def rows(sizes: range, last: int) -> Iterator[list[object]]:
        paths = [path for size in sizes for path in setting.files(size, 3)]
        title = f"sizes {sizes[0]} to {sizes[-1]}, up to {last} traces"
        for name, program in setting.programs.items():
            command = [program.with_name("python"), "-P", script, setting.seed, last, *paths]
            updates = run_process(command, timeout=600).json
            for kind, refutes in ("fits", False), ("refutes", True):
                times = [pair for refuted, *pair in updates if refuted == refutes]
                ratios = [anew / update for update, anew in times]
                usual = 1000 * median(update for update, _ in times)
                yield [title, name, kind, len(times), usual, median(ratios), geometric_mean(ratios)]

    header = ["problems", "program", "the trace", "updates", "median ms"]
    header += ["times faster than from nothing, median", "geometric mean"]
    print_table(header, (*rows(range(7, 11), 60), *rows(range(11, 13), 200)))


def noise(setting: Setting) -> None:
    def row(size: int) -> list[object]:
        accuracies, seconds = [], []
        for problem in islice(irreducible(size, 3, setting.seed, traces=2400), setting.each):
            rng = Random(problem.name)
            traces: list[Trace] = list(problem.log)
            training, fresh = traces[:400], Log.of(traces[400:])
            for flipped in rng.sample(range(400), 20):
                training[flipped] = replace(
                    training[flipped], label=Label(1 - training[flipped].label)
                )
            result = Learner(training, LearnOptions(noise=0.05)).learn()
            right = Evaluator(fresh).verdicts(result.formula) == (fresh.labels == Label.POSITIVE)
            accuracies.append(100 * float(right.mean()))
            seconds.append(result.seconds)
        return [
            size,
            f"{sum(accuracies) / len(accuracies):.2f}",
            f"{min(accuracies):.2f}",
            median(seconds),
        ]

    header = ["target size", "% right on 2,000 fresh traces", "worst", "median seconds"]
    print_table(header, map(row, [5, 6, 7, 8]))


if __name__ == "__main__":
    main()
