"""A message as tokens, with `VALUE` for each number, id, address, path and quotation.

Masks keep the text's length, so that every value's place in the shape is known at the end.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tracelore.traces.rawlogs.masking import ATOM
from tracelore.traces.rawlogs.outcomes import Kept, Request, kept_places, read_call
from tracelore.traces.rawlogs.shapes import Shape, Span
from tracelore.traces.rawlogs.words import (
    NAMING_KEY,
    OUTCOME_KEY,
    UNSPACED,
    VALUE,
    Tokens,
    tells,
)

LONGEST = 2000
Part = tuple[Span, ...]
"""One value, or a list of like ones."""

# A masked value is one of these or an atom, and then `_REST`. `_UNIT` follows one.
_MASKED, _SECRET, _KEPT, _REST, _UNIT = "\x07\x08\x0e\x0f\x10"
_V = "[\x01-\x08]\x0f*+"
_A = "\x01-\x08\x0f"
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_LETTER = rf"(?!{UNSPACED.pattern})[^\W\d]"
_VALUES = re.compile(
    r"\b[a-z]{2,10}://?[^\s\"'\]),;]+|\b[a-z]{2,10}:\x06[^\s\"'\]),;]*"  # addresses
    rf"|{ATOM}(?:[?\\][^\s\"']*)+"  # the rest of one
    r"|(?<![\w\x01-\x08])(?:[A-Za-z]:[\\\x04\x05]|~?\.{0,3}/)[^\s\"'\]),;|]*"  # paths
    r"|(?<![\w.-])[\w.-]++(?:/[\w.-]+){2,}"
    r"|(?<![\w.-])(?:[\w-]++\.)+(?:com|net|org|edu|gov|io|local|internal"
    r"|[a-z]{2}(?<!ok)(?<!up)(?<!in)(?<!on)"
    r"|txt|log|csv|json|xml|html|pdf|png|jpg|zip|exe|dll|jar|tmp|conf|yaml)\b(?![.\w(])"
    rf"|(?:(?:\b[0-9a-fA-F]{{2,4}}|{ATOM})::?){{3,}}(?:[0-9a-fA-F]{{2,4}}\b|{ATOM})"
    rf"|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:{ATOM} )?{_MONTH}(?= +{ATOM})|\b{_MONTH}(?= +{ATOM})"
    r"|<(?:none|null|nil|search|\.\.\.|[*#][\w,.-]*)>"
    rf"|(?<!\w)(?:{_LETTER})++{ATOM}(?:{_LETTER})*|{ATOM}(?:{_LETTER})+"  # `müller12`
)
# A name with a qualifier and then a version, as `perl:all 5.36`.
_QUALIFIED = re.compile(
    r"(?<!\S)(?P<name>[\w.+\x04\x05-]+):(?:\x04|all|any|noarch)(?= \(?[\x01-\x05<]|\.?$)"
)
_QUOTED = re.compile(r"""(?<![\w\x01-\x08])(?:"([^"]*)"|'([^']*)'(?!\w)|`([^`]*)`)(?!:)""")
_LABEL_BEFORE = re.compile(r"""([\w.-]+)["']?\s?[=:]?\s?$""")
_PAIR = re.compile(
    rf"""(?<![\w.?&/{_A}-])([A-Za-z_][\w.-]*+)(?:=|(?<=\w)":\s?)"""
    r"""(?:"([^"]*)"|([^\s,;|&()\[\]{}"]+))"""
)
_UNITS = re.compile(
    rf"({_V})( ?(?:[KMGT]i?B|B|bytes?|[mun]s|secs?|min)\b(?!=)(?: \({_V} ?[KMGT]i?B\))?)"
)
_WORD = r"""[^\s=,;:|()\[\]{}"'<>，。：；（）！？、【】\x01-\x10]+(?:'[a-z]{1,2}\b)?"""
_ONE = rf"{_V}\x10*+\.?"
_TOKEN = re.compile(
    rf"(?P<kept>\x0e\x0f*\.?)|(?P<run><?{_ONE}(?:[ :,;*-]*<?{_ONE})*)"
    rf"|(?P<empty>(?<=\w=)(?=$| +[\w.]+=)|(?<= \()(?=\)))|{_WORD}|\S"
)
_ITEM = re.compile(_V)
_TEMPLATE_TOKEN = re.compile(rf"<[*#][\w,.-]*>|{_WORD}|\S")
_LISTED_FORM = re.compile(r"[A-Za-z]+[_-](?=-?[\da-f]+$)|[\da-f-]{32,}$")
_TIME = re.compile(r"\d\d?:\d\d\b|\d{4}-\d\d-\d\d(?:T|$|\s)")
_WORDS = re.compile(r"(?<![\w.=-])[^\W\d]{2,}+(?![\w.-]*(?:=|\":))")


@dataclass(frozen=True)
class Message:
    tokens: Tokens
    spaced: tuple[bool, ...]
    """Whether a space stands before each token."""
    parts: tuple[tuple[Part, ...], ...]
    """For each token, where its values are. A word is its own value."""
    kept: tuple[tuple[int, Kept], ...] = ()
    """Tokens that stand for a status code or a route, which only each line can tell."""
    request: Request | None = None

    def told(self, words: Sequence[str], level: str) -> Message:
        """With a line's level first, and its own word, or "" if it has none, at each kept place."""
        tokens, spaced, parts = list(self.tokens), self.spaced, self.parts
        for (at, _), word in zip(self.kept, words, strict=True):
            tokens[at] = word or VALUE
        if self.request and all(words[:2]):
            tokens, spaced, parts = (
                ["_".join([self.request.method, *words]).lower()],
                (True,),
                ((),),
            )
        if level or not tokens:
            return Message(
                (level or VALUE, *tokens),
                (True, True, *spaced[1:])[: len(tokens) + 1],
                ((), *parts),
            )
        return Message(tuple(tokens), spaced, parts)


def read_message(
    shape: Shape, start: int, secrets: Iterable[Span], hidden: Iterable[Span]
) -> Message:
    """Of the text from `start`, from which the message's spans count. `hidden` spans are values."""
    text = shape.text[start : start + LONGEST]
    if call := read_call(text):
        return Message(call.tokens, call.spaced, call.parts)
    kept, request = kept_places(text)
    text = _masked(text, [place.span for place in kept], _KEPT)
    text = _masked(text, hidden, _MASKED)
    text = _masked(text, _quotations(text), _MASKED)
    text = _masked(text, (span for key, span in pairs(text) if NAMING_KEY.fullmatch(key)), _MASKED)
    text = _masked(masked_values(text), secrets, _SECRET)
    tokens: list[str] = []
    spaced, parts = [], []
    token_at = {}
    for found in _TOKEN.finditer(text):
        token_at[found.start()] = len(tokens)
        tokens.append(VALUE if found.lastgroup else found[0])
        spaced.append(found.start() > 0 and text[found.start() - 1].isspace())
        if found.lastgroup == "run":
            parts.append(_parts(shape, start, text, found.span()))
        elif found.lastgroup == "empty":
            parts.append(())
        else:
            parts.append((((found.start(), found.start() + len(found[0].rstrip("."))),),))
    places = tuple((token_at[k.span[0]], k) for k in kept if text[k.span[0]] == _KEPT)
    whole = len(places) == len(kept)
    return Message(tuple(tokens), tuple(spaced), tuple(parts), places, request if whole else None)


def masked_values(text: str) -> str:
    """Masks what is a value by its look alone."""
    qualified = (found for found in _QUALIFIED.finditer(text) if not _is_outcome(found["name"]))
    text = _masked(text, [found.span() for found in qualified], _MASKED)
    text = _masked(text, [found.span() for found in _VALUES.finditer(text)], _MASKED)
    return _UNITS.sub(lambda found: found[1] + _UNIT * len(found[2]), text)


def pairs(text: str) -> Iterator[tuple[str, Span]]:
    """Each `key=value` and `"key": value`, with the value's place."""
    if "=" in text or '":' in text:
        for found in _PAIR.finditer(text):
            start, end = found.span(2 if found[2] is not None else 3)
            yield found[1], (start, end - bool(re.search(rf"{ATOM}\.$", found[3] or "")))


def tokens_of(template: str) -> Tokens:
    return tuple(_TEMPLATE_TOKEN.findall(template))


def text_of(tokens: Tokens, spaced: tuple[bool, ...]) -> str:
    """It reads back as the same tokens."""
    text = "".join(" " * space + token for space, token in zip(spaced, tokens, strict=True))
    return text.strip() if tokens_of(text) == tokens else " ".join(tokens)


def with_tokens(template: str, tokens: Tokens) -> str:
    replacements = iter(tokens)
    return _TEMPLATE_TOKEN.sub(lambda _: next(replacements), template)


def _is_outcome(word: str) -> bool:
    return word.isalpha() and tells(word)


def _masked(text: str, spans: Iterable[Span], mark: str) -> str:
    for start, end in list(spans):
        end = min(end, len(text))
        if start < end and (mark == _SECRET or _KEPT not in text[start:end]):
            text = f"{text[:start]}{mark.ljust(end - start, _REST)}{text[end:]}"
    return text


def _quotations(text: str) -> Iterator[Span]:
    """Quoted words are a value, unless they are the message, or are labelled as an outcome."""
    quoted = list(_QUOTED.finditer(text))
    if quoted and _WORDS.search(_QUOTED.sub("", text)):
        for found in quoted:
            label = _LABEL_BEFORE.search(text, max(found.start() - 40, 0), found.start())
            is_outcome = label and (OUTCOME_KEY.fullmatch(label[1]) or label[1] in ("to", "is"))
            if " " in found[0] and not is_outcome:
                yield found.start() + 1, found.end() - 1


def _parts(shape: Shape, start: int, text: str, run: Span) -> tuple[Part, ...]:
    """Ids of one form in a row are a list, as are numbers with commas between them."""
    parts: list[list[Span]] = []
    last_form, last_end = "", 0
    for item in _ITEM.finditer(text, *run):
        if item[0][0] == _SECRET or text[item.end() : item.end() + 1] == _UNIT:
            break  # neither a secret nor a measure names a thing
        actual = shape.actual((start + item.start(), start + item.end()))
        if _TIME.match(shape.actual((start + item.start(), start + run[1]))):
            break
        if actual.startswith("<"):  # as <none>
            parts.append([])
            continue
        found = _LISTED_FORM.match(actual)
        form = (
            "1" if actual.isdigit() else re.sub(r"^[\da-f-]{32,}", "id", found[0]) if found else ""
        )
        between = text[last_end : item.start()]
        if form and form == last_form and between in (",", ", ", *([" "] * (form != "1"))):
            parts[-1].append(item.span())
        else:
            parts.append([item.span()])
        last_form, last_end = form, item.end()
    return tuple(map(tuple, parts))
