"""A line's name tells what happened, and does not depend on the rest of the log."""

import re
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tracelore
from tests.traces.shown import notes, traces
from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions


def names(lines, **given):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "a.log")).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        log = load(path, ReadOptions(order="file", unstamped="keep"), **given)
    return [name for step in log.steps for name in log.states[step]], log


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("replica check on shard 7 finished and its status is {}", "good corrupt"),
        ("node {}", "healthy wedged stale flaky rogue"),
        ("volume 7 marked as {} by the scanner", "healthy wedged stale flaky rogue"),
        ("Bestellung 17 {} in 3 ms", "bezahlt storniert versandt erstellt abgelehnt"),
        ("pedido=4 resultado={}", "correcto fallido anulado dudoso"),
        ("заказ 5 {}", "оплачен отменён создан отправлен"),
        ("订单3{}，耗时300ms", "支付成功 支付失败 已取消 已发货"),
        ("test 4 {}", "✓ ✗"),
        ('msg="payment {}" id=4', "cleared bounced stuck odd"),
        ("worker exited with code {}", "0 1 137"),
        ("reply status={} bytes=12", "200 404 503"),
        ("GET /cart/7 -> {} in 12 ms", "200 404 503"),
        ("请求结束，状态码：{}", "200 404"),
        ('| {} | 1.2ms | 10.0.0.1 | GET "/ping"', "200 404"),
        ("Main process exited, status={}", "1/FAILURE 203/EXEC"),
        ("mount failed, errno {}.", "2 13 -22"),
    ],
)
def test_outcomes_stay_apart_and_keep_their_names_alone(sentence, words):
    lines = [f"10:00:00 INFO {sentence.format(word)}" for word in words.split()]
    together = names(lines)[0]
    assert len(set(together)) == len(lines)
    assert together == [names([line])[0][0] for line in lines]


@pytest.mark.parametrize(
    "header",
    [
        "2025-03-01 10:00:01 CEST [812] LOG: ",
        "2025-03-01 10:00:01.5 +02:00 [INF]",
        "2025-03-01T10:00:01Z stderr F 2025/03/01 10:00:01",
        "2025-03-01 10:00:01 alpha billing INFO",
        "2025-03-01 10:00:01,5 - billing - ERROR -",
        "2025-03-01 10:00:01 INFO [main] c.a.Billing -",
        "2025-03-01 10:00:01.5  INFO 12 --- [  exec-1] c.a.Billing   :",
        "2025-03-01 10:00:01 | INFO     | app.billing:run:12 -",
        "billing-1  | 10:00:01 [billing]",
        "Mar  1 10:00:01 alpha billing:",
        "2025-03-01T10:00:01+01:00 alpha billing[7]:",
        "<34>1 2025-03-01T10:00:01Z alpha billing 7 ID4 -",
        "I0301 10:00:01.000001      7 billing.go:12]",
        "03-01 10:00:01.000  7  8 I Billing:",
        "time=2025-03-01T10:00:01Z level=info host=alpha service=billing",
        "2025-03-01 10:00:01 web1 billing:",
        "2025-03-01 10:00:01 web1",
        "2025-03-01 10:00:01 INFO billing -",
        "[2025-03-01 10:00:01] production.ERROR:",
        "INFO:billing:",
    ],
)
def test_no_part_of_a_header_enters_a_name(header):
    space = "" if header.endswith("billing:") and "INFO" in header else " "
    assert names([f"{header}{space}started"])[0] == ["started"]


def test_rules_carry_their_templates(write):
    monday = [
        f"09:{n // 60:02}:{n % 60:02} job={n // 3} {text}"
        for n, text in enumerate(["check begun for ann", "check: status is good", "sent"] * 30)
    ]
    monday[30] = monday[30].replace("ann", "bo")
    write("monday.log", "\n".join(monday))
    tracelore.save(tracelore.mine("monday.log", case="job"), "rules.lore")
    assert 'event check_begun: "job=<#> check begun for <#>"' in Path("rules.lore").read_text()
    assert tracelore.check(write("start.log", "\n".join(monday[:27])), "rules.lore")
    assert tracelore.check("monday.log", "rules.lore", case="job")
    write("tuesday.log", "\n".join(monday).replace("ann", "cy"))
    assert tracelore.check("tuesday.log", "rules.lore")
    write("tuesday.log", "\n".join(monday).replace("good", "corrupt", 1))
    assert not tracelore.check("tuesday.log", "rules.lore")


def test_a_mask_of_numbers_takes_no_word():
    saved = names(["retries left 3"])[1].reading
    (_, other), log = names(["retries left 4", "retries left keine"], saved=saved)
    assert other == "retries_left_keine"
    assert "1 template not in the saved ones" in notes(log)


WORDS = re.findall(
    r"\S+",
    """user for by ann bo cy di eth0 status code GET HTTP/1.1 failed <*> <#a> é 支付 _ ... = : " '
    ( ) [ ] { | , . - 7 404 /a/1 blk_1 10:00:00 INFO password a.com""",
)
LINES = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(["", " ", " "])), min_size=1)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(LINES, min_size=1, max_size=25))
def test_under_saved_templates_a_prefix_reads_as_it_did_in_the_whole(drawn):
    lines = ["x" + "".join(map("".join, line)) for line in drawn]
    whole, log = names(lines)
    start, again = names(lines[: len(lines) // 2 + 1], saved=log.reading)
    assert start == whole[: len(start)]
    assert again.reading == log.reading


def test_credentials_reach_no_name_template_or_attribute():
    _, log = names(
        [
            "login password=Sw0rdfish ok",
            "login with password swordfish",
            "connect url=postgres://app:Sw0rdfish@db/main",
            "header Authorization: Bearer swordfishswordfish",
            "refresh token=Sw0rdfish",
        ]
    )
    values = [column.cells() for column in log.attributes.values()]
    assert "fish" not in f"{log.propositions} {log.reading} {log.notes} {values}"
    assert log.attributes["token"].present.any()


def test_templates_of_version_1_name_lines_as_they_did(read, write):
    write(
        "t.toml",
        '[templates]\nby_ssh = "sshd[<*>]: session opened for <*>"\n'
        'by_su = "su[<*>]: session opened for <*>"\nreply = "app[<*>]: sent status=<*>"\n',
    )
    messages = ["sshd[1]: session opened for ann", "su[2]: session opened for bo"]
    content = "".join(f"Mar  9 10:00:00 web {m}\n" for m in [*messages, "app[3]: sent status=404"])
    log = read("a.log", content, templates="t.toml", save_templates="u.toml")
    assert traces(log) == ["by_ssh by_su reply"]
    assert traces(read("a.log", content, templates="u.toml")) == traces(log)
    assert traces(load("a.log", saved=log.reading)) == traces(log)


def test_ids_that_happen_to_have_no_digit_are_values_in_every_message():
    ids = ["x1y2", *(f"q{letter}z" for letter in "abcdefghijklmn")]
    log = names([*(f"cart={own} opened" for own in ids), "cart=a1b2 lost"])[1]
    assert names(["cart=wxyz lost"], saved=log.reading)[0] == ["lost"]


def test_a_crowd_of_names_reads_as_it_does_one_by_one(monkeypatch):
    people = ["".join(letters) for letters in product("abcdefg", repeat=3)]
    lines = [
        f"10:00:00 é {n} {verb} for {name} from 10.0.0.{n % 9} user={name[::-1]}, ok"
        for n, name in enumerate(people)
        for verb in ("opened", "closed")
    ]
    slow, one_by_one = names(lines)
    monkeypatch.setattr("tracelore.traces.rawlogs.crowds._FEW_SHAPES", 0)
    fast, together = names(lines)
    assert (fast, together.reading) == (slow, one_by_one.reading)
    assert together.attributes["user"].cells() == one_by_one.attributes["user"].cells()
