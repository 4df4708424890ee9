"""Sample plans and test problems from a known domain, and hide parts of them.

    python -m benchmarks.htn_plans FOLDER [--seed N]

writes a folder for each domain in `htn_domains`, laid out as `benchmarks.htn` expects.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from random import Random

from benchmarks.htn_worlds import WORLDS, World, other_wings
from tracelore.htn.matching import bindings, holds_in
from tracelore.htn.model import Atom, Domain
from tracelore.htn.planner import Application, Search, network_of
from tracelore.htn.schemas import infer_schemas
from tracelore.traces.plans.hddl_writer import hddl_text
from tracelore.traces.plans.lore_reader import LoreReader
from tracelore.traces.plans.lore_writer import atom_line, grouped_lines, task_text
from tracelore_grammar.parser import parse_document

Sample = tuple[World, list[Application]]


@dataclass(frozen=True)
class Visibility:
    """Each share is an independent chance, for a later state, an atom or a task."""

    plans: int = 200
    trees: float = 0.5
    states: float = 1 / 3
    atoms: float = 1.0
    flipped: float = 0.0
    wings: int = 1
    """Complete states show a world this many times as large, of which the plans use one part."""


FILES = {
    "trees-0": Visibility(trees=0),
    "trees-25": Visibility(trees=0.25),
    "trees-50": Visibility(),
    "trees-100": Visibility(trees=1),
    "sparse": Visibility(atoms=0.2),
    "few": Visibility(plans=20, trees=0.25),
    "noisy": Visibility(flipped=0.05),
}
HARDER_FILES = {
    "scarce": Visibility(plans=20, states=0.1, atoms=0.2),
    "first-state": Visibility(states=0),
}
"""So little is observed that the soft constraints decide the effects. For ablations."""


@cache
def true_domain(name: str) -> Domain:
    text = (Path(__file__).with_name("htn_domains") / f"{name}.lore").read_text(encoding="utf-8")
    corpus = LoreReader().read(parse_document(text, name).require_valid().blocks)
    assert not corpus.problems, corpus.problems
    return replace(infer_schemas(corpus.declared, []), name=name)


def sample_plan(name: str, chance: Random, size: int = 3, tasks: int = 3) -> Sample:
    """A random world, and decompositions of up to this many random tasks in it."""
    domain, world = true_domain(name), WORLDS[name](chance, size)
    objects = list({**world.objects, **domain.constants}.items())
    task, state, trees = domain.tasks[world.top_task], world.state, []
    for _ in range(chance.randint(min(2, tasks), tasks)):
        members = domain.types.members(dict(chance.sample(objects, len(objects))))
        values = next(
            bindings(task.parameters, task.requires, {}, members, holds_in(state, members))
        )
        search = Search(domain, members, state, network_of([(task.name, *values)]))
        search.run(100_000)
        trees += search.solution
        state = trees[-1].after | fixed_in(world, domain)
    return world, trees


def fixed_in(world: World, domain: Domain) -> frozenset[Atom]:
    return frozenset(atom for atom in world.state if atom[0] not in domain.fluents)


def plans_text(domain: Domain, samples: Sequence[Sample], shown: Visibility, chance: Random) -> str:
    lines = [*grouped_lines("types", domain.types.parents)]
    lines += [*grouped_lines("objects", domain.constants), *map(task_text, domain.tasks.values())]
    for number, (world, trees) in enumerate(samples, 1):
        writer = _PlanWriter(domain, world, shown, chance)
        body = [*grouped_lines("objects", writer.objects), writer.state(world.state, 1)]
        body += (line for tree in trees for line in writer.lines(tree, parent_known=False))
        lines += [f"\nplan plan{number}:", *(f"  {line}" for line in body)]
    return "\n".join(lines) + "\n"


class _PlanWriter:
    def __init__(self, domain: Domain, world: World, shown: Visibility, chance: Random) -> None:
        members = domain.types.members({**world.objects, **domain.constants})
        self._shown, self._chance, self._fixed = shown, chance, fixed_in(world, domain)
        others = other_wings(world, shown.wings)
        self.objects, self._elsewhere = world.objects | others.objects, sorted(others.state)
        self._atoms = [
            (name, *arguments)
            for name, kinds in domain.predicates.items()
            for arguments in product(*(members.get(kind, ()) for kind in kinds))
        ]

    def state(self, state: frozenset[Atom], share: float) -> str:
        random = self._chance.random
        seen = {a: (a in state) != (random() < self._shown.flipped) for a in self._atoms}
        if share == 1:
            true = [*(atom for atom in seen if seen[atom]), *self._elsewhere]
            return "{" + ", ".join(map(atom_line, true)) + "}"
        literals = ["!" * (not seen[atom]) + atom_line(atom) for atom in seen if random() < share]
        return "{" + ", ".join([*literals, "..."]) + "}"

    def lines(self, node: Application, parent_known: bool) -> Iterator[str]:
        if node.method is None:
            yield atom_line(node.call)
            if self._chance.random() < self._shown.states:
                yield self.state(node.after | self._fixed, self._shown.atoms)
            return
        known = self._chance.random() < self._shown.trees
        below = [line for part in node.parts for line in self.lines(part, known)]
        if known or parent_known:
            yield f"{'' if known else 'during '}{atom_line(node.call)}:"
            below = [f"  {line}" for line in below or ["pass"]]
        yield from below


def problem_text(domain: Domain, sample: Sample) -> str:
    world, trees = sample
    objects = " ".join(f"{name} - {kind}" for name, kind in world.objects.items())
    tasks = " ".join(f"({' '.join(tree.call)})" for tree in trees)
    state = " ".join(f"({' '.join(atom)})" for atom in sorted(world.state))
    return (
        f"(define (problem test) (:domain {domain.name})\n  (:objects {objects})\n"
        f"  (:htn :parameters () :ordered-subtasks (and {tasks}))\n  (:init {state}))\n"
    )


def write_benchmark(name: str, folder: Path, seed: int) -> None:
    domain, chance = true_domain(name), Random(seed)
    (folder / "problems").mkdir(parents=True, exist_ok=True)
    (folder / "domain.hddl").write_text(hddl_text(domain), encoding="utf-8")
    samples = [sample_plan(name, chance) for _ in range(200)]
    for stem, shown in (FILES | HARDER_FILES).items():
        text = plans_text(domain, samples[: shown.plans], shown, chance)
        (folder / f"{stem}.lore").write_text(text, encoding="utf-8")
    for number in range(1, 21):
        text = problem_text(domain, sample_plan(name, chance, size=3 if number <= 10 else 5))
        (folder / "problems" / f"p{number:02}.hddl").write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for name in WORLDS:
        write_benchmark(name, arguments.folder / name, arguments.seed)


if __name__ == "__main__":
    main()
