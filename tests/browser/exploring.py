"""From a total to its cases, by keyboard alone, in Chromium and Firefox, on a desk and a phone.

`make test-pages` runs this file, which is too slow for `make test`.
"""

import os
import shutil
from datetime import datetime, timedelta

import pytest
from selenium import webdriver
from selenium.webdriver import Keys

import tracelore as tl

PROGRAMS = {"chromium": "chromedriver", "firefox": "geckodriver"}
QUIET = [
    *("--headless", "--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--disable-gpu", "--disable-quic", "--no-first-run"),
]
LONG = "Declaration SUBMITTED by the EMPLOYEE of the department that is named in the form as "
SPECS = ["G(Triage -> F[<=1h] Drug)", 'F "Release A"', f'G("Release B" -> F "{LONG}B")']


def patients():
    """Every third gets the drug late and every tenth never; every fourth leaves by door B."""
    for number in range(90):
        steps = [("Triage", 0), *[("Drug", 30 if number % 3 else 133)] * bool(number % 10)]
        door = "A" if number % 4 else "B"
        for event, minutes in [*steps, (f"Release {door}", 200), (LONG + door, 210)]:
            time = datetime(2024, 1, 1) + timedelta(days=number, minutes=minutes)
            yield {"case": f"p{number}", "event": event, "time": time.isoformat()}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder, log = tmp_path_factory.mktemp("pages"), tl.load(list(patients()))
    tl.save(tl.check(log, SPECS), folder / "check.html")
    tl.save(tl.mine(log, confidence=0.8), folder / "mine.html")
    return folder


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    program, driver = shutil.which(request.param), shutil.which(PROGRAMS[request.param])
    assert program and driver, "make test-pages installs the browsers and their drivers"
    if request.param == "firefox":
        options, flags = webdriver.FirefoxOptions(), ["--headless"]
        start, service = webdriver.Firefox, webdriver.FirefoxService(driver)
    else:
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        options, flags = webdriver.ChromeOptions(), QUIET + ["--no-sandbox"] * as_root
        options.binary_location = program
        start, service = webdriver.Chrome, webdriver.ChromeService(driver)
    options.arguments.extend(flags)
    options.enable_bidi = True
    with start(options, service) as started:
        yield started


class Tab:
    def __init__(self, browser, folder, width):
        self.browser, self.folder, self.width = browser, folder, width
        size = {"width": width, "height": 800}
        browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=size)

    def open(self, name):
        self.browser.get((self.folder / f"{name}.html").as_uri())
        assert self.run("return innerWidth") == self.width

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def press(self, *keys):
        webdriver.ActionChains(self.browser, duration=0).send_keys(*keys).perform()
        # Let the events that the keys have queued take place.
        self.browser.execute_async_script("setTimeout(arguments[0])")

    def tab_to(self, words):
        said = "const e = document.activeElement; return e.placeholder ?? e.textContent"
        for _ in range(40):
            self.press(Keys.TAB)
            if self.run(said).startswith(words):
                return
        pytest.fail(f"Tab never reaches {words}")

    def texts(self, selector):
        found = f"[...document.querySelectorAll('{selector}')].filter(e => e.checkVisibility())"
        return [
            " ".join(text.split()) for text in self.run(f"return {found}.map(e => e.innerText)")
        ]

    def off_screen(self):
        """Whatever sticks out, unless it is a picture in a scroller that the keyboard reaches."""
        return self.run("""return [...document.querySelectorAll('body *')]
            .filter(e => e.checkVisibility() && e.getBoundingClientRect().right > innerWidth)
            .filter(e => !e.closest('.scroller[tabindex="0"] > svg')).map(e => e.outerHTML)""")


@pytest.fixture(params=[1280, 390])
def tab(request, browser, pages):
    return Tab(browser, pages, request.param)


def test_a_rule_opens_its_cases_and_a_case_its_timeline_and_other_rules(tab):
    tab.open("check")
    tab.tab_to("All 36 failing cases")
    tab.press(Keys.ENTER)
    assert tab.texts(".cases h4") == [
        "27 cases: Drug came after …; the limit is 1 h",
        "9 cases: Drug never holds; the limit is 1 h",
    ]
    tab.run("document.querySelector('.cases .more').click()")
    failing = [f"p{n}" for n in range(90) if n % 3 == 0 or n % 10 == 0]
    assert sorted(tab.texts(".cases .case")) == sorted(failing) and not tab.off_screen()

    tab.run("document.querySelector('[data-list] summary').focus()")
    tab.press(Keys.TAB, "p12")
    assert tab.texts(".cases tbody tr") == ["p12 1 Drug came after 2 h 13 min; the limit is 1 h"]
    tab.press(Keys.TAB, Keys.ENTER)
    assert tab.texts("dialog h3") == ["It breaks 2 rules of this page"]
    assert tab.texts("dialog tbody tr") == [
        "1 +0 s Triage← fails here",
        "2 +2 h 13 min Drug← to blame",
        "3 +3 h 20 min Release B",
        f"4 +3 h 30 min {LONG}B",
    ]
    tab.tab_to('"Release A"')
    tab.press(Keys.ENTER)
    assert tab.texts("dialog tr.bad")[0].startswith("4 ") and not tab.off_screen()
    tab.press(Keys.ESCAPE)
    assert tab.run("return document.activeElement.textContent") == "p12"


def test_the_filter_finds_phrases_and_cases_counts_them_and_survives_back(tab):
    tab.open("check")
    tab.tab_to("Filter")
    rules = ".frame > table > tbody > tr:first-child .headline"
    for words, kept in ("p1", []), ("p3", SPECS[:1]), ("elease", []), ("Release B", SPECS[2:]):
        tab.run("document.activeElement.select()")
        tab.press(words)
        assert tab.texts(rules) == kept
        said = tab.texts(".filter output")[0]
        assert said.startswith(f"{len(kept)} of 3 rows")
        assert said.endswith(f"open case {words}") == words.startswith("p")
    tab.open("mine")
    tab.browser.back()
    tab.browser.execute_async_script("setTimeout(arguments[0], 100)")
    typed = tab.run("return document.querySelector('.filter input').value")
    assert tab.texts(rules) == (SPECS[2:] if typed else SPECS)


def test_an_activity_on_the_map_shows_every_rule_about_it(tab):
    tab.open("mine")
    assert not tab.off_screen() and not tab.texts(".left-out")
    tab.tab_to("Drug")
    tab.press(Keys.ENTER)
    shown = tab.texts(".frame > table > tbody > tr:first-child .headline")
    every = tl.mine(list(patients()), confidence=0.8, all=True).rules
    assert all("Drug" in formula for formula in shown) and tab.texts(".left-out")
    assert {rule.text for rule in every if "Drug" in rule.propositions} <= set(shown)
    tab.press(Keys.SPACE)
    assert not tab.texts(".left-out") and tab.texts(".filter output") == [""]
    tab.run("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert not tab.off_screen()
