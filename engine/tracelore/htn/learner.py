"""The HTN learner: from plans to actions, methods and trees, reusing its work after each edit."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from tracelore.deadline import Deadline, Progress, no_progress
from tracelore.htn.actions.action_model import Case, learn_effects
from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.hierarchy import Hierarchy, HierarchyLearner
from tracelore.htn.decomposition.refinement import refine
from tracelore.htn.held_literals import Use
from tracelore.htn.memory import Memory, PlanMemory
from tracelore.htn.model import Domain, Evidence
from tracelore.htn.noise import estimate_noise, excess_noise, settled, wrong_observations
from tracelore.htn.options import HtnOptions
from tracelore.htn.plans import Corpus, Plan
from tracelore.htn.preconditions import with_action_preconditions
from tracelore.htn.result import ExplainedPlan, HtnResult
from tracelore.htn.schemas import infer_schemas
from tracelore.htn.signatures import Conventions, Signatures
from tracelore.htn.slips import likely_misspellings
from tracelore_grammar.source import Place, Problem, refuse_errors


@dataclass(frozen=True)
class Replay:
    """An action model, and the completed states of the plans that it agrees with."""

    domain: Domain
    cases: list[Case]
    histories: list[History]
    noise: float
    conflicts: list[Problem]


class HtnLearner:
    def __init__(self, options: HtnOptions | None = None) -> None:
        self.options = options or HtnOptions()
        self._memory = Memory()
        self._memories: dict[Plan, PlanMemory] = {}
        self.update(Corpus())

    def update(self, corpus: Corpus) -> None:
        """Take all the plans. Work on those that were there before is kept."""
        earlier, self._memories = self._memories, {}
        self._problems = list(corpus.problems)
        constants = corpus.declared.constants
        cases = []
        for placed in corpus.plans:
            placed = placed if self.options.uses("partialness") else placed.without_tasks()
            kept = (
                self._memories.get(placed.plan)
                or earlier.get(placed.plan)
                or PlanMemory(placed.plan)
            )
            self._memories[kept.plan] = kept
            names = kept.recall("names", constants, partial(Signatures.of, kept.plan, constants))
            cases.append((placed, kept, names))
        conventions = Conventions(corpus.declared, [names for _, _, names in cases])
        self._cases, used = [], []
        for placed, kept, names in cases:
            problems = conventions.plan_problems(placed, names)
            self._problems += problems
            if not problems:
                self._cases.append((placed, kept))
                used.append(names)
        self._written, problems = conventions.usable_blocks(used)
        usages = [(placed, names) for (placed, _), names in zip(self._cases, used, strict=True)]
        self._problems += [*problems, *likely_misspellings(self._written, usages, corpus.plans)]
        self._schemas = infer_schemas(self._written, used)

    def require_valid(self) -> None:
        refuse_errors(self._problems)

    def learn(
        self, deadline: Deadline | None = None, progress: Progress = no_progress
    ) -> HtnResult:
        return next(self.improve(deadline, progress, drafts=False))

    def improve(
        self,
        deadline: Deadline | None = None,
        progress: Progress = no_progress,
        *,
        drafts: bool = True,
    ) -> Iterator[HtnResult]:
        """Drafts before the slow stages, then the answer. The deadline cuts only those short."""
        started, deadline = time.perf_counter(), deadline or Deadline()
        progress("learning actions", 0, None)
        replay = self.replay()
        plans = [(kept, h) for (_, kept), h in zip(replay.cases, replay.histories, strict=True)]
        progress("parsing plans", 0, None)
        learner = HierarchyLearner(replay.domain, plans, replay.noise, self._memory, self.options)
        if learner.unfinished:
            if drafts:
                yield self._result(replay, learner.result(), started, final=False)
            learner.search(deadline, progress)
        hierarchy = learner.result()
        if self.options.uses("refinement") and hierarchy.domain.methods:
            if drafts:
                yield self._result(replay, hierarchy, started, final=False)
            progress("testing the model", 0, None)
            domain = refine(
                hierarchy.domain,
                hierarchy.uses,
                replay.histories,
                replay.noise,
                self._memory,
                deadline,
            )
            hierarchy = replace(hierarchy, domain=domain)
        yield self._result(replay, hierarchy, started, final=not deadline.passed())

    def replay(self) -> Replay:
        """Learn the actions alone."""
        noise = estimate_noise(self._cases, self._schemas, self.options.noise)
        model = learn_effects(self._schemas, self._written, self._cases, self.options, noise)
        domain = model.domain
        inputs = domain.actions, domain.types, domain.constants, bool(noise)
        histories = [
            kept.recall(
                "history", (seen, inputs), partial(History, seen, domain, noisy=bool(noise))
            )
            for (_, kept), seen in zip(model.cases, model.sightings, strict=True)
        ]
        domain = self._with_action_preconditions(domain, model.cases, histories, noise)
        return Replay(domain, model.cases, histories, noise, model.conflicts)

    def _with_action_preconditions(
        self, domain: Domain, cases: Sequence[Case], histories: Sequence[History], noise: float
    ) -> Domain:
        uses = defaultdict(list)
        plans: Counter[str] = Counter()
        places: dict[str, Place] = {}
        for (placed, _), history in zip(cases, histories, strict=True):
            plans.update({call[0] for call in placed.plan.steps})
            for index, call in enumerate(placed.plan.steps):
                uses[call[0]].append(Use(history, call[1:], index))
                places.setdefault(call[0], placed.step_places[index])
        learned = {name: own for name, own in uses.items() if name not in self._written.actions}
        actions = {}
        for name, action in with_action_preconditions(domain, learned, noise).actions.items():
            action = replace(action, place=places[name]) if name in learned else action
            evidence = Evidence(action.evidence.basis, plans[name], len(uses[name]))
            actions[name] = replace(action, evidence=evidence)
        return replace(domain, actions=actions)

    def _result(
        self, replay: Replay, hierarchy: Hierarchy, started: float, *, final: bool
    ) -> HtnResult:
        domain = hierarchy.domain
        histories = [settled(p, domain) if replay.noise else p.history for p in hierarchy.parses]
        placed = [placed for placed, _ in replay.cases]
        plans = tuple(map(ExplainedPlan, placed, histories, hierarchy.parses))
        wrong = wrong_observations(plans) if replay.noise else ()
        problems = (
            *self._problems,
            *replay.conflicts,
            *excess_noise(plans, wrong, domain, self.options),
        )
        return HtnResult(domain, plans, problems, wrong, final, time.perf_counter() - started)
