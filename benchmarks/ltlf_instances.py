"""Seeded learning problems, each labelled by a known formula.

Half of the traces are drawn uniformly from one side of the formula. The others are near misses,
changed one step at a time until their label flips, so that a rough formula will not do.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from tracelore.logic.automata.dfa import Dfa
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.sampling import Sampler
from tracelore.model.log import Label, Log, State, Trace
from tracelore.traces.writing import write_log
from tracelore_grammar.formula import Formula
from tracelore_grammar.parser import parse_formula

RULES = [
    "G({0} -> F {1})",
    "G({0} -> N {1})",
    "G({0} -> N !{1})",
    "!{0} U {1}",
    "G({0} -> ({1} U {2}))",
    "F({0} & X {1})",
    "G({0} -> G !{1})",
    "G({0} -> X(!{0} U {1}))",
]


@dataclass(frozen=True)
class Instance:
    name: str
    target: Formula
    log: Log


def random_text(rng: Random, names: list[str], size: int) -> str:
    if size == 1:
        return rng.choice(["", "!"]) + rng.choice(names)
    if size == 2 or rng.random() < 0.3:
        return f"{rng.choice('XNFG')}({random_text(rng, names, size - 1)})"
    left = rng.randint(1, size - 2)
    parts = random_text(rng, names, left), random_text(rng, names, size - 1 - left)
    return f"({parts[0]}) {rng.choice('&|UR')} ({parts[1]})"


def rules(rng: Random, names: list[str], count: int) -> str:
    return " & ".join(f"({rng.choice(RULES).format(*rng.sample(names, 3))})" for _ in range(count))


def subword(rng: Random, names: list[str], length: int) -> str:
    text = f"F {rng.choice(names)}"
    for _ in range(length - 1):
        text = f"F({rng.choice(names)} & X {text})"
    return text


def untils(rng: Random, names: list[str], length: int) -> str:
    return " U ".join(rng.sample(names, length))


def factor(rng: Random, names: list[str]) -> str:
    return "F({} & X({} & X {}))".format(*rng.choices(names, k=3))


def beneath(rng: Random, names: list[str], count: int) -> str:
    outer, inner, across = rng.choice([("G", "|", "&"), ("F", "&", "|")])
    parts = [
        f"({random_text(rng, names, 1)} {across} {random_text(rng, names, rng.randint(2, 3))})"
        for _ in range(count)
    ]
    return f"{outer}({f' {inner} '.join(parts)})"


@dataclass(frozen=True)
class Family:
    name: str
    text: Callable[[Random, list[str]], str]
    propositions: int
    one_event: bool = False
    traces: int = 200
    length: int = 24


FAMILIES = [
    Family("random-10", lambda r, n: random_text(r, n, 10), 4),
    Family("random-14", lambda r, n: random_text(r, n, 14), 4),
    Family("random-18", lambda r, n: random_text(r, n, 18), 4),
    Family("rules-3", lambda r, n: rules(r, n, 3), 5),
    Family("rules-6", lambda r, n: rules(r, n, 6), 8, traces=300),
    Family("subword-6", lambda r, n: subword(r, n, 6), 4, True, length=32),
    Family("untils-7", lambda r, n: untils(r, n, 7), 7),
    Family("factors", lambda r, n: f"({factor(r, n)} & {factor(r, n)}) | {factor(r, n)}", 4, True),
    Family("beneath-3", lambda r, n: beneath(r, n, 3), 5, traces=300),
    Family("wide-rules", lambda r, n: rules(r, n, 3), 200, True, traces=600, length=40),
]
# Most of these are within reach of a proof, and of Bolt.
SMALL_FAMILIES = [
    *(
        Family(f"random-{size}", partial(random_text, size=size), 3, traces=100)
        for size in (6, 7, 8, 9, 11, 12, 13)
    ),
    Family("rules-1", lambda r, n: rules(r, n, 1), 3, traces=100),
    Family("rules-2", lambda r, n: rules(r, n, 2), 4, traces=100),
    Family("subword-3", lambda r, n: subword(r, n, 3), 3, True, traces=100),
    Family("subword-4", lambda r, n: subword(r, n, 4), 4, True, traces=100),
    Family("untils-4", lambda r, n: untils(r, n, 4), 4, traces=100),
    Family("untils-5", lambda r, n: untils(r, n, 5), 5, traces=60),
    Family("two-factors", lambda r, n: f"{factor(r, n)} | {factor(r, n)}", 3, True, traces=100),
    Family("beneath-2", lambda r, n: beneath(r, n, 2), 4, traces=100),
]


def written(problem: Instance, folder: Path) -> Path:
    """As a file that Bolt reads too."""
    write_log(problem.log, path := folder / f"{problem.name}.trace")
    return path


def instance(family: Family, seed: int) -> Instance:
    rng = Random(f"{family.name} {seed}")
    names = [f"p{number}" for number in range(family.propositions)]
    while True:
        target = parse_formula(family.text(rng, names))
        if (log := examples(rng, target, names, family)) is not None:
            return Instance(f"{family.name}-{seed}", target, log)


def examples(rng: Random, target: Formula, names: list[str], family: Family) -> Log | None:
    """None if either side has too few traces, as for a tautology."""
    dfa = to_dfa(target)
    # Over hundreds of events, those of the target would otherwise hardly ever occur.
    active = target.propositions() if len(names) > 20 else []
    pool = names + active * (len(names) // 20)
    sides = [Sampler(side, names, one_event=family.one_event) for side in (target, ~target)]
    lengths = range(family.length // 3, family.length + 1)
    if any(side.count(length) < family.traces for side in sides for length in lengths):
        return None

    def letter() -> State:
        if family.one_event:
            return frozenset([rng.choice(pool)])
        return frozenset(name for name in names if rng.random() < 0.5)

    traces = []
    for number in range(family.traces // 2):
        states = list(sides[number % 2].sample(rng.choice(lengths), rng).states)
        for _ in range(2):
            label = Label.POSITIVE if dfa.accepts(states) else Label.NEGATIVE
            traces.append(Trace(tuple(states), label))
            _flip(rng, dfa, states, letter)
    return Log.of(traces, names)


def _flip(rng: Random, dfa: Dfa, states: list[State], letter: Callable[[], State]) -> None:
    before = dfa.accepts(states)
    for _ in range(200):
        states[rng.randrange(len(states))] = letter()
        if dfa.accepts(states) != before:
            return
