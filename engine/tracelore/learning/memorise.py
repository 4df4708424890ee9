"""The answer of last resort: a decision tree over the traces' prefixes. It is large, and quick."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tracelore.learning.examples import Examples, Indices
from tracelore.model.log import Label
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op, prop

_Task = tuple[list[int], int]


def memorise(
    examples: Examples, members: Sequence[int], operators: frozenset[Op]
) -> Formula | None:
    """A formula that gets these examples right, unless it needs an operator that is not allowed.

    No two of them may have the same states.
    """
    log, members = examples.log, examples.telling_slices(np.array(members, np.intp))
    positive = (log.labels == Label.POSITIVE).tolist()
    words = {member: log.word(member).tolist() for member in members}
    results: list[Formula] = []
    # A task is to separate some traces from a step on. The rest of the stack assembles results.
    stack: list[_Task | Op | Formula] = [(list(members), 0)]
    while stack:
        item = stack.pop()
        if isinstance(item, Op):
            results.append(Formula(item, results.pop()))
        elif isinstance(item, Formula):
            results.append(_choice(item, results.pop(), results.pop()))
        elif len(labels := {positive[trace] for trace in item[0]}) < 2:
            results.append(FALSE if labels == {False} else TRUE)
        else:
            traces, step = item
            letters = {words[trace][step] for trace in traces}
            if len(letters) == 1:
                ends_well = any(positive[t] for t in traces if len(words[t]) == step + 1)
                longer = [trace for trace in traces if len(words[trace]) > step + 1]
                stack += [Op.WEAK_NEXT if ends_well else Op.NEXT, (longer, step + 1)]
                continue
            first, second = sorted(letters)[:2]
            tested = min(set(log.letters[first]) ^ set(log.letters[second]))
            having = {letter for letter in letters if tested in log.letters[letter]}
            stack.append(prop(log.propositions[tested]))
            for wanted in True, False:
                stack.append(([t for t in traces if (words[t][step] in having) == wanted], step))
    formula = examples.with_bounded(results[0])
    used = {node.op for node in formula.subformulas() if node.children}
    return formula if used <= operators else None


def patched(
    examples: Examples, formula: Formula, wrong: Indices, operators: frozenset[Op]
) -> Formula | None:
    """The formula with its mistakes memorised as exceptions. No examples may conflict."""
    mistaken = np.zeros(len(examples), np.bool_)
    mistaken[wrong] = True
    accepted = examples.positive != mistaken
    narrow = memorise(examples, np.flatnonzero(accepted).tolist(), operators)
    widen = memorise(examples, np.flatnonzero(mistaken | ~examples.positive).tolist(), operators)
    if narrow is None or widen is None or not {Op.AND, Op.OR} <= operators:
        return None
    formula = formula if narrow is TRUE else formula & narrow
    return formula if widen is FALSE else formula | widen


def memorising_work(examples: Examples) -> float:
    """Roughly the most nanoseconds that memorising all of them takes."""
    return 3e3 * len(examples.log.steps)


def _choice(test: Formula, then: Formula, otherwise: Formula) -> Formula:
    if then is otherwise:
        return then
    if then is TRUE:
        return test if otherwise is FALSE else test | otherwise
    if then is FALSE:
        return ~test if otherwise is TRUE else ~test & otherwise
    if otherwise is TRUE:
        return ~test | then
    return test & then if otherwise is FALSE else (test & then) | (~test & otherwise)
