PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest
PARALLEL := --numprocesses 2 --dist loadfile

.PHONY: install demo lint test test-all test-lowest reference

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q screens widgets workbench sessions
	touch $@

demo: install
	$(BIN)/bias-workbench demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest $(PARALLEL) -m "not slow"

test-all: lint
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[ray]"
	$(BIN)/pytest $(PARALLEL)

test-lowest: install
	$(PYTHON) -m venv --clear $(LOWEST)
	$(BIN)/uv pip compile --quiet --no-deps --resolution lowest-direct --python $(LOWEST) pyproject.toml \
		--output-file $(LOWEST)/constraints.txt
	$(LOWEST)/bin/pip install --quiet --constraint $(LOWEST)/constraints.txt --editable ".[dev]"
	$(LOWEST)/bin/pytest $(PARALLEL) -m "not slow"

reference: install
	$(BIN)/python -m tests.reference
