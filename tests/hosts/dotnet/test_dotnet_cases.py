"""Reports each case of the C# test program, and each shared packing case, as a test of its own."""

import json
import re
from pathlib import Path

import pytest

CASES = [
    f"{source.stem}.{name}"
    for source in sorted(Path(__file__).with_name("program").glob("*Tests.cs"))
    for name in re.findall(r"public static [\w ]+ (\w+)\(\)", source.read_text(encoding="utf-8"))
]
PACKING = json.loads((Path(__file__).parents[2] / "cases/packing.json").read_text(encoding="utf-8"))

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


@pytest.fixture(scope="module")
def packed(program):
    return list(map(json.loads, program.output("PackingCases", input=json.dumps(PACKING)).splitlines()))


@pytest.mark.parametrize("case", PACKING, ids=lambda case: case["name"])
def test_packing_case(case, packed):
    outcome = packed[PACKING.index(case)]
    if "gives" in case:
        assert outcome == case["gives"]
    else:
        assert case["error"] in outcome["error"].split(" or ")
        assert case.get("place", "") in outcome["message"]
        assert outcome["keeps_out"] or not case.get("keeps_out")


# Each would look like one thing, and mean another.
MISLEADING = [
    "x.Std(2, 3)",
    "x.Var(0, 1)",
    "Tensor.BatchImages([x], 224, 224)",
    "x.Cumsum(1, 0)",
    "x.To(0)",
    "Batch.From(x, 0)",
    "Batch.From(x, 0, length: 4)",
    "System.Console.Write(x == x ? 1 : 0)",
]


def test_calls_that_would_mislead_do_not_compile(compile_program):
    header = "using CTensor; Tensor x = Tensor.Ones(1);"
    with pytest.raises(RuntimeError) as refusal:
        compile_program(";\n".join([header, *MISLEADING, "x.Std(2, correction: 3);"]))
    refused = {int(line) for line in re.findall(r"\((\d+),\d+\): error", str(refusal.value))}
    assert refused == set(range(2, 2 + len(MISLEADING)))
