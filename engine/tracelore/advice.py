"""Messages advise flags. This gives that advice in the form for where its reader is.

on the command line    give --ties merge or --wide
in a .lore file        give ties=merge or wide=true
in Python              give ties="merge" or wide=True
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from tracelore.options import OptionInfo, Options, describe
from tracelore_grammar.names import quote
from tracelore_grammar.source import Problem

# What is in quotes is the user's own text.
_FLAG = re.compile(
    r'"(?:[^"\\]|\\.)*"|(?<![\w-])--(?P<name>[a-z][a-z-]*)'
    r"""(?: (?P<value>'[^']*'|"[^"]*"|(?!--)[^\s;]*[^\s;,.:)]))?"""
)
# After a flag that takes any text, these go on with the sentence.
_NO_VALUE = re.compile(
    r"is|are|and|or|if|for|to|as|in|of|with|only|instead|has|does|can|(?:allow|ask|change|give|keep"
    r"|leave|limit|make|matche|mean|name|need|pick|say|take|tell|write)s"
)


def respelled(text: str, groups: Iterable[type[Options]], *, python: bool = False) -> str:
    """A flag that is none of these options, or that no file can set, stays a flag."""
    options = {name: info for group in groups for name, info in describe(group).items()}
    return _FLAG.sub(lambda flag: _setting(flag, options, python), text)


def reworded(problem: Problem, spelling: Callable[[str], str]) -> Problem:
    return replace(problem, message=spelling(problem.message))


def _setting(flag: re.Match[str], options: dict[str, OptionInfo], python: bool) -> str:
    name, word = flag["name"] or "", flag["value"] or ""
    info = options.get(name) or options.get(name.removeprefix("no-"))
    if info is None or not (python or info.in_files):
        return flag[0]
    setting = f"{info.field if python else info.name}="
    if _is_value(word, info):
        text = word[1:-1] if word[0] in "'\"" else word
        bare = (
            info.kind is not str
            or word.isupper()
            or (not python and re.fullmatch(r"[\w.-]+", text))
        )
        return setting + (text if bare else quote(text))
    switch = str(name == info.name) if info.kind is bool else ""
    return f"{setting}{switch if python else switch.lower()} {word}".rstrip()


def _is_value(word: str, info: OptionInfo) -> bool:
    if not word or info.kind is bool:
        return False
    if info.choices or info.kind is not str:
        return word in info.choices or word.isupper() or word[0].isdigit()
    return not _NO_VALUE.fullmatch(word)
