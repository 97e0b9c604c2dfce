PYTHON ?= python3
BIN := .venv/bin
# Extras to install as well, as in `make run EXTRAS=vllm`.
EXTRAS ?=
# Arguments for the main job, as in `make run ARGS="--catalog apibench/torchhub"`.
ARGS ?=

.PHONY: install run test lint

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv

install: .uv/bin/uv
	.uv/bin/uv sync --quiet --frozen --inexact --python $(PYTHON) $(EXTRAS:%=--extra %)
	$(BIN)/python -m compileall -q apizoo bench retrievers

run: install
	$(BIN)/python -m bench run $(ARGS)

test: install
	$(BIN)/python -m pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
