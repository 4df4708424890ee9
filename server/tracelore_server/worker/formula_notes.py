"""Learned formulas and classifiers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tracelore.learning.result import LearnResult, Outcome
from tracelore.logic.english import english, for_each
from tracelore.model.spec import Spec
from tracelore.queries.answers import ClassifyAnswer, LearnAnswer
from tracelore.queries.searches import can_improve
from tracelore.traces.lore import write_spec
from tracelore_grammar.document import Block
from tracelore_grammar.formula import Formula
from tracelore_grammar.names import write_name
from tracelore_grammar.source import Problem, Severity
from tracelore_grammar.syntax import TraceLine
from tracelore_server.notes import (
    BETWEEN,
    FOLLOWS,
    SEARCHING,
    Command,
    Hint,
    Inset,
    Learned,
    Note,
    Offer,
)
from tracelore_server.worker.page import Page

MOST_LISTED = 10
MOST_MARKED = 100
LARGEST_IN_ENGLISH = 40
STOP_LENS_SECONDS = 0.2
_WITHOUT_A_PROOF = {
    Outcome.TRIVIAL: "⚠ trivial: needs + and - traces",
    Outcome.INSEPARABLE: "✗ a trace is both + and -",
    Outcome.IMPOSSIBLE: "✗ none exists",
}


def learned(answer: LearnAnswer, page: Page, insets_shown: bool) -> Iterator[Note]:
    line, result, formula = answer.block.line, answer.result, answer.result.leading
    name = getattr(answer.block.statement, "name", None)
    spec = None
    if formula is not None and not page.has_spec(formula, per=result.per):
        spec = write_spec(Spec(formula, name.text if name else "", per=result.per))
        yield Offer(line, "Accept as spec", Command.ACCEPT, spec)
    elif formula is not None:
        # In the same place, so that the second click of a double one does not land on Ask me.
        yield Offer(line, "✓ Accepted as spec", Command.ACCEPT)
    words = english(formula) if formula and formula.size <= LARGEST_IN_ENGLISH else ""
    tooltip = "\n".join(filter(None, [words and for_each(result.per, words), *_caveats(result)]))
    status = search_status(result, answer.final, answer.stopped)
    if formula is None and not answer.final:
        yield Hint(line, status, below_block=True)
    else:
        yield Hint(line, str(formula or "no formula"), status, tooltip, spec, below_block=True)
    yield Offer(line, "Ask me", Command.ASK_ME)
    if formula is not None:
        yield Learned(line, formula, result.per)
        yield Offer(line, "Show alternatives", Command.ALTERNATIVES)
    yield from _time_offer(answer, can_improve(result))
    others = [other for other in answer.alternatives or result.formulas if other is not formula]
    if others or answer.alternatives is not None:
        yield from _alternatives(line, others, result.per, page, insets_shown)
    yield from _on_traces(answer, page)


def _caveats(result: LearnResult) -> list[str]:
    return [result.reason, result.proved_over and f"The proof is over {result.proved_over}."]


def search_status(result: LearnResult, final: bool, stopped: bool = False) -> str:
    """Each kind of answer looks different, so that none passes for a proved one."""
    bound = f"size {result.size}, " if result.size else ""
    bound += f"none below {result.lower_bound}"
    wrong = f", {len(result.misclassified):,} wrong" if result.misclassified else ""
    if not final:
        return f"{SEARCHING} ({bound})"
    if result.short:
        exact = f"exact: size {result.size}" if result.size else "none is exact"
        return f"⚠ best short, {len(result.short.misclassified):,} wrong ({exact})"
    if result.outcome is Outcome.CLOSEST:
        return f"⚠ best found{wrong}"
    if result.outcome is Outcome.SMALLEST:
        return f"✓ smallest{wrong}"
    ending = "stopped" if stopped else "timed out"
    ending = "not proved" if result.formula and result.reason else ending
    return _WITHOUT_A_PROOF.get(result.outcome, f"⚠ {ending} ({bound}{wrong})")


def classified(answer: ClassifyAnswer, page: Page) -> Iterator[Note]:
    line, result = answer.block.line, answer.result
    parts = [f"@{write_name(each.name)}: {each.formula or 'no formula'}" for each in result.classes]
    unproved = [
        each.learned for each in result.classes if each.learned and not each.learned.minimal
    ]
    status = search_status(unproved[0], True) if unproved else "✓ smallest"
    new = [
        spec for spec in result.specs if not page.has_spec(spec.formula, spec.class_name, spec.per)
    ]
    specs = "\n".join(map(write_spec, new)) or None
    yield Hint(line, BETWEEN.join(parts), status if answer.final else SEARCHING, "", specs, True)
    yield Inset(line, "A formula for each class", "\n".join(parts), specs)
    if specs:
        yield Offer(line, "Accept as specs", Command.ACCEPT, specs)
    yield from _time_offer(answer, result.cut_short)
    for guess in result.predictions:
        if block := page.block_of(result.tested, guess.trace):
            text = "no class" if guess.class_name is None else f"@{write_name(guess.class_name)}"
            yield _on_trace(block, text, guess.remark if answer.final else SEARCHING)


def _on_trace(block: Block, text: str, status: str, tooltip: str = "") -> Hint:
    """After a trace's last state, or after a plan's name."""
    is_trace = isinstance(block.statement, TraceLine)
    return Hint(block.line, f"{FOLLOWS} {text}", status, tooltip, below_block=is_trace)


def _time_offer(answer: LearnAnswer | ClassifyAnswer, improvable: bool) -> Iterator[Offer]:
    if not answer.final:
        slow = answer.result.seconds > STOP_LENS_SECONDS
        yield Offer(answer.block.line, "Stop", Command.STOP, as_lens=slow)
    elif improvable:
        yield Offer(answer.block.line, "Search longer", Command.SEARCH_LONGER)


def _alternatives(
    line: int, others: Sequence[Formula], per: tuple[str, ...], page: Page, insets_shown: bool
) -> Iterator[Note]:
    listed = others[:MOST_LISTED]
    text = "  ".join(f"or {formula}" for formula in listed) or "no alternative found"
    more = f"+{len(others) - len(listed):,} more" if len(others) > len(listed) else ""
    if not (insets_shown and listed):
        yield Hint(line, text, more, below_block=True)
    if listed:
        yield Inset(line, "Alternatives", "\n".join(f"{f}  # size {f.size}" for f in listed))
    for formula in listed:
        if not page.has_spec(formula, per=per):
            spec = write_spec(Spec(formula, per=per))
            yield Offer(line, f"Accept {formula}", Command.ACCEPT, spec, as_lens=False)


def _on_traces(answer: LearnAnswer, page: Page) -> Iterator[Note]:
    log, result, source = answer.result.log, answer.result, page.document.source
    several = len(page.document.statements(type(answer.block.statement))) > 1
    by = f" by line {answer.block.line}" if several else ""
    for trace, holds in answer.verdicts.items():
        if block := page.block_of(log, trace):
            verdict = f"{'accepted' if holds else 'rejected'}{by}"
            status = "" if answer.final else SEARCHING
            yield _on_trace(block, verdict, status, str(result.leading))
    for pair in result.conflicts[:MOST_MARKED]:
        places = [page.place_of(log, trace) for trace in pair]
        is_same = result.outcome is Outcome.INSEPARABLE and not result.per
        message = "this same trace is labelled both + and -; correct one label"
        message = message if is_same else result.reason
        for place in [place for place in places if place.source == source] or [
            answer.block.place()
        ]:
            yield Problem(message, place, related=tuple(p for p in places if p != place))
    marked = {trace for pair in result.conflicts for trace in pair}
    wrong = [t for t in (result.short or result).misclassified if t not in marked]
    for trace in wrong[:MOST_MARKED] if answer.final else ():
        if page.block_of(log, trace):
            message = f"{result.leading} gets this trace wrong; is it mislabelled?"
            yield Problem(message, page.place_of(log, trace), Severity.WARNING)
