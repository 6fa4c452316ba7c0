"""What a newcomer sees of the Makefile."""

import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

ROOT = Path(__file__).resolve().parents[2]


def make(*arguments):
    command = ["make", "--no-print-directory", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_the_help_fits_a_screen():
    lines = make("help").stdout.splitlines()
    assert {"demo", "test", "dist"} <= {line.split()[0] for line in lines}
    assert len(lines) < 24 and max(map(len, lines)) <= 80


@pytest.mark.parametrize(
    "command, shown",
    [("echo chatter", "Trying ... done\n"), ("sh -c 'echo why; false'", "Trying ... failed\nwhy\n")],
)
def test_a_stage_shows_its_output_only_when_it_fails(command, shown, tmp_path):
    (tmp_path / "try.mk").write_text(f"try:\n\t$(call stage,Trying,{command})\n")
    done = make("-f", "Makefile", "-f", tmp_path / "try.mk", "try", f"STAGE_LOG={tmp_path}/log")
    assert (done.stdout, done.returncode == 0) == (shown, "done" in shown)
