PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
UV := uv==0.13.15

.PHONY: install demo test chaos bench lint check-wheel lock

# Compiled as a wheel would be. Under PYTHONDONTWRITEBYTECODE, each process and workflow would otherwise compile it anew.
install: $(READY)
	@$(BIN)/python -m compileall -q starter.py worker.py nightdesk workflows activities store briefing settle

demo: install
	@$(BIN)/nightdesk demo

test: install
	$(BIN)/pytest $(ARGS)

chaos: install
	$(BIN)/python -m tests.chaos $(ARGS)

bench: install $(READY)-bench
	@$(BIN)/python -m bench $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The demo, from the wheel alone, outside the checkout.
check-wheel: $(READY)
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	$(BIN)/uv build --quiet --wheel --out-dir "$$scratch" && \
	$(BIN)/uv venv --quiet --python $(BIN)/python "$$scratch/env" && \
	$(BIN)/uv pip install --quiet --python "$$scratch/env" --constraints requirements.lock "$$scratch"/*.whl && \
	cd "$$scratch" && NIGHTDESK_HOME= env/bin/nightdesk demo > /dev/null && test -s nightdesk-demo/site/*/index.html

lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --group dev --all-extras --universal --python-version 3.11 --generate-hashes \
		--custom-compile-command "make lock" --quiet --output-file requirements.lock $(ARGS)
	$(BIN)/uv pip compile --group bench --constraints requirements.lock --universal --python-version 3.11 --generate-hashes \
		--custom-compile-command "make lock" --quiet --output-file bench/requirements.lock $(ARGS)

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Nightdesk needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $(UV)

$(READY): $(BIN)/uv pyproject.toml requirements.lock
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --require-hashes -r requirements.lock
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --editable .
	@touch $@

$(READY)-bench: $(READY) bench/requirements.lock
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --require-hashes -r bench/requirements.lock
	@touch $@
