PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo quick test lint

demo: .venv/core.installed
	$(BIN)/irg run --out runs/demo --split dev --limit 7 --max-turns 3 --budget 60

# Each test process gets one core; more threads than cores would slow torch down.
test: .venv/dev.installed
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

quick: .venv/dev.installed
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile -m "not (models or browser or slow)"

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("irg-bench needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/core.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

# Compiling every module of torch and gradio takes minutes. Those in use are compiled on first import.
unexport PYTHONDONTWRITEBYTECODE
.venv/dev.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --no-compile -e ".[dev]"
	touch $@ .venv/core.installed
