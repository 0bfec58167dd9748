PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test lint stress bench eval reference pins

run: $(VENV)/.base
	@$(BIN)/filrouge tutor $(ARGS)

# Tests often wait for a server or a browser, so three keep two cores busy.
test: $(VENV)/.dev
	$(BIN)/pytest -n 3 --dist worksteal -q $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

stress: $(VENV)/.dev
	$(BIN)/python -m benchmarks.stress $(ARGS)

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks.speed $(ARGS)

eval: $(VENV)/.base
	@$(BIN)/python -m benchmarks.eval $(if $(MODEL),--model '$(MODEL)') $(ARGS)

reference: $(VENV)/.dev
	$(BIN)/python -m tests.docs.cli_reference > docs/cli.md

pins: $(VENV)/.dev
	$(PIP) uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --extra litellm --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"filrouge needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); exit 1; }

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing filrouge in $(VENV)..."
	@$(PIP) -c constraints.txt -e .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -c constraints.txt -e '.[dev]'
	@touch $@ $(VENV)/.base

$(VENV)/.bench: benchmarks/requirements.txt $(VENV)/.dev
	$(PIP) -r benchmarks/requirements.txt
	@touch $@
