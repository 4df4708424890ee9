import pytest

from tests.traces.shown import traces
from tracelore.model.conditions import with_conditions, write_comparison

TABLE = """\
case;event;temp;Set point;mode;open;org:group
k;a;31,5;30;auto;yes;007
k;b;1.020;2000;manual;no;7
k;c;n/a;;;;
"""


@pytest.mark.parametrize(
    ("test", "events"),
    [
        ("temp > 30", "ab"),
        ("temp != 31.5", "b"),
        ("not temp > 100", "ac"),
        ("30 < TEMP <= 100", "a"),
        ("abs(temp - `Set point`) < 2 * 1", "a"),
        ("-temp + 1 < -1000 or event = 'c'", "bc"),
        ("mode == 'auto' | mode == \"manual\" & temp < 0", "a"),
        ("mode != 'auto'", "b"),
        ("mode in ('auto', 'off')", "a"),
        ("mode not in ('auto')", "b"),
        ("mode contains 'nu' and mode matches '^m.*l$'", "b"),
        ("mode != event", "ab"),
        ("open", "a"),
        ("open == false", "b"),
        ("!has(temp)", "c"),
        ("org:group == '007'", "a"),
        ("org:group == 7", "ab"),
    ],
)
def test_where_a_test_holds(read, test, events):
    holds = read("a.csv", TABLE, prop=f"p={test}").holds("p")
    assert "".join(name for name, on in zip("abc", holds, strict=True) if on) == events


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("p=tmep > 1", 'there is no attribute "tmep"; did you mean "temp"?'),
        ("temp >= 30", "write a name, = and a test"),
        ("p=temp >", "it ends too soon"),
        ("p=mode > 1", 'a.csv:2: "auto" in "mode" is not a number'),
        ("p=temp", "is not true or false"),
        ("p='Set point' > 1", "backticks"),
        ("p=1 < 2", "tests no attribute"),
        ("a=open", "already a proposition"),
        ("p=mode matches '('", "not a regular expression"),
        ("p=print('x')", "cannot read"),
    ],
)
def test_faults_are_named(refusal, definition, message):
    assert message in refusal("a.csv", TABLE, prop=definition)


def test_a_comma_that_can_be_read_in_two_ways_is_refused(refusal):
    message = refusal("a.csv", "case;event;cost\nk;a;1,234\n", prop="p=cost > 2")
    assert "decimals or thousands" in message


def test_a_proposition_can_be_named_by_its_test(read):
    names = [write_comparison("Set point", ">", 100.0), write_comparison("mode", "==", "auto")]
    log = with_conditions(read("a.csv", TABLE), [*names, "a", "speed > 3", "other"])
    assert traces(log) == ['{a, "mode == \'auto\'"} {"`Set point` > 100", b} c']
