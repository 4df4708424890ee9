import random

import pytest

from tests.language.samples import EVERYTHING
from tracelore_grammar import syntax
from tracelore_grammar.declarations import undeclared_problems
from tracelore_grammar.mentions import mentions
from tracelore_grammar.parser import parse_document
from tracelore_grammar.syntax import Atom


def statements(text):
    return [block.statement for block in parse_document(text).require_valid().blocks]


def errors(text):
    return [str(problem) for problem in parse_document(text, "f").problems]


def test_a_plan_is_a_tree_with_places():
    [(block, plan)] = parse_document(EVERYTHING).statements(syntax.PlanBlock)
    initial, task = plan.steps
    during, drive, seen = task.steps
    assert initial.complete and Atom("road", ("depot", "shop")) in initial.true
    assert (task.during, during.during, during.steps) == (False, True, ())
    assert (seen.complete, seen.false) == (False, {Atom("at", ("t1", "depot"))})
    place = block.place(drive.span)
    line = EVERYTHING.split("\n")[place.line - 1]
    assert line[place.column - 1 : place.end_column - 1] == "drive(t1, depot, shop)"


def test_an_indented_line_continues_any_statement():
    broken_up = "plan p:\n  objects a,\n      b: t\n  {x(a),\n   y\n  }\n# aside\n  go(a,\n    b)"
    assert statements(broken_up) == statements("plan p:\n objects a, b: t\n {x(a), y}\n go(a, b)")
    assert statements("spec G(a  # why\n  -> b)") == statements("spec G(a -> b)")


def test_keywords_are_names_wherever_no_keyword_fits():
    [trace] = statements('+ learn: task "plan" F pass')
    assert [set(run.state) for run in trace.runs] == [{"task"}, {"plan"}, {"F"}, {"pass"}]


@pytest.mark.parametrize(
    "retyped",
    [
        EVERYTHING.replace("\n", "\r\n"),
        EVERYTHING.replace("\n", "\r"),
        EVERYTHING.replace("\n", "  \n"),
        "\ufeff" + EVERYTHING,
        EVERYTHING.replace("  ", "\t"),
        EVERYTHING.replace(", ", ",\xa0").replace("\n  ", "\n\xa0 "),
        EVERYTHING.replace('"Send Fine"', "“Send Fine”")
        .replace("...", "…")
        .replace("\n- ", "\n– "),
    ],
    ids=["crlf", "cr", "trailing spaces", "bom", "tabs", "no-break spaces", "word processor"],
)
def test_files_as_people_type_them_mean_the_same(retyped):
    assert statements(retyped) == statements(EVERYTHING)


def test_every_error_is_reported_and_spoils_only_its_block():
    text = "lern\n+ {a b} ok {c\nspec F a\nplan p:\n  go(?x)\n  ok\n  {a, !a}\n"
    assert [error.split(": ")[0] for error in errors(text)] == (
        ["f:1:1", "f:2:6", "f:2:12", "f:5:6", "f:7:3"]
    )
    assert len(parse_document(text).statements(syntax.SpecLine)) == 1


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("Learn", 'f:1:1: "Learn" does not start a statement; did you mean "learn"?'),
        ("  + a", "f:1:3: this line is indented, but continues nothing"),
        ("+ empty:", "a trace needs at least one state"),
        ("+ a, b", "f:1:4: states are separated by spaces"),
        ("+ 'a'", "single quotes do not quote"),
        ("+ a\u200b", "U+200B (zero width space)"),
        ("+ {a, ...}", "only plans have partial states"),
        ("+ a*0", "f:1:5: a state repeats at least once"),
        ("+ a*" + "9" * 5000, "up to 1,000,000 states"),
        ("+ a*600000 b*600000", "up to 1,000,000 states"),
        ("learn G(a)", "a pattern needs a hole"),
        ("spec F ?a", "f:1:8: a spec has no holes"),
        ("use runs.csv", "a path goes in double quotes"),
        ("method m:\n  subtasks a", "a method does exactly one task"),
        ("plan p:\n  t\n    a", 'f:3:5: a task needs a ":"'),
        ("plan p:\n  t:\n  a", "f:2:3: this task has no subtasks"),
        ("plan p:\n    t:\n      a\n  b", "f:4:3: this line lines up with no step"),
        ("plan p:\n\tt:\n        a", "both tabs and spaces"),
        ("plan p:\n" + "".join(" " * i + "t:\n" for i in range(1, 5003)), "5000 deep"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_give_place_cause_and_remedy(text, error):
    assert error in errors(text)[0]


def test_a_deep_plan_can_be_compared():
    text = "plan p:\n" + "".join(" " * i + "t:\n" for i in range(1, 2001)) + " " * 2001 + "pass"
    assert len({*statements(text), *statements(text + " ")}) == 1


def test_a_misspelt_name_is_an_error_once_props_are_declared():
    document = parse_document("props locked\n+ {} {lokced}\nspec F(zebra)", "door.lore")
    assert [str(problem) for problem in undeclared_problems(document)] == [
        'door.lore:2:7: "lokced" is not declared in props; did you mean "locked"?',
        'door.lore:3:8: "zebra" is not declared in props; add it there',
    ]


def test_a_moved_block_keeps_its_tree_and_gets_its_new_place():
    before = parse_document("+ a\nspec F a\n")
    after = parse_document("- b\n  c\n+ a\nspec F a\n", previous=before)
    assert after.blocks[2].statement is before.blocks[1].statement
    assert after.blocks[2].place().line == 4


def test_mangled_text_gives_problems_and_never_a_crash():
    rng = random.Random(2)
    document = None
    for _ in range(1000):
        text = list(EVERYTHING)
        for _ in range(6):
            at = rng.randrange(len(text))
            text[at : at + rng.randint(0, 3)] = rng.choice(["", *'(){}"#:,*?@!=\\ \n\t1F“', "\n  "])
        document = parse_document("".join(text), "f", document)
        assert "\n".join(block.text for block in document.blocks) == "".join(text)
        assert all(problem.place.line >= 1 for problem in document.problems)
        for block in document.blocks:
            assert all(m.span.end <= len(block.text) for m in mentions(block))
