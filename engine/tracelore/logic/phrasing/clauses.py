"""Any formula in English, with a clause for each operator.

Names are always quoted, and brackets appear wherever a reader could group the words in two ways.
"""

from __future__ import annotations

from tracelore.logic.phrasing.idioms import sequence, spelt_out_window
from tracelore.logic.phrasing.shapes import Clause, Shape
from tracelore.logic.phrasing.windows import window_clause
from tracelore_grammar.formula import FALSE, LAST, TRUE, Formula, Op, operands
from tracelore_grammar.names import quote
from tracelore_grammar.operators import ATOMS, CONNECTIVES, DUAL, FUTURE_TWIN

CONDITION = "condition "
"""A `??` hole whose name starts like this stands for a part that another sentence defines."""
_TIMELESS = {*ATOMS, *CONNECTIVES, Op.LAST, Op.TRUE, Op.FALSE}


def is_timeless(formula: Formula) -> bool:
    return all(node.op in _TIMELESS for node in formula.subformulas())


def quoted(atom: Formula) -> str:
    if atom.op is Op.FORMULA_HOLE and atom.name.startswith(CONDITION):
        return atom.name
    return quote(atom.name) if atom.op is Op.PROP else str(atom)


def _is(formula: Formula, op: Op) -> bool:
    """Whether it is this operator, with no bound."""
    return formula.op is op and not formula.bound


def _listing(items: list[str], word: str) -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]


def _names(formula: Formula, op: Op) -> list[str]:
    """The names that `op` joins, if it joins nothing else."""
    parts = operands(formula, op)
    return [quoted(part) for part in parts] if all(part.op in ATOMS for part in parts) else []


def _denied(formula: Formula) -> str:
    """For `!a & !b` or `!(a | b)`, the words "a or b"."""
    parts = operands(formula, Op.AND)
    groups = [_names(part.children[0], Op.OR) if part.op is Op.NOT else [] for part in parts]
    return _listing([name for group in groups for name in group], "or") if all(groups) else ""


class Writer:
    """Words every subformula twice: as seen from the first step, and from some step ("then")."""

    def __init__(self, verb: str) -> None:
        self._hold, self._holds = verb, f"{verb}s"
        self._inner: dict[Formula, Clause] = {}
        self._outer: dict[Formula, Clause] = {}

    def write(self, formula: Formula, first: bool) -> str:
        """One sentence, with no capital or full stop, on the `first` step or on any ("then")."""
        for node in formula.subformulas():
            if node not in self._inner:
                self._inner[node] = self._clause(node, first=False)
        if not first:
            return self._inner[formula].text
        # Only connectives pass the first step on to their operands.
        for node in formula.subformulas() if formula.op in CONNECTIVES else [formula]:
            if node not in self._outer:
                self._outer[node] = self._from_first_step(node)
        return self._outer[formula].text

    def _from_first_step(self, node: Formula) -> Clause:
        inner = self._inner[node]
        if inner.shape <= Shape.DENIAL:
            return Clause(f"{inner.text} at the first step", Shape.TIMED)
        if node.op in FUTURE_TWIN or (node.children and is_timeless(node)):
            return Clause(f"at the first step, {inner.text}")
        return self._clause(node, first=True)

    def _clause(self, node: Formula, first: bool) -> Clause:
        if node.op in ATOMS:
            return Clause(f"{quoted(node)} {self._holds}", Shape.PLAIN)
        if node is LAST:
            text = "the trace has only one step" if first else "it is the last step"
            return Clause(text, Shape.TIMED)
        if not node.children:
            return Clause(
                "anything goes" if node is TRUE else "something impossible is so", Shape.TIMED
            )
        if node.bound or node.op in FUTURE_TWIN:
            parts = [self._inner[child] for child in node.children]
            return window_clause(node, parts, first, _denied(node.children[0]))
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
            case Op.UNTIL | Op.WEAK_UNTIL | Op.RELEASE:
                return self._until(node, first)
        raise NotImplementedError(f"there is no English for {node.op.value}")

    def _negation(self, child: Formula, first: bool) -> Clause:
        if child is LAST:
            return Clause("another step follows", Shape.TIMED)
        if _is(child, Op.EVENTUALLY) and (clause := self._never(child.children[0], first)):
            return clause
        if child.op is Op.ONCE or (child.op is Op.EVENTUALLY and child.bound):
            denial = self._negation(child.children[0], first=False)
            if denial.shape is Shape.DENIAL:
                never = Formula(DUAL[child.op], ~child.children[0], bound=child.bound)
                return window_clause(never, [denial], first)
        if child.op in ATOMS:
            return Clause(f"{quoted(child)} does not {self._hold}", Shape.DENIAL)
        if names := _names(child, Op.OR):
            return Clause(f"{_none_of(names)} {self._holds}", Shape.DENIAL)
        if names := _names(child, Op.AND):
            return Clause(f"{_listing(names, 'and')} do not {self._hold} together", Shape.DENIAL)
        clause = (self._outer if first else self._inner)[child]
        return Clause(f"it is not true that {clause.upto(Shape.PLAIN)}")

    def _never(self, node: Formula, first: bool) -> Clause | None:
        since = "" if first else " from then on"
        if node.op in ATOMS:
            return Clause(f"{quoted(node)} never {self._holds}{since}", Shape.TIMED)
        if names := _names(node, Op.OR):
            return Clause(f"{_none_of(names)} ever {self._holds}{since}", Shape.TIMED)
        if names := _names(node, Op.AND):
            text = f"{_listing(names, 'and')} never {self._hold} together{since}"
            return Clause(text, Shape.TIMED)
        return None

    def _connective(self, node: Formula, first: bool) -> Clause:
        clauses = self._outer if first else self._inner
        if node.op in (Op.IMPLIES, Op.IFF):
            a, b = (clauses[child].upto() for child in node.children)
            return Clause(f"if {a}, {b}" if node.op is Op.IMPLIES else f"{a} if and only if {b}")
        word = "and" if node.op is Op.AND else "or"
        if names := _names(node, node.op):
            verb = f"{self._hold} together" if node.op is Op.AND else self._holds
            return Clause(f"{_listing(names, word)} {verb}", Shape.PLAIN)
        parts = [clauses[part] for part in operands(node, node.op)]
        # The comma keeps a time at the end from reaching back over the earlier parts.
        comma = "," if any(part.shape is Shape.TIMED for part in parts) else ""
        return Clause(f"{comma} {word} ".join(part.upto() for part in parts))

    def _window(self, node: Formula, first: bool) -> Clause | None:
        if not (found := spelt_out_window(node)):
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
            return Clause(f"{span}, {clause.upto()}")
        if clause.shape is Shape.PLAIN:
            return Clause(f"{clause.text} {'then or ' * now}within {span}", Shape.TIMED)
        return Clause(f"{'then or ' * now}at some step within {span}, {clause.upto()}")

    def _next(self, node: Formula, first: bool) -> Clause:
        body, distance = node, 0
        while _is(body, node.op):
            body, distance = body.children[0], distance + 1
        step = "the next step" if distance == 1 else f"the step {distance} further on"
        step = f"step {distance + 1}" if first else step
        clause, strong = self._inner[body], node.op is Op.NEXT
        if body is (TRUE if strong else FALSE):
            return Clause(f"the trace {'reaches' if strong else 'ends before'} {step}", Shape.TIMED)
        if strong and clause.shape is Shape.PLAIN:
            when = f"at {step}" if first or distance == 1 else f"exactly {distance} steps later"
            return Clause(f"{clause.text} {when}", Shape.TIMED)
        if not strong and clause.shape <= Shape.DENIAL:
            return Clause(f"{clause.text} at {step}, if there is one")
        if strong and _is(body, Op.EVENTUALLY) and distance == 1:
            later = self._inner[body.children[0]]
            if later.shape is Shape.PLAIN:
                when = "at some step after the first" if first else "at some later step"
                return Clause(f"{later.text} {when}", Shape.TIMED)
        if strong:
            return Clause(f"the trace reaches {step}, where {clause.upto()}")
        return Clause(f"if the trace reaches {step}, there {clause.upto()}")

    def _eventually(self, node: Formula, first: bool) -> Clause:
        body, since = node.children[0], "" if first else " from then on"
        clause = self._inner[body]
        if len(atoms := sequence(node)) > 1:
            if len(set(atoms)) == 1:
                text = f"{self._inner[atoms[0]].text} at least {len(atoms)} times{since}"
                return Clause(text, Shape.TIMED)
            start = f"{self._inner[atoms[0]].text} {'at some step' if first else 'then or later'}"
            return Clause(", and ".join([start, *(f"{quoted(a)} after that" for a in atoms[1:])]))
        if clause.shape is Shape.PLAIN:
            when = "at some step" if first else "then or later"
            return Clause(f"{clause.text} {when}", Shape.TIMED)
        if _is(body, Op.ALWAYS) and self._inner[body.children[0]].shape <= Shape.DENIAL:
            return self._at_last_step(body.children[0])
        return Clause(f"there is a step{since} at which {clause.upto()}")

    def _always(self, body: Formula, first: bool) -> Clause:
        clause, since = self._inner[body], "" if first else " from then on"
        if body.op is Op.NOT and (never := self._never(body.children[0], first)):
            return never
        if clause.shape is Shape.PLAIN and body.op is not Op.OR:
            return Clause(f"{clause.text} at every step{since}", Shape.TIMED)
        if _is(body, Op.EVENTUALLY) and self._inner[body.children[0]].shape <= Shape.DENIAL:
            return self._at_last_step(body.children[0])
        if body.op is Op.IMPLIES:
            assumption, guarantee = (self._inner[child] for child in body.children)
            opening = "whenever" if first else "from then on, whenever"
            trigger = assumption.text if "," not in assumption.text else f"({assumption.text})"
            return Clause(f"{opening} {trigger}, {guarantee.text}")
        return Clause(f"at every step{since}, {clause.text}")

    def _at_last_step(self, node: Formula) -> Clause:
        """On a finite trace, both `F G a` and `G F a` mean this."""
        return Clause(f"{self._inner[node].text} at the last step", Shape.TIMED)

    def _until(self, node: Formula, first: bool) -> Clause:
        kept, goal = node.children[::-1] if node.op is Op.RELEASE else node.children
        keeping, reached = self._inner[kept], self._inner[goal]
        if kept.op in ATOMS and reached.shape is Shape.PLAIN and node.op is not Op.RELEASE:
            end = "which must come" if node.op is Op.UNTIL else "or to the end if that never comes"
            since = "the start" if first else "then"
            return Clause(f"{keeping.text} from {since} until {reached.text}, {end}")
        until = "up to and including" if node.op is Op.RELEASE else "before"
        steps = f"at every step{'' if first else ' from then on'} {until}"
        if node.op is Op.UNTIL:
            found = f"there is a step{'' if first else ' from then on'} at which {reached.upto()}"
            return Clause(f"{found}, and {steps} the first such step, {keeping.upto()}")
        end = f"the first at which {reached.upto()}, or to the end if there is none"
        return Clause(f"{steps} {end}, {keeping.upto()}")


def _none_of(names: list[str]) -> str:
    if len(names) == 2:
        return f"neither {names[0]} nor {names[1]}"
    return f"none of {_listing(names, 'and')}"
