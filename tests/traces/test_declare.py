import random

import pytest

from tracelore import Log, Trace
from tracelore.logic.checking import check
from tracelore.logic.patterns.catalogue import declare_template, family
from tracelore.traces.declare.reading import read_declare
from tracelore.traces.declare.writing import write_declare
from tracelore.traces.specs import load_specs
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError

MODEL = """\
activity Send Fine
bind Send Fine: amount
activity Pay, late
amount: integer between 1 and 9
# rules
chain response[Send Fine, Pay, late] | | |
Absence2[Pay, late]
"""


def test_a_model_becomes_specs(write):
    first, second = load_specs(write("m.decl", MODEL.encode("utf-16")))
    assert first.formula is parse_formula('G("Send Fine" -> X "Pay, late")')
    assert (second.name, second.place.line) == ("Absence2[Pay, late]", 7)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Response[Send Fine, x] | |different id |", 'x] compares two values in "different id"'),
        ("Response[Send Fine, x] | |T.n > A.n |", "compares two values"),
        ("Response[Send Fine, x] | |same id or T.n > 1 |", "`same` under `or`"),
        ("Response[Send Fine, x] |T.n > 1 | |", "tests its target"),
        ("Response[Send Fine, x] |A.n > | |", "cannot be read"),
        ("Response[Send Fine, x] |A.n > big | |", "not a number"),
        ("Response[Send Fine, x] | | |5,1,s", "LEAST,MOST,UNIT"),
        ("Chain Response[Send Fine, x] | |same id |", "per=id"),
        ("Succession[Send Fine, x] |A.n > 1 | |", "ambiguous"),
        ("Alternate Precedence[Send Fine, x] | | |1,5,s", "least time"),
        ("Respons[Send Fine, Send Fine]", 'did you mean "Response"'),
        ("Init[Send Fin]", 'did you mean "Send Fine"'),
        ("Response[Send Fine]", "takes 2 names"),
        ("Response[Send Fine, Pa", "expected"),
    ],
)
def test_what_cannot_be_checked_is_refused(line, message):
    with pytest.raises(InputError) as caught:
        read_declare(MODEL + line, "m.decl")
    assert str(caught.value).startswith("m.decl:8: ")
    assert message in str(caught.value)


def test_every_template_is_written_so_that_it_reads_back():
    patterns = [*family("declare"), declare_template("exactly7")]
    formulas = [p.instance(*["Send Fine", "pay-1"][: len(p.holes)]) for p in patterns]
    assert [spec.formula for spec in read_declare(write_declare(formulas), "").specs] == formulas


def test_other_formulas_are_refused():
    with pytest.raises(InputError, match="Declare cannot say a U b"):
        write_declare([parse_formula("a U b")])


@pytest.mark.parametrize(
    ("formulas", "message"),
    [
        (['G("Payment: sent" -> F ship)'], "cannot hold the name"),
        (["G(a -> F[<=3] b)"], "cannot say"),
        (["G(a -> F[>=3s] b)"], "cannot say"),
        ([], "no rule"),
    ],
)
def test_no_file_is_written_that_would_not_read_back(formulas, message):
    with pytest.raises(InputError, match=message):
        write_declare(map(parse_formula, formulas))


def test_conditions_become_comparisons_bounds_and_keys():
    line = "Precedence[a, b] |A.n>=5 AND (A.k in (x, y z) or A.ok is true) |T.id = A.id |0,1.5,h"
    [spec] = read_declare(f"activity Release A\nExistence[Release B]\n{line}", "").specs[1:]
    tests = """"n >= 5" & ("k == 'x'" | "k == 'y z'" | "ok == true")"""
    assert spec.formula is parse_formula(f"G(b & {tests} -> O[<=90m] a)")
    assert spec.per == ("id",)


def satisfies(template, events, activates, targets, same, in_time):
    """The definitions of MP-Declare, over (activity, n, id, seconds)."""
    if template in ("Existence2", "Absence", "Choice"):
        names = "ab" if template == "Choice" else "a"
        count = sum(e[0] in names and activates(e) and in_time(e[3] - events[0][3]) for e in events)
        return count == 0 if template == "Absence" else count >= 1 + (template == "Existence2")
    backwards = template.endswith("Precedence")
    own, other = "ba" if backwards else "ab"
    events = events[::-1] if backwards else events
    is_active = [event[0] == own and activates(event) for event in events]
    for i, event in enumerate(events):
        reach = range(len(events)) if "Existence" in template else range(i + 1, len(events))
        reach = reach[:1] if "Chain" in template else reach
        if "Alternate" in template:
            reach = [j for j in reach if not any(is_active[i + 1 : j])]
        found = any(
            events[j][0] == other
            and targets(events[j])
            and in_time(abs(events[j][3] - event[3]))
            and (not same or event[2] == events[j][2] != "")
            for j in reach
        )
        if is_active[i] and found == template.startswith("Not"):
            return False
    return True


RELATIONS = ["Response", "Precedence", "Responded Existence", "Chain Response", "Chain Precedence"]


@pytest.mark.parametrize(
    "template",
    [
        *RELATIONS,
        *(f"Not {name}" for name in RELATIONS),
        *("Alternate Response", "Alternate Precedence", "Existence2", "Absence", "Choice"),
    ],
)
def test_conditions_mean_what_their_definitions_say_and_are_written_back(template):
    rng, cases = random.Random(template), []
    for _ in range(60):
        times = sorted(rng.randrange(7) for _ in range(rng.randint(1, 6)))
        cases.append(
            [(*map(rng.choice, ("abc", ["1", "5", ""], ["x", "y", ""])), t) for t in times]
        )
    log = Log.of(
        Trace.of(names, times=[t * 10**9 for t in times], attributes={"n": n, "id": ids})
        for names, n, ids, times in (zip(*case, strict=True) for case in cases)
    )
    is_relation = template.endswith(("Response", "Precedence", "Responded Existence"))
    for _ in range(12):
        of_a, of_t, same, low, timed = (rng.random() < 0.5 for _ in range(5))
        of_t, low = of_t and is_relation, int(low and template != "Alternate Precedence")
        same = same and is_relation and not ("Chain" in template or "Alternate" in template)
        target = " and ".join(["T.n is not 5"] * of_t + ["same id"] * same)
        names = "a" if template in ("Existence2", "Absence") else "a, b"
        line = f"{template}[{names}] |{'A.n > 2' * of_a} |{target} |{f'{low},3,s' * timed}"
        [spec] = read_declare(line, "").specs
        conditions = (
            lambda event, of_a=of_a: not of_a or event[1] == "5",
            lambda event, of_t=of_t: not of_t or event[1] == "1",
            same,
            lambda gap, low=low, timed=timed: not timed or low <= gap <= 3,
        )
        broken = [n for n, case in enumerate(cases) if not satisfies(template, case, *conditions)]
        assert check(log, [spec]).failing.tolist() == broken, line
        [again] = read_declare(write_declare([spec]), "").specs
        assert (again.formula, again.per) == (spec.formula, spec.per)


def test_settings_that_a_model_cannot_hold_are_named(in_process, tmp_path):
    (tmp_path / "a.lore").write_text("spec G(a -> F b) window=true tolerance=0.1\nspec F a\n")
    (tmp_path / "b.lore").write_text("spec G(a -> F b)\n")
    status, said = in_process("convert", "a.lore", "-o", "a.decl")
    assert not status and "window of 1 spec" in said and "tolerance of 1 spec" in said
    assert "no place" not in in_process("convert", "b.lore", "-o", "b.decl")[1]
    (tmp_path / "a.words").write_text("a b\nc a c b\n" * 30)
    mined = in_process("mine", "a.words", "--pattern", "response", "--window", "-o", "c.decl")
    assert "no place for the window" in mined[1]
