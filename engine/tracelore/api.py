"""The Python API: a function for each command, which takes that command's options as keywords."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tracelore.deadline import Deadline
from tracelore.htn.options import HtnOptions
from tracelore.keywords import options_from, takes
from tracelore.learning.classification.options import ClassifyOptions
from tracelore.learning.options import LearnOptions
from tracelore.logic.options import AutomatonOptions
from tracelore.mining.options import MineOptions
from tracelore.model.log import Log
from tracelore.traces import loading
from tracelore.traces.options import ReadOptions
from tracelore.warning import warn_of
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import Problem, refuse_errors

if TYPE_CHECKING:
    from tracelore.htn.result import HtnResult
    from tracelore.learning.classification.result import ClassifyResult
    from tracelore.learning.result import LearnResult
    from tracelore.logic.checking import CheckResult
    from tracelore.logic.explanation import Comparison, Explanation
    from tracelore.mining.result import MineResult
    from tracelore.traces.given_specs import Specs

Traces: TypeAlias = Any
"""A path, folder or glob, a frame, a `Log`, a list of these, or a list or dict of traces."""
Paths: TypeAlias = str | Path | Iterable[str | Path]


@takes(ReadOptions)
def load(traces: Traces, negative: Traces = (), **options: Any) -> Log:
    """Read files, folders, globs, data frames, or lists of traces."""
    log, notes = _read(traces, negative, options)
    warn_of(notes)
    return log


@takes(LearnOptions, ReadOptions)
def learn(
    traces: Traces, negative: Traces = (), *, deadline: Deadline | None = None, **options: Any
) -> LearnResult:
    """Find the smallest formula that holds on the positive traces and on no negative one."""
    from tracelore.learning.learner import Learner

    learning = options_from(LearnOptions, options)
    log, notes = _read(traces, negative, options)
    learner = Learner(log, learning)
    warn_of([*notes, *refuse_errors(learner.misspellings())])
    return learner.learn(deadline)


@takes(MineOptions, ReadOptions)
def mine(
    traces: Traces,
    negative: Traces = (),
    *,
    catalogue: Paths = (),
    deadline: Deadline | None = None,
    **options: Any,
) -> MineResult:
    """Find the rules that the traces follow. `catalogue` names .lore files of your own patterns."""
    from tracelore.mining.miner import Miner
    from tracelore.traces.rule_files import read_own_patterns

    mining = options_from(MineOptions, options)
    own = read_own_patterns(_paths_in(catalogue), _paths_in(traces)) if mining.pattern else []
    miner = Miner(Log.of([]), mining, own)
    log, notes = _read(traces, negative, options)
    miner.update(log)
    result = miner.mine(deadline)
    warn_of([*notes, *result.notes])
    return result


@takes(ReadOptions)
def check(
    traces: Traces,
    specs: Specs | None = None,
    *,
    negative: Traces = (),
    props: Iterable[str] = (),
    allow_new: bool = False,
    **options: Any,
) -> CheckResult:
    """Check formulas, files of specs or earlier results; by default, the input's own specs."""
    from tracelore.logic import checking
    from tracelore.traces.given_specs import any_specs, own_specs, split_names

    reading = options_from(ReadOptions, options)
    rules = own_specs(_paths_in(traces), reading) if specs is None else any_specs(specs)
    log, notes = _read(traces, negative, options)
    result = checking.check(
        log,
        rules.specs,
        declared=(*rules.declared, *(split_names(props) if isinstance(props, str) else props)),
        allow_new=allow_new or specs is None or not rules.declared,
    )
    warn_of([*notes, *refuse_errors(result.problems)])
    return result


@takes(ClassifyOptions, ReadOptions)
def classify(
    traces: Traces,
    test: Traces = None,
    *,
    negative: Traces = (),
    deadline: Deadline | None = None,
    **options: Any,
) -> ClassifyResult:
    """Learn a formula for each class, and label the `test` traces with them."""
    from tracelore.learning.classification.inputs import load_test, require_plain_labels
    from tracelore.learning.classification.learner import ClassLearner

    classifying = options_from(ClassifyOptions, options)
    require_plain_labels(reading := options_from(ReadOptions, options))
    log, notes = _read(traces, negative, options)
    tested = None if test is None else load_test(test, reading, log)
    classifying = classifying.with_scoring(len(log), tested=tested is not None)
    result = ClassLearner(log, classifying, tested).learn(deadline)
    warn_of([*notes, *(tested.notes if tested else ()), *result.notes])
    return result


@takes(AutomatonOptions)
def explain(
    formula: str | Formula, *, examples: int = 3, deadline: Deadline | None = None, **options: Any
) -> Explanation:
    """Say what a formula means: in English, by example and as an automaton."""
    from tracelore.logic import explanation
    from tracelore.traces.given_specs import parse_closed

    parsed, given = parse_closed(formula, "formula"), options_from(AutomatonOptions, options)
    return explanation.explain(parsed, given, count=examples, deadline=deadline)


@takes(AutomatonOptions)
def compare(
    first: str | Formula, second: str | Formula, *, deadline: Deadline | None = None, **options: Any
) -> Comparison:
    """Say which of two formulas implies the other, with traces that tell them apart."""
    from tracelore.logic import explanation
    from tracelore.traces.given_specs import parse_closed

    pair = parse_closed(first, "first"), parse_closed(second, "second")
    return explanation.compare(*pair, options_from(AutomatonOptions, options), deadline=deadline)


@takes(HtnOptions)
def learn_htn(plans: Paths, *, deadline: Deadline | None = None, **options: Any) -> HtnResult:
    """Learn actions and methods from files of plans."""
    from tracelore.queries import planning

    result = planning.learn_htn(plans, options_from(HtnOptions, options), deadline)
    warn_of(result.problems)
    return result


def _read(
    traces: Traces, negative: Traces, options: Mapping[str, Any]
) -> tuple[Log, list[Problem]]:
    """The log, and those of its notes that no earlier call has given."""
    reading = options_from(ReadOptions, options)
    log = loading.load(traces, reading, negative=() if negative is None else negative)
    given = [note for side in (traces, negative) if isinstance(side, Log) for note in side.notes]
    return log, [note for note in log.notes if note not in given]


def _paths_in(inputs: Traces) -> list[str]:
    items = inputs if isinstance(inputs, list | tuple) else [inputs]
    return [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]
