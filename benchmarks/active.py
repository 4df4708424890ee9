"""Active learning on the targets of Camacho and McIlraith (ICAPS 2019), without start-up.

A target answers with counterexamples, as in the paper. The last table gives the learner only
yes and no, as a person would, and checks afterwards whether it found the target.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Iterator
from functools import partial
from random import Random
from statistics import mean, median

from benchmarks.measure import print_table
from tracelore.learning.active.learner import ActiveLearner
from tracelore.learning.active.loops import learn_from, learn_target
from tracelore.learning.active.options import ActiveOptions
from tracelore.learning.active.oracles import holds
from tracelore.learning.active.result import ActiveResult, Ending
from tracelore.learning.search.sieve import KERNEL
from tracelore.logic.automata.translation import forget
from tracelore.logic.reasoning import equivalent
from tracelore_grammar.formula import Formula, Op, prop
from tracelore_grammar.parser import parse_formula

PAPER_EXAMPLES = {"X p": 5, "p & X q": 7, "X(p & q)": 10, "N(p & q)": 11, "p U q": 7, "p R q": 6}
NAMES = "pqrstu"
MOST_SIZE = 11
DWYER = (
    *("G !p", "F p", "G p", "G(p -> F q)", "!p W q", "F r -> (!p U r)", "F r -> (p U r)"),
    *("G(q -> G !p)", "G(q -> G p)", "G !q | F(q & F p)", "!r W (p & !r)"),
    *("G(q -> G(p -> F s))", "F r -> (!p U (s | r))", "G(q & !r -> (!p W r))"),
    *("G(q & !r -> (p W r))", "G(q & !r -> (!r U (p & !r)))", "G(p -> F(s & X F t))"),
)


def families(random_count: int) -> dict[str, list[Formula]]:
    def chain(joint: str, part: str, most: int) -> list[Formula]:
        lists = (map(part.format, NAMES[:count]) for count in range(2, most + 1))
        return [parse_formula(joint.join(parts)) for parts in lists]

    rng = Random(2019)
    return {
        "eventualities": chain(" & ", "F {}", 4),
        "nested until": chain(" U ", "{}", 6),
        "nested release": chain(" R ", "{}", 6),
        "Dwyer's patterns": [f for f in map(parse_formula, DWYER) if f.size <= MOST_SIZE],
        "random, sizes 5 to 11": [
            _random_formula(rng, size) for size in range(5, 12) for _ in range(random_count)
        ],
    }


def _random_formula(rng: Random, size: int) -> Formula:
    if size == 1:
        name = prop(rng.choice(NAMES[:3]))
        return rng.choice([name, ~name])
    if size == 2 or rng.random() < 0.4:
        unary = rng.choice([Op.NEXT, Op.WEAK_NEXT, Op.EVENTUALLY, Op.ALWAYS])
        return Formula(unary, _random_formula(rng, size - 1))
    binary, left = rng.choice([Op.AND, Op.OR, Op.UNTIL, Op.RELEASE]), rng.randint(1, size - 2)
    return Formula(binary, _random_formula(rng, left), _random_formula(rng, size - 1 - left))


def _learner(target: Formula, options: ActiveOptions) -> ActiveLearner:
    return ActiveLearner(sorted({*NAMES[:3], *target.propositions()}), options)


def _timed(target: Formula) -> tuple[ActiveResult, float]:
    forget()
    started = time.perf_counter()
    result = learn_target(_learner(target, ActiveOptions(timeout=20)), target)
    return result, time.perf_counter() - started


def _paper_rows() -> Iterator[tuple[object, ...]]:
    total = 0
    for text, examples in PAPER_EXAMPLES.items():
        results, seconds = zip(*(_timed(parse_formula(text)) for _ in range(5)), strict=True)
        result = results[0]
        total += len(result.log)
        yield text, examples, len(result.log), result.ending.value, 1000 * median(seconds)
    yield "all", sum(PAPER_EXAMPLES.values()), total, "", ""


def _family_row(name: str, targets: list[Formula]) -> tuple[object, ...]:
    results, seconds = zip(*map(_timed, targets), strict=True)
    exact = [result for result in results if result.ending is Ending.EXACT]
    proved = sum(result.learned.minimal for result in exact)
    largest = max((result.learned.size for result in exact), default=None)
    examples = max(len(result.log) for result in results)
    return name, len(targets), len(exact), proved, largest, examples, median(seconds), max(seconds)


def _membership_row(name: str, targets: list[Formula], tests: int) -> tuple[object, ...]:
    options = ActiveOptions(timeout=20, tests=tests)
    results = [learn_from(_learner(f, options), partial(holds, f)) for f in targets]
    found = sum(equivalent(r.formula, f) for r, f in zip(results, targets, strict=True))
    questions = mean(len(result.rounds) for result in results)
    steps = mean(len(step.trace) for result in results for step in result.rounds)
    return name, tests, len(targets), found, questions, steps, max(r.seconds for r in results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", help="unused: the targets are generated")
    parser.add_argument("--random", type=int, default=5, help="random targets of each size")
    by_family = families(parser.parse_args().random)
    print_table(("target", "examples in the paper", "examples", "ending", "ms"), _paper_rows())
    KERNEL.load()
    counts = "targets", "exact", "proved smallest", "largest answer", "most examples"
    rows = (_family_row(name, targets) for name, targets in by_family.items())
    print_table(("family", *counts, "median s", "most s"), rows)
    small = {
        "the paper's six": list(map(parse_formula, PAPER_EXAMPLES)),
        "Dwyer's, to size 7": [f for f in by_family["Dwyer's patterns"] if f.size <= 7],
    }
    rows = (_membership_row(*group, tests) for group in small.items() for tests in (0, 100))
    header = "yes and no only", "random tests", "targets", "found", "mean questions"
    print_table((*header, "mean steps", "most s"), rows)


if __name__ == "__main__":
    main()
