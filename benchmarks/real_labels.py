"""`classify` with no flags on real logs with noisy labels, beside scikit-learn.

python -m benchmarks.real_labels --shared DATA

Each job trains on 70% of each class and is scored on the rest. The peers get each activity's
count, each quantity's least and greatest value, and whether each other value occurs.
"""

from __future__ import annotations

import argparse
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import tracelore
from benchmarks.measure import print_table
from tracelore.learning.search.sieve import KERNEL
from tracelore.logic.cuts import is_quantity
from tracelore.model.log import Label, Log

JOBS = ("sepsis", "bpic2012", "helpdesk", "receipt")
RETURN = "Return ER"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--only", nargs="*", default=JOBS, choices=JOBS)
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    KERNEL.load()
    scores: list[list[float]] = []

    def rows() -> Iterator[list[object]]:
        for job in arguments.only:
            log = labelled(tracelore.load(arguments.shared / f"data/logs/xes/{job}.xes.gz"), job)
            for seed in range(arguments.splits):
                size, seconds, *accuracies, formula = measured(log, seed)
                scores.append(accuracies)
                yield [job, seed, size, seconds, *(f"{a:.1%}" for a in accuracies), f"`{formula}`"]
        yield ["mean", "", "", "", *(f"{mean(a):.1%}" for a in zip(*scores, strict=True)), ""]

    header = ["log", "split", "size", "seconds", "ours", "depth-3 tree", "boosting", "formula"]
    print_table(header, rows())


def labelled(log: Log, job: str) -> Log:
    """With nothing that gives the label away: no return event, and no times or dates."""
    starts = log.offsets[:-1]
    if job == "sepsis":
        returns = log.holds(RETURN)
        marked = np.logical_or.reduceat(returns, starts)
        lengths = np.add.reduceat(~returns, starts, dtype=np.int64)
        log = log.rearranged(np.arange(len(log)), np.flatnonzero(~returns), lengths)
    else:
        durations = log.elapsed[log.offsets[1:] - 1]
        marked = durations > np.median(durations)
        log = replace(log, times=None)
    dates = [n for n, cells in log.attributes.items() if re.match(r"\d{4}-\d\d", cells.values[0])]
    return replace(
        log.with_label(Label.CLASS_MEMBER),
        classes=["yes" if mark else "no" for mark in marked],
        attributes={name: cells for name, cells in log.attributes.items() if name not in dates},
    )


def measured(log: Log, seed: int) -> list:
    classes, features = np.array(log.classes), table_of(log)
    split = train_test_split(range(len(log)), test_size=0.3, stratify=classes, random_state=seed)
    training, test = map(sorted, split)
    started = time.perf_counter()
    result = tracelore.classify(log.select(training))
    seconds = time.perf_counter() - started
    guesses = [[p.class_name for p in result.classifier.predict(log.select(test))]]
    for peer in (
        DecisionTreeClassifier(max_depth=3, class_weight="balanced", random_state=0),
        HistGradientBoostingClassifier(class_weight="balanced", random_state=0),
    ):
        guesses.append(peer.fit(features[training], classes[training]).predict(features[test]))
    formula = result.classifier.formulas["yes"]
    accuracies = (balanced_accuracy_score(classes[test], guess) for guess in guesses)
    return [formula.size, seconds, *accuracies, formula]


def table_of(log: Log) -> np.ndarray:
    starts = log.offsets[:-1]
    columns = [np.add.reduceat(log.holds(name), starts, dtype=float) for name in log.propositions]
    for name, cells in log.attributes.items():
        if is_quantity(name, cells):
            columns += [pick.reduceat(cells.numbers, starts) for pick in (np.fmin, np.fmax)]
        else:
            common = np.argsort(-np.bincount(cells.codes[cells.present]), kind="stable")[:200]
            columns += [np.logical_or.reduceat(cells.codes == code, starts) for code in common]
    return np.array(columns, float).T


if __name__ == "__main__":
    main()
