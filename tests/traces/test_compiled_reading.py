"""What is compiled or vectorised for large inputs, against the plain definitions."""

import re
from datetime import UTC, datetime, timedelta, timezone
from random import Random

import numpy as np
import polars as pl
import pytest

from tracelore.model.arrays import stable_order
from tracelore.model.attribute import Attribute
from tracelore.model.packed_text import PackedText
from tracelore.traces import numbering
from tracelore.traces.loading import load
from tracelore.traces.rawlogs import masking
from tracelore.traces.rawlogs.shapes import Lines
from tracelore.traces.tables import dates
from tracelore.traces.tables.table import Table
from tracelore.traces.tables.times import read_times
from tracelore_grammar.source import InputError


@pytest.fixture(params=["plain", "compiled"])
def either_way(request, monkeypatch):
    for kernel in numbering._COMPILED, masking._COMPILED:
        native = kernel.load() if request.param == "compiled" else None
        assert native or request.param == "plain"
        monkeypatch.setattr(kernel, "if_worth", lambda _, native=native: native)


@pytest.mark.parametrize("count", [0, 1, 3, 5000])
def test_pieces_are_numbered_in_order_of_appearance(either_way, count):
    chance = Random(count)
    text = bytes(chance.choices(b"ab", [9, 1], k=400))
    starts = [chance.randrange(401) for _ in range(count)]
    pieces = [text[start : start + chance.randrange(30)] for start in starts]
    lengths = np.array([len(piece) for piece in pieces], np.int64)
    codes, kept = numbering.numbered_pieces(text, np.array(starts, np.int64), lengths, "|")
    distinct = kept.split(b"|")[1:]
    assert distinct == list(dict.fromkeys(pieces))
    assert [distinct[code] for code in codes] == pieces


@pytest.mark.parametrize(
    "line, shape",
    [
        ("job=17 gave -1 at 10.0.0.1.", "job=I gave - at N."),
        ("7f3a web-1 deadbeef decade", "C C C decade"),
        ("/tmp/a and/or ann@b.org @ 0123456789abcdef", "P and/or C @ L"),
        ("phase2 s3 pread64(3) pread64 é1", "phase2 C pread64(I) C éI"),
        ("", ""),
    ],
)
def test_atoms_are_masked(either_way, line, shape):
    [text] = Lines(f"{line}\n".encode()).texts
    assert text.translate(dict(enumerate("I-NCLP", 1))) == shape


def test_a_shape_and_its_atoms_give_each_line_back(either_way, monkeypatch):
    monkeypatch.setattr(masking, "_BLOCK_BYTES", 200)
    chance = Random(1)
    written = ["".join(chance.choices("a1z.-/@( é", k=chance.randrange(12))) for _ in range(600)]
    lines = Lines("".join(f"{line}\n" for line in written).encode())
    shapes = [lines.shape(number) for number in range(len(lines.texts))]
    cuts = [shape.cut((0, len(shape.text))) for shape in shapes]
    whole = lines.cut(np.arange(len(written)), cuts, lines.shape_of)
    assert whole.cells() == [line.strip() for line in written]
    for line, shape in zip(written, lines.shape_of, strict=True):
        assert re.fullmatch(re.sub(masking.ATOM, ".+", re.escape(lines.texts[shape])), line)


def times_of(cells):
    table = Table("a.csv", {}, np.arange(1, len(cells) + 1, dtype=np.int32))
    return read_times(table, Attribute.of(cells), None).readings[""].tolist()


@pytest.mark.parametrize("hours", [[None], [0], [1, 2, 2, 2], [-3, 5.5]])
def test_many_times_of_one_spelling_keep_their_offsets(hours):
    chance, epoch = Random(1), datetime(1970, 1, 1, tzinfo=UTC)
    milliseconds = [chance.randrange(-(10**12), 10**12) for _ in range(300)]
    cells = []
    for each in milliseconds:
        moment, offset = epoch + timedelta(milliseconds=each), chance.choice(hours)
        moment = moment.astimezone(timezone(timedelta(hours=offset or 0)))
        cells.append(moment.isoformat(timespec="milliseconds")[: 23 if offset is None else None])
    assert times_of(cells) == [each * 10**6 for each in milliseconds]


@pytest.mark.parametrize("wrong", ["2023-02-30T10:00:00Z", "9999-01-01T10:00:00Z"])
def test_one_wrong_time_among_many_is_refused_at_its_line(wrong):
    cells = [f"2023-02-01T10:{n // 60:02}:{n % 60:02}Z" for n in range(300)]
    with pytest.raises(InputError, match=f'a.csv:151.*"{wrong}"'):
        times_of([*cells[:150], wrong, *cells[150:]])


@pytest.mark.parametrize("unit, span", [(1, 5), (10**6, 10**12), (1, 2**62), (1, 2**63), (0.5, 5)])
def test_rows_with_equal_keys_keep_their_order(unit, span):
    chance = Random(1)
    keys = chance.choices([unit * chance.randrange(-span, span) for _ in range(100)], k=1000)
    assert stable_order(np.array(keys)).tolist() == sorted(range(1000), key=keys.__getitem__)


def test_values_whose_hashes_collide_stay_apart(monkeypatch):
    chance, real = Random(1), pl.Series.hash
    cells = chance.choices([None, *map(str, range(300))], k=2000)
    monkeypatch.setattr("tracelore.model.attribute.MOST_UNPACKED", 10)
    monkeypatch.setattr(pl.Series, "hash", lambda series, seed: real(series, seed) % 50 * 2**32)
    column = Attribute(PackedText(pl.Series(cells)), np.arange(2000, dtype=np.int32)).distinct()
    assert list(column.values) == list(filter(None, dict.fromkeys(cells)))
    assert column.cells() == [cell or "" for cell in cells]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%b %d %H:%M:%S", "%d/%b/%Y:%H:%M:%S +0100", "%d.%m.%Y %H.%M.%S", "%d.%m.%Y %H.%M"),
        *("%Y-%m-%d-%H.%M.%S.%f", "%a %b %d %I:%M %p %Y", "%d %B %Y"),
    ],
)
def test_few_dates_are_read_as_many_are(monkeypatch, spelling):
    start = datetime(2023, 3, 13, 10)
    moments = [start + n * timedelta(hours=7, seconds=61.25) for n in range(20)]
    cells = [moment.strftime(spelling) for moment in moments]
    few = dates.read_dates(cells, "day-first").readings["day-first"]
    year, field = ("", "") if "%Y" in spelling else ("2023 ", "%Y ")
    written = [datetime.strptime(year + cell, field + spelling) for cell in cells]
    assert (few - few[0]).tolist() == [
        (own - written[0]) // timedelta(microseconds=1) * 1000 for own in written
    ]
    monkeypatch.setattr(dates, "_FEW", 0)
    assert dates.read_dates(cells, "day-first").readings["day-first"].tolist() == few.tolist()


@pytest.mark.parametrize("unpacked", [0, 10**6])
def test_raw_logs_of_a_folder_store_their_values_once(tmp_path, monkeypatch, unpacked):
    monkeypatch.setattr("tracelore.traces.rawlogs.shapes.MOST_UNPACKED", unpacked)
    for file in range(30):
        lines = (f"2025-03-01 10:{file:02}:{n:02} took job=j{file}x{n}\n" for n in range(5))
        (tmp_path / f"{file}.log").write_text("".join(lines))
    log = load(tmp_path)
    jobs = [f"j{file}x{n}" for file in range(30) for n in range(5)]
    assert log.attributes["job"].cells() == list(log.attributes["job"].values) == jobs
    seconds = [60 * file + n for file in range(30) for n in range(5)]
    assert ((log.times - log.times[0]) // 10**9).tolist() == seconds
