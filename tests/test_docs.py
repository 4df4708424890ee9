"""Runs the commands and snippets of the manual, a page at a time and in order."""

import ast
import contextlib
import difflib
import gc
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pytest

import tracelore
from tracelore_cli import terminal
from tracelore_cli.main import main
from tracelore_grammar.parser import parse_document

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
TIMING = re.compile(r'\b\d+(\.\d+)? m?s\b|"seconds": [\d.e-]+')
WILDCARD = re.compile(r"^ *\.\.\. *$", re.MULTILINE)
LINK = re.compile(r"\]\((?![a-z]+:)([^)#\s]*)(?:#([^)\s]*))?\)")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


class Block(NamedTuple):
    language: str
    text: str
    line: int


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    for console in terminal.out, terminal.err:
        monkeypatch.setattr(console, "width", 80)
    thresholds = gc.get_threshold()
    yield
    gc.set_threshold(*thresholds)
    gc.unfreeze()


@each_page
def test_commands_print_what_is_shown_and_snippets_run(page, checkout):
    names, faults = {}, []
    for block in blocks(page):
        if block.language == "python":
            exec(compile("\n" * block.line + block.text, str(page), "exec"), names)
        elif block.language == "console":
            assert block.text.startswith("$ "), f"{page.name}:{block.line} has no command"
            for command, shown in COMMAND.findall(block.text):
                status, printed = run(command.replace("\\\n", ""))
                if status not in (0, 1) or not matches(shown, printed):
                    lines = difflib.unified_diff(shown.splitlines(), printed.splitlines())
                    faults += [f"{page.name}:{block.line}: {command} (status {status})", *lines]
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def test_the_readmes_jobs_run_on_the_copied_examples(checkout):
    shutil.rmtree("examples")
    assert run("tracelore examples")[0] == 0
    assert run("tracelore mine examples/monday.log -o rules.lore")[0] == 0
    table = prose(PAGES[0]).split("## Six jobs")[1].split("##")[0]
    commands = re.findall("`([^`]*)`", table.replace("\\|", "|").replace("tail -f", "tail"))
    assert len(commands) >= 6
    for command in commands:
        status, printed = run(command)
        assert status == ("tuesday" in command) and "Traceback" not in printed, printed


def test_python_examples_import_from_tracelore_what_it_exports():
    sources = [block.text for page in PAGES for block in blocks(page) if block.language == "python"]
    sources += [path.read_text("utf-8") for path in (ROOT / "examples").rglob("*.py")]
    imported = {
        (node.module, alias.name)
        for source in sources
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("tracelore")
        for alias in node.names
    }
    assert {module for module, name in imported if name in tracelore.__all__} == {"tracelore"}


@each_page
def test_lore_blocks_parse(page):
    for block in blocks(page):
        if block.language == "lore":
            parse_document("\n" * block.line + block.text, page.name).require_valid()


@each_page
def test_relative_links_lead_somewhere(page):
    broken = []
    for path, anchor in LINK.findall(re.sub("`[^`\n]*`", "", prose(page))):
        target = page.parent / unquote(path) if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}" if anchor else path)
    assert not broken


@pytest.mark.parametrize(
    ("shown", "printed", "alike"),
    [
        ("size 5 · 0.04 s\n", "size 5 · 1.20 s  \n", True),
        ("one two\nthree\n", "one\ntwo three\n", True),
        ("first\n...\nlast\n", "first\nsecond\nthird\nlast\n", True),
        ("size 5 · 0.04 s\n", "size 6 · 0.04 s\n", False),
        ("first\n", "first\nsecond\n", False),
        ("size 5\n...\n", "size 55\n", False),
        ("first\n...\nlast\n", "last\nfirst\n", False),
    ],
)
def test_the_comparison_forgives_only_timings_wrapping_and_gaps(shown, printed, alike):
    assert matches(shown, printed) == alike


def test_pipes_go_through_a_shell(checkout):
    command = "tracelore convert examples/door.lore | tracelore learn - --json"
    status, printed = run(command)
    assert status == 0 and '"minimal": true' in printed


def blocks(page):
    text = page.read_text("utf-8")
    for found in FENCE.finditer(text):
        yield Block(found[2], textwrap.dedent(found[3]), text.count("\n", 0, found.start(3)))


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def matches(shown, printed):
    def plain(text):
        return "".join(f"<{word}>" for word in TIMING.sub("TIME", text).split())

    pattern = ".*".join(re.escape(plain(part)) for part in WILDCARD.split(shown))
    return re.fullmatch(pattern, plain(printed)) is not None


def run(command):
    """The exit status, and both streams as a terminal would interleave them."""
    unquoted = re.sub(r"""'[^']*'|"[^"$]*\"""", "", command)
    if command.startswith("tracelore ") and not re.search(r"[|&;<>*$]", unquoted):
        return run_in_process(shlex.split(command, comments=True)[1:])
    done = subprocess.run(
        command,
        shell=True,
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1"},
    )
    return done.returncode, done.stdout


def run_in_process(arguments):
    screen = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True)
    with (
        contextlib.redirect_stdout(screen),
        contextlib.redirect_stderr(screen),
        pytest.raises(SystemExit) as ending,
    ):
        main(arguments)
    return ending.value.code, screen.buffer.getvalue().decode()
