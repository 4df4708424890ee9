"""Finding templates: which of the words that are left in a log's messages are values.

As in Drain (He, Zhu, Zheng and Lyu, ICWS 2017), messages with as many tokens that differ in few
places share a template. But a rule about events is lost if "healthy" and "corrupt" merge, in
whatever language, so a place is masked only on evidence that it holds a value. All messages are
seen first, so their order does not matter.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from tracelore.traces.rawlogs.words import (
    ANY,
    LEVEL,
    UNSPACED,
    VALUE,
    Tokens,
    is_announced,
    is_evident,
    may_be_value,
)

# So many different words in one place, all else being equal, are values.
_NUMBERED = 4  # if each has a digit, as `eth0`; or if numbers and ids stand there too
_WITHIN = 12  # a program seldom has so many outcomes for one sentence
_AT_THE_END = 30  # but here it names the steps of a whole process, as in "order 7 shipped"


def find_templates(messages: Iterable[Tokens]) -> dict[Tokens, Tokens]:
    """Each message's template."""
    template_of = {message: message for message in messages}
    known, keys = set[str](), _keys_of_ids(template_of)
    if keys:
        template_of = {message: _after_keys(message, keys, VALUE) for message in template_of}
    while True:
        templates = set(template_of.values())
        announced = _merge_announced(templates, known)
        varied = _merge_varied({announced.get(template, template) for template in templates})
        merged = {template: varied[announced.get(template, template)] for template in templates}
        if set(merged.values()) == templates:
            wide = _with_wildcards(template_of)
            return {m: _after_keys(t, keys, ANY) for m, t in wide.items()} if keys else wide
        template_of = {message: merged[old] for message, old in template_of.items()}
        for old, new in merged.items():
            known.update(word for word, token in zip(old, new, strict=True) if word != token)


def _keys_of_ids(messages: Iterable[Tokens]) -> set[str]:
    """Keys whose values are ids of which some happen to have no digit, in whichever message."""
    words: dict[str, set[str]] = defaultdict(set)
    for message in messages:
        for at in range(2, len(message)) if "=" in message else ():
            if message[at - 1] == "=" and (message[at] == VALUE or may_be_value(message, at)):
                words[message[at - 2]].add(message[at])
    return {key for key, own in words.items() if VALUE in own and len(own) > _WITHIN}


def _after_keys(tokens: Tokens, keys: Collection[str], mask: str) -> Tokens:
    return tuple(
        mask
        if at > 1
        and tokens[at - 1] == "="
        and tokens[at - 2] in keys
        and (token == VALUE or may_be_value(tokens, at))
        else token
        for at, token in enumerate(tokens)
    )


def _merge_announced(templates: set[Tokens], values: set[str]) -> dict[Tokens, Tokens]:
    """Merge what differs only after `user` or `for`, or in words known to be values."""
    alike: dict[Tokens, list[Tokens]] = defaultdict(list)
    for template in templates:
        blanked = (
            VALUE
            if token != VALUE
            and ((at > 1 and token in values) or is_announced(template, at))
            and may_be_value(template, at)
            else token
            for at, token in enumerate(template)
        )
        alike[tuple(blanked)].append(template)
    changes = {}
    for blanks, group in alike.items():
        merged = tuple(
            VALUE
            if blanks[at] == VALUE
            and (len(set(words)) > 1 or (words[0] in values and is_announced(group[0], at)))
            else words[0]
            for at, words in enumerate(zip(*group, strict=True))
        )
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
                alike[(*template[:at], VALUE, *template[at + 1 :])].append(original)
            for merged, members in alike.items():
                if len(members) > 1:
                    values = _values_among({current[member] for member in members}, merged, at)
                    current.update({m: merged for m in members if current[m] in values})
    return current


def _values_among(rivals: set[Tokens], merged: Tokens, at: int) -> set[Tokens]:
    """Of templates that differ only at one place, those whose word there is a value."""
    constants = [
        place
        for place, token in enumerate(merged)
        if token[0].isalpha() and not re.fullmatch(LEVEL, token)
    ]
    is_pair = merged[at - 1 : at] == ("=",)
    words = [place for place in constants if merged[place + 1 : place + 2] != ("=",)]
    if not (words or is_pair):
        return set()
    open_ = {r for r in rivals if may_be_value(r, at) and not UNSPACED.search(r[at])}
    is_last = at > max(words, default=0) and not is_pair
    if merged in rivals:
        enough = _NUMBERED if words[1:] and not is_last else _WITHIN
    else:
        enough = _AT_THE_END if is_last else _WITHIN
    if len(open_) >= enough:
        return open_
    evident = {rival for rival in open_ if is_evident(rival, at)}
    numbered = {rival for rival in evident if any(map(str.isdigit, rival[at]))}
    return evident if merged in rivals else numbered if len(numbered) >= _NUMBERED else set()


def _with_wildcards(template_of: dict[Tokens, Tokens]) -> dict[Tokens, Tokens]:
    """A place where plain words stood takes any word. The others take only values."""
    open_places: dict[Tokens, set[int]] = defaultdict(set)
    for message, template in template_of.items():
        for at, (word, token) in enumerate(zip(message, template, strict=True)):
            if word != token and not is_evident(message, at):
                open_places[template].add(at)
    widened = {
        template: tuple(ANY if at in places else token for at, token in enumerate(template))
        for template, places in open_places.items()
    }
    return {message: widened.get(template, template) for message, template in template_of.items()}
