from random import Random
from textwrap import dedent

from benchmarks.htn_plans import Visibility, plans_text, sample_plan, true_domain
from tracelore.htn.learner import HtnLearner
from tracelore.htn.options import HtnOptions
from tracelore.traces.plans.lore_reader import LoreReader
from tracelore_grammar.parser import parse_document


def blocks_of(text):
    return parse_document(dedent(text).lstrip("\n"), "plans.lore").require_valid().blocks


def corpus_of(text):
    return LoreReader().read(blocks_of(text))


def learned(text, **options):
    learner = HtnLearner(HtnOptions(**options))
    learner.update(corpus_of(text))
    return learner.learn()


def sampled(name, seed=0, **visibility):
    """Plans of one of the benchmark's own domains as text, and the true samples behind it."""
    chance, shown = Random(seed), Visibility(**visibility)
    samples = [sample_plan(name, chance) for _ in range(shown.plans)]
    return plans_text(true_domain(name), samples, shown, chance), samples


def leaves(applications):
    for each in applications:
        yield from leaves(each.parts) if each.method else [each]


def holds(literal, values, state):
    """A naive reading of a literal, apart from the learner's."""
    (name, terms), positive = literal
    objects = [term if isinstance(term, str) else values[term] for term in terms]
    return positive == (objects[0] == objects[1] if "=" in name else (name, *objects) in state)


def run_step(action, values, state):
    assert all(holds(literal, values, state) for literal in action.requires), (action.name, values)
    added = {effect.pattern.ground(values) for effect in action.effects if effect.positive}
    return state - {effect.pattern.ground(values) for effect in action.effects} | added
