# `make package` builds tracelore.vsix, and needs only Node.js 20 or later.
# `make test` drives the real editors. It installs them with micromamba, and Chromium with apt.

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)
EDITORS := code-server=4.114 nvim=0.12
TOOLS ?= $(CACHE)/tracelore-editors/$(subst $() ,-,$(subst =,-,$(EDITORS)))
FIREFOX ?= $(CACHE)/tracelore-editors/firefox
WITH_TOOLS := PATH="$(abspath ../.venv/bin):$(TOOLS)/bin:$$PATH"

.PHONY: package test test-neovim test-vscode test-pages chromium

package: vscode/node_modules/installed
	cd vscode && npm run --silent package

test: test-neovim test-vscode

test-neovim: $(TOOLS)/installed
	$(WITH_TOOLS) nvim --clean -l neovim/test/editing.lua

test-vscode: package $(TOOLS)/installed chromium
	cd vscode && $(WITH_TOOLS) npm test --silent

vscode/node_modules/installed: vscode/package.json
	cd vscode && npm install --no-package-lock --ignore-scripts --loglevel=error
	touch $@

$(TOOLS)/installed:
	micromamba create --yes --quiet --prefix "$(TOOLS)" --channel conda-forge $(EDITORS)
	touch $@

test-pages: $(FIREFOX)/installed chromium
	command -v chromedriver || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium-driver
	cd .. && PATH="$$PATH:$(FIREFOX)/bin" .venv/bin/pytest -q tests/browser/exploring.py

$(FIREFOX)/installed:
	micromamba create --yes --quiet --prefix "$(FIREFOX)" --channel conda-forge firefox geckodriver
	touch $@

chromium:
	command -v "$${CHROMIUM:-chromium}" || \
		{ apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium; }
