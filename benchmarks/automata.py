"""Automata beside ltlf2dfa with MONA and beside Spot; implication; monitoring; checking.

Each peer is given as the Python of an environment that has it. `mona` must be on the PATH.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import numpy as np

from benchmarks.measure import TRACELORE, print_table, run_process
from tests.oracles import holds, random_formula, random_trace
from tracelore.logic.automata import translation
from tracelore.logic.automata.edges import edges
from tracelore.logic.automata.exports import to_hoa
from tracelore.logic.checking import check
from tracelore.logic.dialects import to_ltlf2dfa, to_spot
from tracelore.logic.reasoning import implies
from tracelore.model.log import Log, Trace, offsets_of
from tracelore_grammar.formula import LAST, Formula, Op
from tracelore_grammar.operators import CONNECTIVES, FUTURE_TWIN
from tracelore_grammar.parser import parse_formula

Row = list[object]

NAMES = "abcde"
PAST_ONLY = [op for op in Op if op in CONNECTIVES or op in FUTURE_TWIN]
EVENTS = [f"e{number}" for number in range(30)]
RULES = [
    "G({} -> F {})",
    "!{} W {}",
    "G({} -> N !{})",
    "G({0} -> X(!{0} U {1}))",
    "F {} -> F {}",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", help="Not used: every input is generated.")
    parser.add_argument("--ltlf2dfa", metavar="PYTHON")
    parser.add_argument("--spot", metavar="PYTHON")
    parser.add_argument("--formulas", type=int, default=1000)
    arguments = parser.parse_args()
    header = ["translator", "median ms", "total s", "total against ours", "agreement with ours"]
    rng = Random(0)
    future = [random_formula(rng, NAMES, rng.randint(5, 30)) for _ in range(arguments.formulas)]
    print_table(header, translators(future, arguments.ltlf2dfa, arguments.spot))
    past = list(islice(past_formulas(rng), arguments.formulas))
    print_table(["past only", *header[1:]], translators(past, arguments.ltlf2dfa, None))
    print_table(["implication", "questions a second"], implications())
    print_table(
        ["monitor, 20 specs", "seconds", "CPU seconds", "events a second", "reports", "MB"],
        monitoring(),
    )
    print_table(["check, 20 specs, in memory", "seconds", "violations"], checking())


def past_formulas(rng: Random) -> Iterator[Formula]:
    """Claims about the past, made at a trace's last step, which is where ltlf2dfa reads them."""
    while True:
        body = random_formula(rng, NAMES, rng.randint(5, 30), PAST_ONLY)
        if LAST not in body.subformulas() and _looks_back(body):
            yield Formula(Op.EVENTUALLY, LAST & body)


def _looks_back(formula: Formula) -> bool:
    return any(node.op in FUTURE_TWIN for node in formula.subformulas())


def translators(formulas: list[Formula], ltlf2dfa: str | None, spot: str | None) -> Iterator[Row]:
    rng, count = Random(0), len(formulas)
    cases = [_case(formula, rng) for formula in formulas]
    total = sum(case["seconds"] for case in cases)

    def row(name: str, answers: list[dict[str, Any]], agreement: str) -> Row:
        seconds = [answer["seconds"] for answer in answers]
        return [name, 1000 * median(seconds), sum(seconds), sum(seconds) / total, agreement]

    right = sum(case["verdicts"] == case["definition"] for case in cases)
    yield row("Tracelore", cases, f"the naive evaluator's verdicts on {right} of {count}")
    if ltlf2dfa:
        answers = _ask(ltlf2dfa, "ltlf2dfa", cases)
        verdicts, sizes = (
            sum(case[key] == answer.get(key) for case, answer in zip(cases, answers, strict=True))
            for key in ("verdicts", "states")
        )
        yield row("ltlf2dfa with MONA", answers, f"verdicts on {verdicts}, sizes on {sizes}")
    if spot:
        answers = _ask(spot, "spot", cases)
        same = sum(answer["equivalent"] for answer in answers)
        yield row("Spot", answers, f"proves {same} of our HOA exports equivalent to its own")


def _case(formula: Formula, rng: Random) -> dict[str, Any]:
    translation.forget()
    seconds, dfa = _timed(lambda: translation.to_dfa(formula))
    traces = [random_trace(rng, NAMES, rng.randint(1, 6)).states for _ in range(20)]
    labelled = edges(dfa)
    return {
        "seconds": seconds,
        # Tools differ on the empty trace, so count the states that other traces reach.
        "states": len({edge.target for edge in labelled}),
        "traces": [[sorted(state) for state in trace] for trace in traces],
        "verdicts": [dfa.accepts(trace) for trace in traces],
        "definition": [holds(formula, trace) for trace in traces],
        "ltlf2dfa": to_ltlf2dfa(formula),
        "spot": None if _looks_back(formula) else to_spot(formula),
        "hoa": to_hoa(dfa, labelled, "case"),
    }


def _ask(python: str, peer: str, cases: list[dict[str, Any]]) -> list[dict[str, Any]]:
    command = [python, Path(__file__).with_name("automata_peers.py"), peer]
    return json.loads(subprocess.check_output(command, input=json.dumps(cases), text=True))


def implications() -> Iterator[Row]:
    rng = Random(1)
    for premises in (1, 4):
        questions = [_rules(rng, premises + 1, EVENTS[:5]) for _ in range(2000)]
        for one_event in (True, False):
            started = time.perf_counter()
            for conclusion, *given in questions:
                implies(given, conclusion, one_event=one_event)
            name = f"from {premises} of the Declare rules" + ", one event a step" * one_event
            yield [name, len(questions) / (time.perf_counter() - started)]


def monitoring(events: int = 2_000_000) -> Iterator[Row]:
    rng = Random(2)
    specs = "".join(f"spec {rule}\n" for rule in _rules(rng, 20, EVENTS))
    states = ["{" + ", ".join(rng.sample(EVENTS, 3)) + "}" for _ in range(2000)]
    streams = [
        ("events, one case", "", "{1}", EVENTS, 1),
        ("events, 1,000 cases", "", "order-{}: {}", EVENTS, 1000),
        ("events, 20,000 cases", "", "order-{}: {}", EVENTS, 20_000),
        ("states, 1,000 cases", "", "order-{}: {}", states, 1000),
        ("CSV, 1,000 cases", "case,event\n", "order-{},{}", EVENTS, 1000),
        ("JSON Lines, 1,000 cases", "", '{{"case": "order-{}", "event": "{}"}}', EVENTS, 1000),
    ]
    with tempfile.TemporaryDirectory() as folder:
        rules, log = Path(folder, "rules.lore"), Path(folder, "log")
        rules.write_text(specs)
        for name, header, form, steps, cases in streams:
            with log.open("w") as file:
                file.write(header)
                for _ in range(events):
                    file.write(form.format(rng.randrange(cases), rng.choice(steps)) + "\n")
            with log.open() as stdin:
                run = run_process([*TRACELORE, "monitor", rules], stdin=stdin)
            assert run.status in (0, 1) and "Traceback" not in run.stderr, run.stderr
            yield [
                name,
                run.seconds,
                run.cpu_seconds,
                events / run.seconds,
                run.stdout.count("step "),
                run.megabytes,
            ]


def checking(events: int = 10_000_000) -> Iterator[Row]:
    specs = _rules(Random(3), 20, EVENTS)
    steps = np.random.default_rng(3).integers(len(EVENTS), size=events, dtype=np.int32)
    for traces in (500_000, 1):
        log = replace(
            Log.of([Trace.of(EVENTS)]),
            steps=steps,
            lines=np.zeros(events, np.int32),
            offsets=offsets_of(np.full(traces, events // traces)),
            labels=np.zeros(traces, np.int8),
            names=[""] * traces,
            classes=[None] * traces,
            sources=[""] * traces,
        )
        seconds, result = _timed(lambda log=log: check(log, specs))
        violations = sum(spec.violated for spec in result.specs)
        yield [f"{events:,} random events, traces: {traces:,}", seconds, violations]


def _rules(rng: Random, count: int, events: list[str]) -> list[Formula]:
    return [parse_formula(rng.choice(RULES).format(*rng.sample(events, 2))) for _ in range(count)]


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


if __name__ == "__main__":
    main()
