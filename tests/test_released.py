"""A program that follows the manual of 0.1.0 keeps working. Its examples are kept as they were."""

import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest

HERE = Path(__file__).parent
_, *PARTS = re.split(r"# --- (\w+)\n", (HERE / "released_examples.txt").read_text("utf-8"))
EXAMPLES = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
HOMES = {
    "tracelore.learning.active.learner": "ActiveLearner",
    "tracelore.learning.active.loops": "learn_from",
    "tracelore.learning.active.options": "ActiveOptions",
    "tracelore.learning.classification.estimator": "FormulaClassifier",
    "tracelore.learning.classification.learner": "ClassLearner",
    "tracelore.logic.checking": "check why",
    "tracelore.logic.english": "english",
    "tracelore.logic.limits": "Undecided",
    "tracelore.logic.monitor": "Monitor",
    "tracelore.logic.reasoning": "equivalent implies witness",
    "tracelore.logic.sampling": "Sampler",
    "tracelore.traces.loading": "load",
    "tracelore.traces.options": "ReadOptions",
    "tracelore.traces.specs": "load_specs",
    "tracelore_grammar.parser": "parse_formula",
}


@pytest.mark.parametrize("module", HOMES)
def test_an_import_path_is_the_real_home_of_its_code(module):
    for name in HOMES[module].split():
        assert getattr(import_module(module), name).__module__ == module


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(HERE.parent / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    exec(compile(EXAMPLES[page], page, "exec"), {})
