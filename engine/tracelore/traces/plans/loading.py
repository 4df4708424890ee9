"""From paths to plans: telling the files apart, and pairing each plan with its problem."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

from tracelore.htn.model import ROOT_TYPE, Action, Domain, Task, Types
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
    is_planner_output,
    is_trajectory,
    looks_like_plan,
    paths_named,
    read_plan,
)
from tracelore.traces.plans.sexpressions import as_written
from tracelore.traces.plans.spelling import Name, names_in
from tracelore.traces.text import Source
from tracelore_grammar import syntax
from tracelore_grammar.document import Block
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import InputError, Place, Problem

_DEFINITIONS = (".hddl", ".pddl")
_TABLES = (".csv", ".tsv")


def load_plans(
    sources: str | Path | Iterable[str | Path], given: HtnOptions | None = None
) -> tuple[Corpus, HtnOptions]:
    """The plans and declarations of all the files, and their options with those `given`."""
    names = [sources] if isinstance(sources, str | Path) else list(sources)
    blocks: list[Block] = []
    faults: list[Problem] = []
    tables: list[Corpus] = []
    texts: dict[str, dict[str, str]] = {"domain": {}, "problem": {}, "plan": {}}
    for path in input_files(names):
        source = Source(path)
        if source.suffix in _TABLES:
            tables += _state_table(source, required=any(path == str(name) for name in names))
            continue
        text = source.text()
        is_plan = is_plan_file(path) or looks_like_plan(text) or is_planner_output(text)
        kind = definition_kind(text) or ("plan" if is_plan else "")
        if kind and source.suffix != ".lore":
            texts[kind][source.name] = text
        else:
            document = parse_document(text, source.name)
            blocks += document.blocks
            faults += document.problems
    if faults:
        raise InputError(*faults)
    options, corpus = options_in(blocks).overridden_by(given), LoreReader().read(blocks)
    plans = _planners_plans(texts["plan"], texts["problem"], texts["domain"])
    corpus = reduce(_with_table, tables, replace(corpus, plans=(*corpus.plans, *plans)))
    _require_something(corpus, names)
    domains = [_read_domain(text, name, options) for name, text in texts["domain"].items()]
    corpus = reduce(_with_domain, domains, corpus)
    corpus = replace(corpus, plans=tuple(_typed(plan, domains) for plan in corpus.plans))
    problems = [plan.problem for plan in plans if plan.problem]
    # Planners check the name against their problem's, so there that one counts.
    name = next((p.domain_name for p in problems), "") or next((d.name for d in domains), "")
    spellings = {name: as_written(name[1]) for name in _hddl_names(domains, plans)[::-1]}
    declared = replace(corpus.declared, name=name or corpus.declared.name, spellings=spellings)
    return replace(corpus, declared=declared), options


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
        within = Path(name).rglob("*") if Path(name).is_dir() else ()
        definitions = sorted(str(path) for path in within if path.suffix in _DEFINITIONS)
        try:
            files += expand(name)
        except InputError:
            if not definitions:
                raise
        files += definitions
    return list(dict.fromkeys(files))


def _state_table(source: Source, *, required: bool) -> list[Corpus]:
    """A table that was only found in a folder may well be about something else."""
    from tracelore.traces.formats import delimited
    from tracelore.traces.options import ReadOptions
    from tracelore.traces.plans.state_tables import has_actions, read_state_table

    table = delimited.read(source, ReadOptions())
    return [read_state_table(table)] if required or has_actions(table) else []


def _with_table(corpus: Corpus, table: Corpus) -> Corpus:
    constants = {**table.declared.constants, **corpus.declared.constants}
    declared = replace(corpus.declared, constants=constants)
    return Corpus(declared, corpus.plans + table.plans, corpus.problems + table.problems)


def _read_domain(text: str, source: str, options: HtnOptions) -> Domain:
    declarations = read_domain(text, source, actions=False, methods=False)
    if options.learn_actions:
        return declarations
    try:
        return read_domain(text, source, methods=False)
    except InputError as error:
        remedy = "; or give --learn-actions, to learn the actions from the plans instead"
        raise InputError.at(error.problems[0].place, error.problems[0].message + remedy) from error


def _with_domain(corpus: Corpus, domain: Domain) -> Corpus:
    """`.lore` blocks come first. Where no action has an effect, they are there to be learned."""
    known = corpus.declared
    written = domain.actions if domain.fluents else {}
    for name, action in written.items():
        other = known.actions.get(name, action)
        if other != action and not other.place.source.endswith((".lore", ".lore.gz")):
            message = f'"{name}" is declared differently at {other.place}; give only one domain'
            raise InputError(Problem(message, action.place, related=(other.place,)))
    declared = replace(
        known,
        types=Types({**domain.types.parents, **known.types.parents}),
        constants={**domain.constants, **known.constants},
        predicates={**domain.predicates, **known.predicates},
        tasks={**domain.tasks, **known.tasks},
        actions={**written, **known.actions},
    )
    signatures = {**corpus.signatures, **({} if written else domain.actions)}
    return replace(corpus, declared=declared, signatures=signatures)


def _typed(placed: PlacedPlan, domains: Sequence[Domain]) -> PlacedPlan:
    """Where a plan gives no types, an object has the narrowest that a domain file asks of it."""
    plan = placed.plan
    if not domains or any(kind != ROOT_TYPE for _, kind in plan.objects):
        return placed
    kinds = dict(plan.objects)
    for domain in domains:
        schemas: dict[str, Task | Action] = {**domain.tasks, **domain.actions}
        calls = {name: [p.type for p in each.parameters] for name, each in schemas.items()}
        uses = [(call, calls.get(call[0], ())) for call, _ in placed.lines()]
        for atom, wanted in (*uses, *((a, domain.predicates.get(a[0], ())) for a in plan.atoms)):
            for name, kind in zip(atom[1:], wanted, strict=False):
                if name in kinds and domain.types.fits(kind, kinds[name]):
                    kinds[name] = kind
    return replace(placed, plan=replace(plan, objects=tuple(kinds.items())))


def _hddl_names(domains: Sequence[Domain], plans: Sequence[PlacedPlan]) -> list[Name]:
    """The names that HDDL files use, the surest spelling first."""
    names = [name for domain in domains for name in (("domain", domain.name), *names_in(domain))]
    names += [("type", kind) for domain in domains for kind in domain.types.parents.values()]
    for problem in (plan.problem for plan in plans if plan.problem):
        names += [("domain", problem.domain_name)]
        names += [("type", kind) for kind in problem.objects.values()]
        names += [("task", call.name) for call in problem.network.subtasks]
        names += {("predicate", atom[0]) for atom in (*problem.state, *dict(problem.goal))}
    for plan in (placed.plan for placed in plans):
        names += [("task", given.call[0]) for given in plan.given]
        names += [("action", step[0]) for step in plan.steps]
    return names


def _planners_plans(
    plans: Mapping[str, str], problems: Mapping[str, str], domains: dict[str, str]
) -> list[PlacedPlan]:
    """A domain that a plan names joins `domains`, if there is none."""
    read = []
    for name, text in plans.items():
        named = {}
        for path in paths_named(text):
            if found := _named_file(path, name, [*problems, *domains]):
                named[definition_kind(Source(found).text())] = found
        if "domain" in named and not domains:
            domains[named["domain"]] = Source(named["domain"]).text()
        if own := named.get("problem"):
            problem: PlanningProblem | None = read_problem(Source(own).text(), own)
        elif paths_named(text) and not _problems_called(_stem(name), name, problems):
            message = f"this plan needs {' and '.join(paths_named(text))}; give them as inputs"
            raise InputError.at(Place(name, 1), message)
        else:
            problem = _problem_of(name, problems, optional=is_trajectory(text))
        read.append(read_plan(text, name, problem))
    return read


def _named_file(path: str, plan: str, given: Sequence[str]) -> str | None:
    """An input with that name; else the end of the path, from the plan's folder or one above."""
    parts = Path(path).parts
    tails = [Path(*parts[start:]) for start in range(len(parts))]
    among = (n for tail in tails for n in given if Path(n).parts[-len(tail.parts) :] == tail.parts)
    folders = [*Path(plan).parents, *Path(plan).absolute().parents]
    nearby = [*(folder / tail for tail in tails[:-1] for folder in folders), folders[0] / tails[-1]]
    return next(among, None) or next((str(each) for each in nearby if each.is_file()), None)


def _problem_of(plan: str, given: Mapping[str, str], *, optional: bool) -> PlanningProblem | None:
    """The problem file with the plan's name, or else the only one given."""
    key = _stem(plan)
    named = _problems_called(key, plan, given) or list(given)[: len(given) == 1]
    text = (given.get(named[0]) or Source(named[0]).text()) if named else ""
    if text.strip() or (named and not optional):
        return read_problem(text, named[0])
    if optional:
        return None
    message = f"this plan needs its problem file; put {key}.hddl or {key}.pddl beside it"
    raise InputError.at(Place(plan), message)


def _problems_called(key: str, plan: str, given: Iterable[str]) -> list[str]:
    """Among the inputs, beside the plan, or in `problems` there."""
    home = Path(plan).parent
    named = sorted((n for n in given if _stem(n) == key), key=lambda n: Path(n).parent != home)
    nearby = (
        folder / f"{key}{ending}{suffix}"
        for folder in (home, home / "problems")
        for ending in ("", "_prob")
        for suffix in _DEFINITIONS
    )
    return named or [str(path) for path in nearby if path.is_file()]


def _stem(name: str) -> str:
    return re.sub(
        r"(_traj|_prob)?(\.(gz|[hp]ddl|plan|soln?|traj|trajectory|txt|\d+))*$", "", Path(name).name
    )


def _require_something(corpus: Corpus, names: Sequence[str | Path]) -> None:
    if not (
        corpus.plans or any(each.is_error for each in corpus.problems) or corpus.declared.actions
    ):
        message = (
            "there are no plans here; write plan blocks, or give .plan files with their problems"
        )
        raise InputError.at(Place(str(names[0])) if len(names) == 1 else Place(), message)
