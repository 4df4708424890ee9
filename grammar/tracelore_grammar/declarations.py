"""Once a file declares `props`, any other proposition in it is a mistake."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from tracelore_grammar.document import Block, Document
from tracelore_grammar.fixes import Declaration, Declared
from tracelore_grammar.mentions import Mention, Role, formula_of, mentions
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError, Problem
from tracelore_grammar.syntax import Props, TraceLine

MOST_GUESSES = 50


def declared_propositions(document: Document) -> list[str]:
    lines = document.statements(Props)
    return list(dict.fromkeys(name.text for _, line in lines for name in line.propositions))


def blocks_with_undeclared_names(document: Document) -> list[Block]:
    declared = frozenset(declared_propositions(document))
    return [b for b in document.blocks if not _propositions(b) <= declared] if declared else []


def undeclared_names(block: Block, declared: frozenset[str]) -> Iterator[Mention]:
    return (m for m in mentions(block) if m.role is Role.PROPOSITION and m.name not in declared)


def undeclared_problems(document: Document) -> Iterator[Problem]:
    declared = frozenset(declared_propositions(document))
    faults: dict[str, Problem] = {}
    for block in blocks_with_undeclared_names(document):
        for _, name, span, _ in undeclared_names(block, declared):
            if name not in faults:
                near = declared if len(faults) < MOST_GUESSES else frozenset()
                faults[name] = _undeclared(name, near)
            yield block.problem(span, faults[name].message, faults[name].fixes)


def require_sound(document: Document) -> Document:
    """Raise `InputError` with every syntax error and undeclared name, if there is any."""
    if problems := [*document.problems, *undeclared_problems(document)]:
        raise InputError(*sorted(problems, key=lambda problem: problem.place))
    return document


@lru_cache(4 * MOST_GUESSES)
def _undeclared(name: str, declared: frozenset[str]) -> Problem:
    """Remembered, since an editor asks again at each keystroke."""
    problem = Problem(f"{quote(name)} is not declared in props")
    problem = problem.guessing(name, sorted(declared), "; add it there")
    return problem.offering(Declaration(name, Declared.PROPOSITION))


def _propositions(block: Block) -> frozenset[str]:
    if isinstance(block.statement, TraceLine):
        return block.statement.propositions
    node = formula_of(block.statement)
    return frozenset(node.formula.propositions() if node else ())
