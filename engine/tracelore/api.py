"""A function for each command, which takes that command's options as keywords.

Python programs and the command line both call these, so they cannot disagree. What differs between
them, such as how a note is shown, is the `Caller`'s.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tracelore.deadline import Deadline
from tracelore.htn.options import HtnOptions
from tracelore.learning.classification.options import ClassifyOptions
from tracelore.learning.options import LearnOptions
from tracelore.logic.options import AutomatonOptions, SpecOptions
from tracelore.mining.options import MineOptions
from tracelore.model.log import Log
from tracelore.model.reading import NO_READING, Reading
from tracelore.model.spec import SpecFile
from tracelore.outputs import OutputOptions, guard
from tracelore.queries.caller import caller, working
from tracelore.queries.keywords import options_from, takes
from tracelore.queries.reading import read_log
from tracelore.traces.options import ReadOptions
from tracelore.traces.paths import expand
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError, Problem, Severity, refuse_errors

if TYPE_CHECKING:
    from tracelore.htn.result import HtnResult
    from tracelore.learning.classification.result import ClassifyResult
    from tracelore.learning.result import LearnResult
    from tracelore.logic.checking import CheckResult
    from tracelore.logic.explanation import Comparison, Explanation
    from tracelore.mining.result import MineResult
    from tracelore.traces.given_specs import Specs
    from tracelore.traces.summary import Summary

Traces: TypeAlias = Any
"""A path, folder or glob, a frame, a `Log`, a list of these, or a list or dict of traces."""
Paths: TypeAlias = str | Path | Iterable[str | Path]

_READING = ReadOptions, OutputOptions
_NO_TEMPLATES = Problem(
    "these specs name a raw log's events but have no templates, so lines may be named otherwise "
    "than when they were written; give their --templates, or mine them again, which saves those",
    severity=Severity.WARNING,
)


@takes(*_READING)
def load(traces: Traces, negative: Traces = (), **options: Any) -> Log:
    """Read files, folders, globs, data frames, or lists of traces."""
    return read_log(traces, negative, options_from(ReadOptions, options), NO_READING)


@takes(*_READING)
def inspect(
    traces: Traces,
    negative: Traces = (),
    *,
    per: str | Iterable[str] = (),
    top: int = 5,
    **options: Any,
) -> Summary:
    """Count what a log holds, or its slices `per` some keys, and rank its candidate keys."""
    from tracelore.model.slicing import keys_of
    from tracelore.traces.summary import summarize

    keys = keys_of(per)
    log = _read(traces, negative, options, keys=keys)
    with working("counting"):
        return summarize(log, top, keys)


@takes(LearnOptions, *_READING)
def learn(
    traces: Traces, negative: Traces = (), *, deadline: Deadline | None = None, **options: Any
) -> LearnResult:
    """Find the smallest formula that holds on the positive traces and on no negative one."""
    from tracelore.learning.learner import Learner
    from tracelore.learning.signs import with_signs
    from tracelore.model.slicing import keys_of

    learning = options_from(LearnOptions, options)
    if not len(log := _read(traces, negative, options, keys=keys_of(learning.per))):
        raise InputError.because("there are no traces to learn from; add some to the inputs")
    log, notes = with_signs(log)
    learner = Learner(log, learning)
    caller().tell([*notes, *refuse_errors(learner.misspellings())])
    result = caller().follow(learner.improve(caller().searching(deadline)), learning.all)
    caller().tell(result.notes)
    return result


@takes(MineOptions, *_READING)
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
    from tracelore.model.slicing import keys_of
    from tracelore.traces.rule_files import read_own_patterns

    mining, catalogues = options_from(MineOptions, options), _paths_in(catalogue)
    guard().protect(catalogues)
    own = read_own_patterns(catalogues, _paths_in(traces)) if mining.pattern else []
    # A misspelt pattern is reported before a long read.
    miner = Miner(Log.of([]), mining, own)
    per = keys_of(mining.per)
    # With no flags the miner finds keys, so a table may then do without a column of cases.
    keys = None if per == ("none",) or (mining.pattern and not per) else per
    miner.update(_read(traces, negative, options, keys=keys))
    deadline = caller().searching(deadline)
    with caller().watching() as progress:
        result = miner.mine(deadline, progress)
    caller().tell(result.notes)
    return result


@takes(SpecOptions, *_READING)
def check(
    traces: Traces,
    specs: Specs | SpecFile | None = None,
    *,
    negative: Traces = (),
    props: Iterable[str] = (),
    allow_new: bool = False,
    **options: Any,
) -> CheckResult:
    """Check formulas, files of specs or earlier results; by default, the input's own specs."""
    from tracelore.logic import checking
    from tracelore.logic.resets import reset_of, spec_under_reset
    from tracelore.traces.given_specs import (
        any_specs,
        own_specs,
        refuse_stray_specs,
        split_names,
        with_settings,
    )

    if specs is None:
        rules = own_specs(_paths_in(traces), options_from(ReadOptions, options))
    else:
        rules = specs if isinstance(specs, SpecFile) else any_specs(specs)
        refuse_stray_specs(_paths_in(traces))
    if not rules.specs and not rules.declared:
        raise InputError.because("there is nothing to check; give at least one spec")
    rules = with_settings(rules, options_from(SpecOptions, options))
    log = _read(traces, negative, options, rules.reading, rules.keys or None)
    with caller().watching() as progress:
        result = checking.check(
            log,
            [spec_under_reset(spec, reset_of(log.reading)) for spec in rules.specs],
            declared=(*rules.declared, *(split_names(props) if isinstance(props, str) else props)),
            allow_new=allow_new or specs is None or not rules.declared,
            progress=progress,
        )
    if result.new_events and log.templates and not rules.reading.templates:
        caller().tell([] if options.get("templates") else [_NO_TEMPLATES])
    caller().tell(refuse_errors(result.problems))
    return result


@takes(ClassifyOptions, *_READING)
def classify(
    traces: Traces,
    test: Traces = None,
    *,
    negative: Traces = (),
    saved: str | Path | None = None,
    deadline: Deadline | None = None,
    **options: Any,
) -> ClassifyResult:
    """Learn a formula for each class and label the `test` traces, or apply a `saved` classifier."""
    from tracelore.learning.classification.learner import ClassLearner, apply_classifier
    from tracelore.learning.classification.rules import Classifier
    from tracelore.traces.inputs_to_label import load_test, require_plain_labels
    from tracelore.traces.specs import load_spec_file

    classifying = options_from(ClassifyOptions, options)
    require_plain_labels(reading := options_from(ReadOptions, options))
    if saved:
        if test is not None or classifying.folds or classifying.holdout:
            message = "--saved only labels the inputs; leave out --test, --folds and --holdout"
            raise InputError.because(message)
        classifier = Classifier.of((file := load_spec_file(saved)).specs, str(saved))
        log = _read(traces, negative, options, file.reading)
        result = apply_classifier(classifier, log, abstain=classifying.abstain)
    else:
        # Templates are saved before the test traces are opened.
        guard().protect(file for name in _paths_in(test) for file in expand(name))
        log = _read(traces, negative, options)
        with caller().watching() as progress:
            tested = None if test is None else load_test(test, reading, log, progress)
        caller().tell(tested.notes if tested else ())
        classifying = classifying.with_scoring(len(log), tested=tested is not None)
        deadline = caller().searching(deadline)
        with caller().watching() as progress:
            result = ClassLearner(log, classifying, tested).learn(deadline, progress)
    caller().tell(result.notes)
    return result


@takes(AutomatonOptions)
def explain(
    formula: str | Formula, *, examples: int = 3, deadline: Deadline | None = None, **options: Any
) -> Explanation:
    """Say what a formula means: in English, by example and as an automaton."""
    from tracelore.logic import explanation
    from tracelore.traces.given_specs import parse_closed

    parsed, given = parse_closed(formula, "formula"), options_from(AutomatonOptions, options)
    with working("building the automaton"):
        return explanation.explain(parsed, given, count=examples, deadline=deadline)


@takes(AutomatonOptions)
def compare(
    first: str | Formula, second: str | Formula, *, deadline: Deadline | None = None, **options: Any
) -> Comparison:
    """Say which of two formulas implies the other, with traces that tell them apart."""
    from tracelore.logic import explanation
    from tracelore.traces.given_specs import parse_closed

    pair = parse_closed(first, "first"), parse_closed(second, "second")
    with working("comparing"):
        return explanation.compare(
            *pair, options_from(AutomatonOptions, options), deadline=deadline
        )


@takes(HtnOptions)
def learn_htn(
    plans: Paths,
    *,
    against: str | Path | None = None,
    solve: Paths = (),
    deadline: Deadline | None = None,
    **options: Any,
) -> HtnResult:
    """Learn actions and methods from files of plans; score and try them on HDDL files."""
    from tracelore.queries import planning

    deadline, asked = caller().searching(deadline), options_from(HtnOptions, options)
    with caller().watching() as progress:
        result = planning.learn_htn(
            plans, asked, deadline, progress, against=against, to_solve=_paths_in(solve)
        )
    caller().tell(result.problems)
    return result


def _read(
    traces: Traces,
    negative: Traces,
    options: Mapping[str, Any],
    saved: Reading = NO_READING,
    keys: Collection[str] | None = None,
) -> Log:
    return read_log(traces, negative, options_from(ReadOptions, options), saved, keys)


def _paths_in(inputs: Traces) -> list[str]:
    items = inputs if isinstance(inputs, list | tuple) else [inputs]
    return [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]
