# Every target sets up what it needs in .venv, .r and build.
# It assumes only Python 3.11+ and a C++20 compiler; tools/set-up-r finds or installs R.

PYTHON ?= python3
WERROR ?= OFF
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
CPP := $(shell find core bindings -name '*.cpp' -o -name '*.h')
SOURCES := $(CPP) $(shell find python -name '*.py' -o -name '*.pyi') CMakeLists.txt pyproject.toml
INSTALLED := .venv/installed-werror-$(WERROR)

R_SOURCES := $(CPP) $(shell find r-package/R r-package/man r-package/tests -type f) \
	$(addprefix r-package/,DESCRIPTION NAMESPACE src/Makevars)
WITH_R := . .r/env &&

.PHONY: demo test test-python test-r test-parity test-r-installs lint format benchmark clean

demo: $(INSTALLED)
	$(BIN)/python examples/demo.py

test: test-python test-r test-parity

test-python: $(INSTALLED) .venv/group-test
	$(BIN)/python -m pytest -q -n auto --ignore tests/parity

test-r: .r/checked

# R's own C++ runtime may be newer than the one that Python would load first.
test-parity: $(INSTALLED) .venv/group-test .r/checked .r/rpy2
	$(WITH_R) CI=true RPY2_CFFI_MODE=ABI LD_LIBRARY_PATH="$$(R RHOME)/lib" \
		LD_PRELOAD="$$(ls "$$(R RHOME)"/../libstdc++.so.6 2>/dev/null)" $(BIN)/python -m pytest -q tests/parity

test-r-installs: .r/env
	tools/check-r-installs

lint: $(INSTALLED) .venv/group-lint .r/checked
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@echo clang-format && $(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/run-clang-tidy.py -quiet -hide-progress -clang-tidy-binary $(BIN)/clang-tidy -p build '/(core|bindings)/(?!.*avx512)'
	$(WITH_R) printf '%s\n' bindings/r/*.cpp | xargs -P2 -I{} $(BIN)/clang-tidy --quiet {} -- -std=c++20 -Icore \
		$$(Rscript -e 'cat(paste("-isystem", c(R.home("include"), system.file("include", package = "Rcpp"))))')
	$(WITH_R) Rscript tools/lint.R

format: .venv/group-lint .r/env
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	@$(BIN)/clang-format -i $(CPP)
	$(WITH_R) Rscript -e 'roxygen2::roxygenise("r-package", load_code = "source")'

# make benchmark DATA=folder [ARGS="--workload casp"]
# make benchmark SUITE=features DATA=folder [ARGS="--part shap"]
SUITE ?= forests
benchmark: $(INSTALLED) .venv/group-peers .r/checked
	$(WITH_R) $(BIN)/python -m benchmarks.$(SUITE) --data "$(DATA)" $(ARGS)

clean:
	rm -rf .venv .r build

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

.r/env: tools/set-up-r
	tools/set-up-r

.r/checked: $(R_SOURCES) .r/env
	tools/check-r
	touch $@

# rpy2 3.6 needs R 4.5.
.r/rpy2: .r/env | .venv/created
	$(WITH_R) RPY2_CFFI_MODE=ABI $(PIP) "$$(Rscript -e 'cat(if (getRversion() < "4.5") "rpy2<3.6" else "rpy2")')"
	touch $@

.PRECIOUS: .venv/group-%
