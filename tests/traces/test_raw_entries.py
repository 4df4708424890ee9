"""Where a raw log's entries start and end, their order, and their cases."""

import pytest

from tests.traces.shown import named, notes, traces


def stamped(*messages, step=1):
    return "".join(f"2025-03-01 10:00:{step * n:02} {text}\n" for n, text in enumerate(messages))


def test_a_key_is_not_followed_by_any_word(read):
    content = stamped("job failed for job=2", "job 3 queued", 'done {"job": 3}', "job queue empty")
    assert named(read("a.log", content, case="job")) == {"2": "job_failed", "3": "job_queued done"}
    content = stamped("user ann logged in", "user bo logged in", "user ann logged out")
    assert named(read("a.log", content, case="user"))["ann"] == "user_logged_in user_logged_out"


def test_a_key_may_be_a_field_of_the_header(read):
    content = "Mar  9 10:00:01 web app[4]: opened\nMar  9 10:00:02 web app[5]: closed\n"
    assert named(read("a.log", content, case="pid")) == {"4": "opened", "5": "closed"}


def test_repeated_cases_make_a_compound_one(read):
    content = stamped("p=1 open fd=3", "p=2 open fd=3", "p=2 close fd=3", "p=2 exit")
    log = read("a.log", content, case=(r"p=(\d+)", r"(?<=fd=)\d+"))
    assert named(log) == {"1+3": "open", "2+3": "open close"}
    assert "1 line with no case left out" in notes(log)


@pytest.mark.parametrize("case", [r"blk_\d+", r"(?<!\w)(blk_\d+)"])
def test_a_line_that_names_two_cases_is_in_both(read, case):
    content = stamped("stored blk_1", "stored blk_2 as /d/blk_2", "deleting blk_1 blk_2")
    log = read("a.log", content, case=case)
    assert named(log) == {"blk_1": "stored deleting", "blk_2": "stored_as deleting"}


def test_entries_are_ordered_by_their_stamps(read):
    content = (
        "api-1 | 2025-03-01T10:00:01Z asked\napi-1 | 2025-03-01T10:00:04Z answered\n"
        "db-1  | 2025-03-01T10:00:02Z queried\n"
    )
    log = read("a.log", content)
    assert traces(log) == ["asked queried answered"]
    assert log.elapsed.tolist() == [0, 10**9, 3 * 10**9]
    assert "out of time order sorted" in notes(log)
    assert traces(read("a.log", content, order="file")) == ["asked answered queried"]


@pytest.mark.parametrize(
    "stamps",
    [
        ["[    1.5]", "[  900.0]", "[    0.1]", "[    2.0]"],
        [f"2025-10-26 02:{minute}:00" for minute in (10, 50, 15, 55)],
        ["23:59:58", "23:59:59", "00:00:00", "00:00:01"],
    ],
)
def test_a_clock_that_is_set_back_reorders_nothing(read, stamps):
    content = "".join(
        f"{s} {w}\n" for s, w in zip(stamps, ["one", "two", "three", "four"], strict=True)
    )
    assert traces(read("a.log", content)) == ["one two three four"]


def test_a_stamp_that_is_only_mentioned_orders_nothing(read):
    content = "backup due at 2025-03-02 10:00:00\nreport due at 2025-03-01 10:00:00\nidle\n"
    assert traces(read("a.log", content)) == ["backup_due report_due idle"]


def test_a_line_with_no_stamp_continues_only_its_own_source(read):
    content = (
        "db  | 10:00:01 ERROR req=1 query failed\napi | request rejected for req=1\n"
        "db  | SELECT 1\napi | ready\ndb  | 10:00:03 req=2 query started\n"
    )
    log = read("a.log", content)
    assert traces(log) == ["query_failed request_rejected ready query_started"]
    assert "a.log:3: 1 line with no stamp joined" in notes(log)
    assert "select" in read("a.log", content, unstamped="keep").propositions


def test_stamps_that_cannot_be_compared(read, refusal):
    log = read("a.log", stamped(*["tick"] * 30) + "10:00:07 is when the report said so\n")
    assert log.timed.all()
    assert "a.log:31: 1 line with no stamp given the time" in notes(log)
    mixed = "api | 2025-03-01T10:00:04Z answered\ndb | 2025-03-01 10:00:02 queried\n"
    assert "--time none" in refusal("a.log", mixed)


def test_lines_between_rare_stamps_are_events(read):
    content = "10:00:00 build started\n" + "compiling\nlinking\n" * 3
    assert traces(read("a.log", content)) == ["build_started" + " compiling linking" * 3]


@pytest.mark.parametrize("stamp", ["", "10:00:00 "])
@pytest.mark.parametrize(
    "frames",
    [
        ["[stacktrace]", *(f"#{n} /srv/Step{n}.php(4): Run->call()" for n in range(20)), '"}'],
        ["\tat a.B.run(B.java:4)", "Caused by: a.Bad: no", "\t... 3 more"],
        ["Traceback (most recent call last):", '  File "a.py", line 3, in f', "    f()"],
    ],
)
def test_stack_frames_are_no_events(read, stamp, frames):
    lines = [f"{stamp}export failed", *frames, f"{stamp}export stopped"]
    assert traces(read("a.log", "\n".join(lines))) == ["export_failed export_stopped"]


def test_partial_lines_are_joined_by_their_stream(read):
    content = stamped(
        "stdout P INFO resp", "stderr F ERROR disk failed", "stderr F    at a.B.run(B.java:4)",
        "stdout P onse", "stdout F  sent",
    ).replace(" 10:", "T10:")  # fmt: skip
    assert sorted(read("a.log", content).propositions) == ["disk_failed", "response_sent"]


def test_a_traced_call_is_named_by_the_call_and_its_failure(read):
    content = (
        '7 openat(AT_FDCWD, "/etc/a", O_RDONLY|O_CLOEXEC) = 3\n'
        "7 read(3,  <unfinished ...>\n"
        '8 openat(AT_FDCWD, "b c", O_RDONLY) = -1 ENOENT (No such file or directory)\n'
        '7 <... read resumed>"token=abc) = 1 \\"x", 4096) = 17\n'
        '7 pread64(3, "", 1, 2) = 0\n'
        "7 close(3) = -1\n"
        "8 clone3({flags=VM}strace: Process 9 attached\n => {tid=[9]}, 88) = 9\n"
        "8 wait4(-1,  <unfinished ...>\n"
        "7 +++ exited with 137 +++\n"
    )
    log = read("a.log", content, case="pid")
    assert named(log) == {
        "7": "openat read pread64 close_failed exited_137",
        "8": "openat_failed_enoent clone3 wait4",
    }
    assert log.attributes["fd"].cells() == ["3", "3", "3", "3", "", "", "", ""]


def test_w3c_fields_name_the_columns_below_them(read):
    content = (
        "#Version: 1.0\n#Fields: date time c-ip cs-method cs-uri-stem s-port sc-status\n"
        "2025-03-01 10:00:01 10.0.0.1 GET /cart/17 443 200\n"
        "#Fields: date time sc-status cs-method cs-uri-stem c-ip\n"
        "2025-03-01 10:00:03 500 POST /pay 10.0.0.1\n"
    )
    for case in ("c-ip", r"10\.0\.0\.\d"):
        log = read("a.log", content, case=case)
        assert named(log) == {"10.0.0.1": "get_cart_id_200 post_pay_500"}
        assert log.elapsed.tolist() == [0, 2 * 10**9]


def test_a_column_of_free_text_is_a_raw_log(read):
    content = (
        'time,Message,Id\n1,"job 7 started on 10.0.0.1",E1\n2,job 8 started on 10.0.0.2,E1\n'
        '3,"job 7 failed\nafter 3 tries",E2\n'
    )
    assert named(read("a.csv", content, case="job"))["7"] == "job_started job_failed"
    assert named(read("a.csv", content, case=r"job (\d)", event="Id"))["7"] == "E1 E2"
    assert len(read("a.csv", content, case="none", text="none").propositions) == 3
    assert traces(read("a.csv", "case,msg\n1,Order placed\n")) == ['"Order placed"']


@pytest.mark.parametrize("case", ["job", r"job=(\w+)", r"blk_\d+"])
def test_a_large_log_is_read_as_a_small_one(read, monkeypatch, case):
    messages = ["é got blk_{0} blk_1", "GET /a/{0}/v2?x=1 404", "exit code {0}\n  at 7", "n={0}."]
    content = "".join(
        f"2025/03/01 10:{n // 60 % 60:02}:{n % 60:02}.{n:04} job=j{n % 1100}x{n % 2} "
        f"{messages[n % 4].format(7 * n)}\n"
        for n in range(3000)
    )
    small = read("a.log", content, case=case)
    monkeypatch.setattr("tracelore.traces.rawlogs.shapes.MOST_UNPACKED", 0)
    large = read("a.log", content, case=case)
    assert (list(small), small.reading) == (list(large), large.reading)
    assert {name: column.cells() for name, column in small.attributes.items()} == {
        name: column.cells() for name, column in large.attributes.items()
    }
