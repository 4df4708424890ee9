"""Quick fixes and accepted answers, through the real server. In a source, `«»` is the mark."""

import asyncio
import random
import re

import pytest
import pytest_asyncio

from tests.server.editor import editing, marked, opened

pytestmark = pytest.mark.asyncio(loop_scope="module")

ORDERS = "case,activity,user id\n1,Pack Box,ann\n1,ship,ann\n2,Pack Box,bob\n2,ship,bob\n"
USE = 'use "orders.csv"\n'
VAN = """\
task move(?t: truck, ?to: place):
  achieves at(?t, ?to)
plan one:
  objects van: truck
  objects home, shop: place
  {at(van, home), road(home, shop), road(shop, home)}
  move(van, shop):
    drive(van, home, shop)
  {at(van, shop), road(home, shop), road(shop, home)}
  move(van, home):
    drive(van, shop, home)
plan two:
  objects car: truck
  objects farm, mill: place
  {at(car, farm), road(farm, mill)}
  move(car, mill):
    drive(car, farm, mill)
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def orders(tmp_path_factory):
    """An editor on a file beside a log."""
    folder = tmp_path_factory.mktemp("orders")
    (folder / "orders.csv").write_text(ORDERS)
    async with editing() as editor:
        await opened(editor, folder / "a.lore", "")
        yield editor


def van(old, new):
    assert VAN.count(old) == 1
    return VAN.replace(old, new)


@pytest.mark.parametrize(
    ("source", "title", "mended"),
    [
        ("+ «{»a, b c {d}", 'Add "}"', "+ {a, b} c {d}"),
        ("plan p:\n  «{»at(a)  # x\n  go(a)", 'Add "}"', "plan p:\n  {at(a)}  # x\n  go(a)"),
        ("+ a\nspec G«(»a -> F a  # x", 'Add ")"', "+ a\nspec G(a -> F a)  # x"),
        ('+ «"a b»', 'Add "', '+ "a b"'),
        ("+ {a «b»}", 'Add ","', "+ {a, b}"),
        ("+ a\nspec a «and» a", 'Change "and" to "&"', "+ a\nspec a & a"),
        ("+ a\n«lern»", 'Change "lern" to "learn"', "+ a\nlearn"),
        ("+ a\nlearn «guard»", 'Add ":"', "+ a\nlearn guard:"),
        ("props lock\n+ «lokc»", 'Change "lokc" to "lock"', "props lock\n+ lock"),
        ("props a  # x\n+ «F»", 'Declare "F" in props', "props a, F  # x\n+ F"),
        ('use "«ordrs.csv»"', 'Change "ordrs.csv" to "orders.csv"', 'use "orders.csv"'),
        ('use "orders.csv" case=«userd»', None, 'use "orders.csv" case="user id"'),
        ('use "orders.csv" «evnt»=activity', None, 'use "orders.csv" event=activity'),
        (USE + 'spec G(ship -> O «"Pack Bxo"»)', None, USE + 'spec G(ship -> O "Pack Box")'),
        (USE + "mine G(«shp» -> F ?a)", None, USE + "mine G(ship -> F ?a)"),
        (USE + "learn F ??a & !«shpi»", None, USE + "learn F ??a & !ship"),
        (USE + "mine «respons»", None, USE + "mine response"),
        (USE + "mine «confidense»=1", None, USE + "mine confidence=1"),
        ("+ a(user=1)\nspec a per=«usr»", None, "+ a(user=1)\nspec a per=user"),
        ("+ a\nspec a «windw»=true", None, "+ a\nspec a window=true"),
        ("+ a\nspec «HO» a", None, "+ a\nspec H O a"),
        ("read «cse»=x\n+ a\nspec a", None, "read case=x\n+ a\nspec a"),
        ("+ a\nlearn engine=«serach»", None, "+ a\nlearn engine=search"),
        ("@night a\nspec @«nigth» a", None, "@night a\nspec @night a"),
        (van("drive(car, farm", "drive(car, «fram»"), None, VAN),
        (van("move(car", "«mvoe»(car"), None, VAN),
        (van("drive(car", "«drvie»(car"), None, VAN),
        (van("road(farm", "«raod»(farm"), None, VAN),
        (van("mill: place", "mill: «plcae»"), None, VAN),
        (van("at(?t, ?to)", "at(?t, «?too»)"), None, VAN),
        (
            van("  objects car: truck\n", "").replace("at(car", "at(«car»"),
            "Add objects car: truck",
            van("  objects car: truck\n", "").replace(
                "  {at(car", "  objects car: truck\n  {at(car"
            ),
        ),
        (
            "task t(?a):\n  requires p(«?where»)",
            "Add the parameter ?where",
            "task t(?a, ?where):\n  requires p(?where)",
        ),
        (
            "method m(?a: box):\n  task «stow»(?a)",
            "Add task stow(?x1: box)",
            "task stow(?x1: box)\n\nmethod m(?a: box):\n  task stow(?a)",
        ),
    ],
)
async def test_a_problem_is_marked_at_its_word_and_mended(orders, source, title, mended):
    editor = orders
    before, word = source[: source.index("«")], source[source.index("«") + 1 : source.index("»")]
    await editor.rewrite(source.replace("«", "").replace("»", ""))
    assert word in [code for code, _ in marked(editor)]
    actions = await editor.actions(before.count("\n"))
    await editor.act(before.count("\n"), title or next(t for t in actions if "Change" in t))
    assert editor.text == mended
    await editor.settled()
    assert marked(editor) == []


async def test_a_plan_that_no_method_explains_is_marked(editor, tmp_path):
    await opened(editor, tmp_path / "a.lore", VAN + "  honk(car)\n")
    [(code, message)] = marked(editor)
    assert code == "honk(car)" and message.startswith("no method explains honk(car)")


async def test_a_method_is_accepted_with_the_invented_tasks_that_it_needs(editor, tmp_path):
    actions = """\
task post(?l)
action write(?l):
  effects written(?l)
action send(?l):
  requires written(?l)
  effects sent(?l)
"""
    plan = "plan:\n  {{}}\n  during post({0}):\n    write({0})\n    send({0})\n"
    await opened(editor, tmp_path / "a.lore", actions + "".join(map(plan.format, "abc")))
    assert "achieve-written" in editor.blocks[0].text and len(editor.blocks) == 1
    await editor.act(0, next(t for t in await editor.actions(0) if t.startswith("Accept")))
    await editor.settled()
    assert editor.text.count("task achieve-written(?x):\n  achieves written(?x)") == 1
    assert "subtasks write(?x)" in editor.text and marked(editor) == []
    assert not [title for title in await editor.lenses() if title.startswith("Accept")]


async def test_a_task_that_is_only_recorded_is_declared_with_its_methods(editor, tmp_path):
    await opened(editor, tmp_path / "a.lore", VAN.split("\n", 2)[2])
    await editor.execute((await editor.lenses())["Accept 1 method"])
    await editor.until(lambda: "method" in editor.text)
    await editor.settled()
    assert editor.text.startswith("task move(") and marked(editor) == []


async def test_accepting_twice_leaves_one_spec(editor, tmp_path):
    await opened(editor, tmp_path / "a.lore", "+ a b\n- a\nlearn rule:\n")
    accept = (await editor.lenses())["Accept as spec"]
    await asyncio.gather(editor.execute(accept), editor.execute(accept))
    await editor.until(lambda: "spec" in editor.text)
    await editor.execute(accept)
    await editor.settled()
    assert editor.text.count("spec") == 1
    assert next(iter(await editor.lenses())) == "✓ Accepted as spec"

    editor.type("  # mine", (3, len(editor.lines[3])))
    editor.type("- b\n- a a\n- b a\n- a b a\n- a a b\n", (2, 0))
    await editor.settled()
    formula = (await editor.labels())[7][0]
    await editor.act(7, "Accept as spec")
    assert editor.lines[8:] == [f"spec rule: {formula}  # mine", ""]


async def test_the_lens_accepts_the_rules_that_show_and_declares_their_names(editor, tmp_path):
    rows = (f"{case},{event}" for case in range(30) for event in ("a b", *"cdefg"[case % 2 :]))
    (tmp_path / "log.csv").write_text("\n".join(["case,activity", *rows]))
    await opened(editor, tmp_path / "a.lore", 'props c\nuse "log.csv"\nmine\n')
    [inset] = editor.blocks
    english, rules = inset.text.split("\n")[::2], inset.text.split("\n")[1::2]
    assert len(rules) > 3 and all(line.startswith("# ") and line.endswith(".") for line in english)
    assert len("  ".join((await editor.labels())[2])) < 85

    await editor.execute((await editor.lenses())[f"Accept {len(rules)} rules as specs"])
    await editor.until(lambda: "spec" in editor.text)
    await editor.settled()
    assert editor.lines[3:-1] == [rule.partition("  #")[0] for rule in rules]
    assert '"a b"' in editor.lines[0] and marked(editor) == []


async def test_a_rule_is_accepted_with_its_key_and_deadline(editor, tmp_path):
    rng = random.Random(1)
    steps = (f"ask(id={n}) {rng.randint(80, 120)}ms tell(id={n}) 1s" for n in range(400))
    await opened(editor, tmp_path / "a.lore", f"mine per=id\n+ {' '.join(steps)} {{}}\n")
    [accept] = (await editor.lenses()).values()
    await editor.execute(accept)
    await editor.until(lambda: "spec" in editor.text)
    await editor.settled()
    [line] = [n for n, text in enumerate(editor.lines) if re.search(r"F\[<=\w+\] tell", text)]
    assert "per=id" in editor.lines[line] and editor.lines[line] in editor.blocks[0].text
    assert (await editor.labels())[line] == ["✓ 400 of 400 slices pass"]
    assert await editor.lenses() == {} and marked(editor) == []


async def test_a_declared_threshold_is_still_worked_out(editor, tmp_path):
    await opened(editor, tmp_path / "a.lore", 'props a, "t > 3"\n+ a(t=5)\nspec "t > 3"\n')
    assert (await editor.labels())[2] == ["✓ 1 of 1 pass"]
