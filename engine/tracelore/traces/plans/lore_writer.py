"""Domains and trees as `.lore` text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tracelore.htn.model import (
    EQUALS,
    ROOT_TYPE,
    Action,
    Atom,
    Basis,
    Domain,
    Literal,
    Method,
    Parameter,
    Pattern,
    Task,
    quantified_type,
)
from tracelore.htn.trees import Node, walk
from tracelore_grammar.names import KEYWORDS, write_argument, write_name


def domain_text(domain: Domain) -> str:
    """Every declaration, with each learned block's evidence in a comment."""
    header = [*grouped_lines("types", domain.types.parents)]
    header += grouped_lines("objects", domain.constants)
    blocks = ["\n".join(header), *map(task_text, domain.tasks.values())]
    blocks += [f"# {each.evidence}\n{action_text(each)}" for each in domain.actions.values()]
    blocks += [f"# {each.evidence}\n{method_text(each)}" for each in domain.methods]
    return "\n\n".join(filter(None, blocks)) + "\n"


def task_text(task: Task) -> str:
    return _block("task", task, requires=task.requires, achieves=task.achieves)


def action_text(action: Action) -> str:
    return _block("action", action, requires=action.requires, effects=action.effects)


def method_text(method: Method) -> str:
    task, subtasks = [Literal(method.task)], list(map(Literal, method.subtasks))
    return _block("method", method, task=task, requires=method.requires, subtasks=subtasks)


def conditions_text(action: Action) -> str:
    """An action's preconditions and effects, on one line."""
    requires = literals_text(action.requires, action.parameters) or "nothing"
    effects = literals_text(action.effects, action.parameters) or "none"
    guessed = action.evidence.basis is Basis.UNDETERMINED
    return (
        f"requires {requires}; effects {f'undetermined (guess: {effects})' if guessed else effects}"
    )


def tree_text(trees: Iterable[Node]) -> str:
    """Trees as the lines of a plan."""
    lines = []
    for depth, node in walk(trees):
        indent, derived = "  " * depth, node.method is not None or not node.is_task
        lines.append(
            f"{indent}{'' if derived else 'during '}{atom_line(node.call)}{':' * node.is_task}"
        )
        if node.is_task and not node.children:
            lines.append(f"{indent}  pass")
    return "\n".join(lines)


def atom_line(atom: Atom) -> str:
    return _applied(atom[0], list(map(write_argument, atom[1:])))


def head_text(block: Task | Action | Method) -> str:
    """The name and the typed parameters."""
    parameters = [
        f"?{name}" if kind == ROOT_TYPE else f"?{name}: {_name(kind)}"
        for name, kind in block.parameters
    ]
    return _applied(block.name, parameters)


def literals_text(literals: Iterable[Literal], parameters: Sequence[Parameter]) -> str:
    return ", ".join(literal_text(literal, parameters) for literal in literals)


def literal_text(literal: Literal, parameters: Sequence[Parameter]) -> str:
    pattern, positive = literal
    if pattern.name == EQUALS:
        return (" = " if positive else " != ").join(_terms(pattern, parameters))
    return ("" if positive else "!") + pattern_text(pattern, parameters)


def pattern_text(pattern: Pattern, parameters: Sequence[Parameter]) -> str:
    return _applied(pattern.name, _terms(pattern, parameters))


def grouped_lines(keyword: str, kinds: Mapping[str, str]) -> list[str]:
    """`types` or `objects` lines, one for each parent or type."""
    groups = defaultdict(list)
    for name, kind in kinds.items():
        groups[kind].append(name if name.isascii() and name.isdigit() else _name(name))
    return [
        f"{keyword} {', '.join(names)}" + ("" if kind == ROOT_TYPE else f": {_name(kind)}")
        for kind, names in groups.items()
    ]


def _block(keyword: str, block: Task | Action | Method, **parts: Sequence[Literal]) -> str:
    lines = [
        f"\n  {label} {literals_text(literals, block.parameters)}"
        for label, literals in parts.items()
        if literals
    ]
    return f"{keyword} {head_text(block)}{':' if lines else ''}{''.join(lines)}"


def _terms(pattern: Pattern, parameters: Sequence[Parameter]) -> list[str]:
    return [
        _constant(term, pattern) if isinstance(term, str) else f"?{parameters[term].name}"
        for term in pattern.terms
    ]


def _constant(term: str, pattern: Pattern) -> str:
    if not (kind := quantified_type(term)):
        return write_argument(term)
    alike = list(dict.fromkeys(t for t in pattern.terms if quantified_type(t) == kind))
    return write_argument(f"every {'other ' * alike.index(term)}{kind}")


def _applied(name: str, arguments: Sequence[str]) -> str:
    return _name(name) + (f"({', '.join(arguments)})" if arguments else "")


def _name(name: str) -> str:
    return write_name(name, KEYWORDS)
