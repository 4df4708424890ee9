"""Rules of clocked signals in an engineer's words: high and low, cycles and edges."""

from __future__ import annotations

import re
from itertools import combinations

from tracelore.logic.english import english
from tracelore.wording import counted
from tracelore_grammar.formula import LAST, TRUE, Formula, Op, conjunction, disjunction, operands
from tracelore_grammar.names import escape_unprintable

_TESTS = {
    r"(\S+) == past\(\1\)": r"\1 is unchanged",
    r"(\S+) == \(?past\(\1\) \+ (\d+)(\) % \d+)?": r"\1 has gone up by \2",
    r"(\S+) == \(?past\(\1\) - (\d+)(\) % \d+)?": r"\1 has gone down by \2",
    r"(\S+) == past\(([^\s()]+)\)": r"\1 has the value that \2 had a cycle before",
    r"(\S+) == past\((\S+), (\d+)\)": r"\1 has the value that \2 had \3 cycles before",
    r"ones\((\S+)\) <= 1": r"at most one bit of \1 is set",
    r"ones\((\S+)\) == 1": r"exactly one bit of \1 is set",
    r"(\S+) == (\d+)": r"\1 is \2",
    r"(\S+) != (\d+)": r"\1 is not \2",
    r".*(?:[<>=] | is unknown$).*": r"\g<0>",
}


class _NoSuchWording(Exception):
    pass


def cycle_sentence(formula: Formula) -> str:
    """What has another shape than such rules do gets the general English."""
    try:
        match formula:
            case Formula(Op.ALWAYS, (Formula(Op.IMPLIES, (a, g)),)) if not formula.bound:
                return f"When {_condition(a)}, {_promise(g, a)}."
            case Formula(Op.ALWAYS, (body,)) if not formula.bound:
                return f"At every cycle, {_promise(body, None)}."
    except (_NoSuchWording, RecursionError):
        pass
    return english(formula)


def exclusive_signals(formula: Formula) -> tuple[list[Formula], bool] | None:
    """The signals of which it says that at most one is high, and whether one must be."""
    signals = [node for node in formula.subformulas() if node.op is Op.PROP]
    pairs = [~(a & b) for a, b in combinations(signals, 2)]
    for is_one_hot in (False, True) if pairs else ():
        if formula is conjunction([disjunction(signals)] * is_one_hot + pairs):
            return signals, is_one_hot
    return None


def _promise(node: Formula, trigger: Formula | None) -> str:
    span = node.bound and not node.bound.clock and not node.bound.low and node.bound.high
    if group := exclusive_signals(node):
        names = ", ".join(escape_unprintable(signal.name) for signal in group[0])
        return f"{'exactly' if group[1] else 'at most'} one of {names} is high"
    match node:
        case Formula(Op.WEAK_NEXT, (claim,)) if not node.bound:
            return f"in the next cycle {_condition(claim)}"
        case Formula(Op.WEAK_UNTIL, (held, end)) if held is trigger:
            return f"it stays so until {_condition(end)}"
        case Formula(Op.EVENTUALLY, (Formula(Op.OR, (claim, end)),)) if span and end is LAST:
            return f"{_condition(claim)} within {counted(span, 'cycle')}"
        case Formula(Op.ALWAYS, (claim,)) if span:
            return f"{_condition(claim)} then and for {counted(span, 'more cycle')}"
        case Formula(Op.IFF, (a, b)):
            return f"{_condition(a)} exactly if {_condition(b)}"
    return _condition(node)


def _condition(node: Formula) -> str:
    if node.op is Op.OR:
        parts = operands(node, Op.OR)
        return (", or " if any(part.op is Op.AND for part in parts) else " or ").join(
            map(_condition, parts)
        )
    parts, said = operands(node, Op.AND), []
    for part in parts:
        rose, fell = (
            ~Formula(Op.YESTERDAY, part),
            Formula(Op.YESTERDAY, *part.children[:1] or [part]),
        )
        if part.op is Op.PROP and rose in parts:
            said.append(f"{escape_unprintable(part.name)} rises")
            parts.remove(rose)
        elif part.op is Op.NOT and part.children[0].op is Op.PROP and fell in parts:
            said.append(f"{escape_unprintable(part.children[0].name)} falls")
            parts.remove(fell)
        else:
            said.append(f"({_condition(part)})" if part.op is Op.OR else _literal(part))
    return " and ".join(filter(None, [", ".join(said[:-1]), said[-1]]))


def _literal(node: Formula) -> str:
    back = 0
    while node.op is Op.YESTERDAY and not node.bound:
        node, back = node.children[0], back + 1
    if node is TRUE and back:
        return f"the run is past its first {counted(back, 'cycle') if back > 1 else 'cycle'}"
    atom = node.children[0] if node.op is Op.NOT else node
    if atom.op is not Op.PROP:
        raise _NoSuchWording
    name = escape_unprintable(atom.name)
    tests = (
        found.expand(said) for test, said in _TESTS.items() if (found := re.fullmatch(test, name))
    )
    if (text := next(tests, None)) is not None and atom is not node:
        raise _NoSuchWording
    text = text or f"{name} is {'high' if atom is node else 'low'}"
    if not back:
        return text
    return (
        f"{text.replace(' is ', ' was ', 1)} {'a cycle' if back == 1 else f'{back} cycles'} before"
    )
