"""Any formula in English, with a clause for each operator.

Names are always quoted, and brackets appear wherever a reader could group the words in two ways.
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from tracelore.logic.phrasing.idioms import ATOMS, CONNECTIVES, bounded, sequence
from tracelore_grammar.formula import FALSE, LAST, TRUE, Formula, Op, operands
from tracelore_grammar.names import quote


class _Shape(IntEnum):
    PLAIN = 0  # one verb and no "not", so that words after it cannot be misread
    DENIAL = 1  # one verb, with "not"
    TIMED = 2  # one verb, and when
    COMPOUND = 3


class _Clause(NamedTuple):
    text: str
    shape: _Shape = _Shape.COMPOUND

    def upto(self, shape: _Shape) -> str:
        """The text, in brackets if it is more involved than `shape`."""
        return self.text if self.shape <= shape else f"({self.text})"


def wording(formula: Formula, verb: str) -> str:
    """One sentence, without its capital or full stop."""
    return _Writer(verb).write(formula)


def is_timeless(formula: Formula) -> bool:
    timeless = {*ATOMS, *CONNECTIVES, Op.LAST, Op.TRUE, Op.FALSE}
    return all(node.op in timeless for node in formula.subformulas())


def quoted(atom: Formula) -> str:
    return quote(atom.name) if atom.op is Op.PROP else str(atom)


def _listing(items: list[str], word: str) -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]


def _names(formula: Formula, op: Op) -> list[str]:
    """The names that `op` joins, if it joins nothing else."""
    parts = operands(formula, op)
    return [quoted(part) for part in parts] if all(part.op in ATOMS for part in parts) else []


class _Writer:
    """Words every subformula twice: as seen from the first step, and from some step ("then")."""

    def __init__(self, verb: str) -> None:
        self._hold, self._holds = verb, f"{verb}s"
        self._inner: dict[Formula, _Clause] = {}
        self._outer: dict[Formula, _Clause] = {}

    def write(self, formula: Formula) -> str:
        for node in formula.subformulas():
            self._inner[node] = self._clause(node, first=False)
            self._outer[node] = self._from_first_step(node)
        return self._outer[formula].text

    def _from_first_step(self, node: Formula) -> _Clause:
        inner = self._inner[node]
        if inner.shape <= _Shape.DENIAL:
            return _Clause(f"{inner.text} at the first step", _Shape.TIMED)
        if is_timeless(node) and node.children:
            return _Clause(f"at the first step, {inner.text}")
        return self._clause(node, first=True)

    def _clause(self, node: Formula, first: bool) -> _Clause:
        if node.op in ATOMS:
            return _Clause(f"{quoted(node)} {self._holds}", _Shape.PLAIN)
        if node is LAST:
            text = "the trace has only one step" if first else "it is the last step"
            return _Clause(text, _Shape.TIMED)
        if not node.children:
            return _Clause(
                "anything goes" if node is TRUE else "something impossible is so", _Shape.TIMED
            )
        if window := self._window(node, first):
            return window
        match node.op:
            case Op.NOT:
                return self._negation(node.children[0], first)
            case Op.AND | Op.OR | Op.IMPLIES | Op.IFF:
                return self._connective(node, first)
            case Op.NEXT | Op.WEAK_NEXT:
                return self._next(node, first)
            case Op.EVENTUALLY:
                return self._eventually(node, first)
            case Op.ALWAYS:
                return self._always(node.children[0], first)
        return self._until(node, first)

    def _negation(self, child: Formula, first: bool) -> _Clause:
        if child is LAST:
            return _Clause("another step follows", _Shape.TIMED)
        if child.op is Op.EVENTUALLY and (never := self._never(child.children[0], first)):
            return never
        if child.op in ATOMS:
            return _Clause(f"{quoted(child)} does not {self._hold}", _Shape.DENIAL)
        if names := _names(child, Op.OR):
            return _Clause(f"{_none_of(names)} {self._holds}", _Shape.DENIAL)
        if names := _names(child, Op.AND):
            return _Clause(f"{_listing(names, 'and')} do not {self._hold} together", _Shape.DENIAL)
        clause = (self._outer if first else self._inner)[child]
        return _Clause(f"it is not true that {clause.upto(_Shape.PLAIN)}")

    def _never(self, node: Formula, first: bool) -> _Clause | None:
        since = "" if first else " from then on"
        if node.op in ATOMS:
            return _Clause(f"{quoted(node)} never {self._holds}{since}", _Shape.TIMED)
        if names := _names(node, Op.OR):
            return _Clause(f"{_none_of(names)} ever {self._holds}{since}", _Shape.TIMED)
        if names := _names(node, Op.AND):
            text = f"{_listing(names, 'and')} never {self._hold} together{since}"
            return _Clause(text, _Shape.TIMED)
        return None

    def _connective(self, node: Formula, first: bool) -> _Clause:
        clauses = self._outer if first else self._inner
        if node.op in (Op.IMPLIES, Op.IFF):
            a, b = (clauses[child].upto(_Shape.TIMED) for child in node.children)
            return _Clause(f"if {a}, {b}" if node.op is Op.IMPLIES else f"{a} if and only if {b}")
        word = "and" if node.op is Op.AND else "or"
        if names := _names(node, node.op):
            verb = f"{self._hold} together" if node.op is Op.AND else self._holds
            return _Clause(f"{_listing(names, word)} {verb}", _Shape.PLAIN)
        parts = [clauses[part] for part in operands(node, node.op)]
        # The comma keeps a time at the end from reaching back over the earlier parts.
        comma = "," if any(part.shape is _Shape.TIMED for part in parts) else ""
        return _Clause(f"{comma} {word} ".join(part.upto(_Shape.TIMED) for part in parts))

    def _window(self, node: Formula, first: bool) -> _Clause | None:
        if not (found := bounded(node)):
            return None
        body, start, end, somewhere = found
        if first:
            span = f"the first {end + 1} steps" if start == 0 else f"steps {start + 1} to {end + 1}"
        elif start <= 1:
            span = f"the next {end} steps" if end > 1 else "the next step"
        else:
            span = f"the stretch from {start} to {end} steps later"
        now, clause = start == 0 and not first, self._inner[body]
        if not somewhere:
            span = f"{'then and ' * now}throughout {span}, as far as the trace goes"
            return _Clause(f"{span}, {clause.upto(_Shape.TIMED)}")
        if clause.shape is _Shape.PLAIN:
            return _Clause(f"{clause.text} {'then or ' * now}within {span}", _Shape.TIMED)
        return _Clause(f"{'then or ' * now}at some step within {span}, {clause.upto(_Shape.TIMED)}")

    def _next(self, node: Formula, first: bool) -> _Clause:
        body, distance = node, 0
        while body.op is node.op:
            body, distance = body.children[0], distance + 1
        step = "the next step" if distance == 1 else f"the step {distance} further on"
        step = f"step {distance + 1}" if first else step
        clause, strong = self._inner[body], node.op is Op.NEXT
        if body is (TRUE if strong else FALSE):
            return _Clause(
                f"the trace {'reaches' if strong else 'ends before'} {step}", _Shape.TIMED
            )
        if strong and clause.shape is _Shape.PLAIN:
            when = f"at {step}" if first or distance == 1 else f"exactly {distance} steps later"
            return _Clause(f"{clause.text} {when}", _Shape.TIMED)
        if not strong and clause.shape <= _Shape.DENIAL:
            return _Clause(f"{clause.text} at {step}, if there is one")
        if strong and body.op is Op.EVENTUALLY and distance == 1:
            later = self._inner[body.children[0]]
            if later.shape is _Shape.PLAIN:
                when = "at some step after the first" if first else "at some later step"
                return _Clause(f"{later.text} {when}", _Shape.TIMED)
        if strong:
            return _Clause(f"the trace reaches {step}, where {clause.upto(_Shape.TIMED)}")
        return _Clause(f"if the trace reaches {step}, there {clause.upto(_Shape.TIMED)}")

    def _eventually(self, node: Formula, first: bool) -> _Clause:
        body, since = node.children[0], "" if first else " from then on"
        clause = self._inner[body]
        if len(atoms := sequence(node)) > 1:
            if len(set(atoms)) == 1:
                text = f"{self._inner[atoms[0]].text} at least {len(atoms)} times{since}"
                return _Clause(text, _Shape.TIMED)
            start = f"{self._inner[atoms[0]].text} {'at some step' if first else 'then or later'}"
            return _Clause(", and ".join([start, *(f"{quoted(a)} after that" for a in atoms[1:])]))
        if clause.shape is _Shape.PLAIN:
            when = "at some step" if first else "then or later"
            return _Clause(f"{clause.text} {when}", _Shape.TIMED)
        if body.op is Op.ALWAYS and self._inner[body.children[0]].shape <= _Shape.DENIAL:
            return self._at_last_step(body.children[0])
        return _Clause(f"there is a step{since} at which {clause.upto(_Shape.TIMED)}")

    def _always(self, body: Formula, first: bool) -> _Clause:
        clause, since = self._inner[body], "" if first else " from then on"
        if body.op is Op.NOT and (never := self._never(body.children[0], first)):
            return never
        if clause.shape is _Shape.PLAIN and body.op is not Op.OR:
            return _Clause(f"{clause.text} at every step{since}", _Shape.TIMED)
        if body.op is Op.EVENTUALLY and self._inner[body.children[0]].shape <= _Shape.DENIAL:
            return self._at_last_step(body.children[0])
        if body.op is Op.IMPLIES:
            assumption, guarantee = (self._inner[child] for child in body.children)
            opening = "whenever" if first else "from then on, whenever"
            trigger = assumption.text if "," not in assumption.text else f"({assumption.text})"
            return _Clause(f"{opening} {trigger}, {guarantee.text}")
        return _Clause(f"at every step{since}, {clause.text}")

    def _at_last_step(self, node: Formula) -> _Clause:
        """On a finite trace, both `F G a` and `G F a` mean this."""
        return _Clause(f"{self._inner[node].text} at the last step", _Shape.TIMED)

    def _until(self, node: Formula, first: bool) -> _Clause:
        kept, goal = node.children[::-1] if node.op is Op.RELEASE else node.children
        keeping, reached = self._inner[kept], self._inner[goal]
        if kept.op in ATOMS and reached.shape is _Shape.PLAIN and node.op is not Op.RELEASE:
            end = "which must come" if node.op is Op.UNTIL else "or to the end if that never comes"
            since = "the start" if first else "then"
            return _Clause(f"{keeping.text} from {since} until {reached.text}, {end}")
        steps = "at every step" if first else "at every step from then"
        limit = (
            "up to and including"
            if node.op is Op.RELEASE
            else "before"
            if first
            else "to just before"
        )
        proviso = "there must be one" if node.op is Op.UNTIL else "if any"
        end = f"the first at which {reached.upto(_Shape.TIMED)} ({proviso})"
        return _Clause(f"{steps} {limit} {end}, {keeping.upto(_Shape.TIMED)}")


def _none_of(names: list[str]) -> str:
    if len(names) == 2:
        return f"neither {names[0]} nor {names[1]}"
    return f"none of {_listing(names, 'and')}"
