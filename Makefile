VENV ?= .venv
PYTHON ?= python3
BIN := $(VENV)/bin
UV := $(or $(shell command -v uv),.uv/bin/uv)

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

$(VENV)/installed: pyproject.toml constraints.txt .python-version | $(UV)
	$(UV) venv --quiet --clear $(VENV)
	$(UV) pip install --quiet --compile-bytecode --python $(VENV) --constraint constraints.txt --editable '.[dev]'
	touch $@

$(VENV)-inspect/installed: | $(UV)
	$(UV) venv --quiet --clear $(VENV)-inspect
	$(UV) pip install --quiet --python $(VENV)-inspect inspect-ai openai
	touch $@

# From outside the clone, where pyenv cannot insist on a version that is not installed yet.
.uv/bin/uv:
	cd / && $(PYTHON) -m venv "$(CURDIR)/.uv"
	.uv/bin/pip install --quiet uv
