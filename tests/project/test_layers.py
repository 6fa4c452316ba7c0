"""A folder imports only the layers below it, and no module imports itself through others.

An import counts wherever it stands, also inside a function, as a `cimport`, or as a module's name in a
string. Only what stands under `if TYPE_CHECKING` does not.
"""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

PACKAGE = Path(__file__).resolve().parents[2] / "src/ctensor"
LAYERS = ["_runtime", "_kernels", "_engine", "_exchange", "_pack", "_args", "_ops", "_rows", "_files"]
LAYERS += ["_api", "_capi"]
# The imports that go upwards. Each happens on first use, when the package has loaded.
UPWARDS = {
    # The C table looks up the package's names.
    ("ctensor", "ctensor._capi.table"),
    # A pickle names a function that makes the class again.
    ("ctensor._rows.batch", "ctensor.pickling"),
    ("ctensor._rows.ragged", "ctensor.pickling"),
    ("ctensor._api.methods", "ctensor.pickling"),
    ("ctensor._rows.pack", "ctensor.pickling"),
    # Ragged and Batch each convert to the other.
    ("ctensor._rows.ragged", "ctensor._rows.batch"),
    # An adapter is loaded when its data turns up.
    ("ctensor._pack.source_table", "ctensor._pack.arrow"),
    ("ctensor._pack.source_table", "ctensor.interop._dotnet"),
    ("ctensor._pack.source_table", "ctensor.interop._java"),
}


def text_of(path):
    text = re.sub(r"^if TYPE_CHECKING:\n(?:(?: .*)?\n)*", "", path.read_text("utf-8"), flags=re.MULTILINE)
    return re.sub(r'^include "(.+)"', lambda line: text_of(path.with_name(line[1])), text, flags=re.MULTILINE)


def imports_in(text, modules):
    for origin, names in re.findall(r"^ *from (\S+) c?import (\([^)]*\)|.*)", text, re.MULTILINE):
        assert not origin.startswith("."), "imports are absolute"
        for name in filter(str.strip, names.strip("()").split(",")):
            child = f"{origin}.{name.split()[0]}"
            yield child if child in modules else origin
    yield from re.findall(r"^ *c?import ([\w.]+)", text, re.MULTILINE)
    yield from re.findall(r'"(ctensor\.[\w.]+)"', text)


def import_graph(package):
    texts = defaultdict(str)
    for path in sorted(package.rglob("*")):
        if path.suffix in (".py", ".pyx", ".pxd"):
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
            texts[name.removesuffix(".__init__")] += text_of(path)
    return {
        module: {
            imported
            for imported in imports_in(text, texts)
            if imported in texts and imported != module and (module, imported) not in UPWARDS
        }
        for module, text in texts.items()
    }


def test_no_module_imports_itself_through_others():
    graph = import_graph(PACKAGE)
    assert {"ctensor._exchange.buffers", "ctensor._api.methods", "ctensor._api.printing"} <= graph[
        "ctensor._api.tensor"
    ]
    graphlib.TopologicalSorter(graph).prepare()


def imports_of_higher_layers(graph):
    def height(module):
        folder = f"{module}.".split(".")[1]
        return LAYERS.index(folder) if folder in LAYERS else LAYERS.index("_api")

    return {(module, other) for module in graph for other in graph[module] if height(other) > height(module)}


def test_every_private_folder_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("_*/__init__.py")} == set(LAYERS)


def test_a_folder_imports_only_the_layers_below_it():
    graph = import_graph(PACKAGE)
    inner = {
        module: imported for module, imported in graph.items() if not module.startswith("ctensor.interop")
    }
    assert imports_of_higher_layers(inner) == set()
    graph = {"ctensor._engine.copying": {"ctensor._runtime.layout", "ctensor._ops.creation.create"}}
    assert imports_of_higher_layers(graph) == {("ctensor._engine.copying", "ctensor._ops.creation.create")}


@pytest.mark.parametrize(
    "way_back",
    [
        "from ctensor.upper cimport f",
        "from ctensor import (\n    upper as above,\n)",
        "def g():\n    import ctensor.upper",
        'import_module("ctensor.upper")',
    ],
)
def test_a_cycle_is_noticed(way_back, tmp_path):
    package = tmp_path / "ctensor"
    package.mkdir()
    (package / "upper.py").write_text("from ctensor.lower import g\n")
    (package / "lower.pyx").write_text(f"{way_back}\n")
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(import_graph(package)).prepare()
