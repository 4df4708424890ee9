"""From paths to plans: telling the files apart, and pairing each plan with its problem."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tracelore.htn.model import Domain
from tracelore.htn.options import HtnOptions
from tracelore.htn.plans import Corpus, PlacedPlan, PlanningProblem
from tracelore.options import from_file
from tracelore.traces.paths import expand
from tracelore.traces.plans.hddl_reader import (
    definition_kind,
    read_domain,
    read_problem,
)
from tracelore.traces.plans.lore_reader import LoreReader
from tracelore.traces.plans.plan_files import (
    is_plan_file,
    is_trajectory,
    looks_like_plan,
    read_plan,
)
from tracelore.traces.text import Source
from tracelore_grammar import syntax
from tracelore_grammar.document import Block
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import InputError, Place, Problem

_DEFINITIONS = (".hddl", ".pddl")


def load_plans(sources: str | Path | Iterable[str | Path]) -> tuple[Corpus, HtnOptions]:
    """The plans and declarations of all the files, and the options that `htn` lines give."""
    names = [sources] if isinstance(sources, str | Path) else list(sources)
    blocks: list[Block] = []
    faults: list[Problem] = []
    texts: dict[str, dict[str, str]] = {"domain": {}, "problem": {}, "plan": {}}
    for path in input_files(names):
        source = Source(path)
        text = source.text()
        kind = definition_kind(text) or (
            "plan" if is_plan_file(path) or looks_like_plan(text) else ""
        )
        if kind and source.suffix != ".lore":
            texts[kind][source.name] = text
        else:
            document = parse_document(text, source.name)
            blocks += document.blocks
            faults += document.problems
    if faults:
        raise InputError(*faults)
    corpus = LoreReader().read(blocks)
    declared = corpus.declared
    for name, text in texts["domain"].items():
        declared = _merged(read_domain(text, name, declarations_only=True), declared)
    plans = list(corpus.plans)
    for name, text in texts["plan"].items():
        problem = _problem_of(name, texts["problem"], optional=is_trajectory(text))
        plans.append(read_plan(text, name, problem))
        if problem and problem.domain_name and declared.name == Domain().name:
            declared = replace(declared, name=problem.domain_name)
    _require_something(plans, corpus, declared, names)
    return Corpus(declared, tuple(plans), corpus.problems), options_in(blocks)


def options_in(blocks: Iterable[Block]) -> HtnOptions:
    settings = (
        setting
        for block in blocks
        if isinstance(block.statement, syntax.Htn)
        for setting in block.settings(block.statement.settings)
    )
    return from_file(HtnOptions, settings)


def input_files(names: Iterable[str | Path]) -> list[str]:
    """Folders give their plans, and the domains and problems beside those."""
    files = []
    for name in names:
        files += expand(name)
        if Path(name).is_dir():
            files += sorted(
                str(path) for path in Path(name).rglob("*") if path.suffix in _DEFINITIONS
            )
    return list(dict.fromkeys(files))


def _merged(first: Domain, second: Domain) -> Domain:
    return replace(
        second,
        name=first.name,
        types=second.types if second.types.parents else first.types,
        constants={**first.constants, **second.constants},
        tasks={**first.tasks, **second.tasks},
    )


def _problem_of(plan: str, given: Mapping[str, str], *, optional: bool) -> PlanningProblem | None:
    """The problem file with the plan's name: among the inputs, beside it, or in `problems`."""
    path, key = Path(plan), _stem(plan)
    named = sorted(
        (n for n in given if _stem(n) == key), key=lambda n: Path(n).parent != path.parent
    )
    if not named:
        nearby = (
            str(folder / f"{key}{ending}{suffix}")
            for folder in (path.parent, path.parent / "problems")
            for ending in ("", "_prob")
            for suffix in _DEFINITIONS
        )
        named = [name for name in nearby if Path(name).is_file()] or list(given)[: len(given) == 1]
    if named:
        return read_problem(given.get(named[0]) or Source(named[0]).text(), named[0])
    if optional:
        return None
    message = f"this plan needs its problem file; put {key}.hddl or {key}.pddl beside it"
    raise InputError.at(Place(plan), message)


def _stem(name: str) -> str:
    return re.sub(
        r"(_traj|_prob)?(\.(gz|[hp]ddl|plan|soln?|traj|trajectory|txt|\d+))*$", "", Path(name).name
    )


def _require_something(
    plans: Sequence[PlacedPlan], corpus: Corpus, declared: Domain, names: Sequence[str | Path]
) -> None:
    if not (plans or corpus.problems or declared.actions):
        message = (
            "there are no plans here; write plan blocks, or give .plan files with their problems"
        )
        raise InputError.at(Place(str(names[0])) if len(names) == 1 else Place(), message)
