"""Entries that were written in pieces, on lines that need not be neighbours.

    10:00:01 stdout P INFO response         7 wait4(-1, <unfinished ...>
    10:00:01 stdout F  sent                 7 <... wait4 resumed>0) = 8

The whole entry takes the line of its last piece, and the others become blank.
"""

from __future__ import annotations

import re
from copy import copy

_SIGNS = re.compile(rb" std(?:out|err) [PF] |\) += -?\d|<unfinished \.\.\.>| resumed>")
_GLANCE = 1 << 14  # bytes
_MAY_BE_PIECE = re.compile(rb"\.\.\.>|<\.\.\. | std| attached")
_STREAMED = re.compile(rb"(\S+ (stdout|stderr) )([PF]) ?(.*)")
_PROCESS = rb"((?:\[pid +(\d+)\]|(\d+)(?= ))?[\d:. ]*)"
_UNFINISHED = re.compile(_PROCESS + rb"(\w+)(\(.*?) ?<unfinished \.\.\.>$")
# On a terminal, a tracer's own notice lands in the middle of a call.
_INTERRUPTED = re.compile(rb"(.*\w\(.*?)[a-z]trace: Process \d+ attached$")
_RESUMED = re.compile(_PROCESS + rb"<\.\.\. (\w+) resumed> ?(.*)")


class Pieces:
    """Holds the first pieces until their last comes, in this block of lines or a later one."""

    def __init__(self) -> None:
        self._held: dict[tuple[bytes, ...], tuple[bytes, list[bytes], int]] = {}
        self._is_needed, self._broken = False, b""
        self._wholes: dict[bytes, bytes] = {}

    @property
    def unfinished(self) -> int:
        return len(self._held) + bool(self._broken)

    def copy(self) -> Pieces:
        other = copy(self)
        other._held = dict(self._held)
        return other

    def joined(self, data: bytes, *, is_last: bool = True, repeated: int = 0) -> bytes:
        """The first `repeated` lines were in the data of the call before."""
        self._is_needed = self._is_needed or bool(_SIGNS.search(data, 0, _GLANCE))
        if not self._is_needed:
            return data
        lines = data.split(b"\n")
        earlier, self._wholes = self._wholes, {}
        for at, line in enumerate(lines):
            if (self._broken and line) or _MAY_BE_PIECE.search(line):
                is_repeated = at < repeated
                lines[at] = earlier.get(line, line) if is_repeated else self._whole(line, lines, at)
                if not is_last:
                    self._wholes[line] = lines[at]
        if is_last:
            for text, own, at in self._held.values():
                own[at] = text if _STREAMED.match(text) else text + b") = ?"
            self._held.clear()
        return b"\n".join(lines)

    def _whole(self, line: bytes, lines: list[bytes], at: int) -> bytes:
        if found := _INTERRUPTED.match(line := self._broken + line):
            self._broken = found[1]
            return b""
        self._broken = b""
        if found := _STREAMED.match(line):
            held = self._held.pop((found[2],), None)
            text = held[0] + found[4] if held else b"%sF %s" % (found[1], found[4])
            if found[3] == b"F":
                return text
            self._held[found[2],] = text, lines, at
            return b""
        if found := _UNFINISHED.match(line):
            key = (found[2] or found[3] or b"", found[4])
            if lost := self._held.get(key):
                lost[1][lost[2]] = lost[0] + b") = ?"
            self._held[key] = found[1] + found[4] + found[5], lines, at
            return b""
        if found := _RESUMED.match(line):
            process, call = found[2] or found[3] or b"", found[4]
            # A tracer names no process while there is only one.
            keys = (key for key in self._held if key[1:] == (call,) and not (process and key[0]))
            held = self._held.pop((process, call), None) or self._held.pop(next(keys, ()), None)
            start = held[0][held[0].index(b"(") :] if held else b"("
            return found[1] + call + start + found[5]
        return line
