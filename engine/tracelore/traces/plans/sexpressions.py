"""The parenthesised forms of PDDL and HDDL, with their lines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from tracelore.htn.model import ROOT_TYPE, Atom
from tracelore_grammar.source import InputError, Place

DEEPEST = 100
"""Real files nest about ten deep, and conjunctions are read by recursion."""
_TOKEN = re.compile(r";.*|[()\n]|[^\s();]+")


class _Capitalised(str):
    written: str


def folded(text: str) -> str:
    """A name in lower case, since PDDL ignores case. `as_written` gives it back."""
    if (lower := text.lower()) == text:
        return text
    name = _Capitalised(lower)
    name.written = text
    return name


def as_written(name: str) -> str:
    return name.written if isinstance(name, _Capitalised) else name


class Form(list["Form | str"]):
    """A list in parentheses."""

    def __init__(self, place: Place) -> None:
        super().__init__()
        self.place = place

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    def error(self, message: str) -> InputError:
        return InputError.at(self.place, message)

    def forms(self) -> list[Form]:
        return [item for item in self if isinstance(item, Form)]

    def atom(self) -> Atom:
        words = tuple(item for item in self if isinstance(item, str))
        if not words or len(words) < len(self):
            raise self.error(
                f'expected a name and its arguments; "{self.head}" is not supported here'
            )
        return words

    def conjuncts(self) -> Iterator[Form]:
        if self.head == "and":
            for part in self.forms():
                yield from part.conjuncts()
        elif self:
            yield self

    def literal(self) -> tuple[Atom, bool]:
        if self.head == "not" and len(self) == 2 and self.forms():
            return self.forms()[0].atom(), False
        return self.atom(), True

    def field(self, *keywords: str) -> Form:
        """The form after a keyword, or an empty one."""
        for keyword, value in pairwise(self):
            if keyword in keywords and isinstance(value, Form):
                return value
        return Form(self.place)

    def typed_names(
        self, skip: int = 0, either: Callable[[Form], str] | None = None
    ) -> dict[str, str]:
        """A list such as `a b - block c`. `either` gives one type for a choice of several."""
        found: dict[str, str] = {}
        pending: list[str] = []
        items = iter(self[skip:])
        for item in items:
            name = next(items, None) if item == "-" else item
            if either and item == "-" and isinstance(name, Form) and name.head == "either":
                name = either(name)
            if not isinstance(name, str):
                raise self.error('expected names, each group followed by "- TYPE"')
            if not re.match(r"[\w?]", name):
                raise self.error(
                    f'"{name}" is not a name; a type follows a plain hyphen and a space'
                )
            if item == "-":
                found.update(dict.fromkeys(pending, name))
            pending = [] if item == "-" else [*pending, name]
        return found | dict.fromkeys(pending, ROOT_TYPE)


def read_forms(text: str, source: str) -> Form:
    """All the forms of a file, in lower case."""
    line, stack = 1, [Form(Place(source))]
    for token in _TOKEN.findall(text):
        if token == "\n":
            line += 1
        elif token == "(":
            stack[-1].append(form := Form(Place(source, line, 0, line)))
            stack.append(form)
            if len(stack) > DEEPEST:
                raise form.error(f"parentheses nest more than {DEEPEST} deep; close some")
        elif token == ")":
            if len(stack) == 1:
                raise InputError.at(Place(source, line), 'this ")" closes nothing; remove it')
            stack.pop()
        elif token[0] != ";":
            stack[-1].append(folded(token))
    if len(stack) > 1:
        raise stack[-1].error('this "(" is never closed; add a ")"')
    return stack[0]
