"""What holds at one cycle, as a SystemVerilog expression over the module's ports."""

from __future__ import annotations

from collections.abc import Mapping

from lark import Token, Tree

from tracelore.logic.cycle_english import exclusive_signals
from tracelore.logic.limits import Budget
from tracelore.logic.normal_form import negation
from tracelore.logic.unrolling import unrolled
from tracelore.model.condition_syntax import parse_test, steps_back
from tracelore.model.conditions import tested_attributes
from tracelore.model.wires import unknown_signal
from tracelore.traces.systemverilog.names import identifier
from tracelore_grammar.formula import TRUE, Formula, Op, operands
from tracelore_grammar.names import quote
from tracelore_grammar.operators import OPERATORS, RECURRING, Algebra

UNKNOWN_WIDTH = 64
"""Of a bus that the rules file does not describe. A narrower one is extended where it is bound."""
LONGEST_MEMORY = 64
"""A bound on the past is spelt out cycle by cycle."""
_PLAIN_BITS = 30
"""Sums of buses this narrow cannot overflow the 32 bits of a plain number."""


class NoFaithfulForm(Exception):
    """Its message says what SystemVerilog lacks."""


_TEXTS = Algebra[str](
    "1'b1", "1'b0", lambda a, b: f"({a} && {b})", lambda a, b: f"({a} || {b})", lambda a: f"!{a}"
)


class Expressions:
    """Collects the ports and the registers that its expressions need."""

    def __init__(self, widths: Mapping[str, int]) -> None:
        self._widths = widths
        self.ports: dict[str, int] = {}
        self.registers: dict[Formula, tuple[str, bool, str]] = {}
        """For a formula about the cycle before: a register's name, first value and next value."""
        self.cycles_past = 0
        """How many cycles are known to lie before the one that is being written."""

    def of(self, node: Formula) -> str:
        if group := exclusive_signals(node):
            return f"$onehot{'0' * (not group[1])}({{{', '.join(map(self.of, group[0]))}}})"
        match node:
            case Formula(Op.TRUE | Op.FALSE):
                return _TEXTS.true if node is TRUE else _TEXTS.false
            case Formula(Op.PROP):
                return self._proposition(node.name)
            case Formula(Op.NOT, (Formula(Op.PROP) as atom,)):
                # A comparison with an unknown is false, and so its negation is true.
                return (
                    f"{self.part(atom)} !== 1'b1"
                    if tested_attributes(atom.name)
                    else f"!{self.part(atom)}"
                )
            case Formula(Op.NOT, (denied,)):
                is_logic = all(
                    n.op in (Op.PROP, Op.NOT, Op.AND, Op.OR) for n in denied.subformulas()
                )
                return self.of(negation(denied)) if is_logic else f"{self.part(denied)} !== 1'b1"
            case Formula(Op.AND):
                return " && ".join(self._conjuncts(operands(node, Op.AND)))
            case Formula(Op.OR):
                return " || ".join(map(self.part, operands(node, Op.OR)))
            case Formula(Op.IMPLIES, (a, b)):
                return f"{self.part(a)} !== 1'b1 || {self.part(b)}"
            case Formula(Op.IFF, (a, b)):
                return f"({self.part(a)} === 1'b1) == ({self.part(b)} === 1'b1)"
            case Formula(Op.LAST):
                raise NoFaithfulForm("an assertion cannot tell a simulation's last cycle")
        return self._past(node)

    def part(self, node: Formula) -> str:
        """In brackets, if it would need them anywhere."""
        text = self.of(node)
        outside, depth = [], 0
        for character in text:
            depth += (character == "(") - (character == ")")
            outside.append(character if not depth else "")
        return f"({text})" if " " in "".join(outside).strip() or "\\" in text else text

    def port(self, name: str, usual: int = 1) -> str:
        self.ports[name] = max(self.ports.get(name, 0), self._widths.get(name, usual))
        return identifier(name)

    def _conjuncts(self, parts: list[Formula]) -> list[str]:
        written = []
        for part in parts:
            atom = part.children[0] if part.op is Op.NOT else part
            was = Formula(Op.YESTERDAY, atom)
            edge, other = ("$rose", ~was) if atom is part else ("$fell", was)
            # At the first cycle, `$fell` would take the value before time for a high one.
            is_edge = atom.op is Op.PROP and other in parts[parts.index(part) :]
            if is_edge and (atom is part or self.cycles_past):
                parts.remove(other)
                written.append(f"{edge}({self.of(atom)})")
            else:
                written.append(self.part(part) if part.op is not Op.PROP else self.of(part))
        return written

    def _past(self, node: Formula) -> str:
        if bound := node.bound:
            if bound.clock or (bound.high or bound.low) > LONGEST_MEMORY:
                raise NoFaithfulForm(
                    f"its past can be bounded only by {LONGEST_MEMORY} cycles or fewer"
                )
            return self.of(unrolled(node, Budget()))
        row, known = OPERATORS[node.op], self.cycles_past
        if node.op in RECURRING:
            self.cycles_past = 0
            parts = [f"({self.part(child)} === 1'b1)" for child in node.children]
            self.cycles_past = known
            name = (
                f"tracelore_held_{len(self.registers)}"
                if node not in self.registers
                else self.registers[node][0]
            )
            self.registers[node] = name, row.at_edge, _TEXTS.expand(row.expansion, parts, name)
            return self.registers[node][2]
        if row.at_edge:
            return self.of(~Formula(Op.YESTERDAY, ~node.children[0]))
        cycles = 0
        while node.op is Op.YESTERDAY and not node.bound:
            node, cycles = node.children[0], cycles + 1
        self.cycles_past = max(known - cycles, 0)
        earlier = f"$past({self.of(node)}{f', {cycles}' * (cycles > 1)})"
        self.cycles_past = known
        # Before the first cycle a port is unknown or low, so a plain one needs no guard.
        if known >= cycles or (node.op is Op.PROP and not tested_attributes(node.name)):
            return earlier
        return self._started(cycles) if node is TRUE else f"{self._started(cycles)} && {earlier}"

    def _started(self, cycles: int) -> str:
        """A register that is high once so many cycles have passed."""
        key, name = TRUE, _TEXTS.true
        for count in range(1, cycles + 1):
            key, source, name = Formula(Op.YESTERDAY, key), name, f"tracelore_past_{count}"
            self.registers[key] = name, False, source
        return name

    def _proposition(self, name: str) -> str:
        if signal := unknown_signal(name):
            return f"$isunknown({self.port(signal)})"
        if name in self._widths or not tested_attributes(name):
            return self.port(name)
        test = self._test(parse_test(name), name)
        return (
            test
            if steps_back(name) <= self.cycles_past
            else f"{self._started(steps_back(name))} && {test}"
        )

    def _test(self, tree: Tree[Token], name: str) -> str:
        match tree.data, tree.children:
            case "compared", [left, "==" | "=", Tree(data="past", children=[same, None])] if (
                left == same
            ):
                return f"$stable({self._number(left, name)})"
            case "compared", [
                Tree(data="ones", children=[bus]),
                "==" | "<=" as relation,
                Tree(data="number", children=["1"]),
            ]:
                return f"$onehot{'0' * (relation == '<=')}({self._number(bus, name)})"
            case "compared", [left, relation, right]:
                is_equality = relation in ("=", "==", "!=")
                sides = (self._side(side, name, is_equality) for side in (left, right))
                return f" {'==' if relation == '=' else relation} ".join(sides)
            case "both" | "either", [Tree() as a, Tree() as b]:
                sign = "&&" if tree.data == "both" else "||"
                return f"(({self._test(a, name)}) {sign} ({self._test(b, name)}))"
        raise _no_test(name)

    def _side(self, tree: Tree[Token] | Token, name: str, is_equality: bool) -> str:
        """Our numbers never overflow, and SystemVerilog's wrap at their width."""
        match tree:
            case Tree(
                data="arithmetic",
                children=[total, "%", Tree(data="number", children=[Token() as size])],
            ):
                bits = int(size).bit_length() - 1 if size.isdecimal() else 0
                if bits and 1 << bits == int(size):
                    return f"{bits}'({self._number(total, name)})"
        assert isinstance(tree, Tree)
        text, signs = (
            self._number(tree, name),
            set(tree.scan_values(lambda sign: sign in ("+", "-"))),
        )
        widths = [self.ports[column] for column in tested_attributes(name) if column in self.ports]
        if not signs or (max(widths) <= _PLAIN_BITS and (is_equality or "-" not in signs)):
            return text
        if is_equality:
            return f"{max(widths) + 8}'({text})"
        raise _no_test(name)

    def _number(self, tree: Tree[Token] | Token, name: str) -> str:
        match tree:
            case Tree(data="column", children=[column]):
                return self.port(str(column).strip("`"), UNKNOWN_WIDTH)
            case Tree(data="number", children=[Token() as number]) if number.isdecimal():
                bits = int(number).bit_length()
                return str(int(number)) if bits <= _PLAIN_BITS else f"{bits}'d{int(number)}"
            case Tree(data="past", children=[value, cycles]):
                return f"$past({self._number(value, name)}{f', {cycles}' if cycles else ''})"
            case Tree(data="ones", children=[value]):
                return f"$countones({self._number(value, name)})"
            case Tree(data="bits", children=[Tree(data="column") as bus, high, low]):
                return f"{self._number(bus, name)}[{high}{f':{low}' if low else ''}]"
            case Tree(data="arithmetic", children=[left, "+" | "-" as sign, right]):
                term = self._number(right, name)
                is_sum = isinstance(right, Tree) and right.data == "arithmetic"
                return f"{self._number(left, name)} {sign} {f'({term})' if is_sum else term}"
        raise _no_test(name)


def _no_test(name: str) -> NoFaithfulForm:
    return NoFaithfulForm(
        f"{quote(name)} is no comparison of whole numbers, bits, sums and earlier values"
    )
