"""How the well-known patterns are said. `{holds}` and `{hold}` stand for the verb.

Patterns are matched in negation normal form, with `&` and `|` in any order. A wording must be
exact even where several propositions hold at one step.
"""

_PRECEDES = "whenever {b} {holds}, {a} {holds} then or earlier"
_RESPONDS = "whenever {a} {holds}, {b} {holds} then or later"

_DECLARE = {
    "F(?a & last)": "{a} {holds} at the last step",
    "G(last -> ?a)": "{a} {holds} at the last step",
    "G(?a -> last)": "{a} {holds} only at the last step, if at all",
    "G(?a -> N G !?a)": "{a} {holds} at most once",
    "G(?a -> N G(?a -> N G !?a))": "{a} {holds} at most twice",
    "F ?a & G(?a -> N G !?a)": "{a} {holds} exactly once",
    "F(?a & X F ?a) & G(?a -> N G(?a -> N G !?a))": "{a} {holds} exactly twice",
    "F ?a | F ?b": "{a} or {b} {holds} at some step",
    "(F ?a | F ?b) & !(F ?a & F ?b)": "exactly one of {a} and {b} ever {holds}",
    "F ?a <-> !F ?b": "exactly one of {a} and {b} ever {holds}",
    "F ?a -> F ?b": "if {a} ever {holds}, so does {b}, at some step",
    "F ?a <-> F ?b": "{a} and {b} both {hold} at some point, or neither does",
    "(F ?a -> F ?b) & (F ?b -> F ?a)": "{a} and {b} both {hold} at some point, or neither does",
    "!(F ?a & F ?b)": "{a} and {b} never both {hold} in one trace",
    "G(?a -> N !?a)": "{a} never {holds} twice in a row",
    "G(?a -> N !?b)": "{b} never {holds} right after {a}",
    "G(?a -> N G !?b)": "{b} never {holds} after {a}",
    "G(?a -> G !?b)": "once {a} {holds}, {b} never does, then or later",
    "G(?a -> G ?a)": "once {a} {holds}, it {holds} to the end",
    "G(?a -> N ?a)": "once {a} {holds}, it {holds} to the end",
    "!?b W ?a": _PRECEDES,
    "(!?b U ?a) | G !?b": _PRECEDES,
    "F ?b -> (!?b U ?a)": _PRECEDES,
    "?a R !?b": "whenever {b} {holds}, {a} has done so at an earlier step",
    "!?b U ?a": "{a} {holds} at some step, and {b} never does before that",
    "G(?a -> X(!?a U ?b))": "whenever {a} {holds}, {b} {holds} later, by the next {a} if any",
    "G(?a -> (!?c U ?b))": _RESPONDS + ", with no {c} from that {a} until then",
    "G(?a -> X(!?c U ?b))": "whenever {a} {holds}, {b} {holds} later, with no {c} in between",
    "G(?a -> (!?c W ?b))": "from each {a} on, {c} does not {hold} until {b} does",
    "G(?a -> N(!?a W ?b))": "after each {a}, {b} {holds} by the time that {a} does again",
    "(!?b W ?a) & G(?b -> N(!?b W ?a))": _PRECEDES + ", and after any previous {b}",
    "!?b & G(X ?b -> ?a)": "whenever {b} {holds}, {a} has done so at the step before",
    "G(X ?b -> ?a)": "whenever {b} {holds} after the first step, {a} has done so just before",
    "G(?a <-> X ?b)": "every {a} has {b} right after it, and every {b} past the first step has"
    " {a} right before it",
}

# Dwyer, Avrunin and Corbett's patterns: what is said of a stretch, and its formula until `?r`.
_STRETCH = {
    "{p} never {holds}": ("!?p", "?r"),
    "{p} {holds} at every step": ("?p", "?r"),
    "every {p} comes with or after some {s} of that stretch": ("!?p", "(?s | ?r)"),
    "every {p} is answered by {s}, then or later in that stretch": (
        "(?p -> (!?r U (?s & !?r)))",
        "?r",
    ),
}
_BEFORE = "if {r} ever {holds}, then in the stretch before it first does, "
_BETWEEN = "in each stretch from {q} to just before the next {r}, "
_AFTER_UNTIL = "in each stretch from {q} to just before the next {r}, or else to the end, "
_SOMETIME = "{p} {holds} at some step"

_DWYER = {
    pattern: scope + claim
    for claim, (keep, stop) in _STRETCH.items()
    for pattern, scope in [
        (f"F ?r -> ({keep} U {stop})", _BEFORE),
        (f"G((?q & !?r & F ?r) -> ({keep} U {stop}))", _BETWEEN),
        (f"G((?q & !?r) -> ({keep} W {stop}))", _AFTER_UNTIL),
    ]
} | {
    "!?r W (?p & !?r)": _BEFORE + _SOMETIME,
    "G((?q & !?r) -> (!?r W (?p & !?r)))": _BETWEEN + _SOMETIME,
    "G((?q & !?r & F ?r) -> (!?r W (?p & !?r)))": _BETWEEN + _SOMETIME,
    "G((?q & !?r) -> (!?r U (?p & !?r)))": _AFTER_UNTIL + _SOMETIME,
    "G !?q | F(?q & F ?p)": "if {q} ever {holds}, {p} {holds} at or after its first time",
    "!?a W (?a W (!?a W (?a W G !?a)))": "{a} {holds} in at most two unbroken runs of steps",
    "F ?c -> (!?c U (?a & !?c & X(!?c U ?b)))": "whenever {c} {holds}, {a} has done so earlier,"
    " and {b} after that {a}, by the first {c}",
    "F(?b & X F ?c) -> (!?b U ?a)": "if {b} {holds} and {c} later, {a} {holds} by the first {b}",
    "G((?a & X F ?b) -> X F(?b & F ?c))": "whenever {a} {holds} and {b} later, {c} {holds} at or"
    " after the first such {b}",
    "G(?a -> F(?b & !?d & X(!?d U ?c)))": _RESPONDS + ", and {c} after that {b}, with no {d} from"
    " that {b} to just before that {c}",
    "G(?q -> G(?a -> F ?b))": "from the first {q} on, " + _RESPONDS,
}

WORDINGS = _DWYER | _DECLARE
