"""The key to a page: each term, operator and mark that it uses."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from html import unescape
from importlib.resources import files

from tracelore.views.outline import Facts, Section

_KEY = tomllib.loads(files("tracelore.views.pages").joinpath("key.toml").read_text("utf-8"))


def key_to(body: str) -> Section:
    """`body` is the page's markup."""
    words = re.sub("<[^>]*>", " ", body)
    terms = {
        term: meaning for term, (sign, meaning) in _KEY["terms"].items() if re.search(sign, words)
    }
    used = {sign for formula in set(re.findall("<code>([^<]*)", body)) for sign in _signs(formula)}
    operators = {
        sign.replace("[", "[...]"): said for sign, said in _KEY["operators"].items() if sign in used
    }
    return Section("Key", [Facts(terms), Facts(operators)], "key")


def _signs(formula: str) -> Iterator[str]:
    yield from re.findall(r'"(?:[^"\\]|\\.)*"|<?->|\w+|\S', unescape(formula))
