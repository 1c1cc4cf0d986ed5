PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

.PHONY: demo test lint bench compilers clean

demo: $(VENV)/has-core
	cd examples/triple_loop && "$(BIN)/xevdriver" ../../build/demo --system jam --diff

test: $(VENV)/has-test compilers
	"$(BIN)/pytest" -n auto

lint: $(VENV)/has-lint
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

# make bench FOLDERS="path/to/sources ..."
bench: $(VENV)/has-bench
	"$(BIN)/python" benchmarks/read_write.py $(FOLDERS)

compilers:
	@sh .ci/install-compilers

$(VENV)/bin/python:
	$(PYTHON) -m venv "$(VENV)"

$(VENV)/has-%: setup.cfg | $(VENV)/bin/python
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check --editable ".$(if $(filter core,$*),,[$*])"
	"$(BIN)/python" -m compileall -q xevolver rules
	touch $@

clean:
	rm -rf build "$(VENV)" *.egg-info
