"""Generated inputs for `scaling`, in the shapes that programs write.

python -m benchmarks.scaling_inputs WRITER PATH [NAME=NUMBER ...]
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice, product
from pathlib import Path
from random import Random

_START_MS = 1_709_280_000_000
_SERVICES = ("gateway", "cart", "catalog", "payment", "shipping", "mail")
_SPANS_OF_A_TRACE = 10
_SPANS_OF_A_BATCH = 500
_EVENTS_OF_A_FILE = 20

Event = tuple[str, str, int]
"""A case, an activity and milliseconds."""


def table(
    path: Path,
    traces: int = 1000,
    length: int = 20,
    kinds: int = 20,
    attributes: int = 0,
    keys: int = 0,
    seed: int = 1,
) -> None:
    """CSV with numeric `attributes`, and a column `item` that has `keys` values in a trace."""
    chance = Random(seed)
    names = [f"m{n}" for n in range(attributes)] + ["item"] * bool(keys)
    with path.open("w") as out:
        print("case,activity,time", *names, sep=",", file=out)
        for row, (case, activity, time) in enumerate(_events(chance, traces, length, kinds)):
            cells = [str(int(1000 * chance.random()) / 10) for _ in range(attributes)]
            cells += [f"item-{row // 2 % keys}"] if keys else []
            out.write(",".join([case, activity, _iso(time), *cells]) + "\n")


def small_files(path: Path, files: int, as_json: int = 0, seed: int = 1) -> None:
    path.mkdir()
    events = _events(Random(seed), files, _EVENTS_OF_A_FILE, 20)
    for number in range(files):
        rows = [(_iso(t), name, t % 7) for _, name, t in islice(events, _EVENTS_OF_A_FILE)]
        if as_json:
            lines = [json.dumps({"time": t, "event": e, "worker": w}) for t, e, w in rows]
        else:
            lines = ["time,event,worker", *(f"{t},{e},{w}" for t, e, w in rows)]
        (path / f"run{number}.{'jsonl' if as_json else 'csv'}").write_text("\n".join(lines) + "\n")


def json_lines(path: Path, events: int, nested: int = 0, sparse: int = 0, seed: int = 1) -> None:
    """With `sparse`, each line has three more keys out of that many."""
    chance = Random(seed)
    with path.open("w") as out:
        for case, activity, time in _events(chance, events // 20, 20, 40):
            record = {"timestamp": _iso(time), "level": "info", "case": case, "event": activity}
            user, status = f"u{time % 5003}", 200 if time % 31 else 503
            if nested:
                record["user"] = {"id": user, "admin": time % 50 == 0}
                record["http"] = {"response": {"status": status, "ms": time % 9973 / 10}}
                if status != 200:
                    record["error"] = {"message": 'no answer from "stock"', "code": None}
            else:
                record |= {"user": user, "status": status}
            for key in chance.sample(range(sparse), 3) if sparse else ():
                record[f"field_{key}"] = time % 100 if key % 2 else f"v{time % 9}"
            out.write(json.dumps(record) + "\n")


def otlp(path: Path, spans: int, seed: int = 1) -> None:
    """As the collector's file exporter writes it: a batch on each line."""
    found = _spans(Random(seed), spans)
    with path.open("w") as out:
        while batch := list(islice(found, _SPANS_OF_A_BATCH)):
            by_service: dict[str, list[object]] = {}
            for trace, own, parent, service, name, start, micros, status in batch:
                span = {
                    "traceId": trace,
                    "spanId": own,
                    "parentSpanId": parent,
                    "name": name,
                    "kind": 3 if parent else 2,
                    "startTimeUnixNano": str(1000 * start),
                    "endTimeUnixNano": str(1000 * (start + micros)),
                    "attributes": [
                        {"key": "http.method", "value": {"stringValue": "GET"}},
                        {"key": "http.status_code", "value": {"intValue": str(status)}},
                    ],
                    "status": {} if status == 200 else {"code": 2},
                }
                by_service.setdefault(service, []).append(span)
            resources = [
                {
                    "resource": {
                        "attributes": [{"key": "service.name", "value": {"stringValue": service}}]
                    },
                    "scopeSpans": [{"scope": {"name": "http"}, "spans": own_spans}],
                }
                for service, own_spans in by_service.items()
            ]
            out.write(json.dumps({"resourceSpans": resources}, separators=(",", ":")) + "\n")


def zipkin(path: Path, spans: int, seed: int = 1) -> None:
    """One array, on one line."""
    with path.open("w") as out:
        before = "["
        for trace, own, parent, service, name, start, micros, status in _spans(Random(seed), spans):
            span = {
                "traceId": trace,
                **({"parentId": parent} if parent else {}),
                "id": own,
                "kind": "CLIENT" if parent else "SERVER",
                "name": name,
                "timestamp": start,
                "duration": micros,
                "localEndpoint": {"serviceName": service, "ipv4": "10.0.0.7"},
                "tags": {"http.method": "GET", "http.status_code": str(status)}
                | ({} if status == 200 else {"error": "unavailable"}),
            }
            out.write(before + json.dumps(span, separators=(",", ":")))
            before = ","
        out.write("]\n")


def raw_lines(path: Path, lines: int) -> None:
    from benchmarks.raw_logs import service_lines

    path.write_text("".join(f"{line.rstrip()}\n" for line in service_lines(lines)))


def messages(path: Path, lines: int, kinds: int = 100, seed: int = 1) -> None:
    """Raw lines with no identifiers. Messages come in pairs, some far more often than others."""
    chance, time = Random(seed), _START_MS
    syllables = ["".join(pair) for pair in product("bdfklmnprst", "aeiou")]
    words = ["".join(chance.choices(syllables, k=3)) for _ in range(2 * kinds)]
    texts = [" ".join(chance.sample(words, chance.randint(3, 7))) for _ in range(kinds)]
    pairs = range(kinds // 2)
    with path.open("w") as out:
        for pair in chance.choices(pairs, [(1 + n) ** -0.7 for n in pairs], k=lines // 2):
            for text in texts[2 * pair : 2 * pair + 2]:
                time += chance.randint(1, 900)
                out.write(f"{_iso(time)} INFO {text}\n")


def specs(path: Path, specs: int, kinds: int = 20, seed: int = 1) -> None:
    path.write_text(_spec_lines(Random(seed), specs, kinds))


def _spec_lines(chance: Random, specs: int, kinds: int) -> str:
    shapes = ("G({} -> F({} | {}))", "G({} -> X(!{} W {}))", "F {} -> (!{} U {})")
    names = [f"step_{n}" for n in range(kinds)]
    formulas = (chance.choice(shapes).format(*chance.sample(names, 3)) for _ in range(specs))
    return "".join(f"spec s{n}: {formula}\n" for n, formula in enumerate(formulas))


def document(path: Path, traces: int = 200, specs: int = 10, seed: int = 1) -> None:
    """A `.lore` file with its own traces, specs and a `mine` line."""
    events = _events(Random(seed), traces, 20, 20)
    with path.open("w") as out:
        out.write(_spec_lines(Random(seed), specs, 20))
        for number in range(traces):
            print(f"+ run{number}:", *(name for _, name, _ in islice(events, 20)), file=out)
        print("mine", file=out)


def classes(
    path: Path, traces: int = 1000, length: int = 20, kinds: int = 20, seed: int = 1
) -> None:
    """CSV in which a case's class is whether it was checked before it was paid."""
    chance = Random(seed)
    events = _events(chance, traces, length, kinds)
    with path.open("w") as out:
        print("case,activity,class", file=out)
        for case in range(traces):
            names = [name for _, name, _ in islice(events, length)]
            check, pay = chance.sample(range(length), 2)
            names[check], names[pay] = "check", "pay"
            out.writelines(f"c{case},{n},{'early' if check < pay else 'late'}\n" for n in names)


def labelled(path: Path, traces: int = 100, length: int = 20, seed: int = 1) -> None:
    """Scarlet's format. The good traces are those where each `p` is followed by a `q`."""
    chance = Random(seed)
    sides: tuple[list[str], list[str]] = [], []
    for _ in range(traces):
        states = [[int(chance.random() < 0.3) for _ in range(3)] for _ in range(length)]
        last = next((state for state in reversed(states) if state[0] or state[1]), [0, 1])
        sides[not last[1]].append(";".join(",".join(map(str, state)) for state in states))
    path.write_text("\n---\n".join("\n".join(side) for side in sides) + "\n")


def plans(path: Path, plans: int = 50, wings: int = 1, seed: int = 1) -> None:
    from benchmarks.htn_plans import Visibility, plans_text, sample_plan, true_domain

    chance = Random(seed)
    samples = [sample_plan("office", chance) for _ in range(plans)]
    path.write_text(
        plans_text(true_domain("office"), samples, Visibility(trees=0.25, wings=wings), chance)
    )


def _events(chance: Random, traces: int, length: int, kinds: int) -> Iterator[Event]:
    """Activities come in pairs, so that there are rules to find."""
    for trace in range(traces):
        case, time, kind = f"order-{chance.getrandbits(40):010x}", _START_MS + 1000 * trace, 0
        for step in range(length):
            kind = kind + 1 if step % 2 else 2 * int(chance.random() * (kinds // 2))
            time += 1 + int(60_000 * chance.random())
            yield case, f"step_{kind}", time


def _spans(chance: Random, count: int) -> Iterator[tuple[str, str, str, str, str, int, int, int]]:
    """A trace's spans come as they end, so children before their parents."""
    for number in range(count // _SPANS_OF_A_TRACE):
        trace, start = f"{chance.getrandbits(128):032x}", 1000 * (_START_MS + 20 * number)
        ids = [f"{chance.getrandbits(64):016x}" for _ in range(_SPANS_OF_A_TRACE)]
        for at in reversed(range(_SPANS_OF_A_TRACE)):
            luck = chance.getrandbits(30)
            service, parent = _SERVICES[luck % len(_SERVICES)], ids[(at - 1) // 2] if at else ""
            name, status = f"GET /{service}/v{luck % 5}", 200 if luck % 49 else 503
            begins = start + 900 * at + luck % 800
            yield trace, ids[at], parent, service, name, begins, 100 + luck % 90_001, status


def _iso(milliseconds: int) -> str:
    moment = datetime.fromtimestamp(milliseconds / 1000, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


if __name__ == "__main__":
    writer, target, *settings = sys.argv[1:]
    sizes = {name: int(number) for name, number in (each.split("=") for each in settings)}
    globals()[writer](Path(target), **sizes)
