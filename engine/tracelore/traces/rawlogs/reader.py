"""Reads the raw texts of one input together, so that a line has one name in all of them."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tracelore.deadline import Progress, no_progress
from tracelore.model.arrays import offsets_of
from tracelore.model.attribute import Attribute
from tracelore.model.packed_text import FEW
from tracelore.model.reading import NO_READING, Reading
from tracelore.outputs import write_output
from tracelore.redaction import fingerprint, is_credential
from tracelore.traces.options import ReadOptions
from tracelore.traces.rawlogs import fields
from tracelore.traces.rawlogs.batch import Batch, cut_where
from tracelore.traces.rawlogs.cases import CaseRule, events_by_regex
from tracelore.traces.rawlogs.catalogue import Catalogue, event_names
from tracelore.traces.rawlogs.crowds import thin_out
from tracelore.traces.rawlogs.entries import Entries, are_stamps_rare, find_entries
from tracelore.traces.rawlogs.forms import Form, Messages, Role
from tracelore.traces.rawlogs.notes import note_lines, note_merged_words, note_unseen
from tracelore.traces.rawlogs.pieces import Pieces
from tracelore.traces.rawlogs.shapes import Lines
from tracelore.traces.rawlogs.stream import TextStream
from tracelore.traces.rawlogs.template_files import read_templates, templates_text
from tracelore.traces.rawlogs.templates import Template
from tracelore.traces.rawlogs.texts import EVENT, RawText, case_column
from tracelore.traces.rawlogs.timing import with_stamps
from tracelore.traces.rawlogs.values import gathered, keep_named_lines
from tracelore.traces.tables.lists import lists_among
from tracelore.traces.tables.table import Table

LINE = "line"
_FORMS_KEPT = 50_000  # of a stream


class LineReader:
    """In a stream, each call of `read` goes on where the last one ended."""

    def __init__(
        self,
        options: ReadOptions,
        saved: Reading = NO_READING,
        keys: Collection[str] = (),
        stream: TextStream | None = None,
    ) -> None:
        self._options, self._keys, self._stream = options, keys, stream
        given = read_templates(options.templates) if options.templates else []
        own = [Template(name, text) for name, text in saved.templates]
        self.catalogue = Catalogue(list(dict.fromkeys([*own, *given])))
        self.unstamped = options.unstamped
        self._forms: dict[tuple[str, tuple[str, ...]], Form] = {}
        self._messages: Messages = {}
        self._stamping_sources: set[str] = set()
        self._last_stamp: str | None = None

    def read(self, texts: Sequence[RawText], progress: Progress = no_progress) -> list[Table]:
        progress("finding templates", 0, None)
        lines = Lines(b"".join(map(self._whole_entries, texts)))
        fixed = {word for own in self.catalogue.saved for word in re.findall(r"\w+", own.text)}
        thinned = thin_out(lines, fixed)
        rules = {text: CaseRule(text) for own in texts for text in own.cases}
        forms = self._forms_of(lines, rules)
        batch = Batch(lines, forms, self._entries(lines, forms, texts))
        progress("reading values", 0, None)
        known = set(self.catalogue.templates)
        templates = self._templates(batch)
        unwanted = {rule.key for rule in rules.values()} | {f.header.stamp_key for f in forms}
        unwanted -= {*self._keys, *self._options.time}
        columns = fields.attributes(batch, templates, self._keys, unwanted)
        columns |= self._cases(batch, templates, rules)
        columns[EVENT] = event_names(batch, templates, self.catalogue.matcher)
        if events := next((text.events for text in texts if text.events), None):
            columns[EVENT], groups = events_by_regex(events, batch.texts)
            columns |= groups
        if any(LINE in prop for prop in self._options.prop):
            columns[LINE] = Attribute.of(batch.texts)
        tables = self._tables(batch, texts, columns)
        if not events and any(text.names_events for text in texts):
            new = {own for own in templates if own and own not in known}
            note_unseen(tables, new, self.catalogue.saved, self._options.templates)
            note_merged_words(tables[0], batch, templates, new, thinned)
        if self._options.save_templates:
            write_output(self._options.save_templates, templates_text(self.catalogue.templates))
        return tables

    def _whole_entries(self, text: RawText) -> bytes:
        if not (stream := self._stream):
            return Pieces().joined(text.data)
        stream.pieces = stream.settled_pieces.copy()
        return stream.pieces.joined(text.data, is_last=False, repeated=stream.repeated)

    def _forms_of(self, lines: Lines, rules: Mapping[str, CaseRule]) -> list[Form]:
        if len(self._forms) > _FORMS_KEPT:
            self._forms, self._messages = {}, {}
        keys = [(text, tuple(rules)) for text in lines.texts]
        for number, key in enumerate(keys):
            if key not in self._forms:
                self._forms[key] = Form(lines.shape(number), list(rules.values()), self._messages)
        return [self._forms[key] for key in keys]

    def _entries(self, lines: Lines, forms: Sequence[Form], texts: Sequence[RawText]) -> Entries:
        roles = np.array([form.role for form in forms], np.int8)[lines.shape_of]
        bounds = offsets_of([len(text) for text in texts])
        for text, start, end in zip(texts, bounds, bounds[1:], strict=False):
            if text.starts_cell is not None:
                own = roles[start:end]
                is_entry = text.starts_cell & ((own != Role.FRAME) | (not text.names_events))
                own[:] = np.where(is_entry, Role.ALONE, Role.FRAME)
        files = np.arange(len(texts)).repeat(np.diff(bounds))
        if not self.unstamped:
            is_rare = not self._stream and are_stamps_rare(roles, files)
            self.unstamped = "keep" if is_rare else "join"
        spans = (form.header.fields.get("source") for form in forms)
        cuts = [span and form.shape.cut(span) for form, span in zip(forms, spans, strict=True)]
        chosen, values = cut_where(lines, np.arange(len(lines)), lines.shape_of, cuts)
        sources = gathered(chosen, values, len(lines)).distinct()
        names = [*sources.values, ""]
        writers = files * len(names) + sources.codes % len(names)
        earlier = np.array([name in self._stamping_sources for name in names] * len(texts))
        if self._stream:
            stamping = np.unique(sources.codes[roles == Role.STAMPED]).tolist()
            self._stamping_sources.update(names[code] for code in stamping)
        return find_entries(roles, writers, earlier, join=self.unstamped == "join")

    def _templates(self, batch: Batch) -> list[Template | None]:
        """For each variant that starts entries."""
        before = set(self.catalogue.templates)
        fitted = self.catalogue.fit({own.tokens: own.spaced for own in batch.messages if own})
        templates = [fitted[own.tokens] if own else None for own in batch.messages]
        if new := set(self.catalogue.found) - before:
            named = fields.name_masks(batch, templates, new)
            self.catalogue.revise(named)
            templates = [template and named.get(template, template) for template in templates]
        return templates

    def _cases(
        self,
        batch: Batch,
        templates: Sequence[Template | None],
        rules: Mapping[str, CaseRule],
    ) -> dict[str, Attribute]:
        """A bare key that no line spells out may be a header's field or a mask's name."""
        found: dict[str, Attribute] = {}
        count = len(batch.entries.lines)
        for number, (text, rule) in enumerate(rules.items()):
            if rule.key is None:
                cases = gathered(*batch.of_entries(*rule.matches(batch.lines.whole)), count)
                found |= rule.attributes(batch.texts) if rule.has_attributes else {}
            else:
                spans = fields.places_of(rule.key, batch, templates)
                spans |= {
                    v: form.cases[number]
                    for v, form in enumerate(batch.forms)
                    if form.cases[number]
                }
                cases = batch.column((v, span) for v, own in spans.items() for span in own)
            found[case_column(text)] = (
                cases.map(fingerprint) if is_credential(rule.key or "") else cases
            )
        return found

    def _tables(
        self, batch: Batch, texts: Sequence[RawText], columns: Mapping[str, Attribute]
    ) -> list[Table]:
        entries = batch.entries
        leads = any(form.header.leads for form in batch.forms)
        has_stamp = [
            form for form in batch.forms if form.header.leads == leads and form.header.stamp
        ]
        chosen, stamps = batch.cut_entries(
            lambda f: f.header.stamp if f.header.leads == leads else None
        )
        stamped = np.zeros(len(entries.lines), np.bool_)
        stamped[chosen] = leads or len(chosen) == len(stamped)
        examples = frozenset(form.header.stamp_text for form in has_stamp)
        line_bounds = offsets_of([len(text) for text in texts])
        bounds = np.searchsorted(entries.lines, line_bounds)
        spans = (
            pairwise(own.tolist()) for own in (line_bounds, bounds, chosen.searchsorted(bounds))
        )
        columns, tables = {**columns, **lists_among(columns)}, []
        if len(batch.lines) < FEW * len(texts):  # polars is slow to give each file its few
            stamps = Attribute(list(stamps.values), stamps.codes)
        for text, (start, end), entry_span, stamp_span in zip(texts, *spans, strict=True):
            own = slice(*entry_span)
            table = text.plain()
            note_lines(table, entries, slice(start, end))
            table = table.take(entries.lines[own] - start)
            added = {
                name: column.take(own)
                for name, column in columns.items()
                if name not in table.columns and (name != EVENT or text.names_events)
            }
            table = table.with_columns(added)
            own_stamps = stamps.take(slice(*stamp_span)).pruned()
            table = self._timed(table, stamped[own], own_stamps, examples)
            tables.append(keep_named_lines(table, text.cases))
        return tables

    def _timed(
        self, table: Table, stamped: NDArray[np.bool_], stamps: Attribute, examples: frozenset[str]
    ) -> Table:
        if not stamped.any():
            stamps = stamps.take(slice(0))
        if self._stream and len(table):
            if self._last_stamp and not stamped[0]:
                stamps, stamped[0] = (
                    Attribute.concatenate([Attribute.of([self._last_stamp]), stamps]),
                    True,
                )
                examples |= {self._last_stamp}
            self._last_stamp = stamps[len(stamps) - 1] if len(stamps) else None
        timed = with_stamps(table, stamped, stamps, examples, self._options)
        return replace(timed, in_order=True) if self.unstamped == "keep" else timed
