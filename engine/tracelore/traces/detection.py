"""Which format a file is in."""

from __future__ import annotations

import re

from tracelore.traces.options import Format, ReadOptions
from tracelore.traces.text import Source

BY_SUFFIX: dict[str, Format] = {
    ".lore": "lore",
    ".trace": "trace",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".xes": "xes",
    ".jsonocel": "ocel",
    ".xmlocel": "ocel",
    ".log": "log",
    ".words": "words",
    ".texada": "texada",
    ".vcd": "wave",
    ".fst": "wave",
    ".plan": "plan",
    ".pddl": "plan",
    ".hddl": "plan",
}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_JSON_SIGNS: dict[Format, str] = {
    "bolt": r'"(?:positive_traces|negative_traces|atomic_propositions)"\s*:',
    "ocel": r'\A\s*\{(?=[\s\S]*"(?:events|objects|eventTypes|objectTypes)"\s*:\s*\[)'
    r'(?=[\s\S]*"(?:eventTypes|objectTypes|objectId)"\s*:)(?![^\n]*\}\n\{)',
    "otlp": r'"(?:resourceSpans|resource_spans|scopeSpans|instrumentationLibrarySpans)"\s*:'
    r'|\A\s*\{\s*"resource_?(?i:metrics|logs)"\s*:',
    "zipkin": r'\A\s*\[(?=[\s\S]*"traceId"\s*:)(?=[\s\S]*"id"\s*:)',
}
# Every sign has one of these keys, and one look for them all is ten times faster.
_JSON_HINT = re.compile(
    r'"(?:[pn]\w+_traces|atomic_|eventTypes|object|resource|scope|instr|traceId)'
)
_TEXT_SIGNS: dict[Format, str] = {
    "ocel": r"\A\s*<[\s\S]*<(?:\w+:)?(?:object|event)-types\b",
    "xes": r"\A\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?log\b)",
    "trace": r"\A\s*(?:[01](?: ?[,;] ?[01])*(?:::\d+)?\s*\n)*---"
    r"|\A[01](?:,[01])*(?:;[01](?:,[01])*){3}",
    "texada": r"^(?:--|\.\.) *$",
    "lore": r"\A(?:\s*#.*\n)*\s*(?:[-+?] \S|@\S+ |(?:props|types) \S+,|use \"|(?:spec|plan) \S+:)",
}
_WAVEFORM = re.compile(rb"\s*\$(?:date|version|timescale|comment|scope|var)\b|\0{7}\x01\x49")
_UNREAD = {
    re.compile(
        r"SQLite format 3"
    ): "this is an SQLite database; export it as CSV, or as OCEL 2.0 JSON or XML",
    re.compile(
        r'\s*(?:\{\s*"ocel:(?:global|events|objects)|<[\s\S]{0,300}<global scope="log")'
    ): "this is OCEL 1.0; convert it to OCEL 2.0, or export it as CSV",
}
_LINES_SEEN = 500
# With more words than this, names of events come again and again, as the words of prose do not.
_FEW_WORDS = 40
_EVENT_NAME = re.compile(r"\w(?:[\w.:+/()-]*[\w)])?")
# A time stamp, the time since booting, a level and a message, or a traced call.
_LOG_LINE = re.compile(
    r"\d:\d\d:\d\d|^\[ *\d+\.\d+\] |^\[?(?:DEBUG|INFO|WARN|WARNING|ERROR)\]?[ :].*\w \w"
    r"|\w\(.*\) += +-?[\d?]|^#(?:Fields|Software|Version):"
)
_LEVEL = re.compile(r"(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\s")


def format_of(source: Source, options: ReadOptions) -> Format:
    if source.first_bytes.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise source.error("this is a workbook or an archive; save it as CSV, or unpack it")
    if options.format:
        return options.format
    _refuse_by_name(source)
    if _WAVEFORM.match(source.first_bytes):
        return "wave"
    if source.first_bytes.startswith(b"PAR1"):
        return "parquet"
    known = BY_SUFFIX.get(source.suffix)
    if known not in (None, "log"):
        return known
    if source.suffix in _JSON_SUFFIXES or _is_json(source.head):
        return (_JSON_HINT.search(source.head) and _first_sign(_JSON_SIGNS, source.head)) or "jsonl"
    if source.suffix == ".decl":
        raise source.error("a Declare model holds no traces; give it to check with --spec")
    return known or _text_format(source, options)


def _refuse_by_name(source: Source) -> None:
    for sign, message in _UNREAD.items():
        if sign.match(source.head):
            raise source.error(message)


def _is_json(head: str) -> bool:
    """A program's JSON lines may have a banner and warnings among them."""
    if "{" not in head:
        return False
    lines = [line for line in head.split("\n")[:_LINES_SEEN] if line[:1].strip()]
    records = sum(bool(re.fullmatch(r'\{\s*"[^"]*"\s*:.*\}\s*', line)) for line in lines)
    opens = re.match(r'\s*(?:\[\s*)*\{\s*"[^"]*"\s*:', head)
    return bool(opens) or (records > 1 and 2 * records >= len(lines))


def _first_sign(signs: dict[Format, str], head: str) -> Format | None:
    return next((name for name, sign in signs.items() if re.search(sign, head, re.M)), None)


def _text_format(source: Source, options: ReadOptions) -> Format:
    from tracelore.traces.formats.dialect import has_header
    from tracelore.traces.plans.plan_files import is_plan_file, looks_like_plan

    signed = _first_sign(_TEXT_SIGNS, source.head)
    has_rows = (
        options.case or options.event or options.gap or options.templates or options.unstamped
    )
    if signed and (signed in ("xes", "ocel") or not has_rows):
        return signed
    if not has_rows and (is_plan_file(source.path) or looks_like_plan(source.head)):
        return "plan"
    if has_header(source.head, options):
        return "csv"
    lines = [line.strip() for line in source.head.split("\n")[:_LINES_SEEN] if line[:1].strip()]
    if has_rows or 2 * sum(bool(_LOG_LINE.search(line)) for line in lines) > len(lines):
        return "log"
    if lines[1:] and not any(" " in line for line in lines):
        raise source.error(
            "cannot tell the format: give --format words for a trace a line, --format texada for "
            "an event a line, or --format csv for a table"
        )
    if source.suffix not in ("", ".txt") or not _are_words(lines):
        raise source.error(
            "this text is in no format that Tracelore knows; give --format log for a raw log, "
            "--format csv for a table, or --format words for a trace a line"
        )
    return "words"


def _are_words(lines: list[str]) -> bool:
    """Whether they are plainly names of events, and not prose, code or messages."""
    words = [word for line in lines for word in re.sub(r"^[^\s,]+,", "", line).split()]
    numbers = sum(map(str.isdecimal, words))
    recur = len(words) < _FEW_WORDS or 2 * len(set(words)) < len(words)
    has_levels = 2 * sum(bool(_LEVEL.match(line)) for line in lines) > len(lines)
    are_names = all(map(_EVENT_NAME.fullmatch, set(words))) and numbers in (0, len(words))
    return are_names and recur and not has_levels
