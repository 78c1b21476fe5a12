PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench studies pictures

demo: .venv/.product
	$(BIN)/reportgen demo

test: .venv/.tools
	$(BIN)/pytest --numprocesses auto --dist worksteal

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
	$(BIN)/python -m tests.studies.nightly gate
	$(BIN)/python -m tests.studies.nightly findings

# The sample report and the README's picture of it. Needs pdftoppm.
pictures: demo
	cp demo/report/report.pdf examples/diabetes/report.pdf
	pdftoppm -png -singlefile -r 110 examples/diabetes/report.pdf docs/page-one

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.tools: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.product
