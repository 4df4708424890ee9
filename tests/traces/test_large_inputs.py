"""What makes large inputs fast must not change what they are read as."""

import json
import pickle
import random
from dataclasses import replace

import numpy as np
import pytest

from tracelore.model.attribute import Attribute
from tracelore.model.sparse import SparseAttribute, join_columns
from tracelore.traces import text
from tracelore.traces.formats import documents, jsonl, regular_objects, xes, xml
from tracelore.traces.writing import log_bytes
from tracelore_grammar.source import InputError


def everything(log):
    attributes = [(name, column.kind, column.cells()) for name, column in log.attributes.items()]
    states = [[log.propositions[p] for p in log.letters[step]] for step in log.steps]
    times = None if log.times is None else log.times.tolist()
    notes = [(note.message, note.place.line) for note in log.notes]
    places = log.offsets.tolist(), log.lines.tolist()
    return states, list(log.names), places, times, attributes, notes


def outcome(read, *arguments, **options):
    try:
        return everything(read(*arguments, **options))
    except InputError as error:
        return [(p.message, p.place.line, p.place.column) for p in error.problems]


def counting(monkeypatch, owner, name):
    """The results of a function, as it is called."""
    results, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a: results.append(function(*a)) or results[-1])
    return results


ODD_VALUES = [
    *("null", '"7"', "1.50", "1e3", "7", "true", "[]", "[1, 2.0]", '["a\\"b", null]', "{}", '""'),
    *('{"x": 1}', '{"id": {"deep": 1}}', '"a\\\\"', '"\\":null"', '":null"', '"\\ud83d"'),
    *('" e\\u0301\\u00a0"', '"\\ud83d\\ude00"', "1" * 25, '[{"a": 1}]', "01.5"),
]


@pytest.mark.parametrize("seed", range(2 * len(ODD_VALUES)))
def test_nested_json_lines_are_read_as_small_files_are(read, monkeypatch, seed):
    rng, lines = random.Random(seed), []
    colon = rng.choice([":", ": "])

    def spelt(value):
        if isinstance(value, str):
            return value
        return "{" + ",".join(f'"{key}"{colon}{spelt(own)}' for key, own in value.items()) + "}"

    for step in range(120):
        user = {"id": f'"u{step % 9}"', "admin": rng.choice(["true", "false", "null"])}
        reply = {"status": str(200 + step % 3), "ms": rng.choice(["1.10", "2", "3.0", "1e-7"])}
        row = {
            "time": f"{1709280000 + step}.123456789" if seed % 3 else str(step),
            "case": f'"c{step // 10}"',
            "event": f'"e{rng.randrange(4)}"',
            "log.level": '"said \\"so\\": yes"',
            "parent": '""',
            "tags": rng.choice(['["a","b"]', "[]", '["c"]']),
            "user": user,
            "http": {"reply": reply, "headers": {}},
        }
        if step == 80:
            owner, key = rng.choice(
                [(user, "id"), (user, "new"), (reply, "ms"), (reply, "status")]
                + [(row, name) for name in ("tags", "user", "parent", "user.id", "new")]
            )
            owner[key] = ODD_VALUES[seed // 2]
        lines.append(spelt(row) + "\n")
    exact = outcome(read, "a.jsonl", "".join(lines))
    monkeypatch.setattr(text, "BLOCK_BYTES", 5000)
    monkeypatch.setattr(jsonl, "WORTH_POLARS", 100)
    monkeypatch.setattr(jsonl, "_SAMPLE_BYTES", 2000)
    parsed = counting(monkeypatch, regular_objects.JsonRows, "parse")
    assert outcome(read, "a.jsonl", "".join(lines)) == exact
    assert any(parsed)


@pytest.mark.parametrize("in_blocks", [False, True])
def test_sparse_keys_keep_their_cells_and_take_little_room(read, monkeypatch, in_blocks):
    rng = random.Random(1)
    rows = [
        {"case": n % 7, "event": "a", f"k{rng.randrange(200) if n > 30 else 0}": n}
        for n in range(900)
    ]
    if in_blocks:
        monkeypatch.setattr(text, "BLOCK_BYTES", 8000)
        monkeypatch.setattr(jsonl, "WORTH_POLARS", 100)
        monkeypatch.setattr(jsonl, "_SAMPLE_BYTES", 1000)
    log = read("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    rows.sort(key=lambda row: row["case"])
    assert set(log.attributes) == {key for row in rows for key in row} - {"case", "event"}
    for name, column in log.attributes.items():
        assert column.cells() == [str(row.get(name, "")) for row in rows]
    assert sum(isinstance(c, SparseAttribute) for c in log.attributes.values()) > 190


@pytest.mark.parametrize("format", ["lore", "jsonl", "xes", "csv"])
def test_sparse_columns_are_written_as_full_ones_are(read, format):
    rows = [
        {"case": n // 9, "event": "a", f"k{n % 90}": n, f"k{n % 70}": "x", "m": 1}
        for n in range(600)
    ]
    log = read("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    full = {name: Attribute(c.values, c.codes, c.kind) for name, c in log.attributes.items()}
    assert isinstance(log.attributes["k1"], SparseAttribute)
    assert log_bytes(log, format) == log_bytes(replace(log, attributes=full), format)


def test_a_sparse_column_behaves_as_a_full_one():
    full = Attribute.of(["", "3", "", "", "1.5", "3", ""])
    sparse = pickle.loads(pickle.dumps(SparseAttribute(full.values, full.codes)))
    assert [sparse[step] for step in range(-7, 7)] == 2 * full.cells()
    np.testing.assert_array_equal(sparse.numbers, full.numbers)
    assert [sparse.members()[0].tolist(), sparse.members()[1].cells()] == [
        [1, 4, 5],
        ["3", "1.5", "3"],
    ]
    for rows in (slice(None), slice(2, 5), np.array([5, 5, 0]), full.present):
        assert sparse.take(rows).cells() == full.take(rows).cells()
    long = Attribute.concatenate([full] * 20)
    few = np.array([139, -2, 1, 0])
    assert SparseAttribute(long.values, long.codes).take(few).cells() == long.take(few).cells()
    joined = join_columns([({"a": sparse}, 7), ({}, 2), ({"a": full}, 7)])
    assert joined["a"].cells() == [*full.cells(), "", "", *full.cells()]


ODD_XML = [
    "",
    '<string key="note" value="a &amp; b"/>',
    "<!-- </trace> <trace> </trace> -->",
    '<string key="note" value="x"><int key="inner" value="1"/></string>',
    '<string value="x > y" key="note"/>',
    '<string key="note" value="a\tb"/>',
    '<string key="n" value=" again "/>',
    "<trace><event></event></trace>",
    "<event></event>",
    "</event>",
    "</event></trace><event>",
    "text",
    '<string key="note" value="a < b"/>',
    '<string key="note" value="\x01"/>',
]


@pytest.mark.parametrize("odd", ODD_XML)
@pytest.mark.parametrize("end", ["\n", ""])
def test_plain_xes_traces_are_read_as_the_xml_parser_reads_them(read, monkeypatch, odd, end):
    rng, tags = random.Random(1), ["<log>"]
    for trace in range(40):
        tags += ["<trace>", f'<string key="concept:name" value="t{trace % 38}"/>']
        for step in range(rng.randrange(4) + (trace == 25)):
            tags += ["<event>", f'<string key="concept:name" value="é{rng.randrange(3)}" />']
            tags += [f'<date key="time:timestamp" value="2024-03-01T10:00:0{step}Z"/>']
            tags += [f'<int key="n" value="{trace}"/>', odd * (trace == 25), "</event>"]
        tags += [f'<float key="cost" value="{trace}.50"/>', "</trace>"]
    content = f"{end} ".join([*tags, "</log>"])
    monkeypatch.setattr(xml, "BLOCK_BYTES", 2000)
    runs = counting(monkeypatch, xes, "plain_traces")
    fast = outcome(read, "a.xes", content)
    assert any(runs)
    monkeypatch.setattr(xes, "plain_traces", lambda text: None)
    assert fast == outcome(read, "a.xes", content)


@pytest.mark.parametrize("layout", ["flat", "indented", "by trace", "broken"])
def test_a_long_array_of_spans_is_read_in_pieces_and_in_the_order_of_a_walk(
    read, monkeypatch, layout
):
    rng, spans = random.Random(1), []
    for trace in range(12):
        chain = [{"traceId": f"{trace:016x}", "id": f"s{n}", "name": f"n{n}"} for n in range(9)]
        for n, span in enumerate(chain):
            span |= {"parentId": f"s{n - 1}"} if n else {}
            span |= {"timestamp": 1709280000000000 + n // 3} if n % 4 < 3 else {}
            span["tags"] = {"quoted": '},{"traceId"'}
        spans.append(rng.sample(chain, len(chain)))
    flat = [span for chain in spans for span in chain]
    content = json.dumps(
        spans if layout == "by trace" else flat, indent=1 if layout == "indented" else None
    )
    content = content[:-400] + content[-400:].replace(", ", " ") if layout == "broken" else content
    whole = outcome(read, "a.json", content)
    monkeypatch.setattr(documents, "_PIECE_CHARACTERS", 500)
    assert outcome(read, "a.json", content) == whole
    if layout != "broken":
        assert whole[0] == [[f"n{n}"] for n in range(9)] * 12


@pytest.mark.parametrize("comma, colon, end", [(",", ":", "\n"), (", ", ": ", "\r\n")])
@pytest.mark.parametrize(
    "odd",
    [
        *('{"time":80,"up":true,"x":1.50}', '{"time":80,"up":null,"x":1}', '{"time":80,"up":true}'),
        *('{"time":80,"up":true,"x":1,"y":2}', '{"up":true,"time":80,"x":1}', ""),
        *('{"time":80.5,"up":true,"x":1}', '{"time":80,"up":true,"x":"1"}', '{"time":80,"up":tru'),
        *(
            '{"time":80,"on":true,"x":1}',
            '{"time":80,"up":true,"x":1},',
            '{"time":80,"up":1,"x":1}',
        ),
    ],
)
def test_signals_in_json_lines_are_read_in_blocks_as_one_by_one(
    read, monkeypatch, comma, colon, end, odd
):
    lines = [f'{{"time":{n},"up":{json.dumps(n % 3 > 0)},"x":{n % 7}.50}}' for n in range(120)]
    lines[80] = odd
    content = end.join([*lines, ""]).replace(",", comma).replace(":", colon)
    exact = outcome(read, "a.jsonl", content)
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(jsonl, "WORTH_POLARS", 100)
    monkeypatch.setattr(jsonl, "_SAMPLE_BYTES", 400)
    parsed = counting(monkeypatch, regular_objects.JsonRows, "_as_csv")
    assert outcome(read, "a.jsonl", content) == exact
    assert any(parsed)
