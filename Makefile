PYTHON ?= python3
BIN := .venv/bin
SIMULATORS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tracelore-simulators

.PHONY: demo test test-pages test-editors test-simulators lint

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

test-simulators: .venv/installed $(SIMULATORS)/installed
	PATH="$(SIMULATORS)/bin:$$PATH" $(BIN)/pytest -q -m simulators

$(SIMULATORS)/installed:
	micromamba create --yes --quiet --prefix "$(SIMULATORS)" --channel conda-forge verilator iverilog
	touch $@

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
