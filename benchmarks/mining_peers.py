"""The command lines of other miners."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

PM4PY = """
import sys, pm4py
log = pm4py.read_xes(sys.argv[1], variant="rustxes")
model = pm4py.discover_declare(log, min_support_ratio=0.05, min_confidence_ratio=0.95)
print(sum(map(len, model.values())))
"""
DECLARE4PY = """
import sys
from Declare4Py.D4PyEventLog import D4PyEventLog
from Declare4Py.ProcessMiningTasks.Discovery.DeclareMiner import DeclareMiner
log = D4PyEventLog(case_name="case:concept:name")
log.parse_xes_log(sys.argv[1])
miner = DeclareMiner(log=log, consider_vacuity=True, min_support=0.95, itemsets_support=0.05)
print(len(miner.run().constraints))
"""

Commands = dict[str, list[object]]


@dataclass(frozen=True)
class Peers:
    """Each method gives the commands of the peers that are there, by name."""

    texada: Path | None
    minerful: Path | None
    pm4py: Path | None
    declare4py: Path | None

    def on_pattern(self, log: Path, pattern: str, confidence: float) -> Commands:
        """Texada's map checker is its fastest, but only its linear one takes a confidence."""
        if not self.texada:
            return {}
        formula = re.sub(r"\?(\w)", r"\1", pattern)
        thresholds = "--conf-threshold", confidence, "--sup-threshold", 1, "--use-global-thresholds"
        mode = ["-m"] if confidence == 1 else ["-l", *thresholds]
        return {"Texada": [self.texada, *mode, "-f", formula, "--log-file", log]}

    def on_declare(self, log: Path, *, without_redundancy: bool = False) -> Commands:
        commands: Commands = {}
        if self.minerful:
            classes = os.pathsep.join(str(self.minerful / part) for part in ("bin", "lib/*"))
            pruning = "hierarchyconflictredundancy" if without_redundancy else "hierarchy"
            start = "java", "-cp", classes, "minerful.MinerFulMinerStarter"
            commands["MINERful"] = [*start, "-iLF", log, "-c", 0.95, "-prune", pruning]
        if self.pm4py and not without_redundancy:
            commands["pm4py"] = [self.pm4py, "-c", PM4PY, log]
        if self.declare4py and not without_redundancy:
            commands["Declare4Py"] = [self.declare4py, "-c", DECLARE4PY, log]
        return commands
