"""Mining, as whole processes beside Texada, MINERful, pm4py and Declare4Py.

python -m benchmarks.mining --shared ../shared [--texada BINARY] [--minerful FOLDER]
    [--pm4py PYTHON] [--declare4py PYTHON] [--only ROW,ROW] [--peer-seconds 20]

A peer that is stopped at `--peer-seconds` gives a lower bound on the ratio.
"""

from __future__ import annotations

import argparse
import csv
import gzip
import random
import resource
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.measure import TRACELORE, Run, median_run, print_table, run_process
from benchmarks.mining_peers import Commands, Peers

RESPONSE = "G(?x -> XF ?y)"
UNTIL = "G(?x -> X(!?y U ?z))"
FOUR_HOLES = "G((?x & XF ?y) -> XF(?z & XF ?w))"
EXPECTED_PATTERNS = {
    "response": RESPONSE,
    "precedence": "!?y W ?x",
    "until3": UNTIL,
    "next_not": "G(?x -> X !?y)",
}
EXPECTED_LOGS = {
    "receipt": ["xes/receipt.xes.gz"],
    "hdfs_train_normal": ["hdfs/train_normal.txt.gz", "--format", "words"],
    "philosophers": ["texada/philosophers.txt.gz", "--format", "texada"],
}
PATTERN_ROWS = {
    "bpi-until": ("bpic2012", UNTIL, 1),
    "bpi-confidence": ("bpic2012", RESPONSE, 0.95),
    "sepsis-four": ("sepsis", FOUR_HOLES, 1),
    "receipt-until": ("receipt", UNTIL, 1),
    "helpdesk-four": ("helpdesk", FOUR_HOLES, 1),
    "helpdesk-confidence": ("helpdesk", "G(?x -> X ?y)", 0.9),
}
ROWS = ["expected", *PATTERN_ROWS, "bpi-declare", "sepsis-implied", "open", "large", "hdfs"]
TEXADA_BYTES = 4_300_000_000
NORMAL_TEST_BLOCKS, ANOMALOUS_BLOCKS = 553_366, 16_838

# In a process of its own, since a child's peak memory starts from its parent's.
WRITE_LARGE_LOG = """
import sys, numpy as np, polars as pl
mean, random = int(sys.argv[2]), np.random.default_rng(0)
lengths = random.integers(mean // 4, mean * 7 // 4 + 1, 10_000_000 // mean)
cases = np.repeat(np.arange(len(lengths)), lengths)
events = random.integers(0, 100, len(cases))
for trigger in range(0, 10, 2):
    events[1:][events[:-1] == trigger] = trigger + 1
table = pl.DataFrame({"case": cases, "event": events})
table.with_columns(event="activity" + pl.col("event").cast(str)).write_csv(sys.argv[1])
"""


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    peers: Peers
    rows: Sequence[str]
    repeats: int
    peer_seconds: float

    def speed(self) -> Iterator[list[object]]:
        for row, (name, pattern, confidence) in PATTERN_ROWS.items():
            if row in self.rows:
                log = self._as_texada(name)
                flags = "--format", "texada", "--pattern", pattern, "--confidence", confidence
                work = f"{name}, `{pattern}`, confidence {confidence}"
                peers = self.peers.on_pattern(log, pattern, confidence)
                yield from self._compare(work, [log, *flags], peers)
        declare = "--pattern", "declare", "--confidence", 0.95
        if "bpi-declare" in self.rows:
            log = self._unpacked("bpic2012")
            yield from self._compare(
                "bpic2012, Declare", [log, *declare], self.peers.on_declare(log)
            )
        if "sepsis-implied" in self.rows:
            log = self._unpacked("sepsis")
            peers = self.peers.on_declare(log, without_redundancy=True)
            yield from self._compare(
                "sepsis, Declare without implied rules", [log, *declare], peers
            )
        if "open" in self.rows:
            arguments = [self._unpacked("sepsis"), "--pattern", "G(??a -> ??g)"]
            yield from self._compare("sepsis, `G(??a -> ??g)`", arguments, {})
        for mean in (20, 400) if "large" in self.rows else ():
            log = self.scratch / "large.csv"
            _checked(run_process([sys.executable, "-c", WRITE_LARGE_LOG, log, mean]))
            run = _checked(run_process([*TRACELORE, "mine", log, "--json"], timeout=600))
            yield _our_row(f"10M events, 100 activities, traces of about {mean}, no flags", run)

    def expected(self) -> Iterator[list[object]]:
        for name, (path, *flags) in EXPECTED_LOGS.items():
            for template, pattern in EXPECTED_PATTERNS.items():
                arguments = self.data / path, *flags, "--pattern", pattern, "--all", "--json"
                run = _checked(run_process([*TRACELORE, "mine", *arguments]))
                prefix = "E" * name.startswith("hdfs")
                found = {
                    frozenset((hole, prefix + value) for hole, value in rule["bindings"].items())
                    for rule in run.json["rules"]
                }
                with (self.data / "expected" / f"{name}.{template}.tsv").open() as file:
                    rows = csv.DictReader(file, delimiter="\t")
                    wanted = {frozenset(list(row.items())[:-1]) for row in rows}
                yield [
                    name,
                    f"`{pattern}`",
                    len(found),
                    "yes" if found == wanted else "NO",
                    run.seconds,
                ]

    def separation(self) -> Iterator[list[object]]:
        """The saved rules alone judge the held-out half: a new event is no alarm here."""
        scores = []
        for seed in range(5):
            train, test = self._halves(seed)
            rules = self.scratch / "rules.lore"
            mined = _checked(run_process([*TRACELORE, "mine", *train, "-o", rules, "--json"]))
            check = "check", *test, "--spec", rules, "--allow-new", "--json"
            checked = run_process([*TRACELORE, *check]).json
            caught, missed = checked["negatives"]["caught"], len(checked["negatives"]["missed"])
            normal, recall = checked["traces"] - caught - missed, caught / (caught + missed)
            scaled_alarms = checked["failing"] / normal * NORMAL_TEST_BLOCKS
            precision = recall * ANOMALOUS_BLOCKS / (recall * ANOMALOUS_BLOCKS + scaled_alarms)
            scores.append(statistics.harmonic_mean([precision, recall]))
            figures = (f"{value:.4f}" for value in (recall, precision, scores[-1]))
            alarms = f"{checked['failing']} of {normal}"
            yield [seed, len(mined.json["rules"]), alarms, *figures, mined.seconds]
        yield ["median", None, None, None, None, f"{statistics.median(scores):.4f}", None]

    def _compare(
        self, work: str, arguments: list[object], peers: Commands
    ) -> Iterator[list[object]]:
        ours = _checked(
            median_run([*TRACELORE, "mine", *arguments, "--json"], repeats=self.repeats)
        )
        yield _our_row(work, ours)
        for name, command in peers.items():
            limit = partial(resource.setrlimit, resource.RLIMIT_AS, (TEXADA_BYTES, TEXADA_BYTES))
            run = run_process(
                command,
                timeout=self.peer_seconds,
                cwd=self.scratch,
                preexec_fn=limit if name == "Texada" else None,
            )
            ratio = f"{run.seconds / ours.seconds:.1f}"
            if run.timed_out or "bad_alloc" in run.stderr:
                ratio = f"over {ratio} ({'stopped' if run.timed_out else 'out of memory'})"
            elif run.status:
                ratio = f"failed with status {run.status}"
            yield ["", name, run.seconds, run.cpu_seconds, run.megabytes, None, ratio]

    def _unpacked(self, name: str) -> Path:
        path = self.scratch / f"{name}.xes"
        with gzip.open(self.data / "xes" / f"{name}.xes.gz") as packed, path.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        return path

    def _as_texada(self, name: str) -> Path:
        path = self.scratch / f"{name}.txt"
        if not path.exists():
            source = self.data / "xes" / f"{name}.xes.gz"
            _checked(run_process([*TRACELORE, "convert", source, "--to", "texada", "-o", path]))
        return path

    def _halves(self, seed: int) -> list[list[object]]:
        """The arguments that name a random half of the HDFS blocks, and the other half."""
        for kind in ("normal", "anomalous"):
            with gzip.open(self.data / "hdfs" / f"blocks_{kind}.txt.gz", "rt") as file:
                blocks = [line.partition(",")[2] for line in file]
            random.Random(seed).shuffle(blocks)
            for half in (0, 1):
                (self.scratch / f"{kind}{half}.txt").write_text("".join(blocks[half::2]))
        return [
            [
                self.scratch / f"normal{half}.txt",
                *("--negative", self.scratch / f"anomalous{half}.txt", "--format", "words"),
            ]
            for half in (0, 1)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--texada", type=_absolute, metavar="BINARY")
    parser.add_argument("--minerful", type=_absolute, metavar="FOLDER", help="with bin/ and lib/")
    parser.add_argument("--pm4py", type=_absolute, metavar="PYTHON", help="with rustxes")
    parser.add_argument("--declare4py", type=_absolute, metavar="PYTHON", help="without rustxes")
    parser.add_argument("--only", default=",".join(ROWS), help=f"some of {', '.join(ROWS)}")
    parser.add_argument("--peer-seconds", type=float, default=20)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    rows = arguments.only.split(",")
    if unknown := set(rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    peers = Peers(arguments.texada, arguments.minerful, arguments.pm4py, arguments.declare4py)
    with tempfile.TemporaryDirectory() as scratch:
        data = arguments.shared / "data" / "logs"
        bench = Bench(data, Path(scratch), peers, rows, arguments.repeats, arguments.peer_seconds)
        if "expected" in rows:
            print_table(["log", "pattern", "instances", "as expected", "seconds"], bench.expected())
        if set(rows) - {"expected", "hdfs"}:
            header = ["work", "tool", "seconds", "CPU seconds", "MB", "rules", "times our time"]
            print_table(header, bench.speed())
        if "hdfs" in rows:
            header = ["HDFS split", "rules", "false alarms", "recall", "scaled precision"]
            print_table([*header, "scaled F1", "seconds"], bench.separation())


def _absolute(path: str) -> Path:
    return Path(path).absolute()


def _checked(run: Run) -> Run:
    if run.status:
        raise SystemExit(f"a run failed with status {run.status}:\n{run.stderr}")
    return run


def _our_row(work: str, run: Run) -> list[object]:
    rules = f"{len(run.json['rules'])} (+{run.json['implied']} implied)"
    return [work, "Tracelore", run.seconds, run.cpu_seconds, run.megabytes, rules, None]


if __name__ == "__main__":
    main()
