PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test test-all lint

demo: export ARBITER_AUDIT ?= $(CURDIR)/demo.db
demo: export TRANSFORMERS_VERBOSITY ?= error
demo: $(INSTALLED)
	$(BIN)/arbiter demo
	$(BIN)/python examples/insurance_claim.py
	$(BIN)/arbiter audit list --limit 5

test: $(INSTALLED)
	$(BIN)/pytest

test-all: $(INSTALLED)
	$(BIN)/pytest --slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
