"""Pages in a real Chromium, opened from files."""

import shutil
from pathlib import Path

import pytest

import tracelore as tl
from tests.pages.samples import AS_TEXT, KINDS, NASTY, result_of

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if CHROMIUM is None:
    pytest.skip("there is no chromium on PATH", allow_module_level=True)

from playwright.sync_api import sync_playwright  # noqa: E402

ORDERS = Path(__file__).parents[2] / "examples/orders.csv"
RULES = "tbody[data-about]:not(.left-out)"
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
]


# Playwright holds the thread's event loop, which the server's tests need back afterwards.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(scope="module")
def mined():
    return tl.mine(ORDERS)


@pytest.fixture
def show(browser, tmp_path):
    """Open markup in a tab. No page may ask for another file, or log an error."""
    path, surprises = tmp_path / "page.html", []
    tab = browser.new_page(offline=True)
    tab.on("request", lambda asked: asked.url == path.as_uri() or surprises.append(asked.url))
    tab.on("console", lambda message: surprises.append(message.text))
    tab.on("pageerror", lambda error: surprises.append(error))

    def opened(markup):
        path.write_text(markup, "utf-8")
        tab.goto(path.as_uri())
        return tab

    yield opened
    tab.close()
    assert not surprises


def notebook(*results):
    """A host with no content policy, so that only the escaping protects it."""
    outputs = "".join(f"<div>{result._repr_html_()}</div>" for result in results)
    own = '<style>.host table th { text-align: right }</style><table id="own"><td>own</table>'
    return f'<!doctype html><meta charset="utf-8"><body class="host">{own}{outputs}'


def column(tab, number):
    return tab.locator(
        f"{RULES}:visible > tr:first-child > td:nth-child({number})"
    ).all_inner_texts()


@pytest.mark.parametrize("kind", KINDS)
def test_users_text_stays_text_and_fits_a_phone(kind, show, tmp_path):
    result = result_of(kind, tmp_path)
    for markup in notebook(result), result.page(NASTY):
        tab = show(markup)
        assert AS_TEXT in tab.locator(".tracelore-report").text_content()
        assert tab.evaluate("[window.hacked ?? 0, document.images.length]") == [0, 0]
    assert tab.title().startswith("</title>")
    tab.set_viewport_size({"width": 400, "height": 800})
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 400


def test_rules_sort_by_value_in_both_directions(show, mined):
    tab = show(mined.page())
    for descending in True, False:
        tab.get_by_role("button", name="Support").click()
        ranks = [int(rank) for rank in column(tab, 1)]
        supports = [mined.rules[rank - 1].support for rank in ranks]
        assert supports == sorted((rule.support for rule in mined.rules), reverse=descending)
    tab.get_by_role("button", name="Rule").first.press("Enter")
    sentences = [text.lower() for text in column(tab, 2) if text[0].isalpha()]
    assert [text[0] for text in sentences] == sorted(text[0] for text in sentences)


def test_the_filter_keeps_the_rules_with_every_word(show, mined):
    tab = show(mined.page())
    wanted = [text for text in column(tab, 2) if "ship" in text and "pack" in text]
    tab.get_by_label("Filter").first.fill("SHIP pack")
    assert column(tab, 2) == wanted and 0 < len(wanted) < len(mined.rules)


def test_a_counterexample_stays_with_its_rule(show, mined):
    tab = show(mined.page())
    tab.get_by_role("button", name="Broken").first.click()
    worst, first = max(mined.rules, key=lambda rule: rule.cases.broken), tab.locator(RULES).first
    assert not first.locator("svg").first.is_visible()
    first.get_by_text("Counterexample and").click()
    assert first.locator("svg").first.is_visible()
    assert f"{mined.log.title(worst.counterexample.trace)} fails at" in first.text_content()


def test_a_bar_is_as_long_as_its_share(show):
    tab = show(tl.load([["a"], ["a"], ["a"], ["b"]]).page())
    track = tab.locator(".track").first
    filled = track.locator("span").bounding_box()["width"] / track.bounding_box()["width"]
    assert filled == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_and_pictures_follow_the_colour_scheme(scheme, show):
    tab = show(tl.explain("a U b").page())
    tab.emulate_media(color_scheme=scheme)
    red = "(node, property) => Number(getComputedStyle(node)[property].match(/\\d+/)[0])"
    paper = tab.locator("html").evaluate(red, "backgroundColor")
    ink = tab.locator("svg text").first.evaluate(red, "fill")
    assert (paper - ink if scheme == "light" else ink - paper) > 180


def test_notebook_outputs_sort_alone_and_style_nothing_else(show, mined):
    tab = show(notebook(mined, mined))
    tab.get_by_role("button", name="#").last.click()
    ranks = [str(rank) for rank in range(1, len(mined.rules) + 1)]
    assert column(tab, 1) == [*ranks, *reversed(ranks)]
    assert tab.locator("#own td").evaluate("node => getComputedStyle(node).padding") == "1px"
    assert tab.locator("th.wide").first.evaluate("th => getComputedStyle(th).textAlign") == "left"
