"""Names that specs and a log do not share: misspelt ones, and events never seen before.

A name that no trace has is false at every step, so `G !shp` holds on any log. Wherever there is a
likelier reading of such a name, it is an error, and declaring the name says that it is right.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from tracelore.model.column_names import find_column
from tracelore.model.log import Label, Log
from tracelore.model.spec import Spec
from tracelore.model.wires import unknown_signal
from tracelore.wording import listed
from tracelore_grammar.fixes import Declaration, Declared, Respelling
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.names import quote, split_atom
from tracelore_grammar.operators import OPERATORS, PAST
from tracelore_grammar.source import InputError, Problem, Severity, closest

# Below this, names that begin differently are alike by chance, as "error" and "order" are.
LEAST_LIKENESS = 0.7
# A formula that has both "lock" and "unlock", or "login" and "logout", means two things by them.
LEAST_PARTNER_LIKENESS = 0.82
DECLARE_IT = "declare it with props or --props"

# No event is likely to be named like one of these, with an argument.
_OTHERS_OPERATORS = {
    **dict.fromkeys(["eventually", "finally", "s_eventually", "sometime", "sometimes"], "F a"),
    **dict.fromkeys(["always", "globally", "s_always", "henceforth"], "G a"),
    **dict.fromkeys(["historically"], "H a"),
    **dict.fromkeys(["once"], "O a"),
    **dict.fromkeys(["never"], "G !a"),
    **dict.fromkeys(["not"], "!a"),
    **dict.fromkeys(["until", "s_until"], "a U b"),
    **dict.fromkeys(["weak_until", "unless"], "a W b"),
    **dict.fromkeys(["since"], "a S b"),
    **dict.fromkeys(["implies"], "a -> b"),
    **dict.fromkeys(["nexttime", "s_nexttime"], "X a"),
    **dict.fromkeys(["weak_next", "wnext"], "N a"),
    **dict.fromkeys(["yesterday", "previously"], "Y a"),
}
# These may well be events, and are taken for operators only if the log has no such event.
_EVENTS_OR_OPERATORS = {
    **{"next": "X a", "prev": "Y a", "previous": "Y a", "pre": "Y a", "past": "Y a"},
    **{"release": "a R b", "and": "a & b", "or": "a | b", "iff": "a <-> b"},
    **{"rose": "a & Z !a", "rise": "a & Z !a", "fell": "!a & Y a", "fall": "!a & Y a"},
    **{letter: f"{letter.upper()} a" for letter in "fgxoh"},
}


@dataclass(frozen=True, eq=False)
class NewEvent:
    name: str
    traces: NDArray[np.intp]
    """The traces that have it, negative ones aside."""
    steps: NDArray[np.int64]
    """Where it first occurs in each, from 1."""
    caught: NDArray[np.intp]
    """The negative traces that have it."""

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.traces.tolist(), self.steps.tolist(), strict=True))


def new_events(log: Log, declared: Collection[str]) -> Iterator[NewEvent]:
    """The log's events that are not declared. Declaring nothing allows everything."""
    unknown = set(log.propositions) - set(declared) if declared else set()
    letters: dict[str, list[int]] = {name: [] for name in log.propositions if name in unknown}
    if not letters:
        return
    for letter, state in enumerate(log.states):
        for name in state & unknown:
            letters[name].append(letter)
    is_new = np.array([not state.isdisjoint(unknown) for state in log.states], np.bool_)
    rows = np.flatnonzero(is_new[log.steps])
    rows = rows[np.argsort(log.steps[rows], kind="stable")]
    bounds = np.searchsorted(log.steps[rows], np.arange(len(log.letters) + 1))
    for name, own in letters.items():
        found = np.sort(np.concatenate([rows[:0], *(rows[bounds[i] : bounds[i + 1]] for i in own)]))
        traces, first = np.unique(np.searchsorted(log.offsets, found, "right") - 1, True)
        steps = found[first] - log.offsets[traces] + 1
        negative = log.labels[traces] == Label.NEGATIVE
        if len(traces):
            yield NewEvent(name, traces[~negative], steps[~negative], traces[negative])


def unknown_names(
    specs: Iterable[Spec], occurring: Collection[str], declared: Collection[str]
) -> Iterator[Problem]:
    """An error for each name that has a likelier reading, and a warning for others not seen."""
    known = {*occurring, *declared}
    told: set[str] = set()
    for spec in specs:
        yield from atoms_read_as_operators(spec, known)
        for name in spec.formula.propositions():
            if name not in known and name not in told and not unknown_signal(name):
                told.add(name)
                yield replace(_unknown_name(name, known, spec.formula), place=spec.place)


def attributes_as_names(specs: Iterable[Spec], log: Log) -> Iterator[Problem]:
    """One stray value makes a column of truth values an attribute, which holds at no step."""
    # Among events, one that does not occur today may well share its name with a key.
    for spec in (
        specs if any(len(letter) != 1 for letter in log.letters) and not log.templates else ()
    ):
        for name in spec.formula.propositions():
            if name in log.attributes and name not in log.propositions:
                values = listed(log.attributes[name].values[:4])
                message = f"{quote(name)} is an attribute, with values such as {values}"
                yield Problem(f"{message}; make a proposition of it with --prop", spec.place)


def others_operators(specs: Iterable[Spec], declared: Collection[str]) -> Iterator[Problem]:
    """The errors of `unknown_names` that need no log."""
    for spec in specs:
        for name in spec.formula.propositions():
            if name not in declared and (ours := _OTHERS_OPERATORS.get(_function_of(name))):
                yield Problem(_no_operator(name, ours), spec.place)


def atoms_read_as_operators(spec: Spec, known: Collection[str]) -> Iterator[Problem]:
    """`O(p)` is the operator, which a spec for a log with an atom `O(p)` can hardly mean."""
    for node in spec.formula.subformulas():
        row = OPERATORS.get(node.op)
        if row and row.direction is PAST and row.arity == 1 and not node.bound:
            letter, operand = node.op.value, node.children[0]
            atom = f"{letter}({operand.name if operand.op is Op.PROP else operand})"
            is_bracketed = not spec.text or re.search(rf'(?<![\w"]){letter}\(', spec.text)
            if atom in known and is_bracketed and atom not in spec.formula.propositions():
                yield Problem(
                    f"{atom} is read as the operator {letter}, and the traces have a proposition "
                    f"of that name; quote it, as {quote(atom)}, or write {letter} {operand} for "
                    "the operator",
                    spec.place,
                )


def likely_meant(name: str, known: Iterable[str]) -> str | None:
    meant = closest(name, known)
    if meant is None or meant[:1].casefold() == name[:1].casefold():
        return meant
    return meant if _likeness(name, meant) >= LEAST_LIKENESS else None


def unknown_classes(specs: Collection[Spec], log: Log) -> Iterator[Problem]:
    places = {spec.class_name: spec.place for spec in specs if spec.class_name is not None}
    present = {name for name in log.classes if name is not None} if places else set()
    for name, place in places.items():
        if name not in present:
            message = f"no trace has the class {quote(name)}, so its specs check nothing"
            if meant := likely_meant(name, sorted(present - set(places))):
                yield Problem(message, place).guessing(name, [meant])
            elif len(log) and not present:
                yield Problem(f"{message}; name the column of classes with --label", place)
            else:
                yield Problem(message, place, Severity.WARNING)


def with_comparisons(
    log: Log, specs: Iterable[Spec], declared: Collection[str] = ()
) -> tuple[Log, list[Problem]]:
    """Add the propositions that test attributes, as mined thresholds do.

    One that cannot be worked out is added too, as false, and gives an error.
    """
    tests = comparisons_in(specs, declared, set(log.propositions))
    if not tests:
        return log, []
    from tracelore.model.conditions import holds_in_log, with_signals

    signals, problems = {}, []
    for name, spec in tests.items():
        signals[name] = np.zeros(len(log.steps), np.bool_)
        try:
            signals[name] = holds_in_log(name, log) if len(log) else signals[name]
        except InputError as error:
            cause = error.problems[0]
            message = cause.message.removeprefix(f"prop '{name}': ")
            message = f"{quote(name)} cannot be worked out: {replace(cause, message=message)}"
            problems.append(Problem(message, spec.place))
        else:
            if name not in declared and not signals[name].any():
                problems += _misspelt_value(name, spec, log)
    return with_signals(log, signals), problems


def misspelt_definitions(
    specs: Iterable[Spec], log: Log, declared: Collection[str]
) -> Iterator[Problem]:
    """`--prop "bad=status == 'faild'"` never holds, so `G !bad` would hold on any log."""
    users = {name: spec for spec in specs for name in spec.formula.propositions()}
    for setting, definition in log.reading.settings:
        name, _, test = map(str.strip, definition.partition("="))
        is_used = setting == "prop" and name in users and name not in declared
        if is_used and not log.holds(name).any():
            yield from (replace(p, fixes=()) for p in _misspelt_value(test, users[name], log))


def comparisons_in(
    specs: Iterable[Spec], declared: Collection[str], occurring: Collection[str] = ()
) -> dict[str, Spec]:
    """The names that compare attributes, each with the first spec that uses it."""
    found: dict[str, Spec] = {}
    for spec in specs:
        for name in spec.formula.propositions():
            # A declared `a->b` or `state=idle` is an event that does not occur today.
            is_event = name in occurring or (name in declared and not is_threshold(name))
            if not is_event and re.search(r"[<>=\s]", name):
                from tracelore.model.conditions import tested_attributes

                if tested_attributes(name):
                    found.setdefault(name, spec)
    return found


def is_threshold(name: str) -> bool:
    """Whether it is plainly a test, as `temp > 30` is."""
    return bool(
        re.search(r"""[\w`)] (?:[<>=]=?|!=) (?:[-\d'"]|true$|false$)|[\w`)] ?[<>]=? ?-?\d""", name)
    )


def _unknown_name(name: str, known: Collection[str], formula: Formula) -> Problem:
    function, arguments = _function_of(name), split_atom(name)[1]
    is_event = any(_function_of(other) == function for other in known)
    if ours := (_OTHERS_OPERATORS | _EVENTS_OR_OPERATORS).get("" if is_event else function):
        return Problem(_no_operator(name, ours))
    start = f"{quote(name)} occurs in no trace"
    if arguments and not is_event and all(argument in known for argument in arguments):
        return Problem(
            f"{start}, and {quote(split_atom(name)[0])} is no operator; write the rule with G, F, "
            f"X, U and their like, or {DECLARE_IT}"
        )
    partners = {p for p in formula.propositions() if _likeness(name, p) < LEAST_PARTNER_LIKENESS}
    if meant := likely_meant(name, sorted(set(known) - partners)):
        guess = Problem(start).guessing(name, [meant])
        return replace(guess, message=f"{guess.message} If not, {DECLARE_IT}")
    absent = Problem(f"{start}, so it is false at every step", severity=Severity.WARNING)
    return absent.offering(Declaration(name, Declared.PROPOSITION))


def _likeness(name: str, other: str) -> float:
    return SequenceMatcher(None, name.casefold(), other.casefold()).ratio()


def _function_of(name: str) -> str:
    function, arguments = split_atom(name)
    return function.casefold() if arguments else ""


def _no_operator(name: str, ours: str) -> str:
    return (
        f"{name} is read as one proposition; the operator is written {ours} here. "
        f"If it is an event, {DECLARE_IT}"
    )


def _misspelt_value(name: str, spec: Spec, log: Log) -> Iterator[Problem]:
    found = re.fullmatch(r"""`?(.+?)`?\s*==?\s*(['"])([^'"]*)\2""", name)
    column = found and find_column(found[1], log.attributes)
    if found and column and (meant := likely_meant(found[3], log.attributes[column].values[:1000])):
        message = f"{quote(column)} is never {quote(found[3])}; did you mean {quote(meant)}?"
        mended = name[: found.start(3)] + meant + found[2]
        yield Problem(f"{message} If not, {DECLARE_IT}", spec.place).offering(
            Respelling(name, mended)
        )
    elif found and column:
        for other, cells in log.attributes.items():
            if other.endswith(f".{column}") and found[3] in cells.values:
                message = f"{quote(column)} is never {quote(found[3])}; did you mean `{other}`?"
                yield Problem(f"{message} If not, {DECLARE_IT}", spec.place)
