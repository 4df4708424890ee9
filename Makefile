PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-pages test-editors lint

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q grammar engine server cli
	touch $@

demo: .venv/installed
	$(BIN)/tracelore run examples/door.lore

test: .venv/installed
	$(BIN)/pytest -q -n 2

test-pages: .venv/installed
	$(MAKE) -C editors test-pages

test-editors: .venv/installed
	$(MAKE) -C editors test

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
