"""Values that tell what happened: status and exit codes, routes, and the results of calls."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from tracelore.model.attribute import Attribute
from tracelore.traces.rawlogs.masking import ATOM, CODED, INTEGER, NEGATIVE, NUMBER, PATH
from tracelore.traces.rawlogs.shapes import Span
from tracelore.traces.rawlogs.values import rewritten
from tracelore.traces.rawlogs.words import METHOD, VALUE, Tokens


class Telling(Enum):
    """Each but a route is a pattern for the values that count as codes."""

    ROUTE = ""
    HTTP = r"^[1-5]\d\d$"
    CODE = r"^-?\d{1,3}(?:/[A-Z]+)?$"  # a longer "code" may be a postal or a secret one
    ERROR = r"^-?\d{1,5}$|^0x[0-9a-fA-F]{1,8}$"


class Kept(NamedTuple):
    span: Span
    telling: Telling


class Request(NamedTuple):
    """A line of an access log. Its first two kept places are its route and its status."""

    method: str


class Call(NamedTuple):
    tokens: Tokens
    spaced: tuple[bool, ...]
    parts: tuple[tuple[tuple[Span, ...], ...], ...]


_REQUEST = re.compile(
    rf"""\b(?P<method>{METHOD}) +"?(?P<path>(?:https?:)?{PATH}[^\s"]*)(?P<version> {CODED})?"?"""
)
_MALFORMED_REQUEST = re.compile(rf'"[^"]*" ({INTEGER}) (?:{INTEGER}|-)(?: "|$)')
_NO_UNIT = (
    r"(?![ ]?(?:[mµun]?s|secs?|seconds?|min|[kKMG]?i?B|bytes?|rows?|times?)\b(?!=)|[:,][\x01-\x06])"
)
_STATUS_AFTER = re.compile(
    rf"(?:[\s|:,=>→(\[-]|\b(?:returned|responded|completed|with|got)\b)*+({INTEGER}){_NO_UNIT}"
)
_STATUS_BEFORE = re.compile(rf"(?:^|[|\s\[])({INTEGER})\]?(?: +|(?:\s*\|[^|]*){{2}}\|\s*)$")
_CODE_LABEL = (
    r"(?:exit|return|result|response|http|ret|status|antwort)?(?:status|code)|(?-i:[a-z]+(?:Status|Code))"
    r"|exit(?:ed)?(?: with)?|rc|ret(?:val)?|http|(?:responded|replied|answered)(?: with)?"
    r"|(?:by|with|on|got|caught|received) signal|failed with|got an?"
    r"|c[oó]digo|codice|estado|statut|stato|(?:sortie|salida|saída)"
    r"|код\w*(?: \w+)?|статус|코드|상태"
)
_ERROR_LABEL = r"errno|hresult|err(?:or)?(?:[ _.-]?(?:code|no|number))?|fehler(?:code)?"
_CODE = re.compile(
    rf"(?i)(?:(?<![^\W_])(?:(?P<error>{_ERROR_LABEL})|{_CODE_LABEL}"
    rf"|return(?:ed|s)?(?= {ATOM}(?! [a-z])))|[码碼]|状态|コード|ステータス)"
    rf"""["']?(?: is| was)? ?[=:：(]? ?["'\[]?"""
    rf"""(?P<code>[{INTEGER}{NEGATIVE}{NUMBER}{CODED}]){_NO_UNIT}"""
)
_NO_CODE = re.compile(r"(?i)(?:zip|post|area|country|bar|promo|product|item|op|en|de)[ _-]?code")
_CALL = re.compile(
    r"(?P<name>[A-Za-z_][\w.]*)\((?P<arguments>.*)\) += +(?P<result>[^\s<]+)"
    r"(?: (?P<error>E[A-Z_\x04]+)\b)?"
)
_NOTICE = re.compile(r"--- (SIG\w+|stopped by \w+) .*---$")
_FIRST_NUMBERS = re.compile(rf"({INTEGER})|\[({INTEGER}), ({INTEGER})\]")
_FIRST_THING = re.compile(rf"""({CODED})|[^",]*(?:, )?"({PATH})\"""")
_FILE = re.compile(r".+\.(?!php|html?|aspx?|jsp|cgi)([a-z][a-z\d]{1,4})")
_ID = re.compile(r"(?!v\d+$|[a-z]{2,}\d$).*[\d%@]")
_MOST_SEGMENTS = 4


def kept_places(text: str) -> tuple[list[Kept], Request | None]:
    """The places in a message's shape whose values belong to the event's name."""
    codes = list(_codes(text))
    request = _REQUEST.search(text)
    if not request:
        if malformed := _MALFORMED_REQUEST.match(text):
            return [Kept(malformed.span(1), Telling.HTTP)], None
        return codes, None
    after = _STATUS_AFTER.match(text, request.end())
    status = after or _STATUS_BEFORE.search(text, 0, request.start())
    if not (status or codes or request["version"]):
        return codes, None
    kept = [Kept(request.span("path"), Telling.ROUTE)]
    if status:
        kept.append(Kept(status.span(1), Telling.HTTP))
    rest = re.sub(r'"[^"]*"', "", text[after.end() :]) if after else ""
    if after and not re.search(r"[^\W\d]", text[: request.start()] + rest.replace("ms", "")):
        return kept, Request(request["method"])
    if after and text[: request.start()].strip() == '"':
        return kept, Request(request["method"])
    return [*kept, *(code for code in codes if code.span not in (k.span for k in kept))], None


def told_words(values: Attribute, telling: Telling) -> Attribute:
    """The word that each value puts in its event's name, if any."""
    if telling is not Telling.ROUTE:
        return rewritten(values, f"({telling.value})|^.+$", "${1}").distinct().map(str)
    # This much is done at polars' speed, after which few paths differ.
    paths = rewritten(
        rewritten(values, r"[?#;].*", ""), r"/(?:[^/v.][^/.]*\d[^/.]*\d|\d)[^/.]*", "/0"
    )
    return paths.distinct().map(_route)


def _route(address: str) -> str:
    """`/cart/17` is `cart_id`, and a static file goes by its extension."""
    segments = list(filter(None, re.sub(r"^\w+://[^/]*", "", address.lower()).split("/")))
    kinds = (
        file[1] if (file := _FILE.fullmatch(part)) else "id" if _ID.match(part) else part
        for part in segments[:_MOST_SEGMENTS]
    )
    return "_".join(re.findall(r"[^\W_]+", " ".join(kinds))) or "root"


def read_call(text: str) -> Call | None:
    """`close(3) = -1 EBADF (...)`, as tracers write: the call and its failure name the event."""
    start = len(text) - len(text.lstrip())
    if notice := _NOTICE.match(text, start):
        words = tuple(notice[1].split())
        return Call(words, (True,) * len(words), ((),) * len(words))
    found = _CALL.match(text, start)
    if not found:
        return None
    result: list[tuple[str, tuple[tuple[Span, ...], ...]]]
    if found["result"] == NEGATIVE or found["error"]:
        result = [("failed", ()), *[(found["error"], ())] * (found["error"] or "").isalpha()]
    elif found["result"].isalpha() and found["result"] != "NULL":
        result = [(found["result"], ())]
    else:
        result = [(VALUE, ((found.span("result"),),) * (found["result"] in (INTEGER, CODED)))]
    arguments = _arguments(text, *found.span("arguments"))
    tokens = [(found["name"], ()), ("(", ()), (VALUE, arguments), (")", ()), ("=", ()), *result]
    spaced = tuple(at > 3 for at in range(len(tokens)))
    return Call(tuple(token for token, _ in tokens), spaced, tuple(part for _, part in tokens))


def _codes(text: str) -> Iterator[Kept]:
    for found in _CODE.finditer(text):
        if not _NO_CODE.search(text, max(found.start() - 10, 0), found.end()):
            yield Kept(found.span("code"), Telling.ERROR if found["error"] else Telling.CODE)


def _arguments(text: str, at: int, end: int) -> tuple[tuple[Span, ...], ...]:
    """The number that a call acts on, or the two that it makes; then its first path or address."""
    numbers = _FIRST_NUMBERS.match(text, at, end)
    thing = _FIRST_THING.match(text, at, end)
    return (
        tuple(numbers.span(n) for n in (1, 2, 3) if numbers[n]) if numbers else (),
        (thing.span(thing.lastindex or 0),) if thing else (),
    )
