VENV ?= .venv
PYTHON ?= python3
BIN := $(VENV)/bin

.PHONY: demo test lint benchmark

demo: $(VENV)/installed
	$(BIN)/mgs-audit --model gpt2 --limit 12 --out runs/demo

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peer inspect_ai gets an environment of its own, so that its requirements cannot change ours.
benchmark: $(VENV)/installed $(VENV)-inspect/installed
	$(BIN)/python -m benchmarks --inspect-python $(VENV)-inspect/bin/python $(ARGS)

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt torch
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

$(VENV)-inspect/installed:
	$(PYTHON) -m venv $(VENV)-inspect
	$(VENV)-inspect/bin/pip install --quiet inspect-ai openai
	touch $@
