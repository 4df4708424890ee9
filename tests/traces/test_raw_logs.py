import random
from pathlib import Path

import pytest

from tests.traces.shown import named, notes, traces
from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions

JOBS = """\
09:00:01 job=1 copy started for alpha
09:00:02 job=2 copy started for beta
09:00:03 idle
09:00:04 job=1 copy finished in 12 ms
    in step two
Caused by: nothing
09:30:00 job=2 copy failed with code 500
"""


@pytest.mark.parametrize("case", ["job", "job=", r"job=(\d+)", r"(job)=(?<case>\d+)"])
def test_lines_group_by_case_and_continuations_join(read, case):
    log = read("a.log", JOBS, case=case)
    assert named(log) == {
        "1": "copy_started copy_finished",
        "2": "copy_started copy_failed_code_500",
    }
    assert log.templates["copy_started"] == "job=<*> copy started for <*>"
    assert log.lines.tolist() == [1, 4, 2, 7]
    assert "1 line with no case" in notes(log)


def test_lines_need_no_spaces(read):
    content = (
        "09:00:01|job=1|fetch|item=55\n09:00:02|job=2|fetch|item=81\n09:00:03|job=1|store|item=55"
    )
    assert traces(read("a.log", content, case="job")) == ["fetch store", "fetch"]


def test_events_by_regex(read, refusal):
    log = read("a.log", JOBS, case="job", event=("go=started", r"done=finished in (?P<ms>\d+)"))
    assert traces(log) == ["go done", "go"]
    assert log.attributes["ms"].cells() == ["", "12", ""]
    assert "1 line that no --event matches" in notes(log)
    assert traces(read("a.log", JOBS, case="job", event=r"copy (\w+)"))[1] == "started failed"
    assert "no line matches --case" in refusal("a.log", JOBS, case=r"task=(\d+)")


@pytest.mark.parametrize(
    "stamp",
    [
        "09:{}:00",
        "2024-05-06T09:{}:00.120Z",
        "2024-05-06 09:{}:00,120 INFO [pool-1]",
        "[Mon May 06 09:{}:00 2024] [notice]",
        "May  6 09:{}:00 web1 app[12]:",
        "240506 09{}00 148 INFO",
        "24/05/06 09:{}:00 INFO",
        "05-06 09:{}:00.120",
        "I0506 09:{}:00.120000",
        "20240506-9:{}:0:120|",
        "10.0.0.1 - - [06/May/2024:09:{}:00 +0200]",
    ],
)
def test_a_gap_splits_a_log_with_no_key(read, stamp):
    content = "".join(f"{stamp.format(minute)} door opened\n" for minute in (10, 11, 30))
    assert read("a.log", content, gap="5m").lengths.tolist() == [2, 1]


def test_templates_find_values_and_keep_events_apart(read):
    rng = random.Random(0)
    shapes = [
        "order {n} created by {who}",
        "order {n} shipped by {who}",
        "order {n} cancelled by {who}",
        "order {n} paid by {who}",
        "failed to open {path}",
        "failed to close {path}",
        "user {who} connected from {ip} on {who}",
        "state changed to RUNNING",
        "state changed to IDLE",
        "event=deploy id={id} owner={who}",
        "event=review id={id} owner={who}",
        'GET {path}?page={n}&q=x "{who}" took {n} ms',
        "mail to {who}@example.org bounced",
    ]
    chosen = [rng.choice(shapes) for _ in range(1500)]
    lines = [
        f"2024-05-06 09:00:00 INFO [{rng.choice(['main', 'pool-2'])}] app.core.Shop - "
        + shape.format(
            n=rng.randrange(1000),
            who=rng.choice(["ann", "bo", "Chen", "dara", "eli7"]),
            path=rng.choice(["/var/a.txt", "/tmp/x9/y", "C:\\data\\z"]),
            ip=f"10.0.{rng.randrange(9)}.1:80",
            id=f"{rng.getrandbits(64):x}",
        )
        for shape in chosen
    ]
    log = read("a.log", "\n".join(lines))
    steps = log.steps.tolist()
    assert len(log.templates) == len(shapes), "\n".join(log.templates.values())
    assert len(set(zip(chosen, steps, strict=True))) == len(set(steps)) == len(shapes)


def test_saved_templates_can_be_edited_and_reused(read):
    first = read("a.log", JOBS, case="job", save_templates="t.toml")
    assert traces(read("a.log", JOBS, case="job", templates="t.toml")) == traces(first)
    saved = Path("t.toml").read_text().replace("copy_started", '"Begin"')
    Path("t.toml").write_text(saved + 'crash = ["failed <...> 500", "gave up"]\n')
    log = read("b.log", JOBS + "09:31:00 job=2 disk full\n", case="job", templates="t.toml")
    assert traces(log) == ["Begin copy_finished", "Begin crash disk_full"]
    assert 'b.log:8: 1 template not in t.toml: "disk_full"' in notes(log)


def test_a_word_that_never_varied_is_no_wildcard(read):
    read("a.log", "token rejected for guest\n", save_templates="t.toml")
    assert traces(read("b.log", "token rejected for bo\n", templates="t.toml")) == [
        "token_rejected_bo"
    ]


def test_files_share_templates_and_cases(write):
    write("new.log", "09:00:05 job=1 sent for ann\n")
    write("old.log", b"09:00:01 job=1 \x1b[31mqueued\x1b[0m /a\xff\n")
    write("bad.log", "09:00:01 job=1 sent for bo\n")
    log = load(["new.log", "old.log"], ReadOptions(case="job", negative="bad.log"))
    assert traces(log) == ["queued sent", "sent"]


def test_requests_in_an_access_log_are_named_by_route_and_status(read):
    requests = [
        ("GET /", 200),
        ("POST /login", 401),
        ("POST /login?next=/cart", 302),
        ("GET /api/v2/cart/9f3c-11", 500),
        ("GET /static/app.3f2.js", 304),
        *((f"GET /page-{letter}", 200) for letter in "abcdefghijklm"),
    ]
    content = "".join(
        f'10.0.0.1 - - [12/Mar/2026:10:00:01 +0000] "{request} HTTP/1.1" {status} 5 "-" "curl/8"\n'
        for request, status in requests
    )
    [events] = traces(read("access.log", content, case=r"^\S+", save_templates="names.toml"))
    assert events.startswith(
        "get_root_200 post_login_401 post_login_302 get_api_v2_cart_id_500 get_static_js_304"
    )
    assert len(set(events.split())) == len(requests)
    assert traces(read("access.log", content, case=r"^\S+", templates="names.toml")) == [events]


@pytest.mark.parametrize(
    ("stamps", "events"),
    [
        (["00:00:02", "00:00:01", "00:00:01", "23:59:58"], "stopped paused resumed started"),
        (["23:59:58", "00:00:01", "00:00:01", "00:00:01"], "started resumed paused stopped"),
        (["Wed Mar 11 09:00:00 2026", "Thu Mar 12 09:00:00 2026", "Fri Mar 13 09:00:00 2026"], ""),
    ],
)
def test_a_log_with_the_newest_entry_first_is_read_from_its_end(read, stamps, events):
    lines = zip(stamps, ["started", "resumed", "paused", "stopped"], strict=False)
    log = read("a.log", "".join(f"{stamp} {word}\n" for stamp, word in lines))
    assert traces(log) == [events or "started resumed paused"]


def test_a_name_says_what_happened_and_not_which_module_said_so(read):
    entry = "Mar  9 23:59:59 web1 sshd[4]: pam_unix(sshd:auth): authentication failure\n"
    assert traces(read("a.log", entry)) == ["authentication_failure"]
