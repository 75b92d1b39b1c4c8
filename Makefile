PYTHON ?= python3
BIN := .venv/bin
STUBS ?= sdk
# Stubs need a grpcio and a protobuf at least as new as their generator, so this sets those floors.
# It is the last one whose stubs print no warning under a later major version of protobuf.
GRPCIO_TOOLS := 1.64.3
GENERATOR := .venv/grpcio-tools-$(GRPCIO_TOOLS)
STUBS_PYTHON ?= $(BIN)/python
VERSION_FILE := sdk/arena_core/base/version.py
FUZZ_S ?= 60
FAULTS ?= 200
# The tests start hundreds of processes, and each would compile the sources again.
unexport PYTHONDONTWRITEBYTECODE
# Tests that need more than Python. They run apart, as many of them depend on having the CPUs.
OUTSIDE := browser or caddy or compiles or docker or install or postgres or temporal or toolchain

.PHONY: demo test test-plain bench soak chaos fuzz lint format stubs pins release-data

demo: .venv/installed
	$(BIN)/arena demo

test: test-plain
	$(BIN)/pytest -m "$(OUTSIDE)"

test-plain: .venv/installed-dev
	$(BIN)/pytest -n 3 --dist worksteal -m "not ($(OUTSIDE))"

fuzz: .venv/installed-fuzz
	$(BIN)/python -m fuzz --seconds $(FUZZ_S) $(FUZZ)

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed $(PARTS)

soak: .venv/installed-dev
	$(BIN)/python -m benchmarks.soak $(MINUTES)

# Python would warn of the semaphores of every server that was killed.
chaos: .venv/installed-dev
	$(BIN)/python -W ignore:resource_tracker -m tests.chaos --faults $(FAULTS) $(SEED:%=--seed %)

lint: .venv/installed-dev $(GENERATOR)/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tools.interface
	$(BIN)/buf lint
	for kept in tests/data/releases/*/proto.binpb; do $(BIN)/buf breaking --against $$kept || exit; done
	$(BIN)/buf format --diff --exit-code
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && \
	  $(MAKE) --no-print-directory stubs STUBS="$$fresh" && \
	  diff -r -x __pycache__ -x __init__.py "$$fresh/arena/v1" sdk/arena/v1 || \
	  { echo "The stubs don't match the proto: run make stubs"; exit 1; }

format: .venv/installed-dev
	$(BIN)/ruff check --fix
	$(BIN)/ruff format
	$(BIN)/buf format --write

stubs: .venv/installed-dev $(GENERATOR)/installed
	$(GENERATOR)/bin/python -m grpc_tools.protoc -I proto \
	  --plugin=$(BIN)/protoc-gen-mypy --plugin=$(BIN)/protoc-gen-mypy_grpc \
	  --python_out=$(STUBS) --grpc_python_out=$(STUBS) \
	  --mypy_out=quiet:$(STUBS) --mypy_grpc_out=quiet:$(STUBS) proto/arena/v1/*.proto

# Records the versions in .venv as the ones that development and CI use.
pins:
	$(BIN)/pip freeze --exclude-editable > constraints.txt

# Replaces the test data of the version in $(VERSION_FILE): for a version not yet released.
release-data: .venv/installed-dev
	$(BIN)/python -m tests.releases.keep

# The pinned versions where they have wheels, and otherwise the newest that do. No library is
# compiled: that takes many minutes, and fails without a toolchain.
PIP_INSTALL := $(BIN)/pip install --quiet --only-binary :all:
define install
echo "Installing $(1) into .venv"; \
$(PIP_INSTALL) --constraint constraints.txt --editable '$(1)' || { \
  echo "The pinned versions can't be installed here. Trying others."; \
  $(PIP_INSTALL) --editable '$(1)'; \
} || { \
  echo "Can't install on $$($(BIN)/python --version). If pip found no version of a library, use"; \
  echo "Python 3.13: rm -r .venv && make $(MAKECMDGOALS) PYTHON=python3.13"; \
  exit 1; \
}
endef

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(GENERATOR)/installed: | $(BIN)/pip
	$(STUBS_PYTHON) -m venv --clear --without-pip $(GENERATOR)
	$(BIN)/pip --python $(GENERATOR)/bin/python install --quiet --no-deps --only-binary :all: \
	  grpcio-tools==$(GRPCIO_TOOLS) || \
	  { echo "The stub generator has wheels for Python 3.11 and 3.12: add STUBS_PYTHON=python3.12"; exit 1; }
	touch $@

.venv/installed: pyproject.toml constraints.txt $(VERSION_FILE) | $(BIN)/pip
	@$(call install,.)
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt $(VERSION_FILE) | $(BIN)/pip
	@$(call install,.[dev])
	touch $@ .venv/installed

.venv/installed-fuzz: pyproject.toml constraints.txt $(VERSION_FILE) | $(BIN)/pip
	@$(call install,.[fuzz])
	touch $@ .venv/installed
