"""Checks that would hold only because something was misread. Each is a violation or an error."""

import pytest

import tracelore
from tracelore import InputError

LABELLED = "case,event,label\n1,req,1\n1,ack,1\n2,req,0\n"
RESPONSE = "G(req -> F ack)"


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


@pytest.mark.parametrize("column", ["label", "class"])
def test_labels_count_only_when_asked_for(write, column):
    path = write("log.csv", LABELLED.replace("label", column))
    used = write("uses.lore", f'use "log.csv"\nspec {RESPONSE}\n')
    for result in tracelore.check(tracelore.load(path), RESPONSE), tracelore.check(used):
        assert (result.passed, result.specs[0].violations.pairs()) == (False, [(1, 1)])
    assert not tracelore.check(path, RESPONSE)
    for asked in {"label": column}, {"positive": "1"}:
        result = tracelore.check(path, RESPONSE, **asked)
        assert (result.passed, result.caught.tolist()) == (True, [1])


def test_traces_that_are_given_as_negative_stay_so(write):
    good, bad = write("good.csv", LABELLED + "2,ack,0\n"), write("bad.csv", LABELLED)
    result = tracelore.check(good, RESPONSE, negative=bad)
    assert (result.passed, result.specs[0].satisfied, result.caught.tolist()) == (True, 2, [3])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("spec F a\n", "no traces to check"),
        ("- a\nspec F a\n", "every trace is negative"),
        ("+ a\nspec @night F a\n", "no trace has the class"),
        ("@night a\n+ a\nspec F a\nspec @nigth F a\n", 'did you mean "night"'),
        ("@day a\nspec @night F a\n", "no spec applies"),
    ],
)
def test_checking_nothing_is_an_error(write, in_process, text, fault):
    with pytest.raises(InputError, match=fault):
        tracelore.check(write("own.lore", text))
    assert in_process("run", "own.lore")[0] == 2


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ("case,event,total\n1,order,900\n", 'no attribute "amount"'),
        ("case,event,amount\n1,order,\n", 'no attribute "amount"'),
        (
            "case,event,amount\n1,order,5\n2,order,$900\n",
            r'log.csv:3: "\$900" in "amount" is not a',
        ),
        ("case,event\n1,order\n", 'no attribute "amount"'),
    ],
)
def test_a_saved_threshold_that_cannot_be_worked_out(write, rows, fault):
    rules = write("rules.lore", 'props order, "amount > 500"\nspec G("amount > 500" -> X order)\n')
    with pytest.raises(InputError, match=fault):
        tracelore.check(write("log.csv", rows), rules)


@pytest.mark.parametrize(
    ("formula", "fault"),
    [
        ('G !"amuont > 5"', 'did you mean "amount"'),
        ('G !"amuont>5"', 'did you mean "amount"'),
        ("G !\"status == 'faild'\"", 'did you mean "failed"'),
        ("G !shp", 'did you mean "ship"'),
        ("!eventually(ship)", "is written F a"),
        ("!Always(ship)", "is written G a"),
        ("!once(grant)", "is written O a"),
        ("!until(ship, pay)", "is written a U b"),
        ("G !next(ship)", "is written X a"),
        ("!response(ship, ship)", '"response" is no operator'),
    ],
)
def test_a_name_with_a_likelier_reading(write, formula, fault):
    path = write("log.csv", "case,event,amount,status\n1,ship,9,failed\n")
    with pytest.raises(InputError, match=fault):
        tracelore.check(path, formula)


def test_declaring_a_name_says_that_it_is_right():
    assert tracelore.check(
        [["ship"]], 'G !shp & G !once(a) & G !"a=b"', props=["shp", "once(a)", "a=b"]
    )
    assert tracelore.check([["next(a)", "b"]], "F next(a) & F b")


def test_an_atom_that_looks_like_a_past_operator(write):
    path = write("log.lore", "+ O(p) q p\n")
    with pytest.raises(InputError, match=r'quote it, as "O\(p\)"'):
        tracelore.check(path, "G(q -> !O(p))")
    assert not tracelore.check(path, 'G !"O(p)"')
    assert tracelore.check(path, "G(q -> !O p)")


def test_the_low_level_result_does_not_pass_after_an_error():
    from tracelore.logic.checking import check

    log = tracelore.load([["ship"]])
    assert not check(log, [tracelore.parse_formula("G !shp")])
    assert not check(log, [])


def test_a_misspelt_value_in_an_added_proposition(write):
    path = write("log.csv", "case,event,status\n1,ship,failed\n")
    with pytest.raises(InputError, match='did you mean "failed"'):
        tracelore.check(path, "G !bad", prop=["bad=status == 'faild'"])
    assert tracelore.check(path, "G !bad", prop=["bad=status == 'faild'"], props=["bad"])
    assert tracelore.check(path, "G !bad", prop=["bad=status == 'cancelled'"])


def test_specs_without_templates_say_why_a_raw_log_has_new_events(write):
    log = write("a.log", "2026-03-02 09:00:01 INFO job 1 was started by the nightly timer\n")
    rules = write("rules.lore", "props job_started\nspec G !job_started\n")
    with pytest.warns(tracelore.InputWarning, match="have no templates"):
        assert not tracelore.check(log, rules)


def test_a_value_that_only_an_attribute_of_the_same_last_name_has(write):
    path = write("log.csv", "case,event,status,attributes.status\n1,pay,unset,declined\n")
    with pytest.raises(InputError, match=r"did you mean `attributes\.status`"):
        tracelore.check(path, "G !\"status == 'declined'\"")
