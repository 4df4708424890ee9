"""What a file holds, told from its first bytes, so that an output replaces only its own kind."""

from __future__ import annotations

import re
import zlib
from contextlib import suppress
from enum import StrEnum

HEAD_BYTES = 1 << 22
"""Far more than a person writes, so a spec at the end of their traces is seen."""


class Kind(StrEnum):
    """Each value fits in "this file holds ..."."""

    PAGE = "a report page"
    JUNIT = "JUnit results"
    RESULT = "a result as JSON"
    PICTURE = "an automaton"
    XES = "an XES log"
    PARQUET = "a Parquet table"
    JSON = "JSON data"
    MARKUP = "HTML or XML"
    TEMPLATES = "templates"
    ASSERTIONS = "SystemVerilog"
    HDDL = "an HDDL domain"
    PLANS = "plans"
    DECLARE = "a Declare model"
    QUESTIONS = "questions"
    TRACES_AND_SPECS = "traces and specs"
    TRACES = "traces"
    DOMAIN = "a planning domain"
    RULES = "mined rules"
    FORMULA = "a single formula"
    CLASSIFIER = "a classifier"
    SPECS = "written specs"
    TABLE = "a table"
    LOG = "a log"
    WAVEFORM = "a waveform"
    OTHER = "other data"
    TEXT = "plain text"
    SENTENCE = "one line of text"


_TRACE = r"^[-+?@]"
_SPEC = r"^spec\b"
# The first kind whose signs are all found. Ours come before the wider kinds that they belong to.
_SIGNS: list[tuple[Kind, *tuple[str, ...]]] = [
    (Kind.PAGE, r"\A<!doctype html>", "tracelore-report"),
    (Kind.JUNIT, r"\A(?:<\?xml.*?>)?\s*<testsuites?\b"),
    (Kind.PICTURE, r'\A(?:<svg [^>]*"tracelore"|digraph (?:dfa|alternating) |flowchart |HOA: )'),
    (Kind.XES, r"\A\s*<", r"<(?:\w+:)?log\b"),
    (Kind.MARKUP, r"\A\s*<[?!\w]"),
    (Kind.PARQUET, r"\APAR1"),
    (Kind.RESULT, r'\A\{"(?:traces|formula|classes|consistent)": .*\n?\Z'),
    (Kind.PICTURE, r'\A\{\n  "propositions": '),
    (Kind.JSON, r'\A[\s\[]*\{\s*"[^"]*"\s*:'),
    (Kind.OTHER, "\0"),
    (Kind.WAVEFORM, r"\$enddefinitions\b"),
    (Kind.TEMPLATES, r"^\[templates\]"),
    (Kind.ASSERTIONS, r"^endmodule\b|^\s*(?:\w+: )?assert property\b"),
    (Kind.HDDL, r"(?i)^\s*\(define\s+\(domain\b"),
    (Kind.PLANS, r"(?i)^\s*\(define\b|^plan\b.*:|\A(?:;.*\n)*(?:\([\w -]+\)\s*\n){2}"),
    (Kind.DECLARE, r"^activity \S|^[A-Z][\w -]*\[.*\] *\|"),
    (Kind.TRACES, r"\A[01,;]*\n(?:[01,;]+\n)*---$|^--$"),
    (Kind.TABLE, r"\A(?!read \w+=|event \S+: \")[^\s#+?@{(-][^\n,;\t{(]*[,;\t][^ \n]"),
    (Kind.QUESTIONS, r'^(?:learn|mine|classify|htn|pattern|use ")(?: |$|(?<="))'),
    (Kind.TRACES_AND_SPECS, _TRACE, _SPEC),
    (Kind.TRACES, _TRACE),
    (Kind.RULES, r"\A# Mined from "),
    (Kind.DOMAIN, r"^(?:task|action|method) \S.*:"),
    (Kind.FORMULA, r"\A(?:(?:read|event|   ) .*\n)*spec (?!@|\S+: ).*\n?\Z"),
    (Kind.CLASSIFIER, r"^spec @", r"\A(?![\s\S]*^(?:spec [^@]|#))"),
    (Kind.SPECS, _SPEC),
    (Kind.LOG, r"\d:\d\d:\d\d|\A\d{4}-\d\d-\d\d"),
]


def kind_of(data: bytes, *, by_lines: bool = False) -> Kind | None:
    """None if there is nothing in it to lose. `by_lines` tells a sentence from other text."""
    head = data[:HEAD_BYTES]
    if head.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            head = zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES)
    text = head.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    # How a .lore file says to read logs tells nothing of its kind.
    text = (
        re.sub(r'^(?:read [\w-]+=.*|event .*: ".*(?:\n    ".*)*)\n+', "", text, flags=re.M) or text
    )
    if not text.strip():
        return None
    found = (kind for kind, *signs in _SIGNS if all(re.search(s, text, re.M) for s in signs))
    return next(found, Kind.SENTENCE if by_lines and "\n" not in text.strip() else Kind.TEXT)
