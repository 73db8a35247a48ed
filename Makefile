PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: demo test install lint benchmarks reference lock

demo: install
	$(BIN)/flickr-assets demo

test: .venv/with-test
	$(BIN)/pytest --numprocesses 3 --dist worksteal

install: .venv/installed

lint: .venv/with-test .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/with-test .venv/with-benchmark

reference: install
	$(BIN)/python -m docs.generate

lock: .venv/with-lint
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml --output-file requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing into .venv, which takes a minute or two."
	$(INSTALL) .
	@touch $@

.venv/with-%: .venv/installed
	$(INSTALL) '.[$*]'
	@touch $@
