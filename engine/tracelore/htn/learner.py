"""The HTN learner: from plans to actions, methods and trees, reusing its work after each edit."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from tracelore.deadline import Deadline, Progress, no_progress
from tracelore.htn.achievements import with_achievements
from tracelore.htn.actions.action_model import Case, history_of, learn_effects
from tracelore.htn.actions.caution import with_likely_deletes
from tracelore.htn.actions.history import History
from tracelore.htn.candidates import beneath, flat_episodes, guarded, safeguarded
from tracelore.htn.decomposition.hierarchy import Hierarchy, HierarchyLearner
from tracelore.htn.decomposition.refinement import refine
from tracelore.htn.flat.episodes import Episode
from tracelore.htn.held_literals import Use
from tracelore.htn.memory import Memory, PlanMemory
from tracelore.htn.model import Domain, Evidence
from tracelore.htn.naming import with_role_names
from tracelore.htn.noise import estimate_noise, excess_noise, settled, wrong_observations
from tracelore.htn.options import HtnOptions
from tracelore.htn.plans import Corpus, PlacedPlan, Plan
from tracelore.htn.preconditions import with_action_preconditions
from tracelore.htn.result import ExplainedPlan, HtnResult
from tracelore.htn.schemas import infer_schemas
from tracelore.htn.signatures import Conventions, Signatures
from tracelore.htn.slips import likely_misspellings
from tracelore.htn.trials import Trial, best_of
from tracelore.htn.validation import problem_of
from tracelore_grammar.source import Place, Problem, refuse_errors

SEARCH_SHARE = 0.7
"""Of the time, for proposing methods. The rest is kept for finding out whether they can plan."""


@dataclass(frozen=True)
class Replay:
    """An action model, and the completed states of the plans that it agrees with."""

    domain: Domain
    cases: list[Case]
    histories: list[History]
    noise: float
    conflicts: list[Problem]

    @property
    def plans(self) -> list[tuple[PlacedPlan, History]]:
        return [(placed, h) for (placed, _), h in zip(self.cases, self.histories, strict=True)]

    def trials(self) -> list[Trial]:
        """What the plans solve, where that is known, from the shortest plan to the longest."""
        ordered = sorted(self.plans, key=lambda each: len(each[0].plan.steps))
        return [Trial(h, problem) for placed, h in ordered if (problem := problem_of(placed, h))]


class HtnLearner:
    def __init__(self, options: HtnOptions | None = None) -> None:
        self.options = options or HtnOptions()
        self._memory = Memory()
        self._memories: dict[Plan, PlanMemory] = {}
        self.update(Corpus())

    def update(self, corpus: Corpus) -> None:
        """Take all the plans. Work on those that were there before is kept."""
        earlier, self._memories = self._memories, {}
        self._problems, self._declared_names = list(corpus.problems), set(corpus.signatures)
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
            cases.append((placed, kept, names.with_roots(placed, corpus.declared)))
        conventions = Conventions(
            corpus.declared, corpus.signatures, [names for _, _, names in cases]
        )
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
        self._schemas = infer_schemas(self._written, used, corpus.signatures)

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
        """Drafts before the slow stages, then the answer. The deadline cuts them short."""
        started, limit = time.perf_counter(), Deadline(self.options.seconds, parent=deadline)
        progress("learning actions", 0, None)
        replay = self.replay(limit)
        domain = with_achievements(replay.domain, replay.histories, replay.noise)
        episodes: list[Episode] = []
        if self.options.uses("method"):
            domain, episodes = flat_episodes(replay.plans, domain)
        candidates = beneath(episodes, replay.histories, domain, limit) if episodes else iter(())
        has_choice, cut_short = bool(episodes), False
        # What users say of their tasks is a better guide than anything that flat plans suggest.
        if not any(domain.tasks[episode.call[0]].inferred for episode in episodes):
            progress("parsing plans", 0, None)
            kept = [(own, h) for (_, own), h in zip(replay.cases, replay.histories, strict=True)]
            learner = HierarchyLearner(domain, kept, replay.noise, self._memory, self.options)
            if learner.unfinished:
                if drafts:
                    yield self._result(replay, learner.result(), started, final=False)
                turn = Deadline(SEARCH_SHARE * limit.remaining(), parent=limit)
                learner.search(turn, progress)
                cut_short = turn.passed()
            hierarchy = learner.result()
            if self.options.uses("refinement") and domain.tasks:
                if drafts:
                    yield self._result(replay, hierarchy, started, final=False)
                progress("testing the model", 0, None)
                hierarchy = self._tested(hierarchy, domain, replay, learner.contrasted, limit)
            candidates = chain(guarded(hierarchy, learner.contrasted, limit), candidates)
            has_choice |= bool(learner.contrasted)
        progress("trying the methods", 0, None)
        trials = replay.trials() if has_choice and self.options.uses("refinement") else []
        best = best_of(candidates, trials, limit, flat=bool(episodes))
        result = self._result(replay, best, started, final=not (cut_short or limit.passed()))
        yield replace(result, timed_out=not (result.final or (deadline and deadline.passed())))

    def _tested(
        self, found: Hierarchy, given: Domain, replay: Replay, skipped: set[str], deadline: Deadline
    ) -> Hierarchy:
        """Mended where planning shows a fault, or replaced if it had nothing to go on and fails."""
        tasks, histories = given.tasks.keys() - skipped, replay.histories
        domain = refine(
            found.domain, found.uses, histories, replay.noise, tasks, self._memory, deadline
        )
        guided = given.methods or any(p.plan.given or p.roots for p, _ in replay.plans)
        mended = replace(found, domain=domain)
        return mended if guided else safeguarded(mended, given, deadline)

    def replay(self, deadline: Deadline | None = None) -> Replay:
        """Learn the actions alone."""
        noise = estimate_noise(self._cases, self._schemas, self.options.noise or 0)
        model = learn_effects(
            self._schemas, self._written, self._cases, self.options, noise, deadline or Deadline()
        )
        domain = model.domain
        histories = [
            history_of(kept, seen, domain, noise)
            for (_, kept), seen in zip(model.cases, model.sightings, strict=True)
        ]
        domain = self._with_action_preconditions(domain, model.cases, histories, noise)
        learned = domain.actions.keys() - self._written.actions.keys()
        if not noise and (cautious := with_likely_deletes(domain, learned, histories)) != domain:
            domain, pairs = cautious, zip(model.cases, model.sightings, strict=True)
            histories = [history_of(kept, seen, domain, noise) for (_, kept), seen in pairs]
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
            if name in learned and name not in self._declared_names:
                action = with_role_names(action, domain)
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
