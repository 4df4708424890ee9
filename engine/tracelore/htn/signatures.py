"""The signatures with which plans use each name, and the faults in those."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tracelore.htn.model import EQUALS, ROOT_TYPE, Action, Atom, Domain, Method, Pattern, Task
from tracelore.htn.plans import PlacedPlan, Plan
from tracelore.wording import counted
from tracelore_grammar.fixes import Declaration, Declared
from tracelore_grammar.source import Place, Problem

Signature = tuple[str, ...]
"""A name, then the type of each argument; empty for an object that is not declared."""


@dataclass(frozen=True)
class Signatures:
    actions: frozenset[Signature]
    tasks: frozenset[Signature]
    predicates: frozenset[Signature]

    @classmethod
    def of(cls, plan: Plan, constants: Mapping[str, str]) -> Signatures:
        kinds = {**dict(plan.objects), **constants}

        def signatures(atoms: Iterable[Atom]) -> frozenset[Signature]:
            return frozenset((atom[0], *[kinds.get(o, "") for o in atom[1:]]) for atom in atoms)

        tasks = (given.call for given in plan.given)
        return cls(signatures(plan.steps), signatures(tasks), signatures(plan.atoms))

    @property
    def by_role(self) -> dict[str, frozenset[Signature]]:
        return {"action": self.actions, "task": self.tasks, "predicate": self.predicates}

    def with_roots(self, placed: PlacedPlan, declared: Domain) -> Signatures:
        """The tasks of a plan's problem are used too, even if it records none."""
        if placed.problem is None or placed.plan.given:
            return self
        roots = (call for call in placed.roots if call[0] not in {s[0] for s in self.actions})
        kinds = _kinds_in(placed, declared)
        tasks = frozenset((name, *[kinds.get(o, "") for o in objects]) for name, *objects in roots)
        return replace(self, tasks=tasks)


def _kinds_in(placed: PlacedPlan, declared: Domain) -> dict[str, str]:
    free = placed.problem.network.parameters if placed.problem else ()
    return {
        **{f"?{name}": kind for name, kind in free},
        **dict(placed.plan.objects),
        **declared.constants,
    }


def conditions_of(schema: Task | Action | Method) -> Iterator[Pattern]:
    """The atoms that a block mentions."""
    literals = schema.requires
    if not isinstance(schema, Method):
        literals += schema.achieves if isinstance(schema, Task) else schema.effects
    return (literal.pattern for literal in literals if literal.pattern.name != EQUALS)


class Conventions:
    """What each name is and how many arguments it takes: as declared, or else as most plans say."""

    def __init__(
        self, declared: Domain, signatures: Mapping[str, Action], usages: Sequence[Signatures]
    ) -> None:
        self._declared = declared
        self._schemas: dict[str, Task | Action] = {
            **signatures,
            **declared.tasks,
            **declared.actions,
        }
        subtasks = [call for method in declared.methods for call in method.subtasks]
        self._calls = _commonest_arities(
            (signature for usage in usages for signature in usage.actions | usage.tasks), subtasks
        ) | {name: len(schema.parameters) for name, schema in self._schemas.items()}
        self._predicates = _commonest_arities(
            (signature for usage in usages for signature in usage.predicates),
            [pattern for block in declared.blocks for pattern in conditions_of(block)],
        ) | {name: len(kinds) for name, kinds in declared.predicates.items()}
        as_task = Counter(s[0] for usage in usages for s in usage.tasks)
        as_action = Counter(s[0] for usage in usages for s in usage.actions)
        self._tasks = {*declared.tasks, *(as_task - as_action)} - set(declared.actions)
        self._actions = {*declared.actions, *as_action} - self._tasks

    def plan_problems(self, placed: PlacedPlan, usage: Signatures) -> list[Problem]:
        faults = {
            (role, signature): problem
            for role, signatures in usage.by_role.items()
            for signature in signatures
            if (problem := self._problem(role, signature))
        }
        if not faults:
            return []
        kinds = _kinds_in(placed, self._declared)
        places: dict[Problem, Place] = {}
        for role, atom, place in sorted(mentions(placed), key=lambda mention: mention[::-1]):
            signature = (atom[0], *[kinds.get(name, "") for name in atom[1:]])
            if (role, signature) in faults:
                unknown = [_undeclared(name, kinds) for name in atom[1:] if name not in kinds]
                for problem in unknown or [faults[role, signature]]:
                    places.setdefault(problem, place)
        return [replace(problem, place=place) for problem, place in places.items()]

    def usable_blocks(self, usages: Sequence[Signatures]) -> tuple[Domain, list[Problem]]:
        """The declarations that have no fault, given the plans that have none, and the faults."""
        declared, problems = self._declared, []
        tasks = {*declared.tasks, *(s[0] for usage in usages for s in usage.tasks)}
        known = {*tasks, *declared.actions, *(s[0] for usage in usages for s in usage.actions)}

        def usable(block: Task | Action | Method) -> bool:
            fault = self._condition_fault(block)
            problem = Problem(fault) if fault else None
            if isinstance(block, Method):
                problem = problem or self._call_problem(block, tasks, known)
            if problem:
                problems.append(replace(problem, place=block.place))
            return not problem

        usable_domain = replace(
            declared,
            tasks={
                name: task if usable(task) else replace(task, requires=(), achieves=())
                for name, task in declared.tasks.items()
            },
            actions={name: action for name, action in declared.actions.items() if usable(action)},
            methods=tuple(filter(usable, declared.methods)),
        )
        return usable_domain, problems

    def _condition_fault(self, block: Task | Action | Method) -> str:
        for pattern in conditions_of(block):
            if fault := _arity_fault(pattern.name, len(pattern.terms), self._predicates):
                return fault
        if isinstance(block, Action) and any(e.pattern.name == EQUALS for e in block.effects):
            return "an effect cannot make two objects equal or unequal; move it to requires"
        changes = [e.pattern for e in block.effects] if isinstance(block, Action) else []
        calls = block.structure.calls if isinstance(block, Method) else ()
        if any(pattern.universal for pattern in (*changes, *calls)):
            return '"every" can stand only in requires and achieves; name a parameter instead'
        return ""

    def _call_problem(self, method: Method, tasks: set[str], known: set[str]) -> Problem | None:
        if (name := method.task.name) not in tasks:
            problem = Problem(f'"{name}" is not a task')
            problem = problem.guessing(name, tasks, "; declare it with a task block")
            return problem.offering(Declaration(name, Declared.TASK))
        for call in method.structure.calls:
            if call.name not in known:
                problem = Problem(f'"{call.name}" is neither a task nor an action of any plan')
                problem = problem.guessing(call.name, known, "; declare it")
                return problem.offering(Declaration(call.name, Declared.TASK))
            if fault := _arity_fault(call.name, len(call.terms), self._calls):
                return Problem(fault)
        return None

    def _problem(self, role: str, signature: Signature) -> Problem | None:
        name = signature[0]
        if role == "task" and name not in self._schemas and name not in self._actions:
            problem = Problem(f'"{name}" has no task block').guessing(name, self._declared.tasks)
            if problem.fixes:
                return problem.offering(Declaration(name, Declared.TASK))
        return Problem(fault) if (fault := self._fault(role, signature)) else None

    def _fault(self, role: str, signature: Signature) -> str:
        name, *kinds = signature
        if "" in kinds:
            return "an object is not declared"
        if role == "predicate":
            return _arity_fault(name, len(kinds), self._predicates)
        if role == "action" and name in self._tasks:
            return f'"{name}" is a task; end the line with a colon, and put its subtasks below it'
        if role == "task" and name in self._actions:
            return f'"{name}" is an action, and has no subtasks; remove the colon or rename it'
        return _arity_fault(name, len(kinds), self._calls) or self._type_fault(name, kinds)

    def _type_fault(self, name: str, kinds: Sequence[str]) -> str:
        parameters = self._schemas[name].parameters if name in self._schemas else ()
        for parameter, kind in zip(parameters, kinds, strict=False):
            if not self._declared.types.fits(kind, parameter.type):
                wanted = f'?{parameter.name} of "{name}" has the type {parameter.type}'
                if kind == ROOT_TYPE:
                    return f"{wanted}; declare the object, as in: objects NAME: {parameter.type}"
                return f"{wanted}, not {kind}; check the order of the arguments and their types"
        return ""


def mentions(placed: PlacedPlan) -> Iterator[tuple[str, Atom, Place]]:
    for index, (call, place) in enumerate(placed.lines()):
        yield "action" if index < len(placed.plan.steps) else "task", call, place
    if placed.problem and not placed.plan.given:
        yield from (("task", call, Place(placed.problem.place.source)) for call in placed.roots)
    for seen, place in placed.observed():
        yield from (("predicate", atom, place) for atom in seen.true | seen.false)


def _commonest_arities(used: Iterable[Signature], written: Iterable[Pattern]) -> dict[str, int]:
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for signature, count in Counter(used).items():
        counts[signature[0]][len(signature) - 1] += count
    for pattern in written:
        counts[pattern.name][len(pattern.terms)] += 1
    return {name: max(sorted(seen), key=seen.__getitem__) for name, seen in counts.items()}


def _arity_fault(name: str, count: int, arities: Mapping[str, int]) -> str:
    if (usual := arities[name]) == count:
        return ""
    arguments = counted(usual, "argument")
    return f'"{name}" takes {arguments} elsewhere, but has {count} here; make them agree'


def _undeclared(name: str, known: Iterable[str]) -> Problem:
    problem = Problem(f'"{name}" is not an object of this plan')
    problem = problem.guessing(name, known, f"; add a line such as: objects {name}: TYPE")
    return problem.offering(Declaration(name, Declared.OBJECT))
