"""Options as the keywords of a Python function."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from tracelore.model.displayed import Displayed
from tracelore.model.log import Log
from tracelore.options import Options, describe
from tracelore.outputs import guarding
from tracelore.queries.caller import advising
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import did_you_mean

P = ParamSpec("P")
R = TypeVar("R")
O = TypeVar("O", bound=Options)  # noqa: E741


def takes(*groups: type[Options]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Limit a function's `**options` to these classes' fields, and list them in its help.

    The function runs under the guard on outputs, and its result remembers the files that it read.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        known = {n: p for n, p in signature.parameters.items() if p.kind is not p.VAR_KEYWORD}
        infos = [i for group in groups for i in describe(group).values() if i.field not in known]
        for info in infos:
            known[info.field] = inspect.Parameter(
                info.field, inspect.Parameter.KEYWORD_ONLY, default=info.default
            )

        @wraps(function)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
            for name in keywords:
                if name not in known:
                    remedy = did_you_mean(name, known) or f"; it takes {', '.join(known)}"
                    raise TypeError(f'{function.__name__}() has no keyword "{name}"{remedy}')
            with guarding(bool(keywords.get("force"))) as guard, advising():
                result = function(*arguments, **keywords)
            earlier = inputs_of([*arguments, *keywords.values()])
            object.__setattr__(result, "inputs", frozenset({*guard.inputs, *earlier}))
            return result

        listed = (f"{info.field}: {info.help}" for info in infos)
        checked.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *listed])
        checked.__signature__ = signature.replace(parameters=[*known.values()])  # type: ignore[attr-defined]
        return checked

    return decorate


def inputs_of(given: Iterable[Any]) -> Iterator[str]:
    """The files behind any logs and results among these, or in lists among these."""
    for item in given:
        if isinstance(item, Log):
            yield from (*item.inputs, *filter(None, set(item.sources)))
        elif isinstance(item, Displayed):
            yield from (*item.inputs, *inputs_of([getattr(item, "log", None)]))
        elif isinstance(item, list | tuple):
            yield from inputs_of(each for each in item if isinstance(each, Displayed))


def keywords_of(group: type[Options], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the keywords that belong to this class."""
    fields = (info.field for info in describe(group).values())
    return {name: _plain(keywords[name]) for name in fields if name in keywords}


def options_from(group: type[O], keywords: Mapping[str, Any]) -> O:
    return group(**keywords_of(group, keywords))


def _plain(value: Any) -> Any:
    """Options hold formulas and paths as text."""
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return str(value) if isinstance(value, Formula) else value
