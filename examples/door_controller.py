"""A stand-in for a system under test: says whether a door controller allows a run."""

import json
import sys

steps = json.load(sys.stdin)
print("no" if any("open" in step and "locked" in step for step in steps) else "yes")
