"""Raw text logs: an entry is a line and its continuation lines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tracelore.model.regexes import compile_regex
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.rawlogs.requests import request_name
from tracelore.traces.rawlogs.stamps import as_time, find_stamp, is_newest_first
from tracelore.traces.rawlogs.tokens import ANY, LEVEL, mask_digits, message_of
from tracelore.traces.tables.table import Roles, Table
from tracelore.traces.text import Source
from tracelore.wording import counted
from tracelore_grammar.names import normalize

# No key of a log line can be spelt like these.
CASE, EVENT, TIME, MESSAGE = "<case>", "<event>", "<time>", "<message>"
LINE = "line"

_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|\x00")
_PAIR = re.compile(r"""(?<![\w.?&/-])([A-Za-z_][\w.-]*+)=("[^"]*"|[^\s,;|&()\[\]{}]+)""")
_LEVEL = re.compile(rf"\b(?:{LEVEL})\b")
_MOST_KEYS = 64
_LONGEST_MESSAGE = 2000
_BLOCK_BYTES = 1 << 20


@dataclass(slots=True)
class _Entry:
    line: int
    lines: list[str]
    stamp: re.Match[str] | None


def read(source: Source, options: ReadOptions) -> Table:
    reader = _Reader(source, options)
    table = Table.of_records(source.name, reader.records())
    keyless, unnamed = reader.left_out[CASE], reader.left_out[EVENT]
    if not len(table) and (keyless or unnamed):
        flag = "--event" if unnamed else f"--case '{options.case[0]}'"
        raise source.error(f"no line matches {flag}; mend the regular expression")
    for count, fate in [
        (keyless, "with no case left out"),
        (unnamed, "that no --event matches left out"),
        (reader.left_out[TIME], "before the first time stamp left out"),
    ]:
        if count:
            table.note(f"{counted(count, 'line')} {fate}")
    if not options.case and not options.gap:
        table.note("the file is one trace; split it with --case REGEX or --gap DURATION")
    roles = Roles((CASE,) if reader.case else (), (EVENT,), by_regex=True)
    table = replace(table, roles=roles, in_order=True)
    if TIME in table.columns and is_newest_first(table, table.columns[TIME]):
        table.note("the newest entry comes first, so the file was read from its end")
        return table.take(np.arange(len(table))[::-1])
    return table


def with_times(table: Table) -> Table:
    """Parsing the stamps is put off until something needs them."""
    if TIME not in table.columns or table.roles is None:
        return table
    columns = {**table.columns, TIME: table.columns[TIME].map(as_time)}
    return replace(table, columns=columns, roles=replace(table.roles, time=(TIME,)))


class _Reader:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.options = source, options
        if options.case[1:]:
            raise source.error("a raw log takes one --case; join the regular expressions")
        self.case = _case_regex(options.case[0]) if set(options.case) - {"", NONE} else None
        self.rules = [_event_rule(rule) for rule in options.event]
        self.left_out: Counter[str] = Counter()
        self._keys: set[str] = set()
        self._message_of = cache(message_of)

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        for entry in self._entries():
            text = "\n".join(entry.lines)
            cells = self._attributes(text)
            case = self.case.search(text) if self.case else None
            if self.case and not (case and (key := _group(case, "case").strip())):
                self.left_out[CASE] += 1
                continue
            if case:
                cells.pop(self.options.case[0].rstrip("=:"), None)
                cells |= _named_groups(case) | {CASE: key}
            if not self.rules:
                cells[MESSAGE] = self._message(entry, case)
            elif not self._name_by_rule(text, cells):
                self.left_out[EVENT] += 1
                continue
            if entry.stamp:
                cells[TIME] = entry.stamp[0]
            yield entry.line, cells

    def _entries(self) -> Iterator[_Entry]:
        sample = [
            line
            for line in _COLOURS.sub("", self.source.head).split("\n")[:500]
            if line[:1].strip()
        ]
        is_stamped = 4 * sum(map(bool, map(find_stamp, sample))) > len(sample)
        entry = None
        for number, line in enumerate(_lines(self.source), 1):
            if not line.strip():
                continue
            stamp = find_stamp(line) if is_stamped else None
            is_indented = line[0] in " \t" and not (stamp and stamp.start() < 3)
            continues = is_indented or (is_stamped and not stamp)
            if entry and continues:
                entry.lines.append(line)
            elif is_stamped and not stamp:
                self.left_out[TIME] += 1
            else:
                if entry:
                    yield entry
                entry = _Entry(number, [line], stamp)
        if entry:
            yield entry

    def _attributes(self, text: str) -> dict[str, str]:
        cells = {}
        if "=" in text:
            for key, value in _PAIR.findall(text):
                if key in self._keys or len(self._keys) < _MOST_KEYS:
                    self._keys.add(key)
                    cells[key] = value.strip('"')
        if level := _LEVEL.search(text):
            cells.setdefault("level", level[0])
        if self.options.prop or self.options.templates:
            cells[LINE] = text
        return cells

    def _message(self, entry: _Entry, case: re.Match[str] | None) -> str:
        line, stamp = entry.lines[0][:_LONGEST_MESSAGE], entry.stamp
        start, end = stamp.span() if stamp else (0, 0)
        if (
            case
            and (span := case.span(_group_index(case, "case")))[0] >= end
            and span[1] <= len(line)
        ):
            line = f"{line[: span[0]]}0{line[span[1] :]}"
        if stamp and (request := request_name(line, end)):
            return request
        before = line[:start].rstrip("[")
        # Words before the stamp are a header, unless the stamp is in the midst of the message.
        kept = (
            before
            if before.count(" ") > 1 and not any(map(str.isdigit, before))
            else " ".join(_LEVEL.findall(before))
        )
        text = f"{kept} {line[end:].lstrip(']')}"
        return self._message_of(mask_digits(text), is_syslog=bool(stamp) and not before) or ANY

    def _name_by_rule(self, text: str, cells: dict[str, str]) -> bool:
        for name, regex in self.rules:
            if found := regex.search(text):
                cells |= _named_groups(found) | {EVENT: name or _group(found, "event")}
                return True
        return False


def _lines(source: Source) -> Iterator[str]:
    pending = ""
    # Servers log whatever bytes they are sent, so those that are not text are spelt out.
    for block in source.text_blocks(_BLOCK_BYTES, errors="backslashreplace"):
        *lines, pending = (pending + block).split("\n")
        if lines:
            yield from normalize(_COLOURS.sub("", "\n".join(lines))).split("\n")
    yield normalize(_COLOURS.sub("", pending))


def _case_regex(text: str) -> re.Pattern[str]:
    """A bare key, as `job` or `job=`, stands for the value after it."""
    if re.fullmatch(r"[\w-]+[=:]?", text):
        return re.compile(rf"""\b{text.rstrip("=:")}["']?[=: ] ?["']?([\w@./-]*\w)""")
    return compile_regex(text, "case")


def _event_rule(text: str) -> tuple[str, re.Pattern[str]]:
    """`NAME=REGEX`, or a regex whose group `event`, first group or match is the name."""
    named = None if "<event>" in text else re.fullmatch(r"([\w -]+)=(.+)", text, re.S)
    return (
        (named[1].strip(), compile_regex(named[2], "event"))
        if named
        else ("", compile_regex(text, "event"))
    )


def _group_index(found: re.Match[str], name: str) -> int:
    """The group of that name, else the first that matched, else the whole match."""
    if name in found.re.groupindex:
        return found.re.groupindex[name]
    return next((i for i, text in enumerate(found.groups(), 1) if text is not None), 0)


def _group(found: re.Match[str], name: str) -> str:
    return found[_group_index(found, name)] or ""


def _named_groups(found: re.Match[str]) -> dict[str, str]:
    return {k: v for k, v in found.groupdict().items() if v and k not in ("case", "event")}
