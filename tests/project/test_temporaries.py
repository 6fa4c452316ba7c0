"""Memory that a View points at belongs to a `Temporaries`, never to a local that looks unused."""

import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "src/ctensor"
# cython-lint reports an unused local, unless its name starts with an underscore.
HIDDEN_LOCAL = re.compile(r"^ +(cdef \w+ )?(\w+, )*_[a-z]\w*(, \w+)* = .*\(.*", re.MULTILINE)
DROPPED_RESULT = re.compile(r"^ +allocate(_like|_storage)?\(.*\)$", re.MULTILINE)


def faults(source):
    return [
        found[0].strip() for pattern in (HIDDEN_LOCAL, DROPPED_RESULT) for found in pattern.finditer(source)
    ]


@pytest.mark.parametrize("line", ["_held = copy(&view)", "a, _b = f(a), f(b)", "allocate(&view)"])
def test_the_search_finds_each_form(line):
    assert faults(f"cdef f():\n    {line}\n") == [line]


def test_no_unused_local_keeps_memory_alive():
    found = {
        path.name: faults(path.read_text()) for path in PACKAGE.rglob("*.p[yx][xi]") if path.suffix != ".pyi"
    }
    assert len(found) > 50
    assert {name: lines for name, lines in found.items() if lines} == {}
