PYTHON ?= python3

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
QUICK := -O1 -g0 -DNDEBUG
# Folders too, so that a deleted message counts as a change.
BUILD_FILES := CMakeLists.txt constraints.txt package.xml pyproject.toml setup.py \
	$(shell find cmake msg)

# A sourced ROS installation would shadow the wheels.
ifdef ROS_DISTRO
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH RMW_IMPLEMENTATION ROS_DISTRO
endif

.PHONY: setup demo test lint bundle
.NOTPARALLEL:

setup: .venv/.all-installed .venv/.checked

demo: .venv/.checked
	$(BIN)/ocular-safety demo

test: setup
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bundle: setup
	$(BIN)/ocular-safety rebuild-bundle sim/demo.bundle

.venv/.created:
	scripts/system-packages $(PYTHON)
	$(PYTHON) -m venv .venv
	@touch $@

# PyBullet has no wheel after Python 3.11. These flags shorten its build, and without isolation it
# finds NumPy, so that it returns images as arrays, as its wheels do.
.venv/.pybullet-installed: .venv/.created
	$(INSTALL) numpy setuptools
	@echo "Installing PyBullet. On Python 3.12 or later it compiles for a few minutes."
	CFLAGS='$(QUICK)' CXXFLAGS='$(QUICK)' $(INSTALL) --no-build-isolation pybullet
	@touch $@

# The demo does without JAX, PyTorch and the development tools.
.venv/.demo-installed: $(BUILD_FILES) | .venv/.pybullet-installed
	@echo "Installing ROS and building the messages. That takes a minute or two."
	$(INSTALL) --editable '.[demo]'
	@touch $@

.venv/.all-installed: $(BUILD_FILES) | .venv/.pybullet-installed
	$(INSTALL) --editable '.[demo,dev,bench,cluster,encoder,studies]'
	@touch .venv/.demo-installed $@

# Also compiles the numba kernels into their cache.
.venv/.checked: .venv/.demo-installed
	@echo "Compiling the filter."
	$(BIN)/ocular-safety check config/robot.yaml >/dev/null
	@touch $@
