"""Once a file declares `props`, any other proposition in it is a mistake."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from tracelore_grammar.document import Block, Document
from tracelore_grammar.mentions import Mention, Role, formula_of, mentions
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError, Problem, did_you_mean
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
    remedies: dict[str, str] = {}
    for block in blocks_with_undeclared_names(document):
        for _, name, span, _ in undeclared_names(block, declared):
            if name not in remedies:
                guess = _guess(name, declared) if len(remedies) < MOST_GUESSES else ""
                remedies[name] = guess or "; add it there"
            yield block.problem(span, f"{quote(name)} is not declared in props{remedies[name]}")


def require_sound(document: Document) -> Document:
    """Raise `InputError` with every syntax error and undeclared name, if there is any."""
    if problems := [*document.problems, *undeclared_problems(document)]:
        raise InputError(*sorted(problems, key=lambda problem: problem.place))
    return document


@lru_cache(4 * MOST_GUESSES)
def _guess(name: str, declared: frozenset[str]) -> str:
    """Remembered, since an editor asks again at each keystroke."""
    return did_you_mean(name, sorted(declared))


def _propositions(block: Block) -> frozenset[str]:
    if isinstance(block.statement, TraceLine):
        return block.statement.propositions
    node = formula_of(block.statement)
    return frozenset(node.formula.propositions() if node else ())
