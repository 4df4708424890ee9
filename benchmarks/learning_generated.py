"""The learner on problems of our own generator: sizes, proofs, added traces and noise.

python -m benchmarks.learning_generated [--seed N] [sizes proofs added noise]
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from random import Random
from statistics import geometric_mean, median
from time import perf_counter

from benchmarks.ltlf_instances import Family, Instance, instance, instances, random_text
from benchmarks.measure import print_table
from tracelore.learning.learner import Learner
from tracelore.learning.options import LearnOptions
from tracelore.learning.search.sieve import KERNEL
from tracelore.logic.evaluation import Evaluator
from tracelore.model.log import Label, Log, Trace


def main() -> None:
    tables = {"sizes": sizes, "proofs": proofs, "added": added, "noise": noise}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("tables", nargs="*", default=list(tables))
    arguments = parser.parse_args()
    KERNEL.load()
    for name in arguments.tables:
        tables[name](arguments.seed)


def irreducible(size: int, propositions: int, seed: int, traces: int = 200) -> Iterator[Instance]:
    """Random problems for which a short search finds nothing smaller than the target."""
    family = Family(
        f"random-{size}", lambda r, n: random_text(r, n, size), propositions, traces=traces
    )
    options = LearnOptions(stop_size=size - 1, timeout=0.5)
    for number in count(seed * 10_000):
        problem = instance(family, number)
        if Learner(problem.log, options).learn().size >= size:
            yield problem


def sizes(seed: int) -> None:
    ratios = []

    def row(problem: Instance) -> list[object]:
        result = Learner(problem.log).learn()
        ratios.append(result.size / problem.target.size)
        return [problem.name, problem.target.size, result.size, result.lower_bound, result.seconds]

    header = ["problem", "generating size", "size", "lower bound", "seconds"]
    print_table(header, map(row, instances(seed)))
    print(f"Size over the generating formula, geometric mean: {geometric_mean(ratios):.2f}\n")


def proofs(seed: int) -> None:
    def row(size: int, propositions: int) -> list[object]:
        results = [Learner(p.log).learn() for p in islice(irreducible(size, propositions, seed), 5)]
        seconds = [result.seconds for result in results]
        proved = f"{sum(result.minimal for result in results)} of {len(results)}"
        found = ", ".join(str(result.size) for result in results)
        return [propositions, found, proved, median(seconds), max(seconds)]

    header = ["propositions", "sizes", "proved in 10 s", "median seconds", "slowest"]
    print_table(header, (row(*case) for case in [(12, 3), (13, 3), (11, 5)]))


def added(seed: int) -> None:
    """Traces arrive one by one. Each update is timed against a new learner on the same traces."""
    ratios: dict[bool, list[float]] = {True: [], False: []}
    for size in 7, 8, 9, 10:
        for problem in islice(irreducible(size, 3, seed), 3):
            traces = list(problem.log)
            Random(seed).shuffle(traces)
            learner = Learner(traces[:20])
            formula = learner.learn().formula
            for known in range(20, 60):
                trace = traces[known]
                fits = Evaluator(Log.of([trace])).verdicts(formula)[0] == (
                    trace.label is Label.POSITIVE
                )
                started = perf_counter()
                learner.add(trace)
                formula = learner.learn().formula
                middle = perf_counter()
                Learner(learner.log).learn()
                ratios[bool(fits)].append((perf_counter() - middle) / (middle - started))
    groups = {
        "every added trace": ratios[True] + ratios[False],
        "those that refute the formula": ratios[False],
    }
    rows = [[name, len(values), median(values)] for name, values in groups.items()]
    print_table(["updates", "count", "times faster than from nothing, median"], rows)


def noise(seed: int) -> None:
    def row(size: int) -> list[object]:
        accuracies, seconds = [], []
        for problem in islice(irreducible(size, 3, seed, traces=2400), 5):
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

    header = ["target size", "% right on 2,000 fresh traces", "worst of 5", "median seconds"]
    print_table(header, map(row, [5, 6, 7, 8]))


if __name__ == "__main__":
    main()
