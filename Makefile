PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
# With this set, every start of a kernel recompiles the libraries that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: book html test verify bench

book html verify: .venv/installed
	$(BIN)/moel $@

test: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile
	$(BIN)/moel verify noise

bench: .venv/installed
	$(INSTALL) '.[bench]'
	$(BIN)/python -m benchmarks

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[book,test]'
	touch $@
