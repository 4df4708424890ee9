"""Learning a domain from files of plans, and putting it to the test."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from tracelore.deadline import Deadline, Progress, no_progress
from tracelore.htn.accuracy import compare
from tracelore.htn.learner import HtnLearner
from tracelore.htn.model import Domain
from tracelore.htn.options import HtnOptions
from tracelore.htn.plans import Corpus, PlanningProblem
from tracelore.htn.result import HtnResult
from tracelore.htn.solving import MOST_STEPS, Solution, require_solvable, solve
from tracelore.htn.validation import HeldOut, judged, judged_by_truth, problem_of
from tracelore.traces.plans.hddl_reader import read_domain, read_problem
from tracelore.traces.plans.hddl_writer import hddl_text
from tracelore.traces.plans.loading import load_plans
from tracelore.traces.plans.spelling import respelt
from tracelore.traces.text import read_text
from tracelore.wording import first_few
from tracelore_grammar.source import InputError, Problem, Severity

HELD_OUT = 1 / 3
MOST_HELD_OUT = 20
"""Problems that are solved. More would take long, and change the share little."""
STEPS_IF_HELD_OUT = MOST_STEPS // 5
"""Nobody asked for these plans, so a hopeless one should cost a second or two."""


def learn_htn(
    sources: str | Path | Iterable[str | Path],
    options: HtnOptions | None = None,
    deadline: Deadline | None = None,
    progress: Progress = no_progress,
    *,
    against: str | Path | None = None,
    to_solve: Sequence[str | Path] = (),
) -> HtnResult:
    """Faults in the files raise `InputError`; conflicts are in the result."""
    corpus, options = load_plans(sources, options)
    true = read_domain(read_text(against), str(against)) if against else None
    problems = [read_problem(read_text(path), str(path)) for path in to_solve]
    deadline, learner = deadline or Deadline(), HtnLearner(options)
    limit = Deadline(options.seconds, parent=deadline)
    learner.update(corpus)
    learner.require_valid()
    result = learner.learn(deadline, progress)
    bench = _Bench(result.domain, true)
    held_out = _held_out(result, learner, corpus, bench, limit, progress)
    untested = held_out is not None and not held_out.solutions
    return replace(
        result,
        problems=(*result.problems, *_undetermined(result)),
        held_out=None if untested else held_out,
        untested=untested,
        accuracy=compare(_as_hddl_spells_it(result.domain), true) if true else None,
        solutions=tuple(bench.solved(problem, deadline) for problem in problems),
    )


class _Bench:
    """Problems are solved as a planner would, with the domain's HDDL and in its spelling."""

    def __init__(self, learned: Domain, true: Domain | None) -> None:
        self._learned, self.true = learned, true

    def solved(
        self, problem: PlanningProblem, deadline: Deadline, trial: Domain | None = None
    ) -> Solution:
        """With the learned domain, or with one from fewer plans that the learned one judges."""
        problem, judge = respelt(problem, self._learned), _as_hddl_spells_it(self._learned)
        if trial:
            solution = solve(_as_hddl_spells_it(trial), problem, deadline, STEPS_IF_HELD_OUT)
        else:
            require_solvable(problem, judge)
            solution = solve(judge, problem, deadline)
        if self.true:
            return judged_by_truth(solution, problem, self.true, deadline)
        return judged(solution, problem, judge)


def _held_out(
    result: HtnResult,
    learner: HtnLearner,
    corpus: Corpus,
    bench: _Bench,
    deadline: Deadline,
    progress: Progress,
) -> HeldOut | None:
    """By default only for plans that come with problems, and whose actions can judge a plan.

    It has no solutions if the time ran out.
    """
    asked = learner.options.hold_out
    share = HELD_OUT if asked is None else asked
    if not (share and result.consistent and result.final):
        return None
    if asked is None and result.undetermined and not bench.true:
        return None
    plans = [plan for plan in result.plans if asked or plan.source.problem]
    tests = [(p, problem) for p in plans if (problem := problem_of(p.source, p.history))]
    tests = [test for n, test in enumerate(tests) if int((n + 1) * share) > int(n * share)]
    # A copy of a held-out plan would teach the answer.
    hidden = {plan.source.plan for plan, _ in tests}
    kept = tuple(placed for placed in corpus.plans if placed.plan not in hidden)
    if not (tests and kept):
        if asked:
            raise InputError.because(
                "--hold-out needs more plans that say which tasks they do; give problems with "
                "(:htn ...), or record each plan's first state and top-level tasks"
            )
        return None
    learner.update(replace(corpus, plans=kept))
    trial = learner.learn(deadline, lambda *_: progress("learning without some plans", 0, None))
    solutions = []
    for done, (plan, problem) in enumerate(tests := tests[:MOST_HELD_OUT]):
        progress("solving their problems", done, len(tests))
        solution = bench.solved(problem, deadline, trial.domain)
        solutions.append(replace(solution, source=plan.name))
    return HeldOut(() if deadline.passed() else tuple(solutions), len(kept))


def _undetermined(result: HtnResult) -> Iterable[Problem]:
    if names := result.undetermined:
        message = (
            f"the effects of {', '.join(first_few(names, 5))} are undetermined, since no plan "
            "shows a later state; give a domain file with the actions, or record states"
        )
        yield Problem(message, result.domain.actions[names[0]].place, Severity.WARNING)


def _as_hddl_spells_it(domain: Domain) -> Domain:
    written = read_domain(hddl_text(domain), "")
    pairs = zip(written.tasks.values(), domain.tasks.values(), strict=True)
    return replace(written, tasks={t.name: replace(t, inferred=own.inferred) for t, own in pairs})
