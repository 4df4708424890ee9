"""Giving every line of the raw logs in one reading its event's name.

All files are mined together, so that a line has the same name among positives and negatives.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from tracelore.deadline import Progress
from tracelore.model.attribute import Attribute
from tracelore.model.log import Log
from tracelore.outputs import write_output
from tracelore.traces.formats.raw import EVENT, LINE, MESSAGE, TIME, with_times
from tracelore.traces.options import ReadOptions
from tracelore.traces.rawlogs.mining import find_templates
from tracelore.traces.rawlogs.templates import (
    Matcher,
    Template,
    read_templates,
    templates_text,
    with_names,
)
from tracelore.traces.rawlogs.tokens import Tokens, tokens_of, with_tokens
from tracelore.traces.tables.table import Table, first
from tracelore.wording import counted, listed


def name_lines(
    sides: list[list[Log | Table]], options: ReadOptions, progress: Progress
) -> tuple[list[list[Log | Table]], dict[str, str]]:
    """The same parts with their events named, and the template behind each name."""
    parts = [part for side in sides for part in side if isinstance(part, Table)]
    raw = [table for table in parts if MESSAGE in table.columns or EVENT in table.columns]
    tables, templates = (raw, []) if options.event else _name_by_templates(raw, options, progress)
    needs_times = options.gap or options.ties == "merge" or (len(raw) > 1 and options.case)
    done = {
        id(original): with_times(table) if needs_times else _without(table, TIME)
        for original, table in zip(raw, tables, strict=True)
    }
    texts = {template.name: template.text for template in reversed(templates)}
    return [[done.get(id(part), part) for part in side] for side in sides], texts


def _without(table: Table, name: str) -> Table:
    return replace(table, columns={key: c for key, c in table.columns.items() if key != name})


def _name_by_templates(
    raw: list[Table], options: ReadOptions, progress: Progress
) -> tuple[list[Table], list[Template]]:
    progress("finding templates", 0, None)
    saved = read_templates(options.templates) if options.templates else []
    by_regex = [_names_by_regex(table, saved) for table in raw]
    messages = {
        message
        for table, named in zip(raw, by_regex, strict=True)
        for message in table.columns[MESSAGE].take(~named.present).compact().values
    }
    matcher = Matcher(saved)
    unknown = [message for message in sorted(messages) if not matcher.match(tokens_of(message))]
    found = _mine(unknown, saved)
    if options.save_templates:
        write_output(options.save_templates, templates_text(saved + found))
    matcher = Matcher(saved + found)
    template_of = {m: template for m in messages if (template := matcher.match(tokens_of(m)))}
    new = {t.name for t in found} - {t.name for t in saved} if saved else set()
    return [
        _named(table, names, template_of, new, options)
        for table, names in zip(raw, by_regex, strict=True)
    ], saved + found


def _mine(messages: Sequence[str], saved: Sequence[Template]) -> list[Template]:
    """New templates. One that only widens a saved template takes its name."""
    tokens = {message: tokens_of(message) for message in messages}
    template_of = find_templates([*tokens.values(), *(template.tokens for template in saved)])
    names: dict[Tokens, set[str]] = defaultdict(set)
    for template in saved:
        names[template_of[template.tokens]].add(template.name)
    example = {template_of[own]: message for message, own in tokens.items()}
    texts = {template: with_tokens(message, template) for template, message in example.items()}
    widened = [Template(min(names[t]), text) for t, text in texts.items() if len(names[t]) == 1]
    new = (text for template, text in texts.items() if len(names[template]) != 1)
    return widened + with_names(new, {template.name for template in saved})


def _names_by_regex(table: Table, saved: Sequence[Template]) -> Attribute:
    regexes = [(template.regex, template.name) for template in saved if template.regex]
    if not regexes:
        return Attribute.constant("", len(table))
    return table.columns[LINE].map(
        lambda line: next((name for regex, name in regexes if regex.search(line)), "")
    )


def _named(
    table: Table,
    by_regex: Attribute,
    template_of: dict[str, Template],
    new: set[str],
    options: ReadOptions,
) -> Table:
    columns = dict(table.columns)
    messages = columns.pop(MESSAGE)
    names = messages.map(
        lambda message: template_of[message].name if message in template_of else ""
    )
    if by_regex.values:
        names = Attribute.of(
            [own or name for own, name in zip(by_regex.cells(), names.cells(), strict=True)]
        )
    if not options.prop:
        columns.pop(LINE, None)
    if unseen := [name for name in names.compact().values if name in new]:
        message = (
            f"{counted(len(unseen), 'template')} not in {options.templates}: {listed(unseen, 5)}"
        )
        table.note(message, first(names.equals(unseen[0])))
    return replace(table, columns=columns | {EVENT: names})
