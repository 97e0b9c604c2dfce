PYTHON ?= python3
BIN := .venv/bin
# Extras to install as well, as in `make run EXTRAS=vllm`.
EXTRAS ?=
# Arguments for the main job, as in `make run ARGS="--catalog apibench/torchhub"`.
ARGS ?=
# The tests of one file share what they load, so each file stays in one process.
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --junitxml test-report.xml
# Collecting these alone would import PyTorch and other heavy libraries.
SLOW_FILES = $(shell grep -rlE --include='*.py' '^pytestmark = .*(real_model|installs|slow)' tests)

.PHONY: install run test test-quick lint

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet --constraint slim/requirements.txt uv

install: .uv/bin/uv
	.uv/bin/uv sync --quiet --frozen --inexact --python $(PYTHON) $(EXTRAS:%=--extra %)
	$(BIN)/python -m compileall -q apizoo bench retrievers

run: install
	$(BIN)/python -m bench run $(ARGS)

test: install
	$(PYTEST)

$(BIN)/pytest: uv.lock
	$(MAKE) install
	touch $@

test-quick: $(BIN)/pytest
	$(PYTEST) -m "not real_model and not installs and not slow" $(SLOW_FILES:%=--ignore=%)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
