PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# PINS="-c requirements.txt" installs the versions that the image and CI use.
PINS ?=
NODE_BIN := examples/typescript/node_modules/.bin

.PHONY: serve test lint system-test openapi clients python-client typescript-client pins
.PHONY: bench sweep load power race_power methods scores

serve: $(VENV)/.installed
	$(BIN)/booksum serve $(ARGS)

test: $(VENV)/.installed-test
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/booksum openapi | diff -u openapi.json - || { echo "Run: make openapi"; exit 1; }

# Needs Node, Java, nginx and Chromium.
system-test: clients
	$(BIN)/pytest tests/system -o addopts="--import-mode=importlib -ra" $(ARGS)

openapi: $(VENV)/.installed
	$(BIN)/booksum openapi > openapi.json

clients: python-client typescript-client

python-client: $(VENV)/.installed-dev
	mkdir -p clients
	PATH="$(abspath $(BIN)):$$PATH" openapi-python-client generate --path openapi.json \
		--output-path clients/python --overwrite --fail-on-warning

typescript-client: $(NODE_BIN)/tsc
	mkdir -p clients
	$(NODE_BIN)/openapi-typescript openapi.json --default-non-nullable=false -o clients/booksum.d.ts

bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks.ratios $(ARGS)

sweep load power race_power methods scores: $(VENV)/.installed-test
	$(BIN)/python -m benchmarks.$@ $(ARGS)

# Rewrites requirements.txt with the newest versions that pyproject.toml allows.
pins:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install --quiet .
	build/pins/bin/pip freeze --exclude booksum > requirements.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "booksum needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet $(PINS) --editable .
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet $(PINS) --editable ".[$*]"
	touch $@ $(VENV)/.installed

$(NODE_BIN)/tsc: examples/typescript/package.json
	npm install --prefix examples/typescript --no-package-lock --no-audit --no-fund
	touch $@
