PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed
# Chapters run side by side, so each gets one BLAS thread and no progress bar.
QUIET := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 TASKSHIFT_PROGRESS=0
PARALLEL := -n auto --maxprocesses 4

.PHONY: book test lint test-site lab pairs bench mutants seeds

book: $(READY)
	$(BIN)/taskshift book .

test: lint
	$(QUIET) $(BIN)/pytest $(PARALLEL) --ignore tests/site --doctest-modules taskshift tests
	$(QUIET) $(BIN)/pytest $(PARALLEL) --dist loadscope --nbval-lax --nbval-current-env book
	@echo "Skipped: the browser tests. They need Chromium; run them with 'make book test-site'."

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-site: $(READY)
	$(BIN)/pytest $(PARALLEL) tests/site

# In a container the only user is often root. The server stays on loopback, behind its token.
lab: $(READY)
	$(BIN)/jupyter lab book/index.ipynb --ServerApp.root_dir=. --allow-root \
		--KernelManager.transport_encryption=auto

pairs mutants seeds: $(READY)
	$(BIN)/python -m tools.$@

bench: $(READY)
	$(BIN)/python -m benchmarks

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	touch $@
