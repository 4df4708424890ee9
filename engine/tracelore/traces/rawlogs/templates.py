"""Named templates: choosing names, the file that keeps them, and matching lines to them."""

from __future__ import annotations

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from tracelore.model.attribute import tidy
from tracelore.traces.rawlogs.tokens import ANY, LEVEL, Tokens, mask_digits, tokens_of
from tracelore.traces.text import Source

ANY_TEXT = "<...>"
_NAME_WORDS = 4
_FILLERS = frozenset(
    {"a", "an", "the", "of", "for", "from", "to", "by", "at", "with", "is", "was", "has", "and"}
)
_PREAMBLE = f"""\
# An event's name, and the log lines that it stands for. Rename events freely, and list several
# templates under one name to merge them. {ANY} is one word or value, and {ANY_TEXT} is any text.

[templates]
"""


@dataclass(frozen=True)
class Template:
    name: str
    text: str

    @cached_property
    def tokens(self) -> Tokens:
        return tokens_of(self.text)

    @cached_property
    def regex(self) -> re.Pattern[str] | None:
        """For a template that a user made say more than a masked message can."""
        if (
            ANY_TEXT not in self.text
            and mask_digits(self.text) == self.text
            and " /" not in self.text
        ):
            return None
        parts = re.split(r"(<\*>|<\.\.\.>|\s+)", re.sub(rf"^(?:{LEVEL}) ", "", self.text))
        gaps = {ANY: r"\S*?", ANY_TEXT: ".*?"}
        body = "".join(
            gaps.get(part) or (r"\s+" if part.isspace() else re.escape(part)) for part in parts
        )
        return re.compile(rf"(?<!\w){body}(?!\w)")


class Matcher:
    """Finds the template with the most fixed tokens that fits a message."""

    def __init__(self, templates: Iterable[Template]) -> None:
        self._by_gaps: dict[int, dict[tuple[bool, ...], dict[Tokens, Template]]] = defaultdict(dict)
        for template in sorted(templates, key=lambda template: template.tokens.count(ANY)):
            gaps = tuple(token == ANY for token in template.tokens)
            self._by_gaps[len(gaps)].setdefault(gaps, {}).setdefault(template.tokens, template)

    def match(self, tokens: Tokens) -> Template | None:
        for gaps, templates in self._by_gaps[len(tokens)].items():
            blanked = tuple(ANY if gap else t for gap, t in zip(gaps, tokens, strict=True))
            if blanked in templates:
                return templates[blanked]
        return None


def with_names(texts: Iterable[str], taken: Collection[str] = ()) -> list[Template]:
    """Name each template by its first words, and by what tells it from those that start alike."""
    words = {text: _words(text) for text in sorted(texts, key=lambda text: (len(text), text))}
    alike: dict[Tokens, list[str]] = defaultdict(list)
    for text, own in words.items():
        alike[own[:_NAME_WORDS]].append(text)
    used, templates = set(taken), []
    for start, group in alike.items():
        common = set.intersection(*(set(words[text] + _labels(text)) for text in group))
        for text in group:
            extra = [
                word for word in dict.fromkeys(words[text] + _labels(text)) if word not in common
            ]
            candidates = ["_".join([*start, *extra[:count]]) or "line" for count in (1, 2, 3)]
            name = next((name for name in candidates if name not in used), candidates[0])
            stem, number = name, 1
            while name in used:
                number += 1
                name = f"{stem}_{number}"
            used.add(name)
            templates.append(Template(name, text))
    return templates


def read_templates(path: str) -> list[Template]:
    source = Source(path)
    written = source.text()
    try:
        entries = tomllib.loads(written).get("templates")
    except tomllib.TOMLDecodeError as error:
        raise source.error(f'{error}; write each template as name = "text {ANY} text"') from error
    except (RecursionError, ValueError) as error:
        raise source.error("this TOML is nested too deeply, or has a huge number") from error
    if not isinstance(entries, dict):
        raise source.error("there is no [templates] section; --save-templates writes such a file")
    templates = []
    for name, entry in entries.items():
        for text in entry if isinstance(entry, list) else [entry]:
            if not isinstance(text, str) or not tidy(name):
                raise source.error(
                    f'"{name}" must be a name, for a text in quotes or a list of them'
                )
            templates.append(Template(tidy(name), tidy(text)))
    return templates


def templates_text(templates: Sequence[Template]) -> str:
    texts: dict[str, list[str]] = defaultdict(list)
    for template in templates:
        texts[template.name].append(template.text)
    lines = [_PREAMBLE]
    for name, own in sorted(texts.items()):
        key = name if re.fullmatch("[A-Za-z0-9_-]+", name) else _toml(name)
        lines.append(f"{key} = {_toml(own if own[1:] else own[0])}\n")
    return "".join(lines)


def _toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _words(text: str) -> Tokens:
    """The words of the message itself, without its level, source and keys."""
    message = re.sub(
        rf"^(?:(?:{LEVEL}) )?(?:[\w.$/-]+(?:\(\w+\))?\[<\*>\]:? |\w+(?:[.$]\w+)+:? )?", "", text
    )
    message = re.sub(r"^\w+\([\w:-]+\): (?=\w+ \w)", "", message)
    message = re.sub(r"[\w.]+=(?:<\*>)?|\[\w+: <\*>\]| (?:in|on) <\*>", " ", message)
    # Tomorrow's log may show this word to be a value, and the name should not change then.
    message = re.sub(r"(\w \w+) (?:for|by|from|as) (?:user )?\w+", r"\1", message)
    return tuple(word for word in _labels(message) if word not in _FILLERS) or _labels(text)


def _labels(text: str) -> Tokens:
    return tuple(re.findall(r"[^\W\d_]\w*", text.replace("'t ", "t ").casefold()))
