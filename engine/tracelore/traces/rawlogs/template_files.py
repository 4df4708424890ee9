"""The TOML file that `--save-templates` writes and `--templates` reads."""

from __future__ import annotations

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable

from tracelore.model.attribute import tidy
from tracelore.traces.rawlogs import version1
from tracelore.traces.rawlogs.templates import ANY_TEXT, SEARCHED, VERSION_1, Template
from tracelore.traces.rawlogs.words import ANY, VALUE
from tracelore.traces.text import Source

VERSION = 2
_PREAMBLE = f"""\
# An event's name, and the log lines that it stands for. Rename events freely, and list several
# templates under one name to merge them. {VALUE} is a value, {ANY} any one word or value, and
# {ANY_TEXT} any text. <#user> also makes the value the attribute "user".
version = {VERSION}

[templates]
"""


def read_templates(path: str) -> list[Template]:
    source = Source(path)
    written = source.text()
    try:
        content = tomllib.loads(written)
    except tomllib.TOMLDecodeError as error:
        raise source.error(f'{error}; write each template as name = "text {ANY} text"') from error
    except (RecursionError, ValueError) as error:
        raise source.error("this TOML is nested too deeply, or has a huge number") from error
    entries, version = content.get("templates"), content.get("version", 1)
    if not isinstance(entries, dict):
        raise source.error("there is no [templates] section; --save-templates writes such a file")
    if version not in (1, VERSION):
        raise source.error(f"this file is of version {version!r}; upgrade Tracelore to read it")
    templates = []
    for name, entry in entries.items():
        for text in entry if isinstance(entry, list) else [entry]:
            if not isinstance(text, str) or not tidy(name):
                raise source.error(
                    f'"{name}" must be a name, for a text in quotes or a list of them'
                )
            text = (
                tidy(text)
                if version == VERSION
                else _upgraded(version1.without_secrets(tidy(text)))
            )
            templates.append(Template(tidy(name), text))
    return templates


def templates_text(templates: Iterable[Template]) -> str:
    texts: dict[str, list[str]] = defaultdict(list)
    for template in templates:
        texts[template.name].append(template.text)
    lines = [_PREAMBLE]
    for name, own in sorted(texts.items()):
        key = name if re.fullmatch("[A-Za-z0-9_-]+", name) else _toml(name)
        lines.append(f"{key} = {_toml(own if own[1:] else own[0])}\n")
    return "".join(lines)


def _upgraded(text: str) -> str:
    if ANY_TEXT in text or VALUE[:2] in text:
        return text
    is_request = re.fullmatch(r"[a-z]+_\w+_\d{3}", text)
    return (SEARCHED if version1.has_values(text) and not is_request else VERSION_1) + text


def _toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
