"""How large the page of mined rules is, and how long it takes to write and to open in Chromium.

python -m benchmarks.pages LOG...
"""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks.measure import TRACELORE, median_run, print_table

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
AFTER_A_FRAME = """new Promise(done =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"""


def main() -> None:
    header = ["log", "MB", "mine", "mine --html", "to open", "to list a rule's cases"]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        print_table(header, (row(log, Path(folder, "page.html"), browser) for log in sys.argv[1:]))


def row(log: str, page: Path, browser: Browser) -> list[object]:
    runs = [median_run([*TRACELORE, "mine", log, *more]) for more in ([], ["--html", page])]
    opening, listing = map(median, zip(*(opened(page, browser) for _ in range(5)), strict=True))
    return [Path(log).name, page.stat().st_size / 1e6, *(r.seconds for r in runs), opening, listing]


def opened(page: Path, browser: Browser) -> tuple[float, float]:
    with browser.new_page(offline=True) as tab:
        tab.goto(page.as_uri())
        drawn = tab.evaluate(AFTER_A_FRAME)
        tab.evaluate("document.querySelector('[data-list] summary')?.click()")
        return drawn / 1000, (tab.evaluate(AFTER_A_FRAME) - drawn) / 1000


if __name__ == "__main__":
    main()
