PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench studies

demo: .venv/.product
	$(BIN)/reportgen demo

test: .venv/.tools
	$(BIN)/pytest --numprocesses auto

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.tools
	$(BIN)/python -m tests.benchmarks.race

studies: .venv/.tools
	$(BIN)/python -m tests.studies.coverage
	$(BIN)/python -m tests.studies.detection
	$(BIN)/python -m tests.studies.nightly

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.tools: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.product
