# Any Python that uv can be asked for. It takes one that is installed, and otherwise fetches one.
PYTHON ?= >=3.11,<3.15
BIN := .venv/bin
READY := .venv/.ready
UV := uv==0.13.15
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
LOCK = $(BIN)/uv pip compile --universal --python-version 3.11 --generate-hashes --custom-compile-command "make lock" --quiet $(ARGS)

# What the README promises. opencc has no wheels for Python 3.15.
PYTHONS := 3.11 3.12 3.13 3.14
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 x86_64-apple-darwin aarch64-apple-darwin
OLDEST_MACOS := 13.0

RELEASE := 72d5a56

# Programs only: none of these starts a service.
UNDER_WORDPRESS := mariadb-server-core mariadb-client-core php-cli php-mysql php-xml php-mbstring
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: install demo test test-real real-wordpress real-ghost chaos bench lint check-locks check-wheel lock

# Compiled as a wheel would be. Under PYTHONDONTWRITEBYTECODE, each process and workflow would otherwise compile it anew.
COMPILE := $(BIN)/python -m compileall -q starter.py worker.py nightdesk workflows activities store kernel briefing settle

install: $(READY)-dev
	@$(COMPILE)

demo: $(READY)
	@$(COMPILE)
	@$(BIN)/nightdesk demo

test: install
	$(BIN)/pytest $(ARGS)

# Against the real blogs, which the tests start on loopback. One process, as each would start its own.
test-real: install real-wordpress real-ghost
	$(BIN)/pytest tests/real --numprocesses=0 $(ARGS)

real-wordpress: .venv/wordpress

# Debian's WordPress is only unpacked, since installing it would start a web server on every address.
.venv/wordpress: | $(READY)
	$(SUDO) apt-get update --quiet
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends $(UNDER_WORDPRESS)
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	(cd "$$scratch" && apt-get download --quiet wordpress wordpress-theme-twentytwentyone && \
		for package in *.deb; do dpkg --extract "$$package" . || exit; done) && \
	mv "$$scratch"/usr/share/wordpress $@

real-ghost: install
	@$(BIN)/python -m tests.real.ghost_install

chaos: install
	$(BIN)/python -m tests.chaos $(ARGS)

bench: install $(READY)-bench .venv/release/.ready
	@$(BIN)/python -m bench $(ARGS)

# The release that the benchmarks compare with, in an environment of its own.
.venv/release/.ready: | $(READY)
	rm -rf $(@D) && mkdir -p $(@D)/source && git archive $(RELEASE) | tar -x -C $(@D)/source
	$(BIN)/uv venv --quiet --python $(BIN)/python $(@D)/env
	$(BIN)/uv pip install --quiet --python $(@D)/env --compile-bytecode --constraints $(@D)/source/requirements.lock $(@D)/source
	@touch $@

lint: $(READY)-dev check-locks
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Both locks install with no compiler, on each platform and Python.
check-locks: $(BIN)/uv
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	for platform in $(PLATFORMS); do for python in $(PYTHONS); do for lock in requirements.lock requirements-dev.lock; do \
		MACOSX_DEPLOYMENT_TARGET=$(OLDEST_MACOS) $(INSTALL) --dry-run --target "$$scratch" --only-binary :all: \
			--python-platform $$platform --python-version $$python --require-hashes -r $$lock \
		|| { echo "$$lock does not install from wheels on $$platform with Python $$python" >&2; exit 1; }; \
	done; done; done

# The demo, from the wheel alone, outside the checkout.
check-wheel: $(READY)
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	$(BIN)/uv build --quiet --wheel --out-dir "$$scratch" && \
	$(BIN)/uv venv --quiet --python $(BIN)/python "$$scratch/env" && \
	$(BIN)/uv pip install --quiet --python "$$scratch/env" --constraints requirements.lock "$$scratch"/*.whl && \
	cd "$$scratch" && NIGHTDESK_HOME= env/bin/nightdesk demo > /dev/null && test -s nightdesk-demo/site/*/index.html

lock: $(BIN)/uv
	$(LOCK) pyproject.toml --group dev --output-file requirements-dev.lock
	$(LOCK) pyproject.toml --constraints requirements-dev.lock --output-file requirements.lock
	$(LOCK) --group bench --constraints requirements-dev.lock --output-file bench/requirements.lock

$(BIN)/uv:
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && python3 -m venv "$$scratch" && \
	"$$scratch"/bin/python -m pip install --quiet --disable-pip-version-check $(UV) && \
	{ test -x $(BIN)/python || "$$scratch"/bin/uv venv --seed --python '$(PYTHON)' .venv; } && \
	"$$scratch"/bin/uv pip install --quiet --python $(BIN)/python $(UV)

$(READY): $(BIN)/uv pyproject.toml requirements.lock
	$(INSTALL) --compile-bytecode --require-hashes -r requirements.lock
	$(INSTALL) --no-deps --editable .
	@touch $@

$(READY)-dev: $(READY) requirements-dev.lock
	$(INSTALL) --compile-bytecode --require-hashes -r requirements-dev.lock
	@touch $@

$(READY)-bench: $(READY)-dev bench/requirements.lock
	$(INSTALL) --compile-bytecode --require-hashes -r bench/requirements.lock
	@touch $@
