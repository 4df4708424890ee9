"""Object-centric logs (OCEL 2.0), as JSON or XML.

The log is one trace, and each type of object is an attribute that lists the event's objects of
that type. So a type serves as a key, or as the case.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from xml.parsers import expat

from tracelore.model.attribute import Attribute, Kind, list_cell, tidy
from tracelore.traces.formats import xml
from tracelore.traces.formats.documents import documents, flatten
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.table import Roles, Table
from tracelore.traces.text import Source
from tracelore.wording import counted, listed

ACTIVITY, TIME = "ocel:activity", "ocel:timestamp"
_LINE = "<line>"
Document = dict[str, Any]


def read(source: Source, options: ReadOptions) -> Table:
    is_xml = source.head.lstrip().startswith("<")
    try:
        table = _table(source, _from_xml(source) if is_xml else _from_json(source))
    except (AttributeError, KeyError, TypeError) as error:
        cause = (
            f"{error} is missing" if isinstance(error, KeyError) else "a value has the wrong type"
        )
        raise source.error(f"this is not OCEL 2.0: {cause}; check the export") from error
    if not options.case:
        table.note(
            f"the log is one trace, with the object types {listed(table.object_types) or 'none'}; "
            "--per TYPE asks about each object, and --case TYPE makes it a trace"
        )
    return table


def _table(source: Source, document: Document) -> Table:
    events = document["events"]
    type_of = {str(each["id"]): tidy(each["type"]) for each in document["objects"]}
    cells: dict[str, list[str]] = {
        name: [""] * len(events) for name in dict.fromkeys(type_of.values())
    }
    undeclared: list[str] = []
    for row, event in enumerate(events):
        objects: dict[str, list[str]] = defaultdict(list)
        for name in dict.fromkeys(
            str(link["objectId"]) for link in event.get("relationships") or ()
        ):
            (objects[type_of[name]] if name in type_of else undeclared).append(name)
        for kind, names in objects.items():
            cells[kind][row] = list_cell(names)
    table = Table.of_records(source.name, _records(events, set(cells)), typed=document["typed"])
    if undeclared:
        links = counted(len(undeclared), "link")
        table.note(f'{links} to undeclared objects, such as "{undeclared[0]}", left out')
    if any(each.get("attributes") or each.get("relationships") for each in document["objects"]):
        table.note("the objects' own attributes, and the links between objects, were not read")
    keys = {name: Attribute.of(column, Kind.LIST) for name, column in cells.items() if any(column)}
    roles = Roles(event=(ACTIVITY,), time=(TIME,))
    return replace(table.with_columns(keys), roles=roles, object_types=tuple(keys))


def _records(events: list[Any], taken: set[str]) -> Iterator[tuple[int, dict[str, str]]]:
    for event in events:
        own = flatten({each["name"]: each.get("value") for each in event.get("attributes") or ()})
        cells = {f"{name} (attribute)" if name in taken else name: v for name, v in own.items()}
        line = event.get(_LINE, 0)
        yield line, cells | {ACTIVITY: str(event["type"]), TIME: str(event["time"] or "")}


def _from_json(source: Source) -> Document:
    found = [document for _, document in documents(source, numbers_as_text=True)]
    if len(found) != 1:
        raise source.error("an object-centric log is one JSON object; give each log its own file")
    return {**found[0], "typed": True}


def _from_xml(source: Source) -> Document:
    """The events and objects, in the shape that they have in JSON."""
    document: Document = {"events": [], "objects": [], "typed": False}
    parser, path = expat.ParserCreate(), list[str]()

    def start(tag: str, attributes: dict[str, str]) -> None:
        path.append(tag.rpartition(":")[2])
        match path:
            case [_, "events" | "objects" as group, _]:
                parts: Document = {"attributes": [], "relationships": []}
                document[group].append({**attributes, **parts, _LINE: parser.CurrentLineNumber})
            case [_, "events" | "objects" as group, _, "attributes", _]:
                document[group][-1]["attributes"].append({"name": attributes["name"], "value": ""})
            case [_, "events" | "objects" as group, _, "objects", _]:
                document[group][-1]["relationships"].append({"objectId": attributes["object-id"]})

    def text(data: str) -> None:
        match path:
            case [_, "events", _, "attributes", _]:
                document["events"][-1]["attributes"][-1]["value"] += data

    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    parser.EndElementHandler = lambda _: path.pop()
    xml.parse(parser, source)
    return document
