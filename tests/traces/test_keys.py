"""Finding keys in raw logs and tables."""

import random

import pytest

import tracelore
from tracelore.model.keys import rank_keys


def interleaved(stories, width, seed=0):
    chance, waiting, running, lines = random.Random(seed), list(reversed(stories)), [], []
    while waiting or running:
        while waiting and len(running) < width:
            running.append(list(reversed(waiting.pop())))
        story = chance.choice(running)
        lines.append(story.pop())
        running = [story for story in running if story]
    return lines


def stamped(lines):
    return "".join(
        f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02} {s}\n" for n, s in enumerate(lines)
    )


def good(log):
    return {key.per for key in rank_keys(log) if key.is_good}


def shop(count, seed, leak=None):
    """Jobs and leases both count from 1, and some lines do not say which they mean."""
    chance, stories = random.Random(seed), []
    for n in range(1, count):
        user, rows = chance.choice(["ann", "bo", "cy"]), chance.randrange(count)
        stories.append(
            [f"job {n} queued by {user}", f"worker picked up {n}", f"job {n} wrote {rows} rows"]
        )
        stories.append(
            [
                f"granted lease {n}",
                *[f"lease {n} renewed"] * chance.randrange(3),
                f"released lease {n}",
            ]
        )
        if n == leak:
            stories[-1].pop()
    jobs, leases = stories[::2], stories[1::2]
    return stamped(
        interleaved(interleaved([jobs, leases[:20][::-1] + leases[20:]], 2, seed), 8, seed)
    )


def test_each_kind_of_story_gets_its_key(read):
    log = read("a.log", shop(200, 0))
    assert good(log) == {("job",), ("lease",)}
    has_job = log.attributes["job"].present
    assert (has_job[log.holds("worker_picked_up")]).all()
    assert not has_job[log.holds("granted_lease")].any()


def test_rules_mined_with_no_flags_catch_a_leak_in_another_log(write):
    tracelore.save(tracelore.mine(write("a.log", shop(400, 0))), "rules.lore")
    assert tracelore.check(write("b.log", shop(100, 1)), "rules.lore")
    assert not tracelore.check(write("b.log", shop(100, 1, leak=40)), "rules.lore")


@pytest.mark.parametrize("width", [1, 6])
def test_a_descriptor_is_a_key_only_with_its_process(read, width):
    chance, processes = random.Random(0), []
    for pid in range(100, 130):
        files = [
            [
                f'open("/f") = {fd}',
                *[f'read({fd}, "x") = 1'] * chance.randrange(1, 3),
                f"close({fd}) = 0",
            ]
            for fd in range(3, 8)
        ]
        calls = ["brk(0) = 0", *interleaved(files, 3, pid), "exit_group(0) = ?"]
        processes.append([f"{pid} {call}" for call in calls])
    keys = good(read("a.log", "\n".join(interleaved(processes, width))))
    assert ("pid", "fd") in keys
    assert ("fd",) not in keys


def test_of_a_table_only_the_columns_that_tell_stories_are_keys(write):
    chance = random.Random(0)
    stories = [
        [
            f"{step},T{n},{n % 4},{chance.randrange(50)},{n * 1.5}"
            for step in ("open", "work", "close")
        ]
        for n in range(100)
    ]
    write("a.csv", "\n".join(["event,parcel,van,noise,weight", *interleaved(stories, 5)]))
    keys = tracelore.inspect("a.csv").keys
    assert [key.per for key in keys if key.is_good] == [("parcel",)]
    assert (keys[0].slices, keys[0].events, keys[0].examples[0][0]) == (100, 300, "T")
    assert not {("weight",), ("noise",)} & {key.per for key in keys}
    assert tracelore.inspect("a.csv", per="parcel").variants == 1


def test_values_that_recur_by_chance_are_no_key(read):
    chance = random.Random(0)
    words = ["polled", "flushed", "synced", "pruned"]
    lines = [f"shard {chance.randrange(300)} {chance.choice(words)}" for _ in range(1500)]
    assert not good(read("a.log", stamped(lines)))


def test_a_quiet_log_may_lack_a_key_that_the_saved_templates_have(write):
    lines = [
        f"{kind}={n} {verb}"
        for n in range(60)
        for kind in ("cart", "carts")
        for verb in (f"{kind} up", f"{kind} down")
    ]
    tracelore.save(tracelore.mine(write("a.log", stamped(lines))), "rules.lore")
    assert tracelore.check(write("b.log", stamped(lines[:2])), "rules.lore")
