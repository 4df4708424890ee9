"""Fuzzes a parser with atheris: `python -m tests.fuzz TARGET [SECONDS]`.

Anything but a result or an `InputError` is a finding, and is printed once with its input.
"""

import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tracelore", "tracelore_grammar"]):
    from tracelore.traces.stream import read_steps

    from tests.language.samples import EVERYTHING
    from tracelore.logic.options import StreamOptions
    from tracelore.model import conditions  # noqa: F401 (to be instrumented)
    from tracelore.traces import lore  # noqa: F401
    from tracelore.traces.declare.reading import read_declare
    from tracelore.traces.formats import bolt, delimited, raw, scarlet, spans, xes  # noqa: F401
    from tracelore.traces.loading import load
    from tracelore.traces.options import ReadOptions
    from tracelore.traces.plans import hddl_reader, plan_files
    from tracelore.traces.summary import summarize
    from tracelore.traces.tables import grouping  # noqa: F401 (to be instrumented)
    from tracelore.traces.writing import log_bytes
    from tracelore_grammar.formatter import format_document
    from tracelore_grammar.parser import parse_document, parse_formula
    from tracelore_grammar.source import InputError

SLOW_SECONDS = 3
TABLE = "case,event,time,n,ok\n1,a,2026-03-02 09:42,1.5,true\n2,b,2026-03-02T10:17:01Z,,false\n"
RAW = "2026-03-02 09:14:01.120 INFO [w-1] req=7f sent 5\nMar  2 09:14:02 h a[1]: req=7f done\n"
ODD_TEXTS = [
    *("", "\0", "\x1b", "\n", "\r", "\t", '"', "\\", "é", "²", "٣", "\u2028", "\ufeff", "\\ud800"),
    *("0", "-1", "1e999", "nan", "9" * 20, "9" * 400, "9" * 5000, "null", "true", "[]", "{}", '""'),
    *("(" * 1200, "[" * 1200, "-" * 1200 + "1", '{"k":' * 990 + "1" + "}" * 990, " " * 3000),
]


def formula(text):
    parsed = parse_formula(text)
    assert parse_formula(str(parsed)) is parsed


def document(text):
    before = parse_document(text)
    after = parse_document(tidy := format_document(before))
    assert format_document(after) == tidy
    meanings = [[b.statement for b in one.blocks if b.statement] for one in (before, after)]
    assert meanings[0] == meanings[1]


def saved(name, text):
    (path := Path(folder.name, name)).write_bytes(text.encode())
    return str(path)


def reader(name, **options):
    def read(text):
        log = load(saved(name, text), ReadOptions(**options))
        summarize(log, 5)
        log_bytes(log, ("lore", "csv", "xes", "jsonl")[len(text) % 4])

    return read


def condition(text):
    load(saved("a.csv", TABLE), ReadOptions(prop=(text,)))


def templates(text):
    load(saved("a.log", RAW), ReadOptions(templates=saved("a.toml", text), case="req=(..)"))


def monitor(text):
    for _ in read_steps(text.splitlines(keepends=True), "", StreamOptions(), {"a", "n > 1"}):
        pass


TARGETS = {
    "formula": (formula, 'G(a -> F "b c") & (on(a, 1) U !X ?x) <-> [](?? || WX last) R true'),
    "document": (document, *EVERYTHING.split("\n\n")),
    "lore": (reader("a.lore"), *EVERYTHING.split("\n\n")[:3]),
    "condition": (condition, 'p=n * 2 > -1 and not ok or event == "a"', "p=n in (1, 2)"),
    "decl": (lambda text: read_declare(text, ""), "activity a\nResponse[a, a] | |\nExactly2[a]"),
    "trace": (reader("a.trace"), "1,0;0,1::0\n---\n0,0\n---\nF,G\n---\n2\n---\np,q\n"),
    "bolt": (
        reader("a.json", format="bolt"),
        '{"positive_traces": [{"a": [1, 0]}], "negative_traces": [], "atomic_propositions": ["a"]}',
    ),
    "texada": (reader("a.texada"), "a\nb\n..\nc\n--\nd\n--\n"),
    "words": (reader("a.txt"), "a b c\nb, a\n", "+ a b\n", TABLE, RAW),
    "csv": (reader("a.csv"), TABLE, 'id;step;when\n7;"a";28.02.2026 09:12\n', "t,p,q\n0,1,0\n"),
    "jsonl": (reader("a.jsonl"), '{"case": 1, "event": "a", "time": 1772442000, "x": {"y": [2]}}'),
    "xes": (
        reader("a.xes"),
        '<?xml version="1.0" encoding="UTF-8"?><log><classifier name="c" keys="k"/><trace>'
        '<string key="concept:name" value="1"/><event><string key="concept:name" value="a"/>'
        '<date key="time:timestamp" value="2026-03-02T09:42:00+01:00"/></event></trace></log>',
    ),
    "spans": (
        reader("a.json"),
        '[{"traceId": "a", "id": "1", "parentId": "2", "name": "n", "timestamp": 5, "duration": 1,'
        ' "tags": {"error": "x"}}]',
        '{"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "a", "name": "n", "kind": 2,'
        ' "startTimeUnixNano": "5", "attributes": [{"key": "k", "value": {"intValue": 1}}]}]}]}]}',
    ),
    "log": (reader("a.log", case="req=(..)"), RAW),
    "templates": (
        templates,
        '[templates]\nsent = "INFO <*> req=<*> sent <n>"\ndone = ["<*> done", "x"]\n',
    ),
    "monitor": (monitor, "c1: {a, b}*2 a\nb\n", TABLE, '{"case": 1, "event": "a", "n": 2}\n'),
    "domain": (
        lambda text: hddl_reader.read_domain(text, ""),
        "(define (domain d) (:types a - b) (:constants c - a) (:predicates (p ?x - a)) (:task t"
        " :parameters (?x - a)) (:method m :parameters (?x - a) :task (t ?x) :precondition (p ?x)"
        " :subtasks (and (s (go ?x)) (u (go ?x))) :ordering (< s u)) (:action go :parameters"
        " (?x - a) :precondition (and (not (= ?x c))) :effect (not (p ?x))))",
    ),
    "problem": (
        lambda text: hddl_reader.read_problem(text, ""),
        Path(__file__).parents[1].joinpath("examples/delivery-friday.hddl").read_text("utf-8"),
    ),
    "plan": (
        lambda text: plan_files.read_plan(text, "", None),
        "==>\n0 go a\n1 go b\nroot 2\n2 t a -> m 0 1\n<==\n",
        "0: (go a b) [1]\n(stop a) ; cost\n",
        "(:trajectory (:state (p a)) (:action (go a)) (:state (not (p a))))",
    ),
}


def with_odd_words(seed):
    """Random bytes seldom find what parsers trip over, so each word is first swapped for these."""
    for word in [*re.finditer(r"\w+", seed), *re.finditer(r'"[^"]*"', seed)]:
        yield from (seed[: word.start()] + odd + seed[word.end() :] for odd in ODD_TEXTS)


def attempt(data):
    text, started, finding = data.decode(errors="ignore"), time.process_time(), None
    try:
        target(text)
    except InputError:
        pass
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        own = [f for f in traceback.extract_tb(error.__traceback__) if "site-pack" not in f[0]]
        finding = f"{type(error).__name__} at {own[-1].filename}:{own[-1].lineno}"
    if time.process_time() - started > SLOW_SECONDS:
        finding = "slow"
    if finding and finding not in found:
        found.add(finding)
        print(f"FINDING {finding}: {text!r}", flush=True)


if __name__ == "__main__":
    target, *seeds = TARGETS[sys.argv[1]]
    folder, found = tempfile.TemporaryDirectory(), set()
    (corpus := Path(folder.name, "corpus")).mkdir()
    for number, seed in enumerate(seeds):
        saved(f"corpus/{number}", seed)
        for text in with_odd_words(seed):
            attempt(text.encode())
    seconds = sys.argv[2] if sys.argv[2:] else 30
    flags = f"-max_total_time={seconds}", f"-artifact_prefix={folder.name}/"
    atheris.Setup([sys.argv[0], *flags, str(corpus)], attempt)
    atheris.Fuzz()
