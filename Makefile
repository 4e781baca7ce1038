PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --constraint constraints.txt
# Airflow 3.2.0 installs beside the newest versions of these libraries, but then runs no task.
OLDEST := apache-airflow==3.2.0 'cadwyn<7' 'fastapi<0.137' 'pydantic<2.13' 'sqlalchemy<2.1'

.PHONY: demo ui test test-slow test-oldest lint soak bench constraints

demo: .venv/.demo ## A real DAG on a real Airflow, killed part-way and resumed
	$(BIN)/python -m demo

ui: .venv/.demo ## The same, leaving the Airflow UI running
	$(BIN)/python -m demo --ui

test: lint ## Linters and the everyday tests
	$(BIN)/pytest -n auto --dist loadfile -m "not slow"

test-slow: .venv/.dev ## Real Airflow, Celery, Chromium and kills
	$(BIN)/pytest -m slow

test-oldest: $(BIN)/uv ## Every test that involves Airflow, on Airflow 3.2
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-oldest
	$(BIN)/uv pip install --quiet --python .venv-oldest/bin/python --editable '.[dev,parquet]' $(OLDEST)
	.venv-oldest/bin/pytest tests/airflow tests/plugin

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
