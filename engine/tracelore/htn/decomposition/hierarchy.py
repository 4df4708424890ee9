"""Methods and decomposition trees for all the plans.

Recorded decompositions give the first methods, and every plan is parsed with them. What stays
unexplained goes to `induction`, and the plans are parsed again.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from tracelore.deadline import Deadline, Progress
from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.chart import Gap, Grammar, Region
from tracelore.htn.decomposition.coverage import unplannable
from tracelore.htn.decomposition.lifting import lift
from tracelore.htn.decomposition.methods import Example, MethodSet, draft_methods, use_of
from tracelore.htn.decomposition.parses import Parse, chart_of, parse_plan, recorded_branches
from tracelore.htn.decomposition.readings import Branch, Reading, branches
from tracelore.htn.decomposition.redundancy import redundant_structures
from tracelore.htn.decomposition.spans import Spans
from tracelore.htn.held_literals import Use
from tracelore.htn.memory import Memory, PlanMemory
from tracelore.htn.model import Basis, Domain, Evidence, Method
from tracelore.htn.options import HtnOptions
from tracelore.htn.plans import Plan
from tracelore.htn.preconditions import with_method_preconditions

ROUNDS = 4
TEST_ROUNDS = 2
"""Each round builds on the methods of the last; hierarchies are seldom deeper than this."""
PLANS_TESTED = 80
"""As many as induction samples."""
WIDEST_FALLBACK = 50
"""A longer list of subtasks is one plan's story, and would never apply again."""


@dataclass(frozen=True)
class Hierarchy:
    domain: Domain
    parses: list[Parse]
    uses: dict[str, list[Use]]


def uses_in(parses: Iterable[Parse]) -> dict[str, list[Use]]:
    """By the name of the method."""
    uses: dict[str, list[Use]] = defaultdict(list)
    for method, use in (each for parse in parses for each in parse.uses.values()):
        uses[method.name].append(use)
    return uses


def with_evidence(
    methods: Iterable[Method], uses: Mapping[str, Sequence[Use]], forced: Collection[str]
) -> Iterator[Method]:
    for method in methods:
        own = uses.get(method.name, ())
        basis = Basis.FORCED if method.name in forced else Basis.SUGGESTED
        plans = len({use.history for use in own})
        yield replace(
            method, evidence=Evidence(Basis.WRITTEN if method.written else basis, plans, len(own))
        )


def _fully_recorded(plan: Plan) -> bool:
    return all(given.exact for given in plan.given) and all(
        item.given is not None for item in plan.items
    )


class HierarchyLearner:
    def __init__(
        self,
        domain: Domain,
        plans: Sequence[tuple[PlanMemory, History]],
        noise: float,
        memory: Memory,
        options: HtnOptions,
    ) -> None:
        self._domain, self._plans, self._noise, self._memory = domain, plans, noise, memory
        self._options, self._infer = options, options.uses("method")
        self._complete = all(_fully_recorded(history.plan) for _, history in plans)
        known = not noise and all(history.determined for _, history in plans)
        self.contrasted = {name for name, task in domain.tasks.items() if known and task.inferred}
        """The tasks whose methods are left for `guards` to tell apart."""
        self._written = MethodSet(domain.methods)
        self._recorded = [
            example
            for kept, history in plans
            for example in kept.recall(
                "examples", (history, self._written), partial(self._examples_in, history)
            )
        ]
        self._inferred: list[Example] = []
        self._taught: list[Example] = []
        """Inferred examples that need be in no plan's tree."""
        self._parse_all()

    @property
    def unfinished(self) -> bool:
        """Whether `search` could find more methods."""
        if self._complete or not (self._infer and self._domain.tasks):
            return False
        regions = [region for _, region, _ in self._unexplained()]
        # Among well recorded plans, one with loose steps is more likely unfinished than new.
        return self._thin or len(regions) > 1 or any(region.task for region in regions)

    def search(self, deadline: Deadline, progress: Progress) -> None:
        from tracelore.htn.decomposition.induction import gap_in, sample

        tried: set[Gap] = set()
        for round_ in range(ROUNDS):
            # A second look at the same gaps proposes more, but a third would not.
            gaps = [gap for each in self._unexplained() if (gap := gap_in(*each)) not in tried]
            if not gaps or deadline.passed():
                break
            gaps = sample(gaps)
            tried.update(gaps if round_ else ())
            self._adopt(self._induce(gaps, self._methods.grammar, round_, deadline, progress))
        self._adopt(self._examples(self._underived()))
        self._drop_redundant(deadline)
        for round_ in range(TEST_ROUNDS if self._thin and self._options.uses("refinement") else 0):
            progress("testing the model", 0, None)
            if deadline.passed() or not (gaps := self._unplannable()):
                break
            grammar = self._dependable()
            taught = self._induce(sample(gaps), grammar, ROUNDS + round_, deadline, progress)
            if not taught:
                break
            self._taught += taught
            self._adopt(taught)

    @property
    def _thin(self) -> bool:
        """Whether so little is recorded that some method is likely to be missing."""
        seen = Counter(example.structure.names for example in self._recorded)
        served = {names[0] for names in seen} | {m.task.name for m in self._domain.methods}
        rare = sum(count for count in seen.values() if count <= 2)
        return served != set(self._domain.tasks) or 200 * rare > len(self._recorded)

    def _induce(
        self,
        gaps: Sequence[Gap],
        grammar: Grammar,
        round_: int,
        deadline: Deadline,
        progress: Progress,
    ) -> list[Example]:
        from tracelore.htn.decomposition.induction import induce

        stage = f"induction {round_}"
        search = partial(induce, gaps, self._domain, grammar, not round_, deadline, progress)
        found = self._memory.recall(stage, (gaps, self._domain, grammar), search)
        if deadline.passed():
            self._memory.forget(stage)
        return self._examples(found)

    def _dependable(self) -> Grammar:
        """Charts ignore preconditions, so an anchored method would only seem to pass a test."""
        methods = (m for m in self.result().domain.methods if m.name not in self._methods.anchors)
        return Grammar(dict.fromkeys(method.structure for method in methods))

    def _unplannable(self) -> list[Gap]:
        domain = self.result().domain
        plans = [
            (parse.history, tuple((root.call, root.end) for root in reading.roots))
            for parse in self._parses[:PLANS_TESTED]
            for region, reading in parse.readings.items()
            if parse.history.determined and not region.task
        ]
        return self._memory.recall("coverage", (domain, plans), partial(unplannable, domain, plans))

    def result(self) -> Hierarchy:
        uses = uses_in(self._parses)
        forced = {method.name for parse in self._parses for method in parse.forced()}
        for history, branch, _ in self._taught:
            if found := self._methods.match(branch.calls, history, branch.start):
                uses[found[0].name].append(use_of(history, found[1], branch))
        used = (m for m in self._methods.methods if m.written or uses[m.name])
        methods = with_evidence(used, uses, forced)
        domain = replace(self._domain, methods=tuple(methods))
        domain = with_method_preconditions(
            domain, uses, self._methods.anchors, self._noise, self.contrasted
        )
        return Hierarchy(domain, self._parses, uses)

    def _examples_in(self, history: History) -> list[Example]:
        return [
            Example(history, branch, lift(branch.calls, self._domain.constants))
            for branch in recorded_branches(history).values()
            if not self._written.match(branch.calls, history, branch.start)
        ]

    def _unexplained(self) -> Iterator[tuple[History, Region, Reading]]:
        for parse in self._parses:
            for region, reading in parse.readings.items():
                if not reading.explained:
                    yield parse.history, region, reading

    def _underived(self) -> list[tuple[History, Branch]]:
        """Each `during` task that no proposal explains, with the fewest subtasks that span it."""
        return [
            (history, branch)
            for history, region, reading in self._unexplained()
            for branch in reading.roots
            if region.task and isinstance(branch, Branch) and len(branch.parts) <= WIDEST_FALLBACK
        ]

    def _examples(self, found: Iterable[tuple[History, Branch]]) -> list[Example]:
        examples = [Example(h, b, lift(b.calls, self._domain.constants)) for h, b in found]
        shown = Counter(names for names, _ in {(e.structure.names, e.history) for e in examples})
        # What only one plan shows may come from a wrong observation.
        return [each for each in examples if shown[each.structure.names] > bool(self._noise)]

    def _adopt(self, examples: Sequence[Example]) -> None:
        if examples:
            self._inferred += examples
            self._parse_all()

    def _drop_redundant(self, deadline: Deadline) -> None:
        used = {method.structure for parse in self._parses for method, _ in parse.uses.values()}
        optional = used - {m.structure for m in self._domain.methods}
        optional -= {method.structure for parse in self._parses for method in parse.forced()}
        grammar = self._methods.grammar
        regions = [
            (chart_of(region, Spans(parse.history, self._domain, lenient=True), grammar), reading)
            for parse in self._parses
            for region, reading in parse.readings.items()
            if any(branch.structure in optional for branch in branches(reading.roots))
        ]
        used -= redundant_structures(optional, regions, deadline)
        kept = [
            example
            for example in self._inferred
            if any(structure.bind(example.branch.calls) is not None for structure in used)
        ]
        if len(kept) < len(self._inferred):
            self._inferred = kept
            self._parse_all()

    def _parse_all(self) -> None:
        examples = [*self._recorded, *self._inferred]
        self._methods = draft_methods(examples, self._domain, self._noise)
        grammar = self._methods.grammar if self._infer and not self._complete else Grammar(())
        parse = partial(parse_plan, domain=self._domain, methods=self._methods, grammar=grammar)
        inputs = self._methods, self._domain.tasks
        self._parses = [
            kept.recall("parse", (history, inputs), partial(parse, history))
            for kept, history in self._plans
        ]
