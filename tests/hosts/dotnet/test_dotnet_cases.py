"""Reports each case of the C# test program as a test of its own."""

import json
import re
from pathlib import Path

import pytest

CASES = [
    f"{source.stem}.{name}"
    for source in sorted(Path(__file__).with_name("program").glob("*Tests.cs"))
    for name in re.findall(r"public static (?:void|async Task) (\w+)\(\)", source.read_text(encoding="utf-8"))
]

pytestmark = pytest.mark.once


@pytest.fixture(scope="module")
def run(program):
    return program.run()


@pytest.fixture(scope="module")
def failures(run):
    return dict(map(json.loads, run.stdout.splitlines()))


@pytest.mark.parametrize("case", CASES)
def test_case(case, failures, run):
    assert case in failures, f"the program ended before this case:\n{run.stderr}"
    if failures[case]:
        pytest.fail(failures[case], pytrace=False)


def test_the_program_ran_just_these_cases_and_ended_well(failures, run):
    assert (sorted(failures), run.returncode, run.stderr) == (sorted(CASES), 0, "")
