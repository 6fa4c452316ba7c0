"""Runs every C# block of the manual. A line `Console.WriteLine(...);  // text` must print that text."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BLOCKS = {
    f"{page.name}-{number}": code
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
    for number, code in enumerate(
        re.findall(r"^```csharp\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL), 1
    )
}
DIRECTIVE = re.compile(r"^using [\w.]+;$", re.MULTILINE)
IMPLICIT = [
    "System",
    "System.Collections.Generic",
    "System.IO",
    "System.Linq",
    "System.Threading.Tasks",
    "CTensor",
]

pytestmark = pytest.mark.once


def branch(name):
    """A block is a function of its own, since an async one may hold no span."""
    code = DIRECTIVE.sub("", BLOCKS[name])
    call, result = ("await Block()", "async Task") if "await " in code else ("Block()", "void")
    return f'if (args[0] == "{name}") {{ {call}; {result} Block() {{\n{code}\n}} }}'


@pytest.fixture(scope="module")
def snippets(compile_program):
    """One program, whose argument picks the block."""
    directives = {f"using {name};" for name in IMPLICIT}.union(*map(DIRECTIVE.findall, BLOCKS.values()))
    return compile_program("\n".join([*sorted(directives), *map(branch, BLOCKS)]))


@pytest.mark.parametrize("name", BLOCKS)
def test_block(name, snippets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = snippets.output(name).splitlines()
    promised = re.findall(r"^Console\.WriteLine\(.*\); +// (.*)$", BLOCKS[name], re.MULTILINE)
    assert [line for line in promised if line not in printed] == [], printed
