"""Finding templates: which words of a log's messages are values.

As in Drain (He, Zhu, Zheng and Lyu, ICWS 2017), messages with as many tokens that differ in few
places share a template. But a rule about events is lost if "opened" and "closed" merge, so a place
becomes `<*>` only on evidence that it holds a value. All messages are seen first, so their order
does not matter.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from tracelore.traces.rawlogs.tokens import ANY, LEVEL, Tokens

_MANY = 4
"""So many different words in one place, all else being equal, are values."""
_MANY_AT_THE_START = 12
_QUOTES = ("'", '"')

_BEFORE_NAMES = frozenset(
    {"user", "username", "host", "node", "server", "client", "name", "named", "id", "account"}
    | {"customer", "tenant", "table", "queue", "topic"}
)
_BEFORE_VALUES = _BEFORE_NAMES | {"for", "from", "by", "as"}
_KEYS_OF_EVENTS = frozenset(
    {"event", "action", "activity", "op", "operation", "step", "stage", "phase", "type", "method"}
    | {"status", "state", "result", "outcome", "level", "msg", "message", "cmd", "command"}
)
_TELLS_WHAT_HAPPENED = re.compile(
    rf"(?i:{LEVEL}|[a-z]{{3,}}(?:ed|ing)|used|(?:in)?valid|unknown|not?|ok|on|off|up|down|in|out"
    r"|start|stop|begin|end|open|close|read|write|get|put|post|delete|create|update|send|receive"
    r"|(?:un)?lock|log(?:in|out|on|off)|(?:dis)?connect|commit|rollback|abort|cancel|retry|timeout"
    r"|success(?:ful(?:ly)?)?|fail(?:ure)?|complete|done|ready|sent|paid|lost|found|built|held)[.!]*"
    r"|\W+"
)
_CONSTANT = re.compile(r"[A-Z_]{3,}")


def find_templates(messages: Iterable[Tokens]) -> dict[Tokens, Tokens]:
    """Each message's template."""
    template_of = {message: message for message in messages}
    values: set[str] = set()
    while True:
        templates = set(template_of.values())
        announced = _merge_announced(templates, values)
        varied = _merge_varied({announced.get(template, template) for template in templates})
        merged = {template: varied[announced.get(template, template)] for template in templates}
        if set(merged.values()) == templates:
            return template_of
        template_of = {message: merged[old] for message, old in template_of.items()}
        for old, new in merged.items():
            values.update(word for word, token in zip(old, new, strict=True) if word != token)


def _merge_announced(templates: set[Tokens], values: set[str]) -> dict[Tokens, Tokens]:
    """Merge what differs only after `user`, `for` or `size=`, or in words known to be values."""
    alike: dict[Tokens, list[Tokens]] = defaultdict(list)
    for template in templates:
        blanked = (
            ANY
            if _is_announced(template, at)
            or (at > 1 and token in values and _may_be_value(template, at))
            else token
            for at, token in enumerate(template)
        )
        alike[tuple(blanked)].append(template)
    changes = {}
    for group in (group for group in alike.values() if len(group) > 1):
        places = [set(tokens) for tokens in zip(*group, strict=True)]
        merged = tuple(ANY if len(words) > 1 else min(words) for words in places)
        changes.update(dict.fromkeys(group, merged))
    return changes


def _merge_varied(templates: set[Tokens]) -> dict[Tokens, Tokens]:
    """Merge what differs in one place, where many words stand, or already a value."""
    current = {template: template for template in templates}
    by_length: dict[int, list[Tokens]] = defaultdict(list)
    for template in templates:
        by_length[len(template)].append(template)
    for length, group in by_length.items():
        for at in range(length if len(group) > 1 else 0):
            alike: dict[Tokens, list[Tokens]] = defaultdict(list)
            for original in group:
                template = current[original]
                if template[at] == ANY or _may_be_value(template, at):
                    alike[(*template[:at], ANY, *template[at + 1 :])].append(original)
            for merged, members in alike.items():
                if len(members) > 1 and _are_values({current[m][at] for m in members}, merged, at):
                    current.update(dict.fromkeys(members, merged))
    return current


def _are_values(words: set[str], template: Tokens, at: int) -> bool:
    constants = [
        i
        for i, token in enumerate(template)
        if token[0].isalpha() and not re.fullmatch(LEVEL, token)
    ]
    if not constants:
        return False
    if at < constants[0] or len(constants) == 1:
        return len(words) >= _MANY_AT_THE_START
    return ANY in words or len(words) >= _MANY


def _is_announced(template: Tokens, at: int) -> bool:
    if at == 0 or not _may_be_value(template, at):
        return False
    mark = template[at - 1]
    is_quoted = mark in _QUOTES and template[at + 1 : at + 2] == (mark,)
    return is_quoted or mark == "=" or _word_before(template, at) in _BEFORE_VALUES


def _may_be_value(template: Tokens, at: int) -> bool:
    token, before = template[at], _word_before(template, at)
    if template[at + 1 : at + 2] == ("=",) or _TELLS_WHAT_HAPPENED.fullmatch(token):
        return False
    if _CONSTANT.fullmatch(token):
        return before in _BEFORE_NAMES
    return before not in _KEYS_OF_EVENTS


def _word_before(template: Tokens, at: int) -> str:
    words = (t for t in reversed(template[max(at - 3, 0) : at]) if t not in ("=", ":", *_QUOTES))
    return next(words, "").casefold()
