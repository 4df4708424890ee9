import json
import re
from html import unescape
from html.parser import HTMLParser
from pathlib import Path

import pytest

import tracelore as tl
from tests.oracles import holds
from tests.pages.samples import AS_TEXT, KINDS, NASTY, RULE, plans, result_of
from tracelore.views.outline import MOST_ROWS
from tracelore.views.pages import cases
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


def embedded(page):
    return json.loads(unescape(re.search("data-cases='([^']*)'", page)[1]))


def test_a_page_and_the_json_list_exactly_the_cases_that_break_each_rule():
    mined = tl.mine(EXAMPLES / "orders.csv", confidence=0.7, thresholds=False, pattern="response")
    broken = [
        sorted(trace.name for trace in mined.log if not holds(rule.formula, trace.states))
        for rule in mined.rules
    ]
    listed = tl.to_json(mined, exceptions=True)["rules"]
    assert any(broken)
    assert [sorted(e["trace"] for e in rule["exceptions"]) for rule in listed] == broken
    data = embedded(mined.page())
    on_page = [sorted(data["cases"][row[0]][0] for row in each["rows"]) for each in data["lists"]]
    assert on_page == [names for names in broken if names]
    traces = {trace.name: trace.states for trace in mined.log}
    for title, word, *_ in data["cases"]:
        states = [{data["names"][n] for n in data["states"][s]} for s in data["words"][word]]
        assert states == list(traces.pop(title))
    assert not traces


def test_a_long_trace_lists_each_failure_with_the_steps_around_it():
    data = embedded(tl.check([["a", "b", *["c"] * 998, "a", "c"] * 3], "G(a -> X b)").page())
    rows = data["lists"][0]["rows"]
    assert [row[1] for row in rows] == [1001, 2003, 3005]
    assert data["cases"][rows[1][0]][3] == list(range(1998, 2009))


def test_a_slice_keeps_the_step_numbers_of_its_trace():
    rows = [{"case": 1, "event": e, "fd": fd} for e, fd in [("open", 3), ("open", 4), ("close", 3)]]
    data = embedded(tl.check(rows, "G(open -> F close)", per="fd").page())
    [[case, step, *_]] = data["lists"][0]["rows"]
    assert step == 2 and "fd=4" in data["cases"][case][0] and data["cases"][case][3] == [2]
    assert any(title.endswith("fd=3") for title, *_ in data["cases"])


def test_a_full_page_says_so_and_leaves_each_rule_some_cases(monkeypatch):
    monkeypatch.setattr(cases, "MOST_BYTES", 2000)
    page = tl.check([["a", "b"]] * 200, ["G !a", "G !b"]).page()
    counts = [len(each["rows"]) for each in embedded(page)["lists"]]
    assert 10 == counts[1] < counts[0] < 200
    assert all(f"has only the first {count};" in page for count in counts)


def test_every_rejected_trace_and_every_prediction_is_there():
    bad = [["ask", *["idle"] * n] for n in range(8)]
    page = tl.learn([["ask", "reply"]], bad).page()
    assert "The shortest 3 of 8" in page and len(embedded(page)["lists"][0]["rows"]) == 8
    known = EXAMPLES / "visitors/known.lore"
    classified = tl.classify(known, known)
    assert len(embedded(classified.page())["cases"]) == len(classified.tested)
    tied = tl.classify(known, EXAMPLES / "visitors/today.lore").page()
    assert "by tie-break, the largest formula is doubted" in tied


@pytest.mark.parametrize("command", ["check", "mine", "inspect", "learn", "classify", "run"])
def test_a_page_holds_no_folder_credential_or_address(command, in_process, tmp_path):
    folder = tmp_path / "Jo Bloggs" / "client-work"
    folder.mkdir(parents=True)
    mail, token = "jo.bloggs@a-long-name.example.org", "ghp_" + "a1B2c3D4" * 5
    rows = [
        f"{mail},mail {mail},{mail},Sw0rdfish,x",
        f"{token},login password=Sw0rdfish,{token},Sw0rdfish,y",
    ]
    (folder / "log.csv").write_text("\n".join(["case,event,sender,password,label", *rows]))
    (folder / "more.lore").write_text("- @z idle\n+ @x done\n")
    (folder / "rules.lore").write_text('use "log.csv"\nuse "more.lore"\nspec G !done\nspec F done')
    words = {"run": [folder / "rules.lore"], "check": [folder / "rules.lore"]}
    inputs = words.get(command, [folder / "log.csv", folder / "*e.lore"])
    status, said = in_process(command, *inputs, f"--html={folder}/page.html")
    assert status in (0, 1), said
    page = (folder / "page.html").read_text("utf-8")
    for private in "Bloggs", "bloggs", "client-work", tmp_path.name, "Sw0rdfish", "a1B2c3D4":
        assert private not in page
    assert f"tracelore {command} " in page and "--html=page.html" in page


def test_a_page_says_what_its_words_mean_and_what_made_it():
    text = Parsed(tl.check(EXAMPLES / "shop/orders.csv", EXAMPLES / "shop/rules.lore").page()).text
    assert re.search(rf"Made by Tracelore {tl.__version__} on \d{{4}}-\d\d-\d\d", text)
    assert "W the left holds until" in text and "at the step before" not in text
    assert re.search(r"rules.lore, line \d", text)
    assert text.index("paid_first:") + 20 < text.index("!ship W pay")


def test_a_failing_rule_is_never_green_and_a_new_event_is_named_as_the_cause():
    assert "track good" not in tl.check([["a"], ["b"]], "F a").page()
    assert "track good" not in tl.mine([["a"], ["b"]], pattern="F ?x", confidence=0.5).page()
    page = tl.check([["a", "crash"]], tl.mine([["a"]], pattern="F ?x")).page()
    assert ">1 event never seen before; 1 of 1 trace failing." in page


def test_an_automaton_is_counted_as_it_is_drawn_and_a_tangle_is_a_table():
    page = tl.explain("a U b").page()
    assert "2 states and a dead end" in page and page.count('r="19"') == 2
    tangle = Parsed(tl.explain("F a & F b & F c").page())
    assert "table" in tangle.tags and "svg" not in tangle.tags


def test_a_timeline_has_elapsed_time_whole_names_and_only_its_own_thresholds(in_process, tmp_path):
    long = "Declaration SUBMITTED by the EMPLOYEE of the department that is named in the form "
    rows = f"case,event,time,cost\n1,{long}A,2024-01-01 10:00,9\n1,{long}B,2024-01-01 12:13,9"
    (tmp_path / "log.csv").write_text(rows)
    specs = "-f", f'G !"{long}B"', "-f", 'F "cost > 5"'
    _, said = in_process("check", "log.csv", *specs, "--html", "page.html")
    assert f"+2 h 13 min  {long}B  ← fails here" in said and said.count("cost > 5") == 1
    picture = re.search("<svg.*?</svg>", (tmp_path / "page.html").read_text("utf-8"))[0]
    assert f">{long}A<" in picture and ">+2 h 13 min<" in picture and "cost" not in picture
