"""Checking Sepsis against a Declare model with data and time conditions.

python -m benchmarks.declare --shared ../shared [--declare4py PYTHON]
"""

from __future__ import annotations

import argparse
import csv
from pathlib import Path

from benchmarks.measure import TRACELORE, median_run, print_table

DECLARE4PY = """
import sys
from Declare4Py.D4PyEventLog import D4PyEventLog
from Declare4Py.ProcessMiningTasks.ConformanceChecking.MPDeclareAnalyzer import MPDeclareAnalyzer
from Declare4Py.ProcessModels.DeclareModel import DeclareModel
log = D4PyEventLog(case_name="case:concept:name")
log.parse_xes_log(sys.argv[1])
model = DeclareModel().parse_from_file(sys.argv[2])
result = MPDeclareAnalyzer(log=log, declare_model=model, consider_vacuity=True).run()
print(*(result.get_metric(metric="state") == 0).sum())
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--declare4py", metavar="PYTHON", help="a Python that has Declare4Py")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    data, repeats = arguments.shared / "data", arguments.repeats
    log, model = data / "logs/xes/sepsis.xes.gz", data / "logs/decl/sepsis_data.decl"
    with (data / "timed/sepsis_data.expected.tsv").open() as rows:
        expected = [int(row["violating_cases"]) for row in csv.DictReader(rows, delimiter="\t")]
    ours = median_run([*TRACELORE, "check", log, "--spec", model, "--json"], repeats=repeats)
    runs = {"Tracelore": (ours, [spec["violated"] for spec in ours.json["specs"]])}
    if arguments.declare4py:
        peer = median_run([arguments.declare4py, "-c", DECLARE4PY, log, model], repeats=repeats)
        runs["Declare4Py"] = peer, list(map(int, peer.stdout.splitlines()[-1].split()))
    print_table(
        ["tool", "counts right", "seconds", "CPU seconds", "MB", "times our seconds"],
        (
            [
                tool,
                f"{sum(map(int.__eq__, counts, expected))} of {len(expected)}",
                run.seconds,
                run.cpu_seconds,
                run.megabytes,
                run.seconds / ours.seconds,
            ]
            for tool, (run, counts) in runs.items()
        ),
    )


if __name__ == "__main__":
    main()
