"""A web server's access log, where the path and the status are the event and no mere values."""

from __future__ import annotations

import re
from functools import lru_cache

_REQUEST = re.compile(r'\]? "([A-Z]+) (?:\w+://[^/ ]*)?(/[^\s?#;]*)\S* HTTP/[\d.]+" (\d{3})\b')
_FILE = re.compile(r".+\.(?!php|html?|aspx?|jsp|cgi)([a-z][a-z\d]{1,4})")
_ID = re.compile(r"(?!v\d+$|[a-z]{2,}\d$).*[\d%@]")
_MOST_SEGMENTS = 4
_ROUTES_KEPT = 1 << 16


def request_name(line: str, after_stamp: int) -> str | None:
    """`"GET /cart/17?x=1 HTTP/1.1" 200` is `get_cart_id_200`: one word, which never merges."""
    found = _REQUEST.match(line, after_stamp)
    return f"{found[1]}_{_route(found[2].lower())}_{found[3]}".lower() if found else None


@lru_cache(_ROUTES_KEPT)
def _route(path: str) -> str:
    segments = list(filter(None, path.split("/")))[:_MOST_SEGMENTS]
    return "_".join(re.findall(r"[^\W_]+", " ".join(map(_kind, segments)))) or "root"


def _kind(segment: str) -> str:
    if file := _FILE.fullmatch(segment):
        return file[1]
    return "id" if _ID.match(segment) else segment
