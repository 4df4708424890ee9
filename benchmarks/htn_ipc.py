"""Methods for IPC 2020 domains, from plans with trees and from flat plans.

python -m benchmarks.htn_ipc --shared ../shared [--folder MORE] [--domains NAME...]

Each domain's folder has `domain.hddl`, `train/` and `test/`. The test problems that count are those
that the true domain solves in `htn_solved.py`. With no goal, a plan must be one that the true
methods allow.
"""

import argparse
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import TRACELORE, print_table, run_process

SECONDS = "10"
"""For each problem. The scorer's limit on steps of search nearly always comes first."""


def without_methods(domain: str) -> str:
    kept, depth, skipping_from = [], 0, 0
    for token in re.findall(r";.*|\(\s*:method\s|[()]|[^();]+", domain, re.IGNORECASE):
        depth += token[0] == "("
        skipping_from = skipping_from or depth * (token[0] == "(" and len(token) > 1)
        kept += [] if skipping_from else [token]
        if token == ")":
            depth, skipping_from = depth - 1, skipping_from * (depth != skipping_from)
    return "".join(kept)


def flattened(plan: str) -> str:
    steps = plan.split("==>")[1].split("\nroot")[0].strip().splitlines()
    return "".join(f"({step.split(maxsplit=1)[1]})\n" for step in steps)


def outcomes(scorer: Path, home: Path, learned: Path, problems: list[Path]) -> dict[str, str]:
    command = [sys.executable, scorer, home / "domain.hddl", learned, *problems]
    return dict(run_process([*command, "--seconds", SECONDS], timeout=1200).json["each"])


def learn(home: Path, scratch: Path, timeout: str, *, flat: bool) -> tuple[Path, float]:
    inputs = Path(tempfile.mkdtemp(dir=scratch))
    for path in (home / "train").iterdir():
        if flat and path.suffix == ".plan":
            (inputs / path.name).write_text(flattened(path.read_text()))
        else:
            shutil.copyfile(path, inputs / path.name)
    (inputs / "domain.hddl").write_text(without_methods((home / "domain.hddl").read_text()))
    learned = scratch / f"{home.name}-{'flat' if flat else 'trees'}.hddl"
    run = run_process(
        [*TRACELORE, "htn", inputs, "-o", learned, "--timeout", timeout], timeout=1200
    )
    assert run.status == 0, run.stderr
    return learned, run.seconds


def rows(scorer: Path, homes: list[Path], scratch: Path, timeout: str) -> Iterator[list[object]]:
    total: Counter[str] = Counter()
    for home in homes:
        tests = sorted((home / "test").glob("*.hddl"))
        true = outcomes(scorer, home, home / "domain.hddl", tests)
        tests = [path for path in tests if true[path.name] == "strict"]
        row: list[object] = [home.name, len(tests)]
        for kind in ("trees", "flat") if tests else ():
            learned, seconds = learn(home, scratch, timeout, flat=kind == "flat")
            found = outcomes(scorer, home, learned, tests)
            good = {
                p: ("strict", "valid") if ":goal" in p.read_text() else ("strict",) for p in tests
            }
            solved = sum(found[path.name] in good[path] for path in tests)
            total.update({kind: solved, "failing": [*found.values()].count("not_executable")})
            row += [solved, seconds]
        total["true"] += len(tests)
        if tests:
            yield row
    name = f"all, with {total['failing']} plans that fail"
    yield [name, total["true"], total["trees"], "", total["flat"], ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--folder", type=Path, help="by default data/ipc in --shared")
    parser.add_argument("--domains", nargs="*")
    parser.add_argument("--keep", type=Path, help="a folder for the learned domains")
    parser.add_argument("--timeout", default="60", help="for learning; more on a busy machine")
    arguments = parser.parse_args()
    folder = arguments.folder or arguments.shared / "data" / "ipc"
    homes = [path.parent for path in sorted(folder.glob("*/domain.hddl"))]
    homes = [home for home in homes if home.name in (arguments.domains or [home.name])]
    scorer = arguments.shared / "tools" / "htn_solved.py"
    with tempfile.TemporaryDirectory() as scratch:
        header = ["domain", "true domain", "with trees", "s", "flat", "s"]
        print_table(header, rows(scorer, homes, arguments.keep or Path(scratch), arguments.timeout))


if __name__ == "__main__":
    main()
