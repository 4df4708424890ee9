"""Learn temporal formulas, rules and HTN domains from traces, logs and plans.

Each name is imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tracelore.api import check as check
    from tracelore.api import classify as classify
    from tracelore.api import compare as compare
    from tracelore.api import explain as explain
    from tracelore.api import inspect as inspect
    from tracelore.api import learn as learn
    from tracelore.api import learn_htn as learn_htn
    from tracelore.api import load as load
    from tracelore.api import mine as mine
    from tracelore.deadline import Deadline as Deadline
    from tracelore.htn.result import HtnResult as HtnResult
    from tracelore.learning.classification.estimator import FormulaClassifier as FormulaClassifier
    from tracelore.learning.classification.result import ClassifyResult as ClassifyResult
    from tracelore.learning.learner import Learner as Learner
    from tracelore.learning.options import LearnOptions as LearnOptions
    from tracelore.learning.result import LearnResult as LearnResult
    from tracelore.learning.result import Outcome as Outcome
    from tracelore.logic.checking import CheckResult as CheckResult
    from tracelore.logic.explanation import Comparison as Comparison
    from tracelore.logic.explanation import Explanation as Explanation
    from tracelore.logic.monitor import Monitor as Monitor
    from tracelore.mining.miner import Miner as Miner
    from tracelore.mining.options import MineOptions as MineOptions
    from tracelore.mining.result import MineResult as MineResult
    from tracelore.mining.result import Rule as Rule
    from tracelore.model.log import Label as Label
    from tracelore.model.log import Log as Log
    from tracelore.model.log import Trace as Trace
    from tracelore.model.spec import Spec as Spec
    from tracelore.queries.caller import InputWarning as InputWarning
    from tracelore.views.saving import save as save
    from tracelore.views.saving import to_json as to_json
    from tracelore_grammar.formula import Formula as Formula
    from tracelore_grammar.parser import parse_formula as parse_formula
    from tracelore_grammar.source import InputError as InputError

    __version__: str

_EXPORTS = {
    "tracelore.api": "check classify compare explain inspect learn learn_htn load mine",
    "tracelore.deadline": "Deadline",
    "tracelore.views.saving": "save to_json",
    "tracelore.htn.result": "HtnResult",
    "tracelore.learning.classification.result": "ClassifyResult",
    "tracelore.learning.classification.estimator": "FormulaClassifier",
    "tracelore.learning.learner": "Learner",
    "tracelore.learning.options": "LearnOptions",
    "tracelore.learning.result": "LearnResult Outcome",
    "tracelore.logic.checking": "CheckResult",
    "tracelore.logic.explanation": "Comparison Explanation",
    "tracelore.logic.monitor": "Monitor",
    "tracelore.model.spec": "Spec",
    "tracelore.mining.miner": "Miner",
    "tracelore.mining.options": "MineOptions",
    "tracelore.mining.result": "MineResult Rule",
    "tracelore.model.log": "Label Log Trace",
    "tracelore.queries.caller": "InputWarning",
    "tracelore_grammar.formula": "Formula",
    "tracelore_grammar.parser": "parse_formula",
    "tracelore_grammar.source": "InputError",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

# Type checkers must not see this part, or they would accept any name.
if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__():
        return [*__all__, "__version__"]
