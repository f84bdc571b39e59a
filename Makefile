# uv is taken from the PATH. Where there is none, one is installed into .uv, which touches nothing else.
UV := $(shell uv --version >/dev/null 2>&1 && command -v uv || echo .uv/bin/uv)
RUN := $(UV) run --no-sync
LINK := $(HOME)/.local/bin/secondbrain

.PHONY: run test test-slow test-postgres lint install lock

run: .venv/runnable
	@exec .venv/bin/secondbrain

test: install
	$(RUN) pytest -n auto --maxprocesses 4 -m "not slow"

test-slow: install
	$(RUN) pytest -n auto --maxprocesses 4 -m slow

test-postgres: install
	TEST_STORE=postgres $(RUN) pytest -n auto --maxprocesses 4 tests/store tests/gateway/turn tests/gateway/subjects tests/compatibility \
	  tests/plugins/test_host.py tests/end_to_end/test_crashes.py

lint: install
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(RUN) lint-imports

install: .venv/installed

# Only what running needs, at the locked versions. The link is what lets messages say "run: secondbrain doctor".
.venv/runnable: pyproject.toml requirements.lock | $(UV)
	@$(UV) venv --quiet --allow-existing .venv
	$(UV) pip install --compile-bytecode --python .venv --constraint requirements.lock --editable ".[ocr,voice]"
	@test -e "$(LINK)" || { mkdir -p "$(dir $(LINK))" && ln -sf "$(CURDIR)/.venv/bin/secondbrain" "$(LINK)"; } || true
	@test "$$(command -v secondbrain)" -ef .venv/bin/secondbrain \
	  || echo 'To type secondbrain in another terminal, first run: export PATH="$(CURDIR)/.venv/bin:$$PATH"'
	@touch $@

# With the tools for tests and linting too.
.venv/installed: pyproject.toml requirements.lock | $(UV)
	$(UV) venv --quiet --allow-existing .venv
	$(UV) pip sync --quiet --compile-bytecode --python .venv requirements.lock
	$(UV) pip install --quiet --python .venv --no-deps --editable .
	@touch $@

# Debian's Python has no pip or venv until a package is added, so uv's own installer is the last resort.
.uv/bin/uv:
	python3 -m pip install --quiet --disable-pip-version-check --upgrade --target .uv uv \
	  || (python3 -m venv .uv && .uv/bin/pip install --quiet uv) \
	  || curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL=.uv/bin sh

# Versions and hashes for every platform, with no index named, so that it holds behind any mirror.
lock: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-annotate \
	  --custom-compile-command "make lock" --all-extras --group dev pyproject.toml --output-file requirements.lock
