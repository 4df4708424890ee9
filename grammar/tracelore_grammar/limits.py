"""What a file may ask for. Each limit is far above real use, and docs/language.md states it."""

FORMULA_DEPTH = 10_000
PLAN_DEPTH = 5000
TRACE_STATES = 1_000_000
FILE_STATES = 20_000_000
FAULTS_IN_A_LINE = 5
FAULTS_IN_A_PLAN = 50
