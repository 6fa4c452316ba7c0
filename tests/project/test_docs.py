"""The Python blocks of the README and the manual run, and print what they show.

The blocks of a page share their variables. A page has a process of its own, since it may start a JVM.
"""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(?:python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text("utf-8"))
]

pytestmark = pytest.mark.once


def run_blocks(page):
    text = page.read_text("utf-8")
    variables = {"__name__": "__main__"}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(1))
        if block[1].startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(block[1], variables, page.name, str(page), line)
            runner.run(session, clear_globs=False)
            variables = session.globs
        else:
            exec(compile("\n" * line + block[1], page, "exec"), variables)
    return runner.failures


def run_page(page, folder):
    return subprocess.run(
        [sys.executable, __file__, page], cwd=folder, capture_output=True, text=True, timeout=300
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_blocks_of_a_page_run(page, tmp_path):
    run = run_page(page, tmp_path)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize(
    "block, complaint", [(">>> x + 1\n3", "Expected:"), ("assert x == 2", "AssertionError")]
)
def test_a_wrong_block_is_noticed(block, complaint, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```python\nx = 1\n```\n\n```python\n{block}\n```\n")
    run = run_page(page, tmp_path)
    assert run.returncode == 1 and complaint in run.stdout + run.stderr


if __name__ == "__main__":
    sys.exit(1 if run_blocks(Path(sys.argv[1])) else 0)
