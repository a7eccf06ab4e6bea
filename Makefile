PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: study lab test quick lint bench pins

study: .venv/.base
	$(BIN)/sksim run $(ARGS)

lab: .venv/.base
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab notebooks/00_explore.ipynb $(ARGS)

test: .venv/.test
	$(BIN)/python -m pytest $(ARGS)

quick: .venv/.test
	$(BIN)/python -m pytest -m 'not slow' $(ARGS)

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.test .venv/.bench
	$(BIN)/python benchmarks/run.py $(DATA) $(ARGS)

pins: .venv/.test .venv/.bench .venv/.deep
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sksim needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/.test .venv/.bench .venv/.deep: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[$*]'
	@touch $@ .venv/.base
