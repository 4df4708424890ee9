import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

import tracelore as tl
from tests.pages.samples import AS_TEXT, KINDS, NASTY, RULE, plans, result_of
from tracelore.views.outline import MOST_ROWS
from tracelore_grammar.formula import Formula, Op, prop

EXAMPLES = Path(__file__).parents[2] / "examples"


class Parsed(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.open, self.pieces = [], set(), [], []
        self.feed(markup)
        self.text = " ".join(" ".join(self.pieces).split())
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)
        if tag not in ("meta", "input"):
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        if not {"style", "script"} & set(self.open):
            self.pieces.append(data)


def require_inert(markup):
    parsed = Parsed(markup)
    assert AS_TEXT in parsed.text
    assert parsed.tags.count("script") == parsed.tags.count("style") == 1
    assert "img" not in parsed.tags and not {"src", "href", "onerror"} & parsed.attributes
    assert markup.replace("\n", "").isprintable()


@pytest.mark.parametrize("kind", KINDS)
def test_users_text_stays_text(kind, tmp_path):
    result = result_of(kind, tmp_path)
    require_inert(result.page(NASTY))
    require_inert(result._repr_html_())


def test_a_run_shows_every_answer_and_escapes_its_questions(tracelore, tmp_path):
    ask = RULE[2 : RULE.index(" -> ")]
    lines = [f"+ @x {ask}", "+ @y b", "- b b", f"? {json.dumps(NASTY)}: b", f"spec G !{ask}"]
    lines += [f"learn {ask} | ??x", "mine", "classify", plans()]
    (tmp_path / "all.lore").write_text("\n".join(lines))
    assert tracelore("run", "all.lore", "--html", "all.html").returncode == 1
    require_inert(markup := (tmp_path / "all.html").read_text("utf-8"))
    for words in "violated", "proved smallest", "accepted", "mine line 7", "@y", "Decompositions":
        assert words in Parsed(markup).text


def test_a_check_shows_where_and_why():
    page = Parsed(tl.check(EXAMPLES / "shop/orders.csv", EXAMPLES / "shop/rules.lore").page())
    assert "1002 fails at step 3: ship holds at step 3, while waiting for pay" in page.text
    assert page.text.index("violated paid_first") < page.text.index("holds final")
    assert "An automaton with" in page.text


def test_new_events_are_listed():
    page = Parsed(tl.check([["a", "crash"]], tl.mine([["a"]], pattern="F ?x")).page())
    assert "1 event never seen before" in page.text
    assert '"crash" in 1 trace, first in trace 1 at step 2' in page.text


def test_mined_rules_have_their_figures_and_counterexamples():
    traces = {"one": ["a", "b"], "two": ["a", "b"], "three": ["b", "a"], "four": ["b"]}
    text = Parsed(tl.mine(traces, pattern="G(a -> F ?x)", hole="x=b", confidence=0.5).page()).text
    assert "G(a -> F b)" in text and "67% 50% 1" in text and "three fails at step 2" in text


def test_a_threshold_rule_has_a_true_counterexample():
    rows = []
    for case in range(200):
        reaction = "fan" if case % 50 > 25 and case != 140 else "idle"
        rows += [{"case": case, "event": "read", "temp": case % 50}]
        rows += [{"case": case, "event": reaction}]
    text = Parsed(tl.mine(rows).page()).text
    assert "temp > 25" in text and "140 fails at step 1: fan does not hold at step 2" in text


def test_only_a_proof_is_called_smallest():
    good, bad = [["a", "b", "c", "a"], ["b", "c"]], [["a", "c", "b", "a"], ["c", "b"], ["b", "b"]]
    assert "proved smallest" in tl.learn(good, bad).page()
    assert "proved smallest" not in tl.learn(good, bad, timeout=0).page()


def test_a_long_table_says_that_it_is_cut():
    page = Parsed(tl.load([[f"e{number}"] for number in range(MOST_ROWS + 1)]).page())
    assert f"The first {MOST_ROWS:,} of {MOST_ROWS + 1:,}" in page.text


def test_a_formula_too_large_to_draw_still_gets_its_page():
    deep = prop("a")
    for _ in range(3000):
        deep = Formula(Op.NEXT, deep)
    text = Parsed(tl.check([["a"]], deep).page()).text
    assert "1 of 1 spec violated" in text and "An automaton with" not in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["learn", EXAMPLES / "door.lore", "--json"], "G(badge -> F open)"),
        (["mine", EXAMPLES / "orders.csv"], "orders.csv · Mined rules"),
        (["check", EXAMPLES / "door.lore", "-f", "F open"], "1 of 1 spec violated"),
        (["classify", EXAMPLES / "visitors/known.lore"], "5-fold cross-validation"),
        (["explain", "a U b"], "Minimal automaton"),
        (["explain", "a U b", "--against", "F b"], "A is stronger"),
        (["inspect", EXAMPLES / "tickets.csv"], "Commonest variants"),
        (
            ["htn", EXAMPLES / "delivery.lore", "--solve", EXAMPLES / "delivery-friday.hddl"],
            "solved in",
        ),
    ],
)
def test_commands_write_one_page_beside_their_output(arguments, words, tracelore, tmp_path):
    done = tracelore(*arguments, "--html", "report.html")
    assert done.returncode in (0, 1) and done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    assert words in Parsed((tmp_path / "report.html").read_text("utf-8")).text


@pytest.mark.parametrize(("name", "words"), [("a.lore", "end its name"), ("no/a.html", "folder")])
def test_a_slip_is_refused_before_any_work(name, words, tracelore, tmp_path):
    (tmp_path / "a.lore").write_text("+ a\n")
    done = tracelore("learn", "a.lore", "--html", name)
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr
    assert (tmp_path / "a.lore").read_text() == "+ a\n"
