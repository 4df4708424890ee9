"""The real server and its workers, through a protocol client."""

import asyncio
import os
import random
import signal
import sys
from pathlib import Path

import pytest
from lsprotocol import types as lsp

from tests.oracles import random_trace
from tests.server.editor import editing, marked, opened
from tracelore_grammar.parser import parse_formula

pytestmark = pytest.mark.asyncio(loop_scope="module")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")

DONE = "+ {} {} {done}\n+ {done}\n- {} {} {}\nlearn  # what is good?\n"
TAXI = """\
task visit(?to: place):
  achieves at(?to)
plan known:
  objects a, b: place
  {at(a)}
  visit(b):
    go(a, b)
  {at(b)}
plan bare:
  objects c, d: place
  {at(c)}
  go(c, d)
"""


def workers_of(editor):
    tasks = Path(f"/proc/{editor.client._server.pid}/task").glob("*/children")
    return [int(pid) for children in tasks for pid in children.read_text().split()]


def hard_problem():
    rng = random.Random(5)
    traces = (f"{'+-'[n % 2]} {random_trace(rng, 'abcd', 12)}" for n in range(60))
    return "\n".join(["learn timeout=600", *traces])


async def test_typing_changes_the_hint_and_half_typed_text_keeps_it_stale(editor, tmp_path):
    await opened(editor, tmp_path / "a.lore", DONE)
    [hint] = await editor.hints()
    assert hint.position == lsp.Position(3, 5)
    assert await editor.labels() == {3: ["F done", "✓ smallest"]}

    editor.type("- {done} {\n", (3, 0))
    await editor.settled()
    assert await editor.labels() == {4: ["F done", "⟳ stale"]}
    assert marked(editor) == [("{", 'this "{" is never closed; add "}"')]
    assert not [title for title in await editor.actions(4) if "Accept" in title]
    panel = (await editor.panel(4)).html
    assert "stale" in panel and "F done" in panel and "smallest" not in panel

    editor.type("}", (3, 10))
    await editor.settled()
    assert (await editor.labels())[4] in (["F G done", "✓ smallest"], ["G F done", "✓ smallest"])

    editor.type("", (3, 10), (3, 11))
    await editor.settled()
    assert (await editor.labels())[4][0] != "F done"

    editor.type("}", (3, 10))
    await editor.settled()
    editor.apply((await editor.hints())[0].text_edits)
    await editor.settled()
    assert editor.lines[4] == "learn  # what is good?" and editor.lines[5].startswith("spec ")
    assert (await editor.labels())[5] == ["✓ 2 of 2 pass", "catches 2 of 2 bad"]


async def test_specs_rules_classes_and_conflicts_show_in_place(editor, tmp_path):
    text = "@a x*3 {y, z} x\n@b y y\n? y y\nspec G(y -> !z)\nclassify\nmine init confidence=0.5\n"
    await opened(editor, tmp_path / "a.lore", text)
    assert marked(editor) == [("{y, z}", "breaks G(y -> !z) at step 4: z holds at step 4")]
    labels = await editor.labels()
    assert (labels[2], labels[3]) == (["⇒ @b"], ["✗ 2 of 3 pass"])
    assert labels[4][0].startswith("@a: ") and "x (50.0%)" in labels[5][0]

    editor.type("+ a\n- a\nlearn\nlearn size=3", (0, 0), (6, 0))
    await editor.settled()
    assert [code for code, _ in marked(editor)] == ["+ a", "- a", "size"]
    assert editor.status.text == "a trace is both + and -; some answers have problems"


async def test_deadlines_and_keys_show_in_place(editor, tmp_path):
    text = "+ a(id=1) 1s a(id=2) 1s b(id=1) 3s b(id=2)\nspec G(a -> F[<=2s] b) per=id\n"
    await opened(editor, tmp_path / "a.lore", text)
    [(code, message)] = marked(editor)
    assert code == "a(id=2)" and "for id=2 at step 2: b came after 4 s" in message
    late = editor.diagnostics.diagnostics[0].related_information[0].location.range
    assert editor.lines[0][late.start.character : late.end.character] == "b(id=2)"
    assert (await editor.labels())[1] == ["✗ 1 of 2 slices pass"]
    assert "came after 4 s" in (await editor.panel(0)).html

    await editor.rewrite("+ a 1s b\n+ a b\n+ b a\nspec F[<=2s] b\nspec F b\n")
    assert [code for code, _ in marked(editor)] == ["+ a b", "+ b a", "F[<=2s] b"]
    assert await editor.labels() == {3: ["no verdict", "✗ see the error"], 4: ["✓ 3 of 3 pass"]}
    assert "F b" in (await editor.panel(1)).html and "no times" in (await editor.panel(3)).html


async def test_advice_is_in_the_form_for_a_file(editor, tmp_path):
    (tmp_path / "log.csv").write_text("case,activity\n1,a\n")
    await opened(editor, tmp_path / "a.lore", 'use "log.csv"\nspec F[<=2s] a\n')
    [(_, message)] = marked(editor)
    assert message.startswith("log.csv") and "time=COLUMN" in message and "--" not in message
    await editor.rewrite("+ ship\nspec G !shp\n")
    assert marked(editor)[0][1].endswith("declare it with props")


async def test_a_formula_is_learned_and_accepted_with_its_deadline_and_key(editor, tmp_path):
    traces = (
        "+ a(id=1) 1s a(id=2) 0s b(id=1) 1s b(id=2)\n- a(id=1) 1s a(id=2) 0s b(id=1) 9s b(id=2)"
    )
    await opened(editor, tmp_path / "a.lore", f"{traces}\nlearn per=id\n")
    await editor.act(2, "Accept as spec")
    await editor.settled()
    assert parse_formula(editor.lines[3][5:].removesuffix(" per=id")).uses_clock()
    assert (await editor.labels())[3][0] == "✓ 2 of 2 slices pass"
    assert "✓ Accepted as spec" in await editor.lenses()
    assert "for id=2" in (await editor.at(lsp.TEXT_DOCUMENT_HOVER, 1, 14)).contents.value
    assert "<svg" in (await editor.panel(2)).html

    await editor.act(2, "Ask me")
    await editor.until(lambda: editor.lines[2].startswith("? "))
    await editor.settled()
    assert "id=1" in editor.lines[2] and "times" not in str(editor.diagnostics)
    assert (await editor.labels())[2] in (["⇒ accepted"], ["⇒ rejected"])

    await editor.rewrite("+ a(t=1)\n+ a(t=2)\n- a(t=8)\n- a(t=9)\nlearn\n")
    await editor.act(4, "Ask me")
    await editor.until(lambda: "compares attributes" in "".join(editor.messages))


async def test_ask_me_inserts_a_trace_to_label(editor, tmp_path):
    await opened(editor, tmp_path / "a.lore", DONE)
    await editor.act(3, "Show alternatives")
    await editor.settled()
    assert editor.blocks[0].title == "Alternatives"
    assert sum(title.startswith("Accept ") for title in await editor.actions(3)) == 6
    await editor.act(3, "Ask me")
    await editor.until(lambda: editor.lines[3].startswith("? "))
    await editor.until(lambda: editor.revealed[-1:] == [3])
    await editor.settled()
    lenses = await editor.about(lsp.TEXT_DOCUMENT_CODE_LENS)
    await editor.execute(next(each.command for each in lenses if "Label -" in each.command.title))
    await editor.until(lambda: editor.lines[3].startswith("- "))


async def test_plans_show_methods_actions_and_states(editor, tmp_path):
    await opened(editor, tmp_path / "a.lore", TAXI)
    labels = await editor.labels()
    assert labels[0] == ["1 method: go"] and "!at(" in labels[6][0]
    assert labels[11] == ["⇒ starts visit(d)"]
    [block] = editor.blocks
    assert block.line == 1 and "subtasks go(" in block.text
    assert "{at(d)}" in (await editor.at(lsp.TEXT_DOCUMENT_HOVER, 11, 3)).contents.value
    panel = await editor.panel(8)
    assert "<svg" in panel.html and "visit(d)" in panel.html

    await editor.act(6, "Accept action go")
    await editor.settled()
    await editor.act(0, "Accept 1 method")
    await editor.settled()
    assert (await editor.labels())[0] == ["1 method written"] and marked(editor) == []


async def test_an_unfinished_step_keeps_what_its_plan_taught(editor, tmp_path):
    await opened(editor, tmp_path / "a.lore", "\n".join([*TAXI.split("\n")[:8], ""]))
    editor.type("    go(b, c)\n", (7, 0))
    await editor.settled()
    assert (await editor.labels())[0] == ["1 method: go", "⟳ stale"]
    assert editor.blocks[0].stale and [code for code, _ in marked(editor)] == ["c"]

    editor.type(" # later", (1, 18))
    await editor.settled()
    assert (await editor.labels())[0] == ["no methods"]

    editor.type("b", (7, 10), (7, 11))
    await editor.settled()
    assert (await editor.labels())[0] == ["1 method: go go"]

    editor.type("go(b,\n", (8, 0))
    await editor.settled()
    assert (await editor.labels())[0][1:] == ["⟳ stale"]


async def test_a_changed_use_file_updates_its_dependants(editor, tmp_path):
    (tmp_path / "runs.lore").write_text("+ a\n")
    await opened(editor, tmp_path / "a.lore", 'use "runs.lore"\nspec a\n')
    (tmp_path / "runs.lore").write_text("+ a\n+ b\n")
    await editor.until_hint(1, lambda parts: parts == ["✗ 1 of 2 pass"])
    completed = await editor.at(lsp.TEXT_DOCUMENT_COMPLETION, 1, 5)
    assert [item.label for item in completed.items][:3] == ["a", "b", "true"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["runs.lore"]


async def test_a_long_search_shows_progress_and_can_be_cancelled(editor, tmp_path):
    editor.progress.clear()
    editor.open(tmp_path / "a.lore", hard_problem())
    await editor.until_hint(0, lambda parts: len(parts) == 2 and "searching" in parts[1])
    await editor.until(lambda: editor.progress)
    cancel = lsp.WorkDoneProgressCancelParams(editor.progress[0].token)
    editor.client.window_work_done_progress_cancel(cancel)
    await editor.settled()
    assert (await editor.labels())[0][1].startswith("⚠ stopped")
    await editor.until(lambda: editor.progress[-1].value["kind"] == "end")
    stopped = (await editor.labels())[0]
    editor.type("# a comment\n", (5, 0))
    await editor.settled()
    assert (await editor.labels())[0] == stopped and editor.status.text == "search stopped"
    await editor.act(0, "Search longer")
    await editor.until_hint(0, lambda parts: "searching" in parts[-1])


async def test_settings_shorten_the_search_and_push_answers_as_diagnostics(editor, tmp_path):
    def configure(**settings):
        changed = lsp.DidChangeConfigurationParams({"tracelore": settings})
        editor.client.workspace_did_change_configuration(changed)

    configure(multiline="diagnostics", timeout=0.1)
    await opened(editor, tmp_path / "a.lore", hard_problem().replace(" timeout=600", ""))
    [answer] = editor.diagnostics.diagnostics
    assert answer.severity is lsp.DiagnosticSeverity.Hint and "⚠ timed out" in answer.message
    assert await editor.labels() == {}
    configure(multiline="notification", timeout=10)
    configure(rules="many")
    await editor.until(lambda: "rules must be a whole number" in "".join(editor.messages))


async def test_the_usual_features_speak_utf16(editor, tmp_path):
    await opened(
        editor, tmp_path / "a.lore", '+ "😀\u2028" ab\ntask t(?a: x, ?b: x)\nplan p:\n  t('
    )
    edit = await editor.at(lsp.TEXT_DOCUMENT_RENAME, 0, 9, new_name="cd")
    assert edit.document_changes[0].edits[0].range == lsp.Range(
        lsp.Position(0, 8), lsp.Position(0, 10)
    )
    context = lsp.ReferenceContext(include_declaration=True)
    assert len(await editor.at(lsp.TEXT_DOCUMENT_REFERENCES, 1, 11, context=context)) == 2
    assert (await editor.at(lsp.TEXT_DOCUMENT_DEFINITION, 1, 18)).range.start.character == 11
    helped = await editor.at(lsp.TEXT_DOCUMENT_SIGNATURE_HELP, 3, 4)
    assert [p.label for p in helped.signatures[0].parameters] == [(2, 7), (9, 14)]
    completed = await editor.at(lsp.TEXT_DOCUMENT_COMPLETION, 0, 2)
    assert "ab" in [item.label for item in completed.items]
    tokens = await editor.about(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL)
    assert tokens.data[:3] == (0, 2, 5)
    assert [s.name for s in await editor.about(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)] == ["t"]


async def test_random_edits_give_what_a_fresh_open_gives(editor, tmp_path):
    async def seen():
        await editor.settled()
        hints = []
        for hint in await editor.hints():
            line, parts = hint.position.line, [part.value for part in hint.label]
            if editor.lines[line].startswith("learn") and parts[0] != "no formula":
                parts[0] = parse_formula(parts[0]).size
            hints.append((line, parts))
        return hints, sorted(editor.diagnostics.diagnostics, key=str)

    rng = random.Random(6)
    questions = [
        "spec G(a -> F b)",
        "learn max-size=6",
        "learn F ??x max-size=4",
        "mine response",
        "mine precedence",
    ]
    await opened(editor, tmp_path / "a.lore", "\n".join(["props a, b, c", "+ a b", *questions, ""]))
    versions = []
    for _ in range(4):
        for _ in range(12):
            line = rng.randrange(2, len(editor.lines))
            old = editor.lines[line]
            if old[:1] in ("+", "-") and rng.random() < 0.6:
                new = rng.choice(["", f"{old}\n    c", "+-"[old[0] == "+"] + old[1:], f"# {old}"])
                if not editor.lines[line + 1].startswith(" "):
                    editor.type(new, (line, 0), (line, len(old)))
            elif not old.startswith(" "):
                editor.type("\n", (line, 0))
                typed = f"{rng.choice('+-')} {random_trace(rng, 'abc', rng.randint(1, 3))}"
                for column, key in enumerate(typed):
                    editor.type(key, (line, column))
            if rng.random() < 0.3:
                await editor.settled()
        versions.append((editor.text, await seen()))
    for text, incremental in versions:
        editor.close()
        editor.open(tmp_path / "a.lore", text)
        assert await seen() == incremental


@on_linux
async def test_a_crashed_worker_is_replaced_and_none_outlives_the_server(tmp_path):
    async with editing() as editor:
        await opened(editor, tmp_path / "a.lore", DONE)
        [first] = workers_of(editor)
        os.kill(first, signal.SIGKILL)
        editor.type(hard_problem(), (0, 0), (4, 0))
        await editor.until_hint(0, lambda parts: "searching" in parts[-1])
        [second] = workers_of(editor)
        editor.client._server.kill()
        await editor.client._server.wait()
        status = Path(f"/proc/{second}/stat")
        async with asyncio.timeout(30):
            while status.exists() and status.read_text().split()[2] != "Z":
                await asyncio.sleep(0.05)
        assert first != second
