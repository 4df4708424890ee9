"""Writing a learned domain to a file."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from tracelore.files import is_among, write_text
from tracelore.htn.model import Domain
from tracelore.traces.plans.hddl_writer import hddl_text
from tracelore.traces.plans.loading import input_files
from tracelore.traces.plans.lore_writer import domain_text
from tracelore_grammar.source import InputError, Place


def save_domain(domain: Domain, path: str | Path) -> None:
    """As `.lore` if the name ends so, and otherwise as HDDL."""
    as_lore = Path(path).suffix.lower() == ".lore"
    write_text(path, domain_text(domain) if as_lore else hddl_text(domain))


def require_other_than_inputs(output: Path, inputs: Iterable[str | Path]) -> None:
    if is_among(output, input_files(inputs)):
        message = "this is one of the inputs, and would be lost; write the domain to another file"
        raise InputError.at(Place(str(output)), message)
