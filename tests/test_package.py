import doctest
import importlib
import subprocess
import sys

import pytest

import moel_core


def test_importing_the_library_needs_no_book_tools_and_compiles_nothing():
    program = """
import sys
from numba.core import event
with event.install_recorder("numba:compile") as recorder:
    import moel_core
assert not recorder.buffer
assert not {"pandas", "matplotlib", "pooch", "moel_core.companion"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


MODULES = sorted({getattr(moel_core, name).__module__ for name in moel_core.__all__})


def test_the_docstrings_examples():
    results = [doctest.testmod(importlib.import_module(module)) for module in MODULES]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 0


def test_the_readmes_example(pytestconfig):
    result = doctest.testfile(str(pytestconfig.rootpath / "README.md"), module_relative=False)
    assert result.failed == 0 < result.attempted


@pytest.mark.parametrize("name", moel_core.__all__)
def test_every_export_is_in_the_reference(name, pytestconfig):
    pages = (pytestconfig.rootpath / "book/reference").glob("*.md")
    assert any(f"moel_core.{name}\n" in page.read_text("utf-8") for page in pages)
