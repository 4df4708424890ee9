"""The attributes of entries: header fields, `key=value` pairs, and the values in masks."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.redaction import fingerprint, is_credential, is_password
from tracelore.traces.rawlogs.batch import Batch
from tracelore.traces.rawlogs.joining import HANDLE, Occurrences, Source, joined_names, label_of
from tracelore.traces.rawlogs.shapes import Cut, Span
from tracelore.traces.rawlogs.templates import Template
from tracelore.traces.rawlogs.words import ANY, VALUE

# Each attribute costs four bytes for every entry, whether it has a value or not.
MOST_KEYS, MOST_MASKS = 64, 32
_MOST_PARTS = 3


class _Slot(NamedTuple):
    """Where the lines of one variant have the values of one mask."""

    variant: int
    template: Template
    place: tuple[int, int]
    spans: tuple[Span, ...]
    key: str
    """If the mask is the value of a `key=`."""


def name_masks(
    batch: Batch, templates: Sequence[Template | None], new: Collection[Template]
) -> dict[Template, Template]:
    """The `new` templates, with a name in each mask that has a label or shares its values."""
    numbers = {template: at for at, template in enumerate(dict.fromkeys(templates))}
    sources: dict[object, Source] = {}
    picks: dict[Source, list[tuple[int, Cut]]] = defaultdict(list)
    sizes = batch.groups.sizes.tolist()

    def add(source: Source, variant: int, at: int, spans: Sequence[Span]) -> None:
        source.places.add((numbers[templates[variant]], at))
        source.rows += sizes[variant]
        picks[source] += [(variant, batch.forms[variant].shape.cut(span)) for span in spans]

    for variant, name, span in _header_fields(batch):
        if templates[variant]:
            add(sources.setdefault(name, Source(name, is_fixed=True)), variant, -1, [span])
    slots = list(_slots(batch, templates))
    owner: dict[tuple[Template, tuple[int, int]], Source] = {}
    for slot in slots:
        if (source := owner.get((slot.template, slot.place))) is None:
            source = _source(slot, sources, numbers[slot.template], is_new=slot.template in new)
            owner[slot.template, slot.place] = source
        add(source, slot.variant, slot.place[0], slot.spans)
    ordered = list(picks)
    counts = [len(picks[source]) for source in ordered]
    flat = [pick for source in ordered for pick in picks[source]]
    rows, values = batch.sample.cut(flat)
    per_pick = batch.sample.sizes[np.array([variant for variant, _ in flat], np.intp)]
    numbered = np.arange(len(ordered)).repeat(counts).repeat(per_pick)
    seen = Occurrences(numbered, rows, values.distinct())
    names = joined_names(ordered, seen, {name for form in batch.forms for name in form.pairs})
    fields: dict[Template, dict[tuple[int, int], str]] = defaultdict(dict)
    for slot in slots:
        name = names.get(owner[slot.template, slot.place], slot.key)
        if slot.template in new and name != slot.key and name.replace("-", "_").isidentifier():
            fields[slot.template][slot.place] = name
    return {template: template.with_fields(own) for template, own in fields.items()}


def attributes(
    batch: Batch,
    templates: Sequence[Template | None],
    wanted: Collection[str],
    unwanted: Collection[str | None],
) -> dict[str, Attribute]:
    """A column over the entries for each of the commonest attributes, and for those `wanted`."""
    sizes = batch.groups.sizes.tolist()
    spans: dict[str, dict[int, Sequence[Span]]] = defaultdict(dict)
    for variant, name, span in _header_fields(batch):
        spans[name][variant] = [span]
    always = {*spans, *wanted}
    for variant, form in enumerate(batch.forms):
        for key, span in form.pairs.items():
            spans[key].setdefault(variant, [span])
    keys = [name for name in spans if name not in always]
    for slot in _slots(batch, templates):
        if name := slot.template.fields.get(slot.place) or _implied_name(slot):
            spans[name].setdefault(slot.variant, slot.spans)
    rows = Counter({name: sum(sizes[variant] for variant in own) for name, own in spans.items()})
    masks = [name for name in spans if name not in always and name not in set(keys)]
    for names, most in ((keys, MOST_KEYS), (masks, MOST_MASKS)):
        always.update(sorted(names, key=lambda name: -rows[name])[:most])
    columns = {
        name: _column(batch, name, own)
        for name, own in spans.items()
        if name in always and name not in unwanted
    }
    levels = Attribute.of([form.level for form in batch.forms]).take(batch.entry_variants)
    return {name: own for name, own in ({"level": levels} | columns).items() if own.present.any()}


def places_of(
    name: str, batch: Batch, templates: Sequence[Template | None]
) -> dict[int, tuple[Span, ...]]:
    """For each variant, the header's field of this name, or the mask with this name or label."""
    masks = {
        slot.variant: slot.spans
        for slot in _slots(batch, templates)
        if name
        in (slot.template.fields.get(slot.place), label_of(slot.template.tokens, *slot.place))
    }
    return masks | {variant: (span,) for variant, own, span in _header_fields(batch) if own == name}


def _column(batch: Batch, name: str, spans: Mapping[int, Sequence[Span]]) -> Attribute:
    """A token stands as its fingerprint, so that it can still be a key. No other secret stands."""
    is_token = is_credential(name) and not is_password(name)
    column = batch.column(
        (variant, span)
        for variant, own in spans.items()
        for span in own
        if is_token or not (is_credential(name) or batch.forms[variant].is_secret(span))
    )
    return column.map(fingerprint) if is_token else column


def _header_fields(batch: Batch) -> Iterator[tuple[int, str, Span]]:
    for variant, (form, message) in enumerate(zip(batch.forms, batch.messages, strict=True)):
        if message:
            yield from ((variant, name, span) for name, span in form.header.fields.items())


def _slots(batch: Batch, templates: Sequence[Template | None]) -> Iterator[_Slot]:
    for variant, (form, message) in enumerate(zip(batch.forms, batch.messages, strict=True)):
        template = templates[variant]
        if not (template and message):
            continue
        keys = {span[0]: key for key, span in form.pairs.items()}
        for at, token in enumerate(template.tokens):
            for part, own in enumerate(message.parts[at][:_MOST_PARTS] * (token in (ANY, VALUE))):
                if spans := tuple((form.start + start, form.start + end) for start, end in own):
                    yield _Slot(variant, template, (at, part), spans, keys.get(spans[0][0], ""))


def _source(slot: _Slot, sources: dict[object, Source], number: int, *, is_new: bool) -> Source:
    """That of the mask's label, unless another value of the same line has it already."""
    saved = slot.template.fields.get(slot.place, "")
    label = saved or slot.key or label_of(slot.template.tokens, *slot.place)
    known = sources.get(label)
    is_taken = known and any(template == number for template, _ in known.places)
    if not label or (is_taken and not saved and label != HANDLE):
        return Source()
    source = sources.setdefault(label, Source(label))
    source.is_key |= bool(slot.key)
    source.is_fixed |= not is_new or label == HANDLE
    return source


def _implied_name(slot: _Slot) -> str:
    """In a template that was written by hand, a mask goes by its label."""
    is_bare = not (slot.template.fields or slot.key)
    return label_of(slot.template.tokens, *slot.place) if is_bare else ""
