"""Formulas in the syntax of other tools."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping

from tracelore_grammar.formula import FALSE, LAST, Formula, Op
from tracelore_grammar.names import escape_unprintable

# ltlf2dfa reads these as keywords even at the start of a longer name.
_LTLF2DFA_NAME = re.compile(r"(?!true|false|last)[a-z][a-z0-9_]*")
_SPOT_NAME = re.compile(r"(?!(?:true|false|xor)$)[a-z][a-z0-9_]*")


def to_spot(formula: Formula) -> str:
    """For Spot's LTLf tools, where a bare `X` is the weak next."""
    spelling = {Op.NEXT: "X[!]", Op.WEAK_NEXT: "X"}
    plain = formula.substitute({LAST: Formula(Op.WEAK_NEXT, FALSE)})
    return _write(plain, spelling, lambda n: n if _SPOT_NAME.fullmatch(n) else c_string(n))


def to_ltlf2dfa(formula: Formula) -> str:
    """For ltlf2dfa, with the names that `ltlf2dfa_names` gives."""
    plain = formula.fold(_without_weak_until)
    return _write(plain, {Op.WEAK_NEXT: "WX"}, ltlf2dfa_names(formula).__getitem__)


def ltlf2dfa_names(formula: Formula) -> dict[str, str]:
    """ltlf2dfa has no quoting, so each proposition gets a distinct lower-case name."""
    names = {name: name for name in formula.propositions() if _LTLF2DFA_NAME.fullmatch(name)}
    for name in formula.propositions():
        if name not in names:
            letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
            plain = "_".join(re.findall(r"[a-z0-9]+", letters.lower()))
            plain = plain if _LTLF2DFA_NAME.fullmatch(plain) else f"p_{plain}"
            while plain in names.values():
                plain += "_"
            names[name] = plain
    return names


def c_string(text: str) -> str:
    """Quoted as Spot, HOA and DOT all read it."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", escape_unprintable(text)) + '"'


def _without_weak_until(node: Formula, children: list[Formula]) -> Formula:
    if node.op is Op.WEAK_UNTIL:
        return Formula(Op.RELEASE, children[1], children[0] | children[1])
    return node.with_children(children)


def _write(formula: Formula, spelling: Mapping[Op, str], name: Callable[[str], str]) -> str:
    def write(node: Formula, parts: list[str]) -> str:
        symbol = spelling.get(node.op, node.op.value)
        if not parts:
            return name(node.name) if node.op is Op.PROP else symbol
        if len(parts) == 1:
            bare = node.op is Op.NOT and not node.children[0].children
            return symbol + (parts[0] if bare else f"({parts[0]})")
        pairs = zip(node.children, parts, strict=True)
        return f" {symbol} ".join(f"({p})" if len(c.children) == 2 else p for c, p in pairs)

    return formula.fold(write)
