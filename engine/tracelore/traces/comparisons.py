"""Propositions such as `temp > 30`, worked out from each row of a stream as it arrives."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import lru_cache

from tracelore.logic.vocabulary import is_threshold
from tracelore.model.column_names import find_column
from tracelore.model.conditions import holds_in_row, tested_attributes
from tracelore.model.log import State
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError, Place

_LAYOUTS_KEPT = 1 << 10

Sources = dict[str, tuple[tuple[str, str], ...]]


class Comparisons:
    def __init__(self, names: Collection[str]) -> None:
        self._tests = {name: found for name in sorted(names) if (found := tested_attributes(name))}
        self._sources = lru_cache(_LAYOUTS_KEPT)(self._find_sources)
        self.measured: set[str] = set()
        """Those whose attributes have come, whether or not they held."""

    def __bool__(self) -> bool:
        return bool(self._tests)

    def holding(self, row: Mapping[str, str], place: Place) -> State:
        try:
            return frozenset(
                name
                for name, sources in self._sources(tuple(row)).items()
                if holds_in_row(name, tuple((own, row.get(key, "")) for own, key in sources))
            )
        except InputError as error:
            raise InputError.at(place, error.problems[0].message) from None

    def require(self, columns: Collection[str], place: Place, remedy: str) -> None:
        """A stream may never end, so a comparison that could never hold is refused at once."""
        for name, (attribute, *_) in self._tests.items():
            if is_threshold(name) and not find_column(attribute, columns):
                message = f"{quote(name)} needs the attribute {quote(attribute)}; {remedy}"
                raise InputError.at(place, message)

    def _find_sources(self, columns: tuple[str, ...]) -> Sources:
        """For each comparison that these columns bear on, its attributes and their columns."""
        sources = {}
        for name, attributes in self._tests.items():
            found = [find_column(attribute, columns) or "" for attribute in attributes]
            if any(found):
                sources[name] = tuple(zip(attributes, found, strict=True))
            if all(found):
                self.measured.add(name)
        return sources
