PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test test-postgresql lint constraints

demo: .venv/.installed
	$(BIN)/affectmap demo $(if $(PORT),--port $(PORT))

test: .venv/.installed-test
	$(BIN)/pytest --numprocesses 2

test-postgresql: .venv/.installed-test
	$(BIN)/python -m tests.postgresql --numprocesses 2

lint: .venv/.installed-lint .venv/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins whatever the environment holds now.
constraints: .venv/.installed-test .venv/.installed-lint
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "AffectMap needs Python 3.11 or later; name one with PYTHON=.")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/.installed-%: .venv/.installed
	$(PIP) --editable '.[$*]'
	touch $@
