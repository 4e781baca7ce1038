PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --constraint constraints.txt

.PHONY: demo ui test test-slow lint soak bench constraints

demo: .venv/.demo ## A real DAG on a real Airflow, killed part-way and resumed
	$(BIN)/python -m demo

ui: .venv/.demo ## The same, leaving the Airflow UI running
	$(BIN)/python -m demo --ui

test: lint ## Linters and the everyday tests
	$(BIN)/pytest -n auto --dist loadfile -m "not slow"

test-slow: .venv/.dev ## Real Airflow, Celery, Chromium and kills
	$(BIN)/pytest -m slow

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: .venv/.dev ## 10,000 simulated histories
	$(BIN)/python -m tests.simulation.soak

bench: .venv/.dev ## NextStream beside its peers; needs minio on the PATH
	$(BIN)/python -m compileall -q airflow_provider_nextstream benchmarks
	$(BIN)/python -m benchmarks

constraints: $(BIN)/uv ## Pin the newest versions
	$(BIN)/uv pip compile --quiet --all-extras --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml > constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.demo: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --python $(BIN)/python --editable . 'moto[server]' httpx
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --python $(BIN)/python --editable '.[dev,bench,parquet,sign,linearize]'
	touch $@
