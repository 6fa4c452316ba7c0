"""Holds C#'s Fields to the results of Python's `collate`."""

import json
from pathlib import Path

import pytest

CASES = json.loads((Path(__file__).parents[2] / "cases/collating.json").read_text(encoding="utf-8"))

pytestmark = pytest.mark.once


@pytest.fixture(scope="module")
def collated(program):
    return list(map(json.loads, program.output("CollatingCases", input=json.dumps(CASES)).splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_collating_case(case, collated):
    outcome = collated[CASES.index(case)]
    if "gives" in case:
        assert outcome == case["gives"]
    else:
        assert case["error"] in outcome["error"].split(" or ")
        assert [text for text in case.get("place", []) if text not in outcome["message"]] == [], outcome
