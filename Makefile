PYTHON ?= python3
BIN = .venv/bin
PINS ?= constraints.txt
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --only-binary :all: $(if $(PINS),--constraint $(PINS))
REMEDY = { echo "Installing failed. If a pinned library has no wheel for this Python or processor, repeat the command with" \
	"PINS= to take the versions that have one, or delete .venv and repeat it with PYTHON=python3.12."; exit 1; }
ASK = [ -n "$(YES)" ] || { printf "Go on? [y/N] "; read answer; [ "$$answer" = y ]; }
SETS = photos1k flickr15k quickdraw people v3c sketchy20 paper-scale
REPORTS = v3c claims sessions people parameters paper-scale flickr15k

.PHONY: study reproduce lab test quick lint bench docs constants pins

study: .venv/.base
	$(BIN)/sksim run $(ARGS)

reproduce:
	@echo "This makes every published report in reports/ again. It installs PyTorch, and downloads about 620 MB of data"
	@echo "from GitHub (docs/data.md) and a model of 820 MB from the Hugging Face hub. It takes about an hour on two cores."
	@$(ASK)
	$(MAKE) .venv/.video .venv/.bench .venv/.deep
	$(BIN)/sksim data $(SETS)
	for name in $(REPORTS); do $(BIN)/sksim run reports/$$name/study.yaml || exit; done
	$(BIN)/python -m tools.front_page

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
	@echo "The benchmarks take about 25 minutes, and download about 620 MB of data from GitHub unless it is here (docs/data.md)."
	@$(ASK)
	$(BIN)/sksim data $(SETS)
	$(BIN)/python benchmarks/run.py $(ARGS)

docs: .venv/.base
	$(BIN)/python docs/generate.py
	$(BIN)/python -m tools.front_page

constants: .venv/.video
	$(BIN)/python tools/fit_constants.py

pins: .venv/.test .venv/.bench .venv/.deep
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sksim needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable . || $(REMEDY)
	@touch $@

.venv/.test .venv/.bench .venv/.deep .venv/.video: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[$*]' || $(REMEDY)
	@touch $@ .venv/.base
