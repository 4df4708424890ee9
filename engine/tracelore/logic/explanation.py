"""All that can be said of a formula without any trace, and of how two formulas relate."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from tracelore.deadline import Deadline
from tracelore.logic.automata.dfa import Dfa, Verdict
from tracelore.logic.automata.examples import examples
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.english import english
from tracelore.logic.options import AutomatonOptions
from tracelore.logic.reasoning import Assumptions, counterexample
from tracelore.model.displayed import Displayed
from tracelore.model.log import Trace
from tracelore.wording import counted, shortened
from tracelore_grammar.formula import Formula


class Relation(Enum):
    EQUIVALENT = "equivalent"
    STRONGER = "stronger"  # the first implies the second
    WEAKER = "weaker"
    INCOMPARABLE = "incomparable"


@dataclass(frozen=True)
class Comparison(Displayed):
    first: Formula
    second: Formula
    only_first: Trace | None
    """A shortest trace that satisfies the first and not the second."""
    only_second: Trace | None

    def __repr__(self) -> str:
        first, second = shortened(self.first), shortened(self.second)
        return f"<Comparison of {first} with {second}: {self.relation.value}>"

    @property
    def relation(self) -> Relation:
        if self.only_first is None:
            return Relation.EQUIVALENT if self.only_second is None else Relation.STRONGER
        return Relation.WEAKER if self.only_second is None else Relation.INCOMPARABLE


@dataclass(frozen=True)
class Explanation(Displayed):
    formula: Formula
    english: str
    size: int
    dfa: Dfa
    accepted: tuple[Trace, ...]
    rejected: tuple[Trace, ...]

    def __repr__(self) -> str:
        return f"<Explanation of {shortened(self.formula)}: {counted(len(self.dfa), 'state')}>"

    @property
    def satisfiable(self) -> bool:
        return self.dfa.verdict(0) is not Verdict.VIOLATED

    @property
    def valid(self) -> bool:
        return self.dfa.verdict(0) is Verdict.SATISFIED


def explain(
    formula: Formula,
    options: AutomatonOptions | None = None,
    *,
    count: int = 3,
    deadline: Deadline | None = None,
) -> Explanation:
    """With up to `count` accepted and rejected traces. Raises `Undecided`."""
    options = options or AutomatonOptions()
    dfa = to_dfa(
        formula, one_event=options.one_event, max_states=options.max_states, deadline=deadline
    )
    words = english(formula, events=options.one_event)
    accepted, rejected = examples(dfa, True, count), examples(dfa, False, count)
    return Explanation(formula, words, formula.size, dfa, accepted, rejected)


def compare(
    first: Formula,
    second: Formula,
    options: AutomatonOptions | None = None,
    *,
    deadline: Deadline | None = None,
) -> Comparison:
    options = options or AutomatonOptions()
    given = Assumptions(
        one_event=options.one_event, max_states=options.max_states, deadline=deadline
    )
    only_first = counterexample(first, second, **given)
    return Comparison(first, second, only_first, counterexample(second, first, **given))
