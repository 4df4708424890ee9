"""Deadlines mined from 600 cases, on 600 new ones: false alarms, and late cases caught.

python -m benchmarks.deadlines --shared ../shared [--seeds 20] [--repeats 5]

A late case is a new one in which one delay is made three times the slowest that was seen. An alarm
is a case that fails `check` under any saved rule, with new events allowed.
"""

from __future__ import annotations

import argparse
import statistics
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import tracelore
from benchmarks.measure import TRACELORE, print_table, run_process
from tracelore.mining.timing.delays import Link, Stopwatch, link_of
from tracelore.model.log import Log, Trace
from tracelore_grammar.durations import SECOND, UNITS
from tracelore_grammar.operators import FUTURE

CASES = 600
STEPS = ["request", "authorise", "lookup", "render", "reply"]
Draw = Callable[[np.random.Generator, tuple[int, int]], np.ndarray]
SECONDS: dict[str, Draw] = {
    "uniform": lambda random, size: random.uniform(0.1, 1.8, size),
    "normal": lambda random, size: random.normal(5, 0.5, size),
    "exponential": lambda random, size: random.exponential(0.4, size),
    "lognormal, sigma 1": lambda random, size: random.lognormal(-1, 1, size),
    "lognormal, sigma 2": lambda random, size: random.lognormal(-1, 2, size),
    "Pareto, alpha 1.5": lambda random, size: 0.1 + 0.1 * random.pareto(1.5, size),
    "fast, 2% slow": lambda r, size: r.exponential(np.where(r.random(size) < 0.02, 5, 0.05)),
}


def service_log(draw: Draw, random: np.random.Generator) -> Log:
    """Each case may skip its lookup."""
    gaps = np.round(draw(random, (CASES, len(STEPS))) * 1000).astype(np.int64) * UNITS["ms"]
    traces = []
    for case, times in enumerate(np.cumsum(gaps, axis=1) + np.arange(CASES)[:, None] * 60 * SECOND):
        kept = [0, 1, 3, 4] if case % 3 else [0, 1, 2, 3, 4]
        traces.append(Trace.of([STEPS[step] for step in kept], times=times[kept].tolist()))
    return Log.of(traces)


def made_late(log: Log, link: Link, slowest: int) -> Log | None:
    """The traces that have the link, each with its first delay made clearly late."""
    watch = Stopwatch(log)
    if log.times is None or not (found := watch.measure(link)):
        return None
    traces, first = np.unique(found.traces, return_index=True)
    extra = np.zeros(len(log.steps), np.int64)
    extra[found.answers[first] + (link.direction is not FUTURE)] = (
        3 * slowest - found.delays[first]
    ).clip(min=0)
    added = np.cumsum(extra)
    added -= np.repeat(added[log.offsets[:-1]], log.lengths)
    return replace(log, times=log.times + added).select(traces)


def trial(old: Log, new: Log, links: list[Link] | None, folder: Path) -> list[int]:
    """Limits, alarms under them, alarms under all the rules, late cases, and those caught."""
    mined, path = tracelore.mine(old), folder / "rules.lore"
    tracelore.save(mined, path)
    checked = tracelore.check(new, path, allow_new=True)
    timed = [each for each in checked.specs if each.spec.formula.uses_clock()]
    stopped = {trace for each in timed for trace in each.violations.traces.tolist()}
    if links is None:
        rules = [
            rule for rule in mined.rules if rule.limits[:1] and rule.limits[0].kind == "deadline"
        ]
        links = [link for rule in rules if (link := link_of(rule.pattern, rule.names, True))]
    late = caught = 0
    for link in links:
        seen = Stopwatch(old).measure(link)
        if seen and (slow := made_late(new, link, max(int(seen.delays.max()), SECOND // 1000))):
            failing = tracelore.check(slow, [each.spec for each in timed]).failing if timed else ()
            late, caught = late + len(slow), caught + len(failing)
    return [len(timed), len(stopped), len(checked.failing), late, caught]


def rows(shared: Path, seeds: int, folder: Path) -> Iterator[list[object]]:
    def row(name: str, trials: list[list[int]]) -> list[object]:
        limits, stopped, alarms, late, caught = np.sum(trials, axis=0).tolist()
        shares = (f"{count / CASES / len(trials):.2%}" for count in (stopped, alarms))
        worst = f"{max(each[2] for each in trials) / CASES:.2%}"
        return [name, limits / len(trials), *shares, worst, f"{caught:,.0f} of {late:,.0f}"]

    pairs = [
        ("request", "authorise"),
        ("lookup", "render"),
        ("render", "reply"),
        ("request", "reply"),
    ]
    for name, draw in SECONDS.items():
        randoms, links = map(np.random.default_rng, range(seeds)), [Link(*p, FUTURE) for p in pairs]
        yield row(
            name,
            [trial(service_log(draw, r), service_log(draw, r), links, folder) for r in randoms],
        )
    for name in ("sepsis", "helpdesk", "receipt", "bpic2012"):
        log = tracelore.load(shared / "data" / "logs" / "xes" / f"{name}.xes.gz")
        orders = [np.random.default_rng(seed).permutation(len(log)) for seed in range(seeds)]
        # Sepsis has 1,050 cases, so its new ones are fewer, and its shares are scaled.
        trials = [
            trial(log.select(o[:CASES]), log.select(o[CASES : 2 * CASES]), None, folder)
            for o in orders
        ]
        scale = CASES / min(CASES, len(log) - CASES)
        yield row(name, [[t[0], t[1] * scale, t[2] * scale, *t[3:]] for t in trials])


def cost(shared: Path, repeats: int) -> list[object]:
    command = [*TRACELORE, "mine", shared / "data" / "logs" / "xes" / "bpic2012.xes.gz"]
    runs = [
        [run_process(command + flags) for flags in ([], ["--no-deadlines"])] for _ in range(repeats)
    ]
    timed, plain = (
        statistics.median(run.seconds for run in each) for each in zip(*runs, strict=True)
    )
    return ["BPI 2012, no flags", timed, plain, timed / plain]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        header = [
            "delays",
            "limits",
            "their false alarms",
            "all rules'",
            "at worst",
            "late cases caught",
        ]
        print_table(header, rows(arguments.shared, arguments.seeds, Path(folder)))
    if arguments.repeats:
        print_table(
            ["log", "seconds", "with --no-deadlines", "ratio"],
            [cost(arguments.shared, arguments.repeats)],
        )


if __name__ == "__main__":
    main()
