"""Keeps sentences short by naming the parts that would need brackets.

Whenever "a" holds, condition 1 holds then or later.
Condition 1, at a step, means that "b" holds from then until "c" holds, which must come.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from tracelore.logic.phrasing.clauses import CONDITION, Writer, is_timeless
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.tokens import STRING

LONGEST_WITH_BRACKETS = 120
"""A line and a half. Past it, readers lose track of which bracket closes which."""


class Conditions:
    def __init__(self) -> None:
        self._writer = cache(Writer)
        self._parts: dict[Formula, Formula] = {}
        """What each stand-in stands for."""
        self._names: dict[Formula, Formula] = {}
        """The stand-ins that sentences have used, numbered in that order."""

    def claim(self, formula: Formula, verb: str) -> str:
        text = self._writer(verb).write(formula, first=True)
        short = formula.fold(self._shortened) if _is_unwieldy(text) else formula
        return text if short is formula else self._say(short, first=True)

    def definitions(self) -> Iterator[str]:
        done = 0
        while done < len(self._names):
            stand_in, name = list(self._names.items())[done]
            meaning = self._say(self._parts[stand_in], first=False)
            yield f"{name.name}, at a step, means that {meaning}"
            done += 1

    def _say(self, formula: Formula, first: bool) -> str:
        for hole in filter(self._parts.__contains__, formula.holes()):
            name = Formula(Op.FORMULA_HOLE, name=f"{CONDITION}{len(self._names) + 1}")
            self._names.setdefault(hole, name)
        return self._writer("hold").write(formula.substitute(self._names), first)

    def _shortened(self, node: Formula, children: list[Formula]) -> Formula:
        """Name its largest operands, until what is left reads well."""
        for index in sorted(range(len(children)), key=lambda i: -children[i].size):
            part = children[index]
            if part.size < (4 if is_timeless(part) else 2):
                break
            whole = node.with_children(children)
            # An implication mostly stands after "whenever", where it needs no brackets.
            whole = Formula(Op.ALWAYS, whole) if node.op is Op.IMPLIES else whole
            if not _is_unwieldy(self._writer("hold").write(whole, first=False)):
                break
            known = (stand_in for stand_in, meant in self._parts.items() if meant is part)
            fresh = Formula(Op.FORMULA_HOLE, name=f"{CONDITION}#{len(self._parts)}")
            children[index] = next(known, fresh)
            self._parts[children[index]] = part
        return node.with_children(children)


def _is_unwieldy(text: str) -> bool:
    brackets = re.sub(r"[^()]+", "", re.sub(STRING, "", text))
    return "((" in brackets or (len(text) > LONGEST_WITH_BRACKETS and bool(brackets))
