"""Mining by the definitions, and small logs to do it on."""

from fractions import Fraction
from itertools import permutations

from tests.oracles import EVERY_OPERATOR, holds, random_formula, random_trace
from tracelore.logic.patterns.pattern import fill
from tracelore.mining.miner import Miner
from tracelore.mining.options import MineOptions
from tracelore.model.log import Log, Trace
from tracelore_grammar.formula import Formula, Op, prop

NAMES = ["p", "q", "r", "s"]


def log_of(*words):
    return Log.of(Trace.of(word.split()) for word in words)


def mine(log, *pattern, **options):
    return Miner(log, MineOptions(pattern=pattern, **options)).mine()


def formulas(result):
    return [str(rule.formula) for rule in result.rules]


def random_log(rng, lengths=(1, 2, 3, 5, 8), traces=8, one_event=None):
    one_event = rng.random() < 0.5 if one_event is None else one_event
    made = []
    for _ in range(traces):
        length, names = rng.choice(lengths), rng.sample(NAMES, rng.randint(1, 4))
        trace = Trace.of(rng.choices(names, [50, 8, 2, 1][: len(names)], k=length))
        trace = trace if one_event else random_trace(rng, names, length, density=rng.random())
        made += [trace] * rng.choice([1, 1, 1, 2, 5])
    return Log.of(made)


def random_pattern(rng):
    """With up to three holes, and sometimes a proposition of its own."""
    leaves = ["a", "b", "c", "a", "b", "p"]
    left, right = (
        random_formula(rng, leaves, rng.randint(1, most), EVERY_OPERATOR) for most in (3, 5)
    )
    formula = rng.choice(
        [
            Formula(Op.ALWAYS, Formula(Op.IMPLIES, left, right)),
            Formula(Op.ALWAYS, ~left | right),
            Formula(Op.WEAK_UNTIL, ~left, right),
            Formula(Op.IMPLIES, left, right),
            random_formula(rng, leaves, 7, EVERY_OPERATOR),
        ]
    )
    return formula.substitute({prop(name): Formula(Op.PROP_HOLE, name=name) for name in "abc"})


def naive_instances(log, pattern, confidence=1, support=None, vacuous=False):
    """For each binding that qualifies, the traces that activate it and those that also comply."""
    words = [trace.states for trace in log]
    found = {}
    for names in permutations(log.propositions, len(pattern.holes)):
        formula = pattern.instance(*names)
        activation = fill(pattern.activation, dict(zip(pattern.holes, names, strict=True)))
        verdicts = {word: holds(formula, word) for word in set(words) if holds(activation, word)}
        activated = [verdicts[word] for word in words if word in verdicts]
        met = sum(activated)
        supported = met >= 1 if support is None else met >= Fraction(str(support)) * len(words)
        if not activated:
            if vacuous and not support:
                found[names] = (0, 0)
        elif supported and met >= Fraction(str(confidence)) * len(activated):
            found[names] = (len(activated), met)
    return found
