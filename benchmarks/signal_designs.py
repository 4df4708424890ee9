"""Rules mined from one run of each of our designs, against other runs and against planted bugs.

Needs Icarus Verilog on the PATH.
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import tracelore
from benchmarks.measure import print_table

DESIGNS = Path(__file__).with_name("designs")
BUGS = range(1, 7)
NEW_SEEDS = 3
DEPTHS = {"all signals": 0, "ports": 1}


class Design:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self._folder = name, folder
        command = ["iverilog", "-g2012", "-o", folder / name, f"{name}.sv"]
        subprocess.run(command, cwd=DESIGNS, check=True)

    def run(self, seed: int, depth: int = 0, bug: int = 0, cycles: int = 3000) -> Path:
        path = self._folder / f"{self.name}-{seed}-{depth}-{bug}-{cycles}.vcd"
        settings = {"seed": seed, "depth": depth, "bug": bug, "cycles": cycles, "vcd": path}
        command = [
            "vvp",
            "-n",
            self._folder / self.name,
            *(f"+{k}={v}" for k, v in settings.items()),
        ]
        subprocess.run(command, check=True, capture_output=True)
        return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", default=sorted(p.stem for p in DESIGNS.glob("*.sv")))
    parser.add_argument("--trials", type=int, default=5, help="Each mines a run of its own.")
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--verbose", action="store_true", help="Print each false rule and miss.")
    arguments = parser.parse_args()
    header = ["design", "dumped", "most rules", "trials with no false alarm", "bugs caught"]
    with tempfile.TemporaryDirectory() as folder:
        designs = (Design(name, Path(folder)) for name in arguments.designs)
        print_table(header, (row for design in designs for row in rows(design, arguments)))


def rows(design: Design, arguments: argparse.Namespace) -> Iterator[list[object]]:
    for dumped, depth in DEPTHS.items():
        most = quiet = caught = 0
        for seed in range(arguments.first_seed, arguments.first_seed + 10 * arguments.trials, 10):
            mined = tracelore.mine(design.run(seed, depth))
            good = [design.run(seed + n, depth) for n in range(1, NEW_SEEDS + 1)]
            faulty = [design.run(seed + 1, depth, bug) for bug in BUGS]
            results = tracelore.check(good + faulty, mined).specs
            false = [r for r in results if (r.violations.traces < NEW_SEEDS).any()]
            # A rule that cries wolf gets no credit for a bug.
            found = {t for r in results if r not in false for t in r.violations.traces.tolist()}
            most, quiet, caught = max(most, len(results)), quiet + (not false), caught + len(found)
            if arguments.verbose:
                missed = [bug for bug in BUGS if NEW_SEEDS + bug - 1 not in found]
                print(
                    design.name,
                    dumped,
                    seed,
                    "missed",
                    missed,
                    *(f"\n  {r.spec.title}" for r in false),
                )
        trials = arguments.trials
        yield [
            design.name,
            dumped,
            most,
            f"{quiet} of {trials}",
            f"{caught} of {len(BUGS) * trials}",
        ]


if __name__ == "__main__":
    main()
