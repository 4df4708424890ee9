"""Flags that name inputs take every file that follows them, as a shell's glob gives several."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import Any

from typer.core import TyperOption

from tracelore_cli.converting import SparingCommand
from tracelore_grammar.source import InputError

_LIST_FLAGS = ("--negative", "--test")


class CommandWithInputLists(SparingCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [p for p in self.params if isinstance(p, TyperOption) and not p.is_flag]
        words = spread_lists(args, {flag for option in options for flag in option.opts})
        _refuse_repeats(words, options)
        return super().parse_args(ctx, words)


def _refuse_repeats(words: Sequence[str], options: Sequence[TyperOption]) -> None:
    """The parser would keep only the last value of a flag that takes one."""
    by_flag = {flag: option for option in options for flag in option.opts}
    values: dict[str | None, str] = {}
    rest = iter(words)
    for word in takewhile("--".__ne__, rest):
        flag, _, value = word.partition("=") if word[:2] == "--" else (word[:2], "", word[2:])
        if option := by_flag.get(flag):
            value = next(rest, "") if word == flag else value
            if not option.multiple and (earlier := values.setdefault(option.name, value)) != value:
                raise InputError.because(
                    f"{flag} takes one value, and was given both {earlier} and {value}; choose one"
                )


def spread_lists(words: Sequence[str], valued: Collection[str]) -> list[str]:
    """`a --negative b c` becomes `a --negative b --negative c`. `valued` flags take a value."""
    owners: dict[int, str] = {}
    owner, has_input, is_value = "", False, False
    for at, word in enumerate(words):
        if is_value:
            is_value = False
        elif word == "--":
            has_input = True
            break
        elif word.startswith("-") and word != "-":
            flag = word.partition("=")[0]
            owner, is_value = flag if flag in _LIST_FLAGS else "", word in valued
        elif owner:
            owners[at] = owner
        else:
            has_input = True
    if has_input:
        return [f"{owners[at]}={word}" if at in owners else word for at, word in enumerate(words)]
    if len(owners) > 1:
        flag = owners[max(owners)]
        raise InputError.because(
            f"cannot tell which files belong to {flag}; put the other inputs before it"
        )
    return list(words)
