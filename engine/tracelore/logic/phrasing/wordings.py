"""How whole formulas are said: the catalogue's patterns, and a few idioms that it lacks.

`{holds}` and `{hold}` stand for the verb. These are exact even where several propositions hold at
one step.
"""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.logic.patterns.catalogue import catalogue, event_forms
from tracelore.logic.patterns.pattern import Pattern
from tracelore_grammar.formula import TRUE
from tracelore_grammar.parser import parse_formula

_IDIOMS = {
    "G(?a -> last)": "{a} {holds} only at the last step, if at all",
    "G(?a -> N !?a)": "{a} never {holds} twice in a row",
    "G(?a -> N G !?b)": "{b} never {holds} after {a}",
    "G(?a -> G ?a)": "once {a} {holds}, it {holds} to the end",
    "G(?a -> N ?a)": "once {a} {holds}, it {holds} to the end",
    "?a R !?b": "whenever {b} {holds}, {a} has done so at an earlier step",
    "!?b U ?a": "{a} {holds} at some step, and {b} never does before that",
    "G(?a -> (!?c U ?b))": "whenever {a} {holds}, {b} {holds} then or later, with no {c} from that"
    " {a} until then",
    "G(?a -> X(!?c U ?b))": "whenever {a} {holds}, {b} {holds} later, with no {c} in between",
    "G(?a -> (!?c W ?b))": "from each {a} on, {c} does not {hold} until {b} does",
    "G(?a -> N(!?a W ?b))": "after each {a}, {b} {holds} by the time that {a} does again",
    "G(X ?b -> ?a)": "whenever {b} {holds} after the first step, {a} has done so just before",
    "G(?a <-> X ?b)": "every {a} has {b} right after it, and every {b} past the first step has"
    " {a} right before it",
}


def worded_patterns() -> Iterator[Pattern]:
    yield from catalogue() + event_forms()
    for text, wording in _IDIOMS.items():
        yield Pattern(parse_formula(text), TRUE, for_states=wording)
