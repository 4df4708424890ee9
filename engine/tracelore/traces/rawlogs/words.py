"""What a word's look, or the label before it, says: that it is a value, or tells an outcome.

The lists only ever give evidence. A word that is on none of them, in whatever language, stays.
"""

from __future__ import annotations

import re
from functools import lru_cache

Tokens = tuple[str, ...]

ANY = "<*>"
"""In a template: any one word or value."""
VALUE = "<#>"
"""A value, by its look or its label. It never stands for a word that may tell an outcome."""

LEVEL = r"TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|CRITICAL|FATAL"
METHOD = "GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|CONNECT|TRACE|PROPFIND"
QUOTES = ("'", '"', "`")
FILLERS = frozenset(
    {"a", "an", "the", "of", "for", "from", "to", "by", "at", "with", "is", "was", "has", "and"}
)
PREPOSITIONS = frozenset(
    {"of", "for", "from", "to", "by", "at", "with", "on", "in", "as", "into", "via", "over"}
)
UNSPACED = re.compile("[\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
"""Scripts in which one token is a whole phrase."""

NAMING_KEY = re.compile(
    r"(?i:(?:\w*[_.-])?(?:r?user(?:_?name)?|login|logname|owner|author|account|customer|tenant"
    r"|r?host(?:name)?|node|pod|container|server|service|svc|app|component|logger|caller|module"
    r"|thread|stream|zone|region|env|file|path|url|email|ip|addr|id|uu?id|guid|pid"
    r"|client|req|session|trace|span|txn|conn|job))|\w+I[dD]"
)
"""What follows `user=` names something, whatever it looks like."""
OUTCOME_KEY = re.compile(
    r"(?i)(?:\w*[_.-])?(?:event|action|activity|op|operation|step|stage|phase|type|method|status"
    r"|state|result|outcome|level|msg|message|cmd|command|err|error|reason|cause|health|verdict)"
)
_PEOPLE = frozenset({"user", "username", "account", "customer", "tenant"})
_THINGS = frozenset({"host", "node", "server", "client", "table", "queue", "topic", "database"})
_NAME_LABELS = frozenset({"name", "named", "id", "user", "username", "host", "tag"})
_BEFORE_PEOPLE = PREPOSITIONS | {"invalid", "illegal", "unknown", "new"}
# "waiting for lock" and "waiting for approval" are two events.
_BEFORE_PURPOSES = re.compile(r"wait\w*|mark\w*|ready|eligible|due|scheduled|queued|failed")
_TELLS = re.compile(
    rf"(?i:{LEVEL}|[a-z]{{3,}}(?:ed|ing)|used|(?:in|un)?(?:valid|known|active|available|healthy"
    r"|reachable)|not?|ok|on|off|up|down|in|out|true|false|yes|good|bad|stale|corrupt|broken|dead"
    r"|start|stop|begin|end|open|close|read|write|get|put|post|delete|create|update|send|receive"
    r"|(?:un)?lock|log(?:in|out|on|off)|(?:dis)?connect|commit|rollback|abort|cancel|retry|timeout"
    r"|success(?:ful(?:ly)?)?|fail(?:ure)?|complete|done|ready|sent|paid|lost|found|built|held"
    rf"|online|offline|idle|busy|full|empty|(?:{METHOD})_\w+_\d{{3}})[.!]*|[\W\d]+"
)
_CONSTANT = re.compile(r"[A-Z_]{3,}\.?")
_ID_LIKE = re.compile(r"[a-f]{5,}|[\w-]+(?:\.[\w-]+)+")
_NOT_LABELS = frozenset({"=", ":", "#", "：", *QUOTES})


@lru_cache(1 << 16)
def tells(word: str) -> bool:
    """Whether it evidently says what happened."""
    return bool(_TELLS.fullmatch(word))


def is_constant(word: str) -> bool:
    """As `RUNNING` is."""
    return bool(_CONSTANT.fullmatch(word))


def label_before(tokens: Tokens, at: int) -> tuple[str, int]:
    """The word before a place, past any `=`, `:` or quote, and its own place."""
    for before in range(at - 1, max(at - 4, 0) - 1, -1):
        if tokens[before] not in _NOT_LABELS:
            return tokens[before], before
    return "", 0


def may_be_value(tokens: Tokens, at: int) -> bool:
    word = tokens[at]
    following, label = tokens[at + 1 : at + 2], label_before(tokens, at)[0]
    # "by jared" ends as a verb does, where none can stand.
    is_name = label in ("by", "for", "from") and word.endswith("ed") and is_announced(tokens, at)
    if (tells(word) and not is_name) or following == ("=",) or (following == ("(",) and not at):
        return False
    if re.fullmatch(METHOD, label):  # a route
        return False
    if is_constant(word):
        return label.casefold() in _NAME_LABELS
    return not OUTCOME_KEY.fullmatch(label)


def is_announced(tokens: Tokens, at: int) -> bool:
    """Whether the words around a place say that a name stands there, as in `for alice`."""
    if not at:
        return False
    mark, following = tokens[at - 1], "".join(tokens[at + 1 : at + 2])
    label, label_at = label_before(tokens, at)
    label, earlier = label.casefold(), tokens[label_at - 1].casefold() if label_at else ""
    if "=" in tokens[label_at:at] or ":" in tokens[label_at:at]:
        return label in _NAME_LABELS or label in _PEOPLE or label in _THINGS
    if mark in QUOTES and following == mark:
        return label not in ("to", "is", "was", "as", "now", "from")
    if label in _PEOPLE:
        return earlier in _BEFORE_PEOPLE or following.endswith("ed") or following == "from"
    if following[:1].isalpha() and following not in PREPOSITIONS and not tells(following):
        return False
    if label == "for":
        return not _BEFORE_PURPOSES.fullmatch(earlier)
    if label in ("by", "from"):
        return earlier != "caused" and (label, following) != ("from", "to")
    return label == "named" or (label in _THINGS and earlier in PREPOSITIONS)


def is_evident(tokens: Tokens, at: int) -> bool:
    """Whether `VALUE` stands for this word."""
    word = tokens[at]
    looks_so = any(map(str.isdigit, word)) and word[0].isalpha()
    return may_be_value(tokens, at) and (
        is_announced(tokens, at) or looks_so or bool(_ID_LIKE.fullmatch(word))
    )
