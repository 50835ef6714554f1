PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test test-zipapp test-clients fuzz-api bench setup setup-dev lint

run: setup
	$(BIN)/fleetlens serve --demo $(if $(PORT),--port $(PORT))

# The tests start many processes, and without bytecode each would compile the source again.
test: setup-dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --maxprocesses 16 --dist worksteal $(ARGS)

test-zipapp: setup
	.ci/test-zipapp $(ARGS)

test-clients: setup-dev
	$(BIN)/pytest tests/clients $(ARGS)

fuzz-api: setup-dev
	$(BIN)/python -m tests.fuzz.api $(ARGS)

bench: setup-dev
	$(BIN)/python -m benchmarks.fleet $(ARGS)

lint: setup-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/djlint console/templates --check --lint
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

setup: .venv/.app

setup-dev: .venv/.dev

.venv/.app: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Fleetlens needs Python 3.11 or later. Try: make run PYTHON=python3.12")'
	@echo "Setting up .venv; the first time takes about a minute."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(INSTALL) --requirement requirements.txt --editable .
	@touch $@

.venv/.dev: .venv/.app requirements-dev.txt
	@$(INSTALL) --requirement requirements-dev.txt
	@touch $@
