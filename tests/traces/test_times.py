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
