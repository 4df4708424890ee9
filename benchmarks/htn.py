"""HTN learning: accuracy, problems solved and time, as `htn_score.py` measures them.

python -m benchmarks.htn --shared ../shared [--domains own] [--each] [--ablation]
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean

from benchmarks.htn_plans import (
    FILES,
    Visibility,
    plans_text,
    sample_plan,
    true_domain,
    write_benchmark,
)
from benchmarks.htn_worlds import WORLDS
from benchmarks.measure import TRACELORE, print_table, run_process
from tracelore.htn.options import FAMILIES

ABLATED_FILES = ("few",)


@dataclass(frozen=True)
class Score:
    acc_s: float
    acc_c: float
    solved: float
    methods: float
    """As a multiple of the true number."""
    seconds: float


@dataclass(frozen=True)
class Bench:
    scorer: Path
    domains: Sequence[Path]
    scratch: Path

    def score(self, domain: Path, stem: str, *flags: str) -> Score:
        learned, plans = self.scratch / "learned.hddl", next(domain.glob(f"{stem}.lore*"))
        noise = ["--noise", "0.05"] * (stem == "noisy")
        run = run_process([*TRACELORE, "htn", plans, "-o", learned, *noise, *flags])
        assert run.status == 0, run.stderr
        true, problems = domain / "domain.hddl", domain / "problems"
        command = [sys.executable, self.scorer, true, learned, "--problems", problems]
        report = run_process(command, timeout=600).json
        methods = report["structures"]["learned"] / report["structures"]["true"]
        solved = report["problems"]["share"]
        return Score(report["acc_s"], report["acc_c"], solved, methods, run.seconds)


def summary(scores: Sequence[Score]) -> list[str]:
    means = (
        fmean(getattr(score, name) for score in scores) for name in ("acc_s", "acc_c", "solved")
    )
    most_methods, slowest = max(s.methods for s in scores), max(s.seconds for s in scores)
    return [*(f"{mean:.3f}" for mean in means), f"{most_methods:.2f}", f"{slowest:.1f}"]


def accuracy_rows(bench: Bench, each: bool) -> Iterator[list[str]]:
    for stem in FILES:
        scores = [bench.score(domain, stem) for domain in bench.domains]
        for domain, score in zip(bench.domains, scores, strict=True) if each else ():
            yield [f"{stem}, {domain.name}", *summary([score])]
        yield [stem, *summary(scores)]


def ablation_rows(bench: Bench, stems: Sequence[str]) -> Iterator[list[str]]:
    for stem in stems:
        for family in (None, *FAMILIES):
            flags = ["--without", family] if family else []
            scores = [bench.score(domain, stem, *flags) for domain in bench.domains]
            yield [f"{stem}, without {family}" if family else stem, *summary(scores)]


def scaling_rows(scratch: Path, seed: int) -> Iterator[list[object]]:
    chance, domain = Random(seed), true_domain("cafe")
    samples = [sample_plan(domain.name, chance) for _ in range(2000)]
    for trees in (0.25, 0):
        seconds = []
        for count in (200, 2000):
            plans = scratch / "scaling.lore"
            plans.write_text(plans_text(domain, samples[:count], Visibility(trees=trees), chance))
            seconds.append(run_process([*TRACELORE, "htn", plans]).seconds)
        yield [f"{trees:.0%}", *seconds, seconds[1] / seconds[0]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--domains", choices=["shared", "own"], default="shared")
    parser.add_argument("--seed", type=int, default=1, help="for the plans that are generated")
    parser.add_argument("--each", action="store_true", help="also give each domain's row")
    parser.add_argument(
        "--ablation", nargs="*", metavar="FILE", help=f"by default {', '.join(ABLATED_FILES)}"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = scratch if arguments.domains == "own" else arguments.shared / "data" / "htn"
        for own in WORLDS if arguments.domains == "own" else ():
            write_benchmark(own, scratch / own, arguments.seed)
        domains = sorted(path.parent for path in folder.glob("*/domain.hddl"))
        bench = Bench(arguments.shared / "tools" / "htn_score.py", domains, scratch)
        header = ["files", "Acc_s", "Acc_c", "solved", "most methods / true", "slowest, s"]
        if arguments.ablation is not None:
            print_table(header, ablation_rows(bench, arguments.ablation or ABLATED_FILES))
            return
        print_table(header, accuracy_rows(bench, arguments.each))
        header = ["trees known", "200 plans, s", "2,000 plans, s", "ratio"]
        print_table(header, scaling_rows(scratch, arguments.seed))


if __name__ == "__main__":
    main()
