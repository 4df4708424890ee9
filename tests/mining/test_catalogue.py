import random
from itertools import product

import pytest

from tests.oracles import holds, random_trace
from tracelore.logic.english import english
from tracelore.logic.patterns.catalogue import (
    catalogue,
    declare_template,
    for_events,
    own_patterns,
    resolve,
)
from tracelore.logic.patterns.pattern import fill
from tracelore.logic.reasoning import equivalent
from tracelore.traces.declare.writing import write_declare
from tracelore_grammar.parser import parse_document, parse_formula
from tracelore_grammar.source import InputError


def after_each(word, letter):
    return [word[i + 1 :] for i, each in enumerate(word) if each == letter]


def response(w):
    return all("b" in rest for rest in after_each(w, "a"))


def alternate(w):
    return all("b" in rest.split("a")[0] for rest in after_each(w, "a"))


def chain(w):
    return all(rest.startswith("b") for rest in after_each(w, "a"))


def mirrored(meaning):
    return lambda w: meaning(w[::-1].translate(str.maketrans("ab", "ba")))


MEANINGS = {
    "Existence2": lambda w: w.count("a") >= 2,
    "Absence": lambda w: "a" not in w,
    "Absence3": lambda w: w.count("a") < 3,
    "Exactly4": lambda w: w.count("a") == 4,
    "Init": lambda w: w[0] == "a",
    "End": lambda w: w[-1] == "a",
    "Choice": lambda w: "a" in w or "b" in w,
    "Exclusive Choice": lambda w: ("a" in w) != ("b" in w),
    "Responded Existence": lambda w: "a" not in w or "b" in w,
    "Co-Existence": lambda w: ("a" in w) == ("b" in w),
    "Response": response,
    "Alternate Response": alternate,
    "Chain Response": chain,
    "Precedence": mirrored(response),
    "Alternate Precedence": mirrored(alternate),
    "Chain Precedence": mirrored(chain),
    "Succession": lambda w: response(w) and mirrored(response)(w),
    "Alternate Succession": lambda w: w.replace("x", "") == "ab" * w.count("a"),
    "Chain Succession": lambda w: set(w.replace("ab", "")) <= {"x"},
    "Not Co-Existence": lambda w: not ("a" in w and "b" in w),
    "Not Succession": lambda w: "ab" not in w.replace("x", ""),
    "Not Chain Succession": lambda w: "ab" not in w,
}


@pytest.mark.parametrize("name", MEANINGS)
def test_declare_templates_mean_what_declare_says(name):
    pattern = declare_template(name)
    formula = pattern.instance(*"ab"[: len(pattern.holes)])
    for length in range(1, 6):
        for word in map("".join, product("abx", repeat=length)):
            assert holds(formula, word) == MEANINGS[name](word), word


def stretches(scope, states):
    """The parts of a trace that a scope covers."""
    opens = [i for i, state in enumerate(states) if "q" in state]
    if scope == "after":
        return [states[start:] for start in opens[:1]]
    starts = [0] if scope == "before" else [i for i in opens if "r" not in states[i]]
    ends = [next((j for j in range(i, len(states)) if "r" in states[j]), None) for i in starts]
    closed = zip(starts, ends, strict=True)
    return [states[i:j] for i, j in closed if j is not None or scope == "after-until"]


def named(pattern):
    return pattern.instance(*(hole.name for hole in pattern.holes))


@pytest.mark.parametrize("scope", ["before", "after", "between", "after-until"])
def test_a_scoped_pattern_holds_when_the_pattern_does_in_every_stretch(scope):
    rng = random.Random(scope)
    for pattern in (p for p in catalogue() if p.name.endswith(f"-{scope}")):
        [plain] = resolve(pattern.name.removesuffix(f"-{scope}"))
        for _ in range(40):
            states = random_trace(rng, "abcdqr", 9, density=0.3).states
            # Only existence asks anything of an empty stretch.
            expected = all(
                holds(named(plain), part) if part else plain.name != "existence"
                for part in stretches(scope, states)
            )
            assert holds(named(pattern), states) == expected, (pattern.name, states)


def test_only_activating_traces_break_a_pattern():
    rng = random.Random(0)
    for pattern in catalogue():
        names = {hole: hole.name for hole in pattern.holes}
        for _ in range(20):
            states = random_trace(rng, "abcdqr", 5, density=0.35).states
            verdict = holds(named(pattern), states)
            assert verdict or holds(fill(pattern.activation, names), states), pattern.name


@pytest.mark.parametrize("pattern", [p for p in catalogue() if p.spellings], ids=lambda p: p.name)
def test_other_spellings_mean_and_read_the_same(pattern):
    names = {hole: hole.name for hole in pattern.holes}
    for spelling in pattern.spellings:
        assert equivalent(fill(spelling, names), named(pattern))
        assert english(spelling, events=True) == english(pattern.formula, events=True)


def test_the_forms_for_events_mean_the_same_there():
    for pattern in catalogue():
        assert equivalent(named(pattern), named(for_events(pattern)), one_event=True)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("G(b -> O a)", "Precedence[a, b]"),
        ("!b W a", "Precedence[a, b]"),
        ("!b & G(X b -> a)", "Chain Precedence[a, b]"),
        ("G(b -> Y(!b S a))", "Alternate Precedence[a, b]"),
        ("(!b W a) & G(b -> N(!b W a))", "Alternate Precedence[a, b]"),
        ("G(a -> F b) & (!b W a)", "Succession[a, b]"),
    ],
)
def test_precedences_are_written_as_declare_however_they_are_spelt(text, line):
    assert line in write_declare([parse_formula(text)])


def test_users_define_their_own_patterns():
    text = 'pattern retry: G(?fail -> X ?again)\npattern both: F ?a & F ?b activation="F ?a"\n'
    own = own_patterns(parse_document(text))
    assert [str(resolve(name, own)[0].activation) for name in ("retry", "both")] == [
        "F ?fail",
        "F ?a",
    ]


def test_faults_in_own_patterns_have_places():
    document = parse_document(
        '\npattern one: F ?a activation="F ?b"\npattern one: G ?a\n', "my.lore"
    )
    with pytest.raises(InputError) as error:
        own_patterns(document)
    assert [problem.place.line for problem in error.value.problems] == [2, 3]


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match='did you mean "response"'):
        resolve("responce")
