PYTHON ?= python3

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
# Folders too, so that a deleted message counts as a change.
BUILD_FILES := CMakeLists.txt constraints.txt package.xml pyproject.toml setup.py \
	$(shell find cmake msg)

# A sourced ROS installation would shadow the wheels.
ifdef ROS_DISTRO
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH RMW_IMPLEMENTATION ROS_DISTRO
endif

.PHONY: setup demo test lint bundle
.NOTPARALLEL:

setup: .venv/.all-installed

demo: .venv/.demo-installed
	$(BIN)/ocular-safety demo

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bundle: setup
	$(BIN)/ocular-safety rebuild-bundle sim/demo.bundle

.venv/.created:
	scripts/system-packages $(PYTHON)
	$(PYTHON) -m venv .venv
	@touch $@

# The demo does without JAX and the development tools.
.venv/.demo-installed: .venv/.created $(BUILD_FILES)
	$(INSTALL) --editable '.[demo]'
	@touch $@

.venv/.all-installed: .venv/.created $(BUILD_FILES)
	$(INSTALL) --editable '.[demo,dev,bench]'
	@touch .venv/.demo-installed $@
