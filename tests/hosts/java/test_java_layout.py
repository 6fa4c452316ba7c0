"""The Java packages form layers, and Maven builds the version that Python does."""

import re
from pathlib import Path

import pytest

import ctensor

pytestmark = pytest.mark.once

JAVA = Path(__file__).parents[3] / "interop/java"
SOURCES = JAVA / "ctensor/src/main/java/org/ctensor"
# From the lowest up. The leaves are public types that name no other type of the library.
LEAVES = {"DType", "ShapeException", "RaggedException", "Source"}
LAYERS = [
    "leaves",
    "internal.ffi",
    "internal.memory",
    "internal.call",
    "internal.pack",
    "internal.fields",
    "",
    "internal.bridge",
]


def layer_of(name):
    return LAYERS.index("leaves" if name in LEAVES else name.rpartition(".")[0])


def test_no_import_leads_upwards():
    files = {
        ".".join(path.relative_to(SOURCES).with_suffix("").parts): path for path in SOURCES.rglob("*.java")
    }
    public = {name for name in files if name.isidentifier()}
    upwards = []
    for name, path in files.items():
        code = re.sub(r'"(\\.|[^"\\\n])*"|/\*.*?\*/|//[^\n]*', "", path.read_text("utf-8"), flags=re.S)
        used = set(re.findall(r"\borg\.ctensor\.((?:[a-z]+\.)*[A-Z]\w*)", code))
        used |= public & set(re.findall(r"\w+", code)) if name in LEAVES else set()
        upwards += [(name, other) for other in used if layer_of(other) > layer_of(name)]
    assert "Tensor" in public
    assert upwards == []


def test_the_pom_has_the_packages_version():
    assert f"<revision>{ctensor.__version__}</revision>" in (JAVA / "pom.xml").read_text("utf-8")
