"""How soon the language server answers, as a real protocol client sees it."""

from __future__ import annotations

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from collections.abc import Awaitable
from dataclasses import replace
from pathlib import Path

from lsprotocol import types as lsp

from benchmarks.measure import print_table
from tests.oracles import holds, random_formula, random_trace
from tests.server.editor import Editor, editing
from tracelore.logic.reasoning import difference
from tracelore.model.log import Label
from tracelore.traces.lore import write_trace
from tracelore.traces.text import read_text
from tracelore_grammar.parser import parse_formula

NAMES = ["req", "grant", "idle"]
PAUSE_BETWEEN_KEYS = 0.08
EXAMPLE = Path(__file__).parents[1] / "examples" / "door.lore"

Times = list[float]


async def timed(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def counterexamples(editor: Editor, path: Path, targets: int) -> tuple[Times, Times, Times]:
    """Teach random targets by typing a shortest counterexample to each hint, until it is right."""
    rng, fitting, proved, largest = random.Random(1), [], [], []
    for number in range(targets):
        target = random_formula(rng, NAMES, 8)
        while target.size != 5 + number % 4 or len(target.propositions()) < 2:
            target = random_formula(rng, NAMES, rng.randint(5, 9))
        editor.open(path, f"props {', '.join(NAMES)}\nlearn\n")
        await editor.settled()
        while trace := difference(target, parse_formula((await editor.labels())[1][0])):
            label = Label.POSITIVE if holds(target, trace.states) else Label.NEGATIVE
            await asyncio.sleep(PAUSE_BETWEEN_KEYS)
            started = time.perf_counter()
            editor.type(write_trace(replace(trace, label=label)) + "\n", (2, 0))
            await editor.until_hint(1, lambda h: len(h) == 2 and "stale" not in h[1])
            fitting.append(time.perf_counter() - started)
            hint = await editor.until_hint(1, lambda h: "searching" not in h[-1])
            proved.append(time.perf_counter() - started)
            largest += proved[-1:] * (parse_formula(hint[0]).size >= 7)
        editor.close()
    return fitting, proved, largest


async def keystrokes(editor: Editor, path: Path) -> Times:
    """Type traces, key by key, into the middle of a file that has a spec and a learn line."""
    rng, rule = random.Random(2), parse_formula("G(req -> F grant)")
    traces = [random_trace(rng, NAMES, 12) for _ in range(10_000)]
    lines = [f"{'-+'[holds(rule, t.states)]} run{n}: {t}" for n, t in enumerate(traces)]
    editor.open(path, "\n".join([f"props {', '.join(NAMES)}", *lines, f"spec {rule}", "learn", ""]))
    await editor.settled()
    times = []
    for line in (5000, 20, 9000):
        editor.type("\n", (line, 0))
        for column, key in enumerate("+ typed: {req, idle} {} {grant}*2"):
            await asyncio.sleep(PAUSE_BETWEEN_KEYS)
            editor.type(key, (line, column))
            times.append(
                await timed(editor.until(lambda: editor.diagnostics.version == editor.version))
            )
    editor.close()
    return times


async def replies_during_a_search(editor: Editor, path: Path) -> Times:
    rng, times = random.Random(3), []
    traces = [f"{'+-'[n % 2]} {random_trace(rng, NAMES, 15)}" for n in range(200)]
    specs = [f"spec {random_formula(rng, NAMES, 7)}" for _ in range(25)]
    editor.open(path, "\n".join(["learn timeout=600", *specs, *traces]))
    await editor.until_hint(0, lambda hint: "searching" in hint[-1])
    await asyncio.sleep(1)
    for line in range(1, 51):
        for method in (lsp.TEXT_DOCUMENT_HOVER, lsp.TEXT_DOCUMENT_COMPLETION):
            await asyncio.sleep(PAUSE_BETWEEN_KEYS / 2)
            times.append(await timed(editor.at(method, line, 6)))
    assert editor.status.state == "working"
    editor.close()
    return times


async def plan_edits(editor: Editor, path: Path, plans: Path) -> Times:
    """Comment out the last step of a plan, and put it back."""
    editor.open(path, read_text(plans))
    await editor.settled()
    lines, times = editor.lines, []
    last_steps = [
        n
        for n in range(1, len(lines) - 1)
        if not lines[n + 1] and lines[n][2:3].isalpha() and n > 200
    ]
    for line in random.Random(4).sample(last_steps, 2):
        for text, end in (("#", 0), ("", 1)):
            editor.type(text, (line, 0), (line, end))
            times.append(await timed(editor.settled()))
    editor.close()
    return times


async def first_hint(path: Path) -> float:
    started = time.perf_counter()
    async with editing() as editor:
        editor.open(path, EXAMPLE.read_text())
        await editor.until_hint(editor.lines.index("learn"), lambda hint: "smallest" in hint[-1])
        return time.perf_counter() - started


def row(cause: str, effect: str, target: int, times: Times) -> list[object]:
    milliseconds = [1000 * seconds for seconds in times]
    high = statistics.quantiles(milliseconds, n=20, method="inclusive")[-1]
    return [cause, effect, len(times), statistics.median(milliseconds), high, target]


async def measure(shared: Path | None, only: list[str], targets: int) -> list[list[object]]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "measured.lore")
        async with editing() as editor:
            if "learn" in only:
                fitting, proved, largest = await counterexamples(editor, path, targets)
                cause = "a counterexample typed, targets of size 5 to 8"
                rows.append(row(cause, "a hint that fits every trace", 100, fitting))
                rows.append(row(cause, "the hint proved smallest", 100, proved))
                rows.append(row("those whose answer has size 7 or 8", "the same", 100, largest))
            if "keys" in only:
                times = await keystrokes(editor, path)
                rows.append(row("a keystroke in a 10,000-line file", "diagnostics", 50, times))
            if "replies" in only:
                times = await replies_during_a_search(editor, path)
                rows.append(row("a hover or completion during a search", "the reply", 20, times))
            if "plans" in only and shared:
                files = sorted(shared.glob("data/htn/*/trees-25.lore.gz"))
                times = [t for plans in files for t in await plan_edits(editor, path, plans)]
                cause = "a step edited in 200 plans with a quarter of their trees"
                rows.append(row(cause, "updated methods", 1000, times))
        if "start" in only:
            times = [await first_hint(path) for _ in range(10)]
            rows.append(
                row("starting the server on the README's example", "the first hint", 1500, times)
            )
    return rows


def main() -> None:
    parts = ["learn", "keys", "replies", "plans", "start"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, help="the folder with data/htn")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--targets", type=int, default=48, help="formulas to teach")
    arguments = parser.parse_args()
    rows = asyncio.run(measure(arguments.shared, arguments.only, arguments.targets))
    print_table(["from", "to", "samples", "median ms", "95th percentile ms", "target ms"], rows)


if __name__ == "__main__":
    main()
