"""Results as JSON documents and as files."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from tracelore.files import write_text
from tracelore.htn.result import HtnResult
from tracelore.learning.classification.result import ClassifyResult
from tracelore.learning.result import LearnResult
from tracelore.logic.checking import CheckResult
from tracelore.logic.explanation import Comparison, Explanation
from tracelore.mining.result import MineResult
from tracelore.model.displayed import PAGE_SUFFIXES, Displayed
from tracelore.model.log import Log
from tracelore.traces.given_specs import any_specs
from tracelore.traces.lore import write_spec
from tracelore.traces.plans.saving import save_domain
from tracelore.traces.rule_files import save_rules
from tracelore.traces.summary import summarize
from tracelore.views.json.check import check_json
from tracelore.views.json.classify import classified_json
from tracelore.views.json.explain import comparison_json, explanation_json
from tracelore.views.json.htn import htn_json
from tracelore.views.json.learn import learned_json
from tracelore.views.json.mine import mine_json
from tracelore.views.json.summary import summary_json
from tracelore.warning import warn_of
from tracelore_grammar.source import InputError, Place, Problem

_OWN_SUFFIXES: dict[type, tuple[str, ...]] = {
    LearnResult: (".lore",),
    ClassifyResult: (".lore",),
    MineResult: (".lore", ".decl"),
    HtnResult: (".hddl", ".lore"),
}


def to_json(result: Displayed) -> dict[str, Any]:
    """What `--json` prints. For a log, that of `inspect`."""
    match result:
        case Log():
            return summary_json(summarize(result))
        case LearnResult():
            return learned_json(result)
        case MineResult():
            return mine_json(result)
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


def save(result: Displayed, path: str | Path) -> None:
    """Write a result or a log in the form that the file's name asks for."""
    path = Path(path)
    match path.suffix.lower(), result:
        case suffix, _ if suffix in PAGE_SUFFIXES:
            write_text(path, result.page())
        case _, Log() as log:
            from tracelore.traces.writing import write_log

            warn_of(write_log(log, path), wrapped=False)
        case ".json", _:
            write_text(path, json.dumps(to_json(result), allow_nan=False) + "\n")
        case ".lore" | ".decl" | ".hddl", _ if _is_partial(result):
            message = "this was not written, since the result was cut short or leaves plans out"
            raise InputError.at(Place(str(path)), message)
        case ".lore" | ".decl", MineResult() as mined:
            if left := len(mined.rules) - len(save_rules(mined, path)):
                message = f"Declare cannot say {left:,} of the rules; a .lore file keeps them all"
                warn_of([Problem(message)], wrapped=False)
        case ".lore", LearnResult() | ClassifyResult() as learned:
            write_text(path, "".join(f"{write_spec(spec)}\n" for spec in any_specs(learned).specs))
        case ".lore" | ".hddl", HtnResult() as model:
            save_domain(model.domain, path)
        case _:
            endings = ", ".join([*_OWN_SUFFIXES.get(type(result), ()), ".json"])
            message = f"a {type(result).__name__} is saved as {endings} or .html; name it so"
            raise InputError.at(Place(str(path)), message)


def _is_partial(result: Displayed) -> bool:
    """Such a result must not replace a good file."""
    if isinstance(result, HtnResult):
        return not (result.consistent and result.final)
    return isinstance(result, MineResult) and not result.complete
