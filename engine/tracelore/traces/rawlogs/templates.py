"""Named templates, and finding the one that a line fits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from tracelore.traces.rawlogs import version1
from tracelore.traces.rawlogs.messages import tokens_of, with_tokens
from tracelore.traces.rawlogs.words import ANY, LEVEL, VALUE, Tokens, is_evident

ANY_TEXT = "<...>"
SEARCHED, VERSION_1 = "<search> ", "<v1> "
"""Before a template: it is searched for in the line, or comes from a file of version 1."""

_MASK = re.compile(r"<([*#])([\w,.-]*)>")
_PUNCTUATION = "=,;:|()[]{}\"'<>"
_LEVEL = re.compile(rf"^(?:(?:{LEVEL}) )+")


@dataclass(frozen=True)
class Template:
    name: str
    text: str
    """A mask may name the attributes that its values go to, as `<#user>` or `<#host,port>`."""

    @cached_property
    def shown(self) -> str:
        return _MASK.sub(ANY, self.text.removeprefix(SEARCHED).removeprefix(VERSION_1))

    @cached_property
    def tokens(self) -> Tokens:
        return tokens_of(_MASK.sub(r"<\1>", self.text))

    @cached_property
    def fields(self) -> dict[tuple[int, int], str]:
        """By the token's place and the value's place within it."""
        masks = ((at, _MASK.fullmatch(token)) for at, token in enumerate(tokens_of(self.text)))
        return {
            (at, part): name
            for at, mask in masks
            for part, name in enumerate(mask[2].split(",") if mask else ())
            if name
        }

    @property
    def is_searched(self) -> bool:
        return ANY_TEXT in self.text or self.text.startswith(SEARCHED)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        """To search for the template in a line."""
        parts = re.split(r"(<\*>|<\.\.\.>|\s+)", _LEVEL.sub("", self.shown))
        gaps = {ANY: r"\S*?", ANY_TEXT: ".*?"}
        body = "".join(gaps.get(p) or (r"\s+" if p.isspace() else re.escape(p)) for p in parts)
        return re.compile(rf"(?<!\w){body}(?!\w)")

    def with_fields(self, fields: Mapping[tuple[int, int], str]) -> Template:
        tokens = list(self.tokens)
        for at in {at for at, _ in fields}:
            parts = range(max(part for own, part in fields if own == at) + 1)
            tokens[at] = f"{tokens[at][:2]}{','.join(fields.get((at, p), '') for p in parts)}>"
        return Template(self.name, with_tokens(self.text, tuple(tokens)))


@dataclass
class _Node:
    branches: dict[str, _Node] = field(default_factory=dict)
    template: Template | None = None


class Matcher:
    """The answer depends on the line and the set of templates alone, and not on their order."""

    def __init__(self, templates: Iterable[Template] = ()) -> None:
        self._root = _Node()
        self.searched: list[Template] = []
        self.version_1: Matcher | None = None
        for template in templates:
            self.add(template)

    def add(self, template: Template) -> None:
        if template.is_searched:
            self.searched.append(template)
        elif template.text.startswith(VERSION_1):
            self.version_1 = self.version_1 or Matcher()
            self.version_1._insert(version1.tokens_of(template.shown), template)
        else:
            self._insert(template.tokens, template)

    def _insert(self, tokens: Tokens, template: Template) -> None:
        node = self._root
        for token in tokens:
            node = node.branches.setdefault(token, _Node())
        node.template = node.template or template

    def match(self, tokens: Tokens) -> Template | None:
        """Of those that fit, the one with the most fixed tokens."""
        nodes = [self._root]
        for at in range(len(tokens)):
            nodes = [child for node in nodes for child in _children(node, tokens, at)]
            if not nodes:
                return None
        return min((node.template for node in nodes if node.template), key=_width, default=None)


def _children(node: _Node, tokens: Tokens, at: int) -> Iterator[_Node]:
    token, branches = tokens[at], node.branches
    if token in branches:
        yield branches[token]
    if VALUE in branches and token != VALUE and is_evident(tokens, at):
        yield branches[VALUE]
    if ANY in branches and token not in (ANY, *_PUNCTUATION):
        yield branches[ANY]


def _width(template: Template) -> tuple[int, int, Tokens]:
    tokens = template.tokens
    return tokens.count(ANY) + tokens.count(VALUE), tokens.count(ANY), tokens
