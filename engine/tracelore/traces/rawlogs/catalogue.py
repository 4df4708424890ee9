"""The templates of one reading: those that were saved, and those found since."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from tracelore.model.attribute import Attribute
from tracelore.traces.rawlogs import version1
from tracelore.traces.rawlogs.batch import Batch
from tracelore.traces.rawlogs.messages import text_of, with_tokens
from tracelore.traces.rawlogs.mining import find_templates
from tracelore.traces.rawlogs.naming import names_for
from tracelore.traces.rawlogs.templates import Matcher, Template
from tracelore.traces.rawlogs.words import ANY, VALUE, Tokens


class Catalogue:
    """Saved templates never change. One found in an earlier part of a stream may widen."""

    def __init__(self, saved: Sequence[Template]) -> None:
        self.saved = list(saved)
        self.found: list[Template] = []
        self.matcher = Matcher(saved)

    @property
    def templates(self) -> list[Template]:
        return [*self.saved, *self.found]

    def fit(self, messages: Mapping[Tokens, tuple[bool, ...]]) -> dict[Tokens, Template]:
        """A template for each message, given with its spacing."""
        fitted = {tokens: self.matcher.match(tokens) for tokens in messages}
        unknown = sorted(tokens for tokens, template in fitted.items() if not template)
        if unknown:
            before = len(self.found)
            self._extend({tokens: messages[tokens] for tokens in unknown})
            # As a later reading under these templates will, for which a new one may fit better.
            fitted = {tokens: self.matcher.match(tokens) for tokens in messages}
            used = set(fitted.values())
            self._keep([*self.found[:before], *(t for t in self.found[before:] if t in used)])
        return {tokens: template for tokens, template in fitted.items() if template}

    def revise(self, changes: Mapping[Template, Template]) -> None:
        if changes:
            self._keep(changes.get(template, template) for template in self.found)

    def _extend(self, messages: Mapping[Tokens, tuple[bool, ...]]) -> None:
        earlier = {tuple(VALUE if t == ANY else t for t in own.tokens): own for own in self.found}
        template_of = find_templates([*messages, *earlier])
        widens: dict[Tokens, list[Template]] = {}
        for tokens, template in earlier.items():
            widens.setdefault(template_of[tokens], []).append(template)
        texts = {template_of[m]: text_of(m, spaced) for m, spaced in messages.items()}
        fresh = [tokens for tokens in texts if len(widens.get(tokens, ())) != 1]
        names = names_for(fresh, {template.name for template in self.templates})
        for tokens, text in texts.items():
            template = Template(names.get(tokens, ""), with_tokens(text, tokens))
            if tokens not in names:
                old = widens[tokens][0]
                template = replace(template.with_fields(old.fields), name=old.name)
            self.found.append(template)
            self.matcher.add(template)

    def _keep(self, found: Iterable[Template]) -> None:
        self.found = list(found)
        self.matcher = Matcher(self.templates)


def event_names(batch: Batch, templates: Sequence[Template | None], matcher: Matcher) -> Attribute:
    """For each entry. Searched templates come first, and they and old ones see every line."""
    names = Attribute.of([own.name if own else "" for own in templates]).take(batch.entry_variants)
    if not (matcher.searched or matcher.version_1):
        return names
    entries = zip(batch.texts, batch.entry_variants.tolist(), names.cells(), strict=True)
    own = [
        next((t.name for t in matcher.searched if t.regex.search(text)), "")
        or (matcher.version_1 and _old_name(batch, text, variant, matcher.version_1))
        or name
        for text, variant, name in entries
    ]
    return Attribute.of(own)


def _old_name(batch: Batch, text: str, variant: int, old: Matcher) -> str:
    form, message = batch.forms[variant], batch.messages[variant]
    tokens = message.tokens if message else ()
    if form.message.request:
        found = old.match(tokens[-1:])  # one token in either version
    else:
        case = next((form.shape.actual(span) for spans in form.cases for span in spans), "")
        found = old.match(version1.tokens_of_line(text.partition("\n")[0], form, case))
    found = found or old.match(tokens)
    return found.name if found else ""
