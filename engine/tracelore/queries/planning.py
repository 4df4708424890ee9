"""Learning a domain from files of plans, and putting it to the test."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from tracelore.deadline import Deadline, Progress, no_progress
from tracelore.htn.accuracy import Accuracy, compare
from tracelore.htn.learner import HtnLearner
from tracelore.htn.model import Domain
from tracelore.htn.options import HtnOptions
from tracelore.htn.result import HtnResult
from tracelore.htn.solving import Solution, solve
from tracelore.traces.plans.hddl_reader import read_domain, read_problem
from tracelore.traces.plans.hddl_writer import hddl_text
from tracelore.traces.plans.loading import load_plans
from tracelore.traces.text import read_text


def learn_htn(
    sources: str | Path | Iterable[str | Path],
    options: HtnOptions | None = None,
    deadline: Deadline | None = None,
    progress: Progress = no_progress,
) -> HtnResult:
    """Faults in the files raise `InputError`; conflicts are in the result."""
    corpus, in_files = load_plans(sources)
    learner = HtnLearner(in_files.overridden_by(options))
    learner.update(corpus)
    learner.require_valid()
    return learner.learn(deadline, progress)


def accuracy_against(learned: Domain, path: str | Path) -> Accuracy:
    return compare(_as_hddl_spells_it(learned), read_domain(read_text(path), str(path)))


def solve_file(domain: Domain, path: str | Path, deadline: Deadline | None = None) -> Solution:
    return solve(_as_hddl_spells_it(domain), read_problem(read_text(path), str(path)), deadline)


def _as_hddl_spells_it(domain: Domain) -> Domain:
    return read_domain(hddl_text(domain), "")
