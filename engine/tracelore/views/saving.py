"""Results as JSON documents and as files."""

from __future__ import annotations

import gc
import json
from pathlib import Path
from typing import Any

from tracelore.htn.result import HtnResult
from tracelore.learning.classification.result import ClassifyResult
from tracelore.learning.result import LearnResult
from tracelore.logic.checking import CheckResult
from tracelore.logic.explanation import Comparison, Explanation
from tracelore.mining.result import MineResult
from tracelore.model.displayed import PAGE_SUFFIXES, Displayed
from tracelore.model.log import Log
from tracelore.outputs import guarding, write_output
from tracelore.queries.caller import advising, caller
from tracelore.queries.keywords import inputs_of
from tracelore.queries.saving import save_domain, save_learned, save_mined
from tracelore.traces.summary import summarize
from tracelore.views.json.check import check_json
from tracelore.views.json.classify import classified_json
from tracelore.views.json.explain import comparison_json, explanation_json
from tracelore.views.json.htn import htn_json
from tracelore.views.json.learn import learned_json
from tracelore.views.json.mine import mine_json
from tracelore.views.json.summary import summary_json
from tracelore.views.json.text import pieces
from tracelore_grammar.source import InputError, Place

_OWN_SUFFIXES: dict[type, tuple[str, ...]] = {
    LearnResult: (".lore",),
    ClassifyResult: (".lore",),
    MineResult: (".lore", ".decl", ".sv"),
    HtnResult: (".hddl", ".lore"),
}


def to_json(result: Displayed, *, exceptions: bool = False) -> dict[str, Any]:
    """What `--json` prints. For a log, that of `inspect`; `exceptions` is for mined rules."""
    text, was_collecting = _json_text(result, exceptions), gc.isenabled()
    # Looking for cycles among millions of violations would take longer than making them.
    gc.disable()
    try:
        return dict(json.loads(text))
    finally:
        if was_collecting:
            gc.enable()


def _json_text(result: Displayed, exceptions: bool = False) -> str:
    return "".join(pieces(_document(result, exceptions)))


def _document(result: Displayed, exceptions: bool) -> dict[str, Any]:
    match result:
        case Log():
            return summary_json(summarize(result))
        case LearnResult():
            return learned_json(result)
        case MineResult():
            return mine_json(result, exceptions=exceptions)
        case CheckResult():
            return check_json(result)
        case ClassifyResult():
            return classified_json(result)
        case Explanation():
            return explanation_json(result)
        case Comparison():
            return comparison_json(result)
        case HtnResult():
            return htn_json(result)
    raise TypeError(f"a {type(result).__name__} is neither a result nor a log")


def save(result: Displayed, path: str | Path, *, force: bool = False) -> None:
    """Write a result or a log in the form that the file's name asks for.

    It never replaces a file that the result was read from, and one of another kind only by `force`.
    """
    with guarding(force) as guard, advising():
        guard.protect(inputs_of([result]))
        _write(result, Path(path))


def _write(result: Displayed, path: Path) -> None:
    match path.suffix.lower(), result:
        case suffix, _ if suffix in PAGE_SUFFIXES:
            write_output(path, result.page())
        case _, Log() as log:
            from tracelore.traces.writing import write_log

            caller().tell(write_log(log, path))
        case ".json", _:
            write_output(path, _json_text(result) + "\n")
        case ".lore" | ".decl" | ".sv", MineResult() as mined:
            save_mined(mined, path)
        case ".lore", LearnResult() | ClassifyResult() as learned:
            save_learned(learned, path)
        case ".lore" | ".hddl", HtnResult() as model:
            save_domain(model, path)
        case _:
            endings = ", ".join([*_OWN_SUFFIXES.get(type(result), ()), ".json"])
            message = f"a {type(result).__name__} is saved as {endings} or .html; name it so"
            raise InputError.at(Place(str(path)), message)
