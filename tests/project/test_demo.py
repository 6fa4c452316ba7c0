"""`make demo` on files as people have them."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

DEMO = Path(__file__).resolve().parents[2] / "examples/demo.py"


def run_demo(path):
    return subprocess.run([sys.executable, DEMO, path], capture_output=True, text=True, timeout=300)


@pytest.mark.usefixtures("jvm", "net")
def test_both_runtimes_batch_the_bytes_of_any_text(tmp_path):
    path = tmp_path / "my notes.txt"
    path.write_bytes(b"\xef\xbb\xbfcaf\xc3\xa9\r\n\nlatin \xe9\r" + b"x" * 5000 + b"\nend")
    run = run_demo(path)
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.count("ctensor.uint8 (5, 4096), lengths [8, 0, 7, 4096, 3]") == 2
    assert run.stdout.count("lines cut to 4096 bytes: 1") == 2


@pytest.mark.parametrize(
    "name, cause", [("empty", "is empty"), ("absent", "not a file"), (".", "not a file")]
)
def test_a_file_without_lines_is_named(tmp_path, name, cause):
    (tmp_path / "empty").touch()
    run = run_demo(tmp_path / name)
    assert run.returncode == 1 and str(tmp_path / name) in run.stderr and cause in run.stderr
