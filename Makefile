# Every target sets up what it needs in .venv and build. Only Python 3.11+ and a C++20 compiler are assumed.

PYTHON ?= python3
WERROR ?= OFF
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
CPP := $(shell find core bindings -name '*.cpp' -o -name '*.h')
SOURCES := $(CPP) $(shell find python -name '*.py' -o -name '*.pyi') CMakeLists.txt pyproject.toml
INSTALLED := .venv/installed-werror-$(WERROR)

.PHONY: demo test lint format benchmark clean

demo: $(INSTALLED)
	$(BIN)/python examples/demo.py

test: $(INSTALLED) .venv/group-test
	$(BIN)/python -m pytest -q -n auto

lint: $(INSTALLED) .venv/group-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@echo clang-format && $(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/run-clang-tidy.py -quiet -hide-progress -clang-tidy-binary $(BIN)/clang-tidy -p build '/(core|bindings)/'

format: .venv/group-lint
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	@$(BIN)/clang-format -i $(CPP)

# make benchmark DATA=folder [ARGS="--workload casp"]
benchmark: $(INSTALLED) .venv/group-peers
	$(BIN)/python -m benchmarks.forests --data "$(DATA)" $(ARGS)

clean:
	rm -rf .venv build

.venv/created:
	$(PYTHON) -m venv .venv
	$(PIP) "pip>=25.1"
	touch $@

.venv/group-%: pyproject.toml | .venv/created
	$(PIP) --group $*
	touch $@

# The build tools live in .venv, so that build/ stays valid and only changed files recompile.
$(INSTALLED): $(SOURCES) .venv/group-build
	$(PIP) --no-build-isolation -C build-dir=build -C cmake.define.WEALD_WERROR=$(WERROR) .
	rm -f .venv/installed-*
	touch $@

.PRECIOUS: .venv/group-%
