from datetime import datetime

import numpy as np
import pytest

from tests.traces.shown import notes, traces

MOMENTS = [
    datetime(2023, 12, 31, 23, 5, 9),
    datetime(2024, 1, 2, 0, 30),
    datetime(2024, 2, 1, 9, 7),
    datetime(2024, 2, 1, 13, 7),
]


def table(*times):
    """Events a, b, c... at these times, written last first."""
    rows = [f'k,{name},"{time}"\n' for name, time in zip("abcd", times, strict=False)]
    return "case,event,time\n" + "".join(reversed(rows))


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%S.%f",
        "%Y/%m/%d %H:%M:%S.000",
        "%Y-%m-%d %H:%M:%S,000",
        "%Y%m%d%H%M%S",
        "%d-%b-%y %I.%M.%S.000000 %p",
        "%Y%m%dT%H%M%S",
        "%d.%m.%Y %H:%M:%S",
        "%d/%m/%y %H:%M:%S",
        "%m/%d/%Y %I:%M:%S %p",
        "%d %b %Y %H:%M:%S",
        "%d-%b-%y %H:%M:%S",
        "%A, %B %d, %Y %I:%M:%S %p",
        "%a %b %d %H:%M:%S UTC %Y",
        "%d/%b/%Y:%H:%M:%S +0000",
        "%Y年%m月%d日 %H:%M:%S",
        "%H:%M:%S %d.%m.%Y",
        "%b %d, %Y @ %H:%M:%S.000",
        "%Y-%m-%d %H:%M:%S +0000 WET",
    ],
)
def test_spellings_of_dates(read, spelling):
    log = read("a.csv", table(*(moment.strftime(spelling) for moment in MOMENTS)))
    assert traces(log) == ["a b c d"]
    assert log.dates.tolist() == np.array(MOMENTS, "datetime64[ns]").tolist()


@pytest.mark.parametrize(
    "times",
    [
        ("2024-05-06T11:00:00+09:00", "2024-05-06T07:00:00Z"),
        ("2024-10-27T02:50:00+02:00", "2024-10-27T02:10:00+01:00"),
        ("27 Oct 2024 02:50 CEST", "27 Oct 2024 02:10 CET"),
        ("6 May 2024 10:00 GMT+2", "6 May 2024 09:00 GMT"),
        ("2024-05-06 09:00:00.003", "2024-05-06 09:00:00.02", "2024-05-06 09:00:01"),
        ("2024-05-06T09:00:00.000000001Z", "2024-05-06T09:00:00.000000002Z"),
        ("1711138246978000001", "1711138246978000002"),
        ("9", "10", "10.5"),
        ("45418,5", "45418,75"),
        ("9:05", "10:00"),
        ("01/02/2024 09:00", "01/02/2024 10:00"),
        ("1/2/2024", "1/13/2024 9:00"),
    ],
)
def test_order_is_by_instant(read, times):
    assert traces(read("a.csv", table(*times))) == [" ".join("abcd"[: len(times)])]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (("03/04/2024", "04/03/2024"), "give --time-format day-first or --time-format month-first"),
        (
            ("2024-05-06T08:30", "2024-05-06T09:00+02:00"),
            'a.csv:3: "2024-05-06T08:30" has no offset',
        ),
        (("23-12-31", "24-01-02", "24-02-01"), "or --time-format year-first"),
        (("31012024", "01022024"), "may be a date"),
        (("13/01/2024", "01/13/2024"), "in the spelling of those before it"),
        (("soon", "2024-05-06"), 'a.csv:3: "soon" is not a time'),
        (("2024-02-30", "2024-05-06"), 'a.csv:3: "2024-02-30" is not a time'),
        (("09:00", "2024-05-06 10:00"), "lacks the day"),
        (("00:10", "23:50"), "may be in the next"),
        (("Jan 1 00:10:00", "Dec 31 23:50:00"), "may be in the next"),
        (("9999-12-31", "2024-05-06"), "outside the years"),
        (("00:01.5", "00:03.2"), "has no hour"),
        (("", "2024-05-06"), "there is no time"),
    ],
)
def test_doubtful_times_are_refused(refusal, times, message):
    assert message in refusal("a.csv", table(*times))


def test_the_user_settles_doubts(read):
    content = table("03/04/2024", "04/03/2024")
    assert traces(read("a.csv", content, time_format="month-first")) == ["a b"]
    assert traces(read("a.csv", content, time_format="%d/%m/%Y")) == ["b a"]
    assert traces(read("a.csv", table("x", "y"), time="none")) == ["b a"]


def test_date_and_time_columns_combine(read):
    log = read("a.csv", "case,event,Date,Time\nk,b,2024-01-02,08:00\nk,a,2024-01-01,09:00\n")
    assert traces(log) == ["a b"]
    assert 'time "Date", "Time"' in notes(log)


def gaps(log):
    return np.diff(log.elapsed).tolist()


@pytest.mark.parametrize(
    ("times", "options", "gap"),
    [
        (("5", "7"), {}, 2 * 10**9),
        (("0.1", "0.3"), {}, 2 * 10**8),
        (("5", "7"), {"time_unit": "us"}, 2000),
        (("10ns", "1.5 us"), {}, 1490),
        (("1700000000.1", "1700000000.3"), {}, 2 * 10**8),
        (("1700000000.000000001", "1700000000.000000004"), {}, 3),
        (("1700000000000", "1700000000002"), {}, 2 * 10**6),
        (("1700000000000000001", "1700000000000000004"), {}, 3),
        (("45717.3333333333", "45717.375"), {"time_unit": "d"}, 3600 * 10**9),
        (("Feb 28 23:59:59", "Mar 1 00:00:01"), {}, 2 * 10**9),
        (("01/02/2024 09:00:00", "01/02/2024 09:00:02"), {}, 2 * 10**9),
        (("2024-01-31T10.06", "2024-01-31T10.07"), {}, 60 * 10**9),
        (("2024-01-31_10-06-07", "2024-01-31_10-06-09"), {}, 2 * 10**9),
        (("2024.01.31-10.06.07", "2024.01.31-10.06.09"), {}, 2 * 10**9),
        (("31-12-2010:10.06", "31-12-2010:10.07"), {}, 60 * 10**9),
    ],
)
def test_gaps_are_exact(read, times, options, gap):
    assert gaps(read("a.csv", table(*times), **options)) == [gap]


@pytest.mark.parametrize(
    ("times", "flag"),
    [
        (("45717.25", "45717.75"), "--time-unit d"),
        (("50000000000", "50000000007"), "--time-unit ms"),
        (("01/02/2024", "01/03/2024"), "--time-format day-first"),
    ],
)
def test_doubtful_times_give_the_order_and_no_gaps(read, refusal, times, flag):
    log = read("a.csv", table(*times))
    assert traces(log) == ["a b"] and not log.timed.any() and flag in notes(log)
    assert flag in refusal("a.csv", table(*times), gap="2d")


def test_a_name_may_give_the_unit(read):
    assert gaps(read("a.csv", "case,event,time (ms)\nk,a,1\nk,b,3\n")) == [2 * 10**6]


def test_in_file_order_a_step_back_is_a_gap_of_zero(read):
    log = read("a.csv", "event,time\na,10\nb,4\nc,5\n", order="file")
    assert (traces(log), gaps(log)) == (["a b c"], [0, 10**9])
    assert "time goes back at 1 event" in notes(log)
    assert gaps(read("a.csv", "event,time\na,23:59:59\nb,00:00:01\n", order="file")) == [2 * 10**9]


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        ("Date,Time", ["081109,235959", "081110,000001"]),
        ("Date,Time", ["81109,235959", "81110,1"]),
        ("Month,Date,Time", ["Jun,30,23:59:59", "Jul,1,00:00:01"]),
        ("day,month,year,time", ["1,3,2024,23:59:59", "2,3,2024,00:00:01"]),
    ],
)
def test_the_parts_of_a_date_are_joined(read, names, rows):
    log = read("a.csv", f"case,event,{names}\nk,b,{rows[1]}\nk,a,{rows[0]}\n")
    assert (traces(log), gaps(log)) == (["a b"], [2 * 10**9])


def test_a_second_column_breaks_ties(read):
    content = "case,event,day,rank\nk,c,2024-01-02,10\nk,b,2024-01-02,9\nk,a,2024-01-01,30\n"
    log = read("a.csv", content, time=("day", "rank"))
    assert (traces(log), gaps(log)) == (["a b c"], [86_400 * 10**9, 0])
