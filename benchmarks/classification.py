"""The openstacks experiment of Camacho and McIlraith (ICAPS 2019), on plans of our own.

Each repeat draws a problem, four behaviours and K training plans of each, and tests on fresh
plans. Each class's formula is scored alone against the rest, as in the paper; the last accuracy
is that of the four together, with the tie-break.
"""

from __future__ import annotations

import argparse
import time
from random import Random
from statistics import mean, median

from benchmarks.measure import print_table
from benchmarks.openstacks import random_plan, random_problem
from tracelore.learning.classification.learner import ClassLearner
from tracelore.model.log import Log

LSTM_ACCURACY = {1: 0.48, 2: 0.75, 3: 0.96, 10: 0.998}


def experiment(repeat: int, tested: int) -> dict[int, tuple[float, ...]]:
    rng = Random(repeat)
    problem = random_problem(rng)

    def plans(count: int) -> Log:
        behaviours = range(len(problem.behaviours))
        return Log.of(random_plan(problem, b, rng) for b in behaviours for _ in range(count))

    test = plans(tested)
    return {k: _scored(plans(k), test) for k in LSTM_ACCURACY}


def _scored(training: Log, test: Log) -> tuple[float, ...]:
    started = time.process_time()
    result = ClassLearner(training, test=test).learn()
    seconds = time.process_time() - started
    assert result.scores is not None
    accuracies, balanced = [], []
    for rule in result.classes:
        right: dict[bool, list[bool]] = {True: [], False: []}
        for prediction in result.predictions:
            member = prediction.actual == rule.name
            right[member].append((rule.name in prediction.matches) == member)
        accuracies.append((sum(right[True]) + sum(right[False])) / len(test))
        balanced.append(mean(sum(side) / len(side) for side in right.values()))
    size = mean(formula.size for formula in result.classifier.formulas.values())
    return mean(accuracies), mean(balanced), result.scores.accuracy, size, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", help="unused: the plans are generated")
    parser.add_argument("--repeats", type=int, default=100)
    parser.add_argument("--first", type=int, default=1000, help="the first repeat's seed")
    parser.add_argument("--tested", type=int, default=250, help="test plans of each behaviour")
    given = parser.parse_args()
    runs = [experiment(given.first + repeat, given.tested) for repeat in range(given.repeats)]
    rows = []
    for k, lstm in LSTM_ACCURACY.items():
        accuracy, balanced, together, size, seconds = zip(*(run[k] for run in runs), strict=True)
        shares = f"{lstm:.1%}", f"{mean(accuracy):.2%}", f"{mean(balanced):.4f}"
        rows.append((k, *shares, f"{mean(together):.2%}", mean(size), median(seconds)))
    header = "K", "the paper's LSTM", "accuracy", "balanced", "four classes together"
    print_table((*header, "mean size", "median CPU s"), rows)


if __name__ == "__main__":
    main()
