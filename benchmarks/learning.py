"""`tracelore learn` as a process, beside Bolt and an earlier release.

python -m benchmarks.learning race --seed N --bolt PATH [--baseline PATH]
python -m benchmarks.learning proofs --shared DATA [--baseline PATH]

`race` times how soon the size of Bolt's answer is reached. `proofs` gives each instance 10 s.
"""

from __future__ import annotations

import argparse
import csv
import resource
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.ltlf_instances import FAMILIES, SMALL_FAMILIES, instance, written
from benchmarks.measure import TRACELORE, Run, print_table, run_process
from tracelore_grammar.parser import parse_formula

BOLT_ARGUMENTS = [8, 10, "beam-search", 100, 70]
BOLT_SECONDS = 20
BOLT_BYTES = 6 << 30
REPEATS = 3

Programs = dict[str, Path]
"""Each `tracelore` by its name in the tables. Ours is first."""


@dataclass
class Case:
    path: Path
    generating: int | None
    published: int | None = None
    """The better of `bolt` and `bolt+NR` in peers.tsv."""
    runs: dict[str, list[Run]] = field(default_factory=dict)
    bolt_seconds: float = 0

    @property
    def name(self) -> str:
        return self.path.name.partition(".trace")[0]

    def seconds(self, program: str, *, own_clock: bool) -> float:
        """Its own clock starts once the file is read, and counts the kernel's loading."""
        return median(r.json["seconds"] if own_clock else r.seconds for r in self.runs[program])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["race", "proofs"])
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--shared", type=Path, help="the folder of public data")
    source.add_argument("--seed", type=int, help="for instances of our own generator instead")
    parser.add_argument("--bolt", type=Path, help="Bolt's binary")
    parser.add_argument("--baseline", type=Path, help="an earlier release's tracelore command")
    parser.add_argument("--only", nargs="+", default=["*"], help="globs of instance names")
    parser.add_argument("--every", type=int, default=1, metavar="K", help="take every Kth of them")
    arguments = parser.parse_args()
    if arguments.table == "race" and not arguments.bolt:
        parser.error("race needs --bolt")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        programs = warmed(arguments.baseline, folder)
        found = shared(arguments.shared) if arguments.shared else generated(arguments.seed, folder)
        cases = [case for case in found if any(map(Path(case.name).match, arguments.only))]
        if arguments.table == "race":
            race(cases[:: arguments.every], programs, arguments.bolt)
        else:
            proofs(cases[:: arguments.every], programs)


def warmed(baseline: Path | None, folder: Path) -> Programs:
    """After a search that is long enough for each to compile its kernel."""
    programs = {"ours": Path(TRACELORE[0])} | ({"baseline": baseline} if baseline else {})
    path = written(instance(FAMILIES[4], 0), folder)
    for program in programs.values():
        run_process([program, "learn", path, "--timeout", 1.5])
    return programs


def shared(data: Path) -> Iterator[Case]:
    folder = data / "data" / "ltlf"
    sizes = {r["file"]: int(r["size"]) for r in read(folder / "generated/index.tsv") if r["size"]}
    peers = [r for r in read(folder / "peers.tsv") if r["tool"].startswith("bolt") and r["size"]]
    for path in sorted(folder.glob("*/*.trace*")):
        if "format-" not in (name := path.name.removesuffix(".gz")):
            published = [int(r["size"]) for r in peers if Path(r["file"]).name == name]
            yield Case(path, sizes.get(name), min(published, default=None))


def generated(seed: int, folder: Path) -> Iterator[Case]:
    for family in *SMALL_FAMILIES, *FAMILIES:
        problem = instance(family, seed)
        yield Case(written(problem, folder), problem.target.size)


def read(path: Path) -> list[dict[str, str]]:
    with path.open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def race(cases: list[Case], programs: Programs, bolt: Path) -> None:
    clocks = {"as a process": False, "by its own clock": True}
    columns = [(name, clock) for name in programs for clock in clocks]

    def row(case: Case) -> list[object]:
        command = [bolt, case.path, *BOLT_ARGUMENTS]
        peer = run_process(command, timeout=BOLT_SECONDS, preexec_fn=limit_memory)
        if peer.status != 0 or not peer.stdout.strip():
            return [case.name, "none", peer.seconds, *(None for _ in columns)]
        size, case.bolt_seconds = parse_formula(peer.stdout.strip()).size, peer.seconds
        for name, program in [*programs.items()] * REPEATS:
            run = run_process([program, "learn", case.path, "--stop-size", size, "--json"])
            if run.json["size"] > size:
                print(f"{case.name}: {name} had only size {run.json['size']} when time was up")
            case.runs.setdefault(name, []).append(run)
        times = (case.seconds(name, own_clock=clocks[clock]) for name, clock in columns)
        return [case.name, size, peer.seconds, *times]

    def summary(title: str, least: float) -> list[object]:
        group = [case for case in cases if case.runs and case.bolt_seconds >= least]
        ratios = (
            mean([c.bolt_seconds / c.seconds(name, own_clock=clocks[clock]) for c in group])
            for name, clock in columns
        )
        return [title, f"{len(group)} of {len(cases)}", *ratios]

    headings = [" ".join(column) for column in columns]
    print_table(["instance", "Bolt's size", "Bolt's seconds", *headings], map(row, cases))
    rows = summary("all that Bolt solves", 0), summary("where Bolt needs 1 s or more", 1)
    print_table(["times sooner than Bolt, geometric mean", "instances", *headings], rows)


def limit_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (BOLT_BYTES, BOLT_BYTES))


def proofs(cases: list[Case], programs: Programs) -> None:
    def row(case: Case) -> Iterator[object]:
        yield from (case.name, case.generating, case.published)
        for name, program in programs.items():
            run = run_process([program, "learn", case.path, "--timeout", 10, "--json"])
            case.runs[name] = [run]
            proved = "yes" if run.json["minimal"] else f"none below {run.json['lower_bound']}"
            yield from (run.json["size"], proved, run.seconds, run.megabytes)

    def summary(name: str) -> dict[str, object]:
        answers = [(case, case.runs[name][0].json) for case in cases]
        sizes = [(case, answer["size"]) for case, answer in answers if answer["formula"]]
        ours = [answer["minimal"] for case, answer in answers if case.path.parent.name != "public"]
        return {
            "solved in 10 s": f"{len(sizes)} of {len(cases)}",
            "proved smallest": sum(answer["minimal"] for _, answer in answers),
            "proved, of the generated": f"{sum(ours)} of {len(ours)}",
            "larger than in peers.tsv": sum(size > c.published for c, size in sizes if c.published),
            "size over peers.tsv, geometric mean": mean(
                [size / case.published for case, size in sizes if case.published]
            ),
            "size over the generating formula, geometric mean": mean(
                [size / case.generating for case, size in sizes if case.generating]
            ),
            "most memory, MB": max(case.runs[name][0].megabytes for case in cases),
        }

    header = ["instance", "generating size", "peers.tsv size"]
    header += [h for name in programs for h in (f"{name}: size", "proved", "seconds", "MB")]
    print_table(header, (list(row(case)) for case in cases))
    summaries = list(map(summary, programs))
    print_table(
        ["measure", *programs], ([key, *(s[key] for s in summaries)] for key in summaries[0])
    )


def mean(ratios: list[float]) -> float | None:
    return geometric_mean(ratios) if ratios else None


if __name__ == "__main__":
    main()
