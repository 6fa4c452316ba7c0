"""Cython does not see `from package cimport module` as a dependency, and would keep a stale translation."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

SOURCE = Path(__file__).parents[2] / "src"


def from_packages(text):
    origins = re.findall(r"^from (ctensor[\w.]*) cimport", text, re.MULTILINE)
    return [origin for origin in origins if SOURCE.joinpath(*origin.split("."), "__init__.py").exists()]


def test_a_module_is_cimported_by_its_whole_name():
    assert from_packages("from ctensor._engine cimport copying\n") == ["ctensor._engine"]
    sources = [path for path in SOURCE.rglob("*") if path.suffix in (".pyx", ".pxd", ".pxi")]
    assert len(sources) > 100
    assert [path.name for path in sources if from_packages(path.read_text("utf-8"))] == []
