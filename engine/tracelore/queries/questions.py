"""How each kind of statement is answered. An engine is imported only if a statement needs it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from tracelore.deadline import Deadline, Progress
from tracelore.learning.classification.options import ClassifyOptions
from tracelore.learning.options import LearnOptions
from tracelore.learning.result import LearnResult
from tracelore.mining.options import MineOptions
from tracelore.model.log import Label, Log
from tracelore.model.spec import Spec
from tracelore.options import from_file
from tracelore.queries.answers import (
    Answer,
    ClassifyAnswer,
    HtnAnswer,
    LearnAnswer,
    MineAnswer,
    Refusal,
    SpecAnswer,
    UseAnswer,
)
from tracelore.queries.evidence import Evidence
from tracelore.queries.searches import ClassSearch, LearnSearch, Search, can_improve
from tracelore.traces.lore import usable_specs
from tracelore_grammar import syntax
from tracelore_grammar.declarations import declared_propositions
from tracelore_grammar.document import Block, Document
from tracelore_grammar.source import InputError

if TYPE_CHECKING:
    from tracelore.mining.result import MineResult

T = TypeVar("T")


class Workbench:
    """Learners and miners, kept under their options for as long as some line asks for them."""

    def __init__(self) -> None:
        self._tools: dict[Hashable, Any] = {}
        self._used: set[Hashable] = set()

    def get(self, key: Hashable, create: Callable[[], T]) -> T:
        if key not in self._tools:
            self._tools[key] = create()
        self._used.add(key)
        tool: T = self._tools[key]
        return tool

    def halt_searches(self) -> None:
        for tool in self._tools.values():
            if isinstance(tool, Search):
                tool.halt()

    def start_round(self) -> None:
        self._used = set()

    def finish_round(self) -> None:
        """Only a round that ran to its end shows which tools are no longer wanted."""
        self._tools = {key: tool for key, tool in self._tools.items() if key in self._used}


@dataclass(frozen=True)
class Round:
    """One pass over one version of a document."""

    document: Document
    evidence: Evidence
    workbench: Workbench
    timeout: float
    deadline: Deadline
    progress: Progress


def use(now: Round, block: Block) -> Iterator[Answer]:
    log = now.evidence.used.log_of(block)
    yield UseAnswer(block, log, problems=log.notes)


def patterns(now: Round) -> Iterator[Answer]:
    """Patterns have no answer, but their errors show even while no line mines them."""
    from tracelore.logic.patterns.catalogue import own_patterns

    own_patterns(now.document)
    yield from ()


def specs(now: Round) -> Iterator[Answer]:
    from tracelore.logic.checking import check
    from tracelore.logic.resets import reset_of, spec_under_reset

    document = now.document
    declared = declared_propositions(document)
    usable, refused = usable_specs(document)
    yield from (Refusal(block, problems=error.problems) for block, error in refused)
    checked = check(
        now.evidence.log,
        [spec_under_reset(spec, reset_of(now.evidence.log.reading)) for _, spec in usable],
        declared=declared,
        allow_new=True,
        progress=now.progress,
    )
    at = defaultdict(list)
    for problem in checked.problems:
        at[problem.place].append(problem)
    for (block, _), result in zip(usable, checked.specs, strict=True):
        yield SpecAnswer(block, result, checked, problems=tuple(at[result.spec.place]))


def search_of(now: Round, block: Block) -> LearnSearch | ClassSearch:
    """The search of a `learn` or `classify` line, brought up to date."""
    line = block.statement
    assert isinstance(line, syntax.Learn | syntax.Classify)
    settings = block.settings(line.settings)
    if all(setting.name != "timeout" for setting in line.settings):
        settings.append(("timeout", str(now.timeout), block.place()))
    found: LearnSearch | ClassSearch
    if isinstance(line, syntax.Classify):
        classifying = from_file(ClassifyOptions, settings)
        found = now.workbench.get(classifying, lambda: ClassSearch(classifying, now.evidence))
    else:
        learning = from_file(LearnOptions, settings)
        if line.pattern:
            learning = replace(learning, pattern=str(line.pattern.formula))
        found = now.workbench.get(learning, lambda: LearnSearch(learning, now.evidence))
    found.update(now.evidence)
    return found


def search(now: Round, block: Block, seconds: float) -> Iterator[Answer]:
    found, log = search_of(now, block), now.evidence.log
    # The traces may have moved since a result was found, so each gets the present log.
    if isinstance(found, ClassSearch):
        for classes, final in found.turn(seconds, now.deadline):
            moved = replace(classes, tested=log)
            yield ClassifyAnswer(block, moved, final=final, problems=tuple(classes.notes))
        return
    misspelt = tuple(found.learner.misspellings())
    for result, final in found.turn(seconds, now.deadline):
        verdicts = _verdicts(result, log)
        stopped = found.halted or (
            now.deadline.cancelled and result.seconds < found.allowed and can_improve(result)
        )
        current = replace(result, log=log)
        yield LearnAnswer(
            block,
            current,
            verdicts,
            found.alternatives,
            stopped,
            final=final,
            problems=misspelt + result.notes,
        )


def mine(now: Round, block: Block) -> Iterator[Answer]:
    from tracelore.logic.patterns.catalogue import own_patterns
    from tracelore.mining.miner import Miner

    line, log = block.statement, now.evidence.log
    assert isinstance(line, syntax.Mine)
    options = from_file(MineOptions, block.settings(line.settings))
    if isinstance(line.pattern, syntax.Name):
        options = replace(options, pattern=(line.pattern.text, *options.pattern))
    elif line.pattern:
        options = replace(options, pattern=(str(line.pattern.formula), *options.pattern))
    own = tuple(own_patterns(now.document))
    miner, results = now.workbench.get(
        (options, own), lambda: (Miner(log, options, own), list["MineResult"]())
    )
    if not (results and results[0].log is log and results[0].complete):
        miner.update(log)
        results[:] = [miner.mine(now.deadline, now.progress)]
    yield MineAnswer(block, results[0], problems=results[0].notes)


def htn_block(document: Document) -> Block | None:
    """The block that the learned domain answers, if the document has anything about plans."""
    domain = (block for block in document.blocks if isinstance(block.statement, syntax.Domain))
    return next((block for block, _ in document.statements(syntax.Htn)), next(domain, None))


def htn(now: Round, block: Block) -> Iterator[Answer]:
    from tracelore.htn.learner import HtnLearner
    from tracelore.traces.plans.loading import options_in
    from tracelore.traces.plans.lore_reader import LoreReader

    options = options_in(now.document.blocks)
    reader, learner = now.workbench.get(options, lambda: (LoreReader(), HtnLearner(options)))
    learner.update(reader.read(now.document.blocks))
    for result in learner.improve(now.deadline, now.progress):
        final = result.final or result.timed_out or now.deadline.passed()
        yield HtnAnswer(block, result, final=final, problems=tuple(result.problems))


def _verdicts(result: LearnResult, log: Log) -> dict[int, bool]:
    formula, unlabelled = result.leading, log.labelled(Label.UNLABELLED)
    if formula is None or not len(unlabelled):
        return {}
    from tracelore.logic.checking import check

    if formula.uses_clock():
        unlabelled = unlabelled[log.timed[unlabelled]]
    asked = log.select(unlabelled).with_label(Label.POSITIVE)
    try:
        [checked] = check(asked, [Spec(formula, per=result.per)]).specs
    except InputError:  # None of them has times, or a slice.
        return {}
    broken = {failure.trace for failure in checked.violations}
    return {trace: number not in broken for number, trace in enumerate(unlabelled.tolist())}
