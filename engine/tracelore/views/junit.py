"""A check's result as JUnit XML, which CI servers show as a list of tests."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tracelore.logic.checking import CheckResult, SpecResult
from tracelore_grammar.names import escape_unprintable, quote

TRACES_LISTED = 20


def junit_xml(result: CheckResult) -> str:
    """A test case for each spec, and one for each new event."""
    suite = Element("testsuite", name="tracelore check", errors="0")
    for checked in result.specs:
        _add_spec(suite, checked, result)
    for event in result.new_events:
        if found := event.pairs():
            name = f"{quote(event.name)} is a known event"
            case = SubElement(suite, "testcase", classname="new events", name=name)
            lines = (f"{result.log.title(trace)}, step {step}" for trace, step in found)
            _fail(case, f"it is new, and occurs in {len(found)} of the traces", lines, len(found))
    counts = {"tests": str(len(suite)), "failures": str(len(suite.findall("*/failure")))}
    suite.attrib.update(counts)
    root = Element("testsuites", counts)
    root.append(suite)
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, "unicode") + "\n"


def _add_spec(suite: Element, checked: SpecResult, result: CheckResult) -> None:
    spec = checked.spec
    owner = f"@{spec.class_name} " if spec.class_name is not None else ""
    case = SubElement(
        suite,
        "testcase",
        classname=escape_unprintable(spec.place.source or "specs"),
        name=escape_unprintable(owner + spec.title),
    )
    if checked.violated:
        counts = f"{checked.violated} of {checked.violated + checked.satisfied} {checked.unit}s"
        message = f"{counts} break {spec.shown}: {result.english(spec)}"
        lines = (
            f"{failure.title}, step {step}: {found.reason}"
            for failure in checked.violations
            for step, found in zip(failure.steps, failure.blames(spec.shown), strict=True)
        )
        _fail(case, message, lines, int(checked.violations.own_steps.counts.sum()))


def _fail(case: Element, message: str, lines: Iterable[str], count: int) -> None:
    listed = [escape_unprintable(line) for line in islice(lines, TRACES_LISTED)]
    more = [f"and {count - len(listed)} more"] if count > len(listed) else []
    SubElement(case, "failure", message=message).text = "\n".join(listed + more)
