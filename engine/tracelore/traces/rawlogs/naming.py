"""The name of a template's event. It follows from all its words, and from nothing else."""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Iterator

from tracelore.traces.rawlogs.words import (
    ANY,
    FILLERS,
    LEVEL,
    PREPOSITIONS,
    QUOTES,
    VALUE,
    Tokens,
    is_announced,
    label_before,
    may_be_value,
)

# Of a longer name only the start is kept, with any bad news, and a checksum stands for the rest.
_LONGEST, _KEPT = 48, 38
_MASKS = (ANY, VALUE)
_NOISE = frozenset({"in", "on", "port", "len", "length", "size", "time", "took", "pid", "id"})
_BAD_NEWS = re.compile(r"fail\w*|error|cannot|denied|refused|rejected|timeout|invalid")
_SEVERITY = LEVEL.split("|")


def names_for(templates: Iterable[Tokens], taken: Collection[str] = ()) -> dict[Tokens, str]:
    """Templates with the same words differ in a level, a key or a name, which is then added.

    The plainest keeps the bare name, so it is the rare variant that gets a longer one.
    """
    used, names = set(taken), {}
    holders: dict[str, Tokens] = {}
    bare = {template: _bare_name(template) for template in sorted(templates, key=_plainness)}
    for template, name in bare.items():
        if name not in used:
            used.add(name)
            holders[name], names[template] = template, name
    for template, stem in bare.items():
        if template not in names:
            shared = {*stem.split("_"), *FILLERS, *_labels(" ".join(holders.get(stem, ())))}
            own = (word for word in _labels(" ".join(template)) if word not in shared)
            extra = list(dict.fromkeys(own))[:: 1 if stem in holders else -1]
            choices = ["_".join([stem, *extra[:count]]) for count in (1, 2)]
            name = next((name for name in choices if name not in used), "")
            names[template] = name or f"{stem}_{_checksum(template)}"
            used.add(names[template])
    return names


def _plainness(template: Tokens) -> tuple[int, int, int, Tokens]:
    severity = _SEVERITY.index(template[0]) if template[0] in _SEVERITY else 0
    masks = sum(token in _MASKS for token in template)
    return max(severity, _SEVERITY.index("INFO")), len(template), -masks, template


def _bare_name(template: Tokens) -> str:
    words = [word for token in _telling(template) for word in _labels(token)]
    words = [word for word in words if word not in FILLERS] or _labels(" ".join(template))
    if words[1:] and words[0].isdigit():  # a status that comes first
        words = [*words[1:], words[0]]
    name = "_".join(words) or "line"
    if len(name) > (_LONGEST if words[4:] else 2 * _LONGEST):
        start = name[:_KEPT].rpartition("_")[0] or name[:_KEPT]
        rest = name[len(start) :].split("_")
        news = [] if _BAD_NEWS.search(start) else list(filter(_BAD_NEWS.fullmatch, rest))
        name = "_".join([start, *(list(filter(str.isdigit, rest)) or news)[:1], _checksum(words)])
    return name if name[0].isidentifier() else f"code_{name}"


def _telling(template: Tokens) -> Iterator[str]:
    """Without the level, the module that speaks, the keys, and the names of people and things."""
    start = int(bool(re.fullmatch(LEVEL, template[0])) and len(template) > 1)
    module = re.match(r"\w+ \( [\w :-]+ \) : (?=\w+ \w)", " ".join(template[start:]))
    said = 0
    for at in range(start + (module[0].count(" ") if module else 0), len(template)):
        token, following = template[at], template[at + 1 :]
        if token in _MASKS or not (token[0].isalnum() or len(token) > 1 or not token.isascii()):
            continue
        is_key = following[:1] == ("=",) or following[:2] == ('"', ":")
        value = next((t for t in following[:4] if t not in ("=", ":", *QUOTES)), "")
        if is_key and value not in ("true", "false", "yes", "no"):
            continue
        if (
            label_before(template, at)[0] in ("level", "lvl", "severity")
            and token.upper() in _SEVERITY
        ):
            continue
        if token.casefold() in _NOISE and value in _MASKS and said:
            continue
        if following[:3] in ((":", VALUE, "]"),) and template[at - 1] == "[":
            continue
        if said and is_announced(template, at) and may_be_value(template, at):
            continue
        if token == "user" and said > 1 and label_before(template, at)[0] in PREPOSITIONS:
            continue
        said += token.casefold() not in FILLERS
        yield token


def _labels(text: str) -> list[str]:
    """Words in any script. A symbol such as a check mark goes by its name."""
    spelt = (
        character
        if f"_{character}".isidentifier()
        else f" {unicodedata.name(character, '')} ".lower().replace("-", " ")
        if unicodedata.category(character) == "So"
        else " "
        for character in re.sub(r"^-(?=\d)", "minus", text.replace("'t", "t").casefold())
    )
    return [word for part in "".join(spelt).split() if (word := part.strip("_"))]


def _checksum(words: Iterable[str]) -> str:
    return f"{zlib.crc32(' '.join(words).encode()) % 16**5:05x}"
