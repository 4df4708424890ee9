"""All that can be said of a formula without any trace, and of how two formulas relate."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from tracelore.deadline import Deadline
from tracelore.logic.automata.dfa import Dfa, Verdict
from tracelore.logic.automata.examples import examples
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.english import english
from tracelore.logic.limits import NeedsClock, TooManyStates, Undecided
from tracelore.logic.options import AutomatonOptions
from tracelore.logic.reasoning import Assumptions, witness
from tracelore.logic.timing import timed_models
from tracelore.model.displayed import Displayed
from tracelore.model.log import Trace
from tracelore.wording import counted, shortened
from tracelore_grammar.formula import Formula

_NO_CLOCK = "an automaton sees steps but no times, so a bound in clock time has none"


class Relation(Enum):
    EQUIVALENT = "equivalent"
    STRONGER = "stronger"  # the first implies the second
    WEAKER = "weaker"
    INCOMPARABLE = "incomparable"
    UNDECIDED = "undecided"  # clock bounds leave one direction open, or both


@dataclass(frozen=True)
class Comparison(Displayed):
    first: Formula
    second: Formula
    only_first: Trace | None
    """A shortest trace that satisfies the first and not the second."""
    only_second: Trace | None
    implies: bool | None
    """Whether the first implies the second. None if that is undecided."""
    implied: bool | None

    def __repr__(self) -> str:
        first, second = shortened(self.first), shortened(self.second)
        return f"<Comparison of {first} with {second}: {self.relation.value}>"

    @property
    def relation(self) -> Relation:
        if self.implies is None or self.implied is None:
            return Relation.UNDECIDED
        if self.implies:
            return Relation.EQUIVALENT if self.implied else Relation.STRONGER
        return Relation.WEAKER if self.implied else Relation.INCOMPARABLE


@dataclass(frozen=True)
class Explanation(Displayed):
    formula: Formula
    english: str
    size: int
    dfa: Dfa | None
    accepted: tuple[Trace, ...]
    rejected: tuple[Trace, ...]
    satisfiable: bool | None
    """None if that is undecided, as it can be with no automaton."""
    valid: bool | None
    why_no_automaton: str = ""

    def __repr__(self) -> str:
        states = "no automaton" if self.dfa is None else counted(len(self.dfa), "state")
        return f"<Explanation of {shortened(self.formula)}: {states}>"


def explain(
    formula: Formula,
    options: AutomatonOptions | None = None,
    *,
    count: int = 3,
    deadline: Deadline | None = None,
) -> Explanation:
    """With up to `count` accepted and rejected traces. Raises `Undecided`."""
    options = options or AutomatonOptions()
    words = english(formula, events=options.one_event)
    try:
        dfa = to_dfa(
            formula, one_event=options.one_event, max_states=options.max_states, deadline=deadline
        )
    except (NeedsClock, TooManyStates) as error:
        if not formula.bounds():
            raise
        given = _assumptions(options, deadline)
        (accepted, never), (rejected, always) = (
            _models(f, count, given) for f in (formula, ~formula)
        )
        satisfiable = None if never is None else not never
        why = _NO_CLOCK if isinstance(error, NeedsClock) else str(error)
        return Explanation(
            formula, words, formula.size, None, accepted, rejected, satisfiable, always, why
        )
    accepted, rejected = examples(dfa, True, count), examples(dfa, False, count)
    satisfiable, valid = dfa.verdict(0) is not Verdict.VIOLATED, dfa.verdict(0) is Verdict.SATISFIED
    return Explanation(formula, words, formula.size, dfa, accepted, rejected, satisfiable, valid)


def compare(
    first: Formula,
    second: Formula,
    options: AutomatonOptions | None = None,
    *,
    deadline: Deadline | None = None,
) -> Comparison:
    given = _assumptions(options or AutomatonOptions(), deadline)
    only_first, implies = _witness([first, ~second], given, NeedsClock)
    only_second, implied = _witness([second, ~first], given, NeedsClock)
    return Comparison(first, second, only_first, only_second, implies, implied)


def _assumptions(options: AutomatonOptions, deadline: Deadline | None) -> Assumptions:
    return {"one_event": options.one_event, "max_states": options.max_states, "deadline": deadline}


def _witness(
    formulas: list[Formula], given: Assumptions, *tolerated: type[Undecided]
) -> tuple[Trace | None, bool | None]:
    """A trace that satisfies them, and whether there is none. Both are None if it is undecided."""
    try:
        found = witness(formulas, **given)
    except tolerated:
        return None, None
    return found, found is None


def _models(
    formula: Formula, count: int, given: Assumptions
) -> tuple[tuple[Trace, ...], bool | None]:
    """As `_witness`, with up to `count` traces."""
    if formula.uses_clock() and (models := timed_models(formula, one_event=given["one_event"])):
        return tuple(models[:count]), False
    found, is_impossible = _witness([formula], given, NeedsClock, TooManyStates)
    return (found,)[:count] if found else (), is_impossible
