"""Finds where the traces of a log are written in a document."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from tracelore.logic.failures import Failure
from tracelore.model.log import Log
from tracelore.model.slicing import keys_of, write_key
from tracelore_grammar import syntax
from tracelore_grammar.document import Block, Document
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import Place
from tracelore_grammar.states import run_spans


class Page:
    def __init__(self, document: Document) -> None:
        self.document = document

    def block_at(self, line: int) -> Block:
        blocks = self.document.blocks
        return blocks[max(bisect_right(blocks, line, key=lambda block: block.line) - 1, 0)]

    def block_of(self, log: Log, trace: int) -> Block | None:
        """None for a trace of a used file."""
        place = log.place(trace)
        return self.block_at(place.line) if place.source == self.document.source else None

    def place_of(self, log: Log, trace: int, step: int | None = None) -> Place:
        """A trace, or its state at a step that counts from 1."""
        block = self.block_of(log, trace)
        if block and step and isinstance(block.statement, syntax.PlanBlock):
            # A plan's trace has a state before each action, and one after the last.
            actions = [s for s in block.statement.walk() if isinstance(s, syntax.ActionStep)]
            if actions:
                return block.place(actions[min(step, len(actions)) - 1].span)
        if block is None or not isinstance(line := block.statement, syntax.TraceLine):
            return log.place(trace, (step or 1) - 1)
        if step is None:
            return block.place()
        run = bisect_right(list(accumulate(run.times for run in line.runs)), step - 1)
        return block.place(run_spans(block.text, line.runs_start)[run])

    def title(self, log: Log, trace: int) -> str:
        """A trace's name, or else its place without the folders that an editor's paths have."""
        place = log.place(trace)
        if log.names[trace] or not place.line:
            return log.title(trace)
        here = place.source == self.document.source
        return f"line {place.line}" if here else f"{Path(place.source).name}:{place.line}"

    def failure_title(self, failure: Failure) -> str:
        title = self.title(failure.among.whole, failure.trace)
        return f"{title}: {write_key(failure.key)}" if failure.key else title

    def has_spec(
        self, formula: Formula, class_name: str | None = None, per: tuple[str, ...] = ()
    ) -> bool:
        return (formula, class_name, frozenset(per)) in self._specs

    @cached_property
    def _specs(self) -> set[tuple[Formula, str | None, frozenset[str]]]:
        return {
            (
                line.formula.formula,
                line.class_name.text if line.class_name else None,
                frozenset(keys_of(each.value for each in line.settings if each.name == "per")),
            )
            for _, line in self.document.statements(syntax.SpecLine)
        }
