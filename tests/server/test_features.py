"""Features that need only the text. In a source, `‸` is the cursor."""

import re
from pathlib import Path

import pytest

from tests.language.samples import AWKWARD_NAMES, EVERYTHING
from tracelore_grammar.operators import OPERATORS
from tracelore_grammar.source import InputError
from tracelore_server.draft import Draft
from tracelore_server.features import editing, highlighting, navigation, outline
from tracelore_server.features.completion import complete
from tracelore_server.features.hovering import Known, hover
from tracelore_server.features.renaming import rename
from tracelore_server.features.signatures import signature_at
from tracelore_server.notes import Alphabet, Panel, Section
from tracelore_server.protocol import markup
from tracelore_server.text import Cursor, Text

VAN = """\
types truck, package: thing
objects home: place
task move(?t: truck, ?to: place):
  achieves at(?t, ?to)
plan other:
  objects van: truck
  wait(van)
plan p:
  objects van, lorry: truck
  objects box: package
  {at(van, home), at(box, home)}
  drive(van, home)
"""


def at_cursor(source, earlier=None):
    before = source[: source.index("‸")].split("\n")
    draft = Draft(source.replace("‸", ""), "f.lore", earlier and Draft(earlier, "f.lore"))
    return draft, Cursor(len(before), len(before[-1]) + 1)


def edited(draft, edits):
    text = Text("\n".join(block.text for block in draft.blocks))
    for place, new in sorted(edits, reverse=True):
        text.replace(Cursor(*place[1:3]), Cursor(*place[3:]), new)
    return str(text)


def offered(source, earlier=None, operators=False):
    found = complete(*at_cursor(source, earlier))[1]
    return [each.text for each in found if (each.kind == "operator") == operators]


def hovered(source):
    draft, cursor = at_cursor(source)
    return markup.as_plain_text(hover(draft, draft.spot(cursor), Known([], [])))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('+ open "Send Fine" F\n- {o‸', ["F", '"Send Fine"', "open"]),
        ("+ open F\nspec G(‸", ['"F"', "open"]),
        ("props a, b\n+ a‸", ["a", "b"]),
        ("@day a\n@night b\n@‸", ["@day", "@night"]),
        ("learn engine=‸", ["auto", "sat", "search"]),
        ("+ a # a‸", []),
        ("+ a(id=7, fd=3)\n- b(‸", ["fd=", "id="]),
        ('+ a(id=7) {id="x y"}\n- {b, id=‸', ["7", '"x y"']),
        ("+ a(pid=7, fd=3)\nspec F a per=pid,‸", ["fd", "pid"]),
        ("+ a 1.5m‸", [f"1.5{unit}" for unit in ("us", "ms", "s", "m", "h", "d", "w")]),
        ("spec F[1s,2‸", ["2", *(f"2{unit}" for unit in ("ns", "us", "ms", *"smhdw"))]),
        ("+ a*2‸", ["a"]),
        ('+ "ER Triage"\nspec G("ER Tri‸")', ['"ER Triage"']),
        ('event login: "in <*>"\nspec l‸', ["login"]),
    ],
)
def test_completion_in_traces_and_questions(source, expected):
    assert offered(source) == expected


def test_operators_are_offered_where_they_fit():
    assert offered("spec a ‸", operators=True) == ["&", "|", "->", "<->", *"URWST"]
    assert offered("spec G(a -> hist‸", operators=True) == ["H"]
    assert offered("spec F[>‸", operators=True) == [">=", ">"]
    assert {"O", "S"} <= set(offered("spec H ‸", operators=True))


@pytest.mark.parametrize("op", OPERATORS)
def test_every_operator_is_offered_explained_and_coloured(op):
    arity, editors = OPERATORS[op].arity, Path(__file__).parents[2] / "editors"
    before, after = "spec a " if arity == 2 else "spec ", " b" * bool(arity)
    assert op.value in offered(f"{before}‸", operators=True)
    words = hovered(f"{before}‸{op.value}{after}")
    assert words.upper().startswith(op.name.replace("_", " ")) and " means that " in words
    if op.value.isupper():
        document = Draft(f"{before}{op.value}{after}", "f.lore").document
        assert "operator" in [each.kind for each in highlighting.colour_all(document)]
        for syntax in ("vscode/syntax/*.tmLanguage.json", "neovim/syntax/*", "helix/**/*.scm"):
            [file] = editors.glob(syntax)
            assert op.value in "".join(re.findall(r"\[([A-Z]+)\]", file.read_text()))


def test_completion_offers_statements_patterns_and_options():
    assert "learn" in offered("+ a\nle‸")
    patterns = offered("pattern prompt: G(?a -> X ?b)\nmine chain-‸")
    assert {"prompt", "chain-response", "confidence="} <= set(patterns)
    assert "scheduler=" not in patterns


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("  move(‸", ["van", "lorry"]),
        ("  drive(van, ‸", ["home"]),
        ("  {at(‸", ["van", "lorry", "box"]),
        ("  {‸", ["at"]),
        ("  during ‸", ["move"]),
        ("  ‸", ["objects", "during", "pass", "drive", "move", "wait"]),
        ("  objects x: ‸", ["package", "place", "thing", "truck"]),
        ("action go(?a: truck, ?b: place):\n  requires ‸", ["at"]),
    ],
)
def test_completion_in_plans_goes_by_type(typed, expected):
    assert offered(VAN + typed, earlier=VAN) == expected


def test_signature_help_shows_declared_and_inferred_signatures():
    signature, index = signature_at(*at_cursor(VAN + "  move(van, ‸", VAN))
    assert (str(signature), index) == ("move(?t: truck, ?to: place)", 1)
    assert str(signature_at(*at_cursor(VAN + "  {at(‸", VAN))[0]) == "at(thing, place)"


def test_definitions_and_references_respect_scope():
    draft, cursor = at_cursor(VAN.replace("drive(van", "drive(v‸an"))
    assert navigation.definition(draft, cursor)[1:3] == (9, 11)
    assert [each.place.line for each in navigation.references(draft, cursor)] == [9, 11, 12]
    draft, cursor = at_cursor("+ a {b}\nprops a, b\nspec F (‸b)")
    assert navigation.definition(draft, cursor)[1:3] == (2, 10)


def test_rename_quotes_where_it_must():
    draft, cursor = at_cursor("props a, ab\n+ ‸a {a, ab}  # a\nspec G((a) -> ab)")
    assert edited(draft, rename(draft, cursor, "F")) == (
        'props F, ab\n+ F {F, ab}  # a\nspec G(("F") -> ab)'
    )
    draft, cursor = at_cursor("task t(?‸a):\n  requires p(?a)\ntask u(?a)")
    assert edited(draft, rename(draft, cursor, "b")) == "task t(?b):\n  requires p(?b)\ntask u(?a)"


@pytest.mark.parametrize(
    ("source", "new", "expected"),
    [
        (
            "+ ‸a(id=7) 2s {a, a=1}\nspec F a",
            "on(x)",
            "+ on(x, id=7) 2s {on(x), a=1}\nspec F on(x)",
        ),
        ("+ ‸on(x, id=7, y)\nspec O on(x, y)", "S", '+ S(id=7)\nspec O "S"'),
        ("+ id(‸id=7, b=1)\nspec id per=b,id", "k", "+ id(k=7, b=1)\nspec id per=b,k"),
        ("+ a(id=7)\nmine per=i‸d", "my id", '+ a("my id"=7)\nmine per="my id"'),
        ("mine G(?a -> F[<=?‸t] ?b) & F[1s,?t] ?a", "u", "mine G(?a -> F[<=?u] ?b) & F[1s,?u] ?a"),
        ('event ‸a: "a <*>"\nspec H S a', "b", 'event b: "a <*>"\nspec H S b'),
    ],
)
def test_rename_knows_attributes_keys_and_bounds(source, new, expected):
    draft, cursor = at_cursor(source)
    assert edited(draft, rename(draft, cursor, new)) == expected


def test_a_renamed_file_is_sound_whatever_the_name():
    draft, cursor = at_cursor(EVERYTHING.replace("props locked", "props l‸ocked"))
    for name in AWKWARD_NAMES:
        if name.strip():
            assert not Draft(edited(draft, rename(draft, cursor, name)), "f.lore").problems


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("+ ‸a b", "already in use"),
        ("+ ‸a\n+ {a", "line 2 has an error"),
        ('pattern p: F ?‸a activation="F ?a"', "the option activation"),
        ('use "x.csv"\nspec F ‸a', "once it has been read"),
        ('+ a(‸t=1)\nspec "t > 3"', "line 2 uses this attribute"),
        ("+ a(‸id=1)\nspec a per=ID", "line 2 uses this attribute"),
        ("plan p:\n  go(‸van)\nspec F go(van)", "plans and formulas share"),
        ("plan p:\n  go(van)\nspec F ‸go(van)", "plans and formulas share"),
    ],
)
def test_a_rename_that_would_change_the_meaning_is_refused(source, reason):
    with pytest.raises(InputError, match=reason):
        rename(*at_cursor(source), "b")


def test_a_name_that_a_used_log_has_is_not_renamed():
    used = [Alphabet(1, ("ship", "pack"), ("late",))]
    for source, new, reason in [
        ("+ ship\nspec !‸ship W pack", "send", "has this name too"),
        ("@‸late pack", "slow", "has this name too"),
        ("+ ‸send", "ship", "already in the log"),
    ]:
        with pytest.raises(InputError, match=reason):
            rename(*at_cursor(f'use "x.csv"\n{source}'), new, used)
    for source, new in [("+ ‸wrap\nspec F wrap", "fold"), ("spec F ‸shp", "ship")]:
        draft, cursor = at_cursor(f'use "x.csv"\n{source}')
        assert edited(draft, rename(draft, cursor, new, used)).endswith(f"spec F {new}")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ('spec G("ER Tri‸")', 'spec G("ER Triage")'),
        ('spec G("ER Tri‸', 'spec G("ER Triage"'),
        ('spec G(a -> F "ER T‸riaeg")', 'spec G(a -> F "ER Triage")'),
        ('spec G("ER‸ -> F "b c")', 'spec G("ER Triage" -> F "b c")'),
        ("spec G(ER‸)", 'spec G("ER Triage")'),
        ('use "ord‸"', 'use "orders.csv"'),
        ('use "logs/‸', 'use "logs/day one.log"'),
        ('use "lo‸" as +', 'use "logs/" as +'),
        ("use ord‸", 'use "orders.csv"'),
    ],
)
def test_a_completion_is_quoted_once(typed, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    for name in ("orders.csv", "logs/day one.log"):
        (tmp_path / name).touch()
    draft, cursor = at_cursor(f'+ "ER Triage"\n{typed}')
    place, found = complete(draft, cursor)
    assert f'+ "ER Triage"\n{expected}' in [edited(draft, [(place, each.text)]) for each in found]


def test_formatting_is_one_small_edit():
    draft = Draft("+ a\n+  b\n\n\n\n+ c\n", "f.lore")
    [edit] = editing.formatting(draft)
    assert (edit.place.line, edited(draft, [edit])) == (2, "+ a\n+ b\n\n+ c\n")


def test_hovers_explain_formulas_states_and_options():
    formula = hovered("spec G(a -‸> F b)")
    assert 'Whenever "a" holds' in formula and "- a\n" in formula and "Automaton, 2" in formula
    state = hovered("+ b*2 ‸a\nspec a -> F b")
    assert state.endswith("✗ a -> F b\n✓   a\n✗   F b\n✗     b") and "Step 3 of 3" in state
    assert hovered("learn max‸-size=3") == "Give no larger formula."


def test_hovers_know_times_keys_and_saved_readings():
    timed = "+ a(id=1) 90s b(id=2, t=5) 1m b(id=1)\nspec G(a -> F[<=2m] b) per=id\n"
    assert hovered(timed.replace("1m", "1‸m")) == (
        "Step 3 comes 1 min after the one before, and 2 min 30 s in."
    )
    assert "for id=1:\n✗ G(a -> F[<=2m] b)" in hovered(timed.replace("+ a", "+ ‸a"))
    assert "for id=2:\n✓ G(a" in hovered(timed.replace("90s b", "90s ‸b"))
    assert "with 2 values here:\n1, 2" in hovered(timed.replace("per=id", "per=‸id"))
    bound = hovered(timed.replace("<=2m", "<=‸2m"))
    assert "at most 2 min away" in bound and "For each id, " in bound and "Automaton" not in bound
    assert hovered('+ ‸a(t=5)\nspec "t > 3"').endswith('✓ "t > 3"')
    assert "has no times" in hovered("+ ‸a\nspec F[<=1s] a")
    assert hovered('event a: "got <*>"\nspec F ‸a').endswith('raw log:\n"got <*>"')
    assert hovered("spec ‸H S b").startswith('"H" S b')
    assert [line.split(":")[0] for line in hovered("spec ‸GF a").split("\n\n")[:2]] == [
        "Always",
        "Eventually",
    ]


def test_colours_of_past_operators_bounds_times_and_readings():
    def colours(line):
        found = highlighting.colour_all(Draft(line, "f.lore").document)
        return " ".join(f"{line[c.column - 1 : c.end_column - 1]}:{c.kind[:3]}" for c in found)

    assert colours("mine H S[1s,?t] O ?a") == "mine:key H:var S:ope 1s:num ?t:par O:ope ?a:par"
    assert colours("+ O(n=1) 1.5s {u=v}") == "O:var n:pro 1:num 1.5s:num u:pro v:str"
    assert colours("read gap=5m") == "read:key gap:pro 5m:str"
    assert colours('event a: "b"') == 'event:key a:var "b":str'


def test_users_text_stays_text():
    name = "[x](https://example.org) <b>``` *"
    sections = [Section(f'"{name}" {name}', name)]
    assert markup.as_markdown(sections) == (
        f'````"{name}"```` \\[x\\](https\\://example.org) \\<b\\>\\`\\`\\` \\*\n\n'
        f"````lore\n{name}\n````"
    )
    assert "<b>" not in markup.as_html(Panel(name, tuple(sections)))


def test_outline_folds_and_colours():
    document = Draft(VAN + "  move(van, home):\n    pass\n\n+ run: task", "f.lore").document
    assert [s.name for s in outline.symbols(document)][2:] == ["move", "other", "p", "run"]
    assert list(outline.folds(document)) == [(3, 4), (5, 7), (8, 14), (13, 14)]
    kinds = [(each.line, each.kind) for each in highlighting.colour_all(document)]
    assert [kind for line, kind in kinds if line == 16] == ["namespace", "variable"]
    assert [kind for line, kind in kinds if line == 4] == (
        ["keyword", "property", "parameter", "parameter"]
    )


def test_no_cursor_position_breaks_a_feature():
    whole = f"{EVERYTHING}\n+ a(id=7) 1.5s {{t=3}}\nmine H S[1s,?t] ?a per=id,t\nspec Y a per=id\n"
    for source in (whole, whole.replace(")", "").replace(":", " ").replace("]", "")):
        draft = Draft(source, "f.lore", Draft(whole, "f.lore"))
        for line, text in enumerate(source.split("\n"), 1):
            for column in range(1, len(text) + 2, 2):
                cursor = Cursor(line, column)
                assert complete(draft, cursor)[0].line == line
                signature_at(draft, cursor)
                navigation.definition(draft, cursor)
                hover(draft, draft.spot(cursor), Known([], []))


@pytest.mark.parametrize(("encoding", "character"), [("utf-8", 8), ("utf-16", 4), ("utf-32", 3)])
def test_columns_follow_the_agreed_encoding(encoding, character):
    text = Text("a\r\n😀\u2028xy", encoding)
    assert text.cursor(1, character) == Cursor(2, 4)
    assert text.position(2, 4) == (1, character)
