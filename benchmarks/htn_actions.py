"""Action models from AMLGym's trajectories: the problems that they solve, and their false plans.

python -m benchmarks.htn_actions --amlgym BENCHMARKS_FOLDER --planner fast-downward.py

The folder is `amlgym/benchmarks` of the package. A false plan fails under the true domain.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.measure import TRACELORE, print_table, run_process
from tracelore.htn.matching import holds_in
from tracelore.htn.model import Domain
from tracelore.htn.planner import apply
from tracelore.traces.plans.hddl_reader import read_domain, read_problem
from tracelore.traces.plans.plan_files import words_of

PROBLEMS = 3
SEARCH = "lazy_greedy([ff()], max_time=10)"


def masked(text: str, true: Domain, shown: float, chance: Random) -> str:
    """The trajectory, with this share of each state's literals.

    As in AMLGym's own input for OffLAM, those are the true atoms, and the false ones over the
    objects of the steps before and after.
    """
    calls = [words_of(call) for call in re.findall(r"\(:action\s+(\(.*?\))", text)]
    times = count()

    def state(match: re.Match[str]) -> str:
        held, time = set(map(words_of, re.findall(r"\([^():]*\)", match[0]))), next(times)
        near = {
            atom.ground(call[1:])
            for call in calls[max(0, time - 1) : time + 1]
            for atom in true.candidates(true.actions[call[0]].parameters)
        }
        atoms = (atom for atom in sorted(held | near) if chance.random() < shown)
        seen = (f"({' '.join(a)})" if a in held else f"(not ({' '.join(a)}))" for a in atoms)
        return f"(:state {' '.join(seen)})"

    return re.sub(r"\(:state.*", state, text)


def planner_python(planner: Path) -> Path | str:
    """That of the environment in which the planner is installed, if it is in one."""
    found = (
        folder / "bin" / "python" for folder in planner.parents if (folder / "pyvenv.cfg").exists()
    )
    return next(found, sys.executable)


def outcome(learned: Path, true: Domain, path: Path, planner: Path, scratch: Path) -> str:
    (plan := scratch / "plan").unlink(missing_ok=True)
    files = ["--plan-file", plan, "--sas-file", scratch / "sas", learned, path]
    run_process([planner_python(planner), planner, *files, "--search", SEARCH], timeout=120)
    if not plan.exists():
        return "no plan"
    problem = read_problem(path.read_text(), "")
    state, members = problem.state, true.types.members({**problem.objects, **true.constants})
    for call in (words_of(line) for line in plan.read_text().splitlines() if line[0] == "("):
        action = true.actions[call[0]]
        if not all(holds_in(state, members)(each.ground(call[1:])) for each in action.requires):
            return "false"
        state = apply(action, call, state)
    return "solved" if all(map(holds_in(state, members), problem.goal)) else "false"


def outcomes(name: str, shown: float, arguments: argparse.Namespace, scratch: Path) -> list[str]:
    home, chance, inputs = arguments.amlgym, Random(arguments.seed), []
    domain = home / "domains" / f"{name}.pddl"
    true = read_domain(domain.read_text(), "")
    for path in sorted((home / "trajectories" / "learning" / name).iterdir()):
        problem = home / "problems" / "learning" / name / path.name.replace("traj", "prob.pddl")
        text = path.read_text()
        text = text if shown == 1 else masked(text, true, shown, chance)
        if shown < 1 and "(not " not in text:
            continue  # with no false atom left, its states would be read as complete
        (scratch / path.name).write_text(text)
        (scratch / problem.name).write_text(problem.read_text())
        inputs.append(scratch / path.name)
    learned = scratch / f"{name}-{shown}.pddl"
    run = run_process([*TRACELORE, "htn", *inputs, domain, "--learn-actions", "-o", learned])
    if run.status:
        return ["no plan"] * PROBLEMS
    problems = sorted((home / "problems" / "solving" / name).iterdir())[:PROBLEMS]
    return [outcome(learned, true, path, arguments.planner, scratch) for path in problems]


def rows(arguments: argparse.Namespace, scratch: Path) -> Iterator[list[object]]:
    folders = (arguments.amlgym / "trajectories" / "learning").iterdir()
    names = arguments.domains or sorted(folder.name for folder in folders)
    for shown in arguments.shown:
        total: Counter[str] = Counter()
        for name in names:
            own = Counter(outcomes(name, shown, arguments, scratch))
            total += own
            if arguments.each:
                yield [f"{shown:.0%}, {name}", own["solved"], own["false"], own.total()]
        yield [f"{shown:.0%}", total["solved"], total["false"], total.total()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--amlgym", type=Path, required=True)
    parser.add_argument("--planner", type=Path, required=True, help="Fast Downward's script")
    parser.add_argument("--domains", nargs="*")
    parser.add_argument("--shown", nargs="*", type=float, default=[1, 0.2], metavar="SHARE")
    parser.add_argument("--seed", type=int, default=1, help="for the masks")
    parser.add_argument("--each", action="store_true", help="also give each domain's row")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        header = ["literals shown", "solved", "false plans", "problems"]
        print_table(header, rows(arguments, Path(scratch)))


if __name__ == "__main__":
    main()
