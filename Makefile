# Each target installs what it needs, from uv.lock. Only Python 3.11+ and make are assumed.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/bin/uv)
RUN := $(UV) run --frozen

.PHONY: demo test lint docs benchmarks

demo: | $(UV)
	$(RUN) --no-dev tagtide demo

# Many tests wait on fake servers, so three workers keep even two cores busy.
test: | $(UV)
	$(RUN) pytest -n 3 --dist loadfile

lint: | $(UV)
	$(UV) lock --check
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

docs: | $(UV)
	$(RUN) python -m docs.generate

benchmarks: | $(UV)
	$(RUN) --group bench --all-extras python -m benchmarks

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv
