"""Files of specs: `.lore`, or Declare's `.decl`."""

from __future__ import annotations

from pathlib import Path

from tracelore.model.spec import Spec, SpecFile
from tracelore.traces.text import Source


def load_spec_file(path: str | Path) -> SpecFile:
    source = Source(path)
    if source.suffix == ".decl":
        from tracelore.traces.declare.reading import read_declare

        return read_declare(source.text(), source.name)
    from tracelore.traces.lore import specs_of
    from tracelore.traces.saved_reading import reading_of
    from tracelore_grammar.declarations import declared_propositions, require_sound
    from tracelore_grammar.parser import parse_document

    document = require_sound(parse_document(source.text(), source.name))
    declared = tuple(declared_propositions(document))
    return SpecFile(tuple(specs_of(document)), declared, reading_of(document))


def load_specs(path: str | Path) -> list[Spec]:
    return list(load_spec_file(path).specs)
