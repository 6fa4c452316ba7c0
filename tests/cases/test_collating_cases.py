"""Runs collating.json, which the Java and C# tests run too. README.md has its format."""

import json
from pathlib import Path

import pytest
from test_packing_cases import ERRORS, build, option

import ctensor as ct
from ctensor._capi import services

pytestmark = pytest.mark.once
CASES = json.loads(Path(__file__).with_name("collating.json").read_text(encoding="utf-8"))


def sample_of(fields):
    return {
        name: sample_of(node["record"]) if isinstance(node, dict) and "record" in node else build(node)
        for name, node in fields.items()
    }


def setting(name, value):
    if name in ("mask_of", "lengths_of"):
        return value
    if isinstance(value, dict) and "by_field" in value:
        return {tuple(key.split(".")): option(name, each) for key, each in value["by_field"].items()}
    return option(name, value)


def observe(joined, name, fact):
    for key in name.split("."):
        joined = joined[key]
    if fact == "list":
        return joined
    if fact == "dtype":
        return str(joined.dtype).removeprefix("ctensor.")
    return (joined if isinstance(joined, ct.Tensor) else getattr(joined, fact)).tolist()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    samples = list(map(sample_of, case["samples"]))
    options = {name: setting(name, value) for name, value in case.get("options", {}).items()}
    if "gives" in case:
        joined = ct.collate(samples, **options)
        for name, facts in case["gives"].items():
            assert {fact: observe(joined, name, fact) for fact in facts} == facts, name
        return
    with pytest.raises(tuple(ERRORS.values())) as refusal:
        ct.collate(samples, **options)
    assert next(kind for kind, error in ERRORS.items() if refusal.errisinstance(error)) == case["error"]
    assert all(place in str(refusal.value) for place in case["place"]), refusal.value


def test_a_host_gets_the_plan_of_each_field():
    fields = [
        ("a.inputIds", "arrays", ct.int32, 1),
        ("a.labels", "arrays", None, None),
        ("n", "list", None, None),
    ]
    settings = [("pad_value", None, "#0"), ("side", "a.inputIds", "left"), ("mask_of", "mask", "a.inputIds")]
    ids, labels, _, mask = services.plan_fields(fields, [*settings, ("dtype", "mask", ct.int64)])
    assert (ids["pad_value"], ids["dtype"], ids["empty_dtype"], ids["needs_data"]) == (
        "#0",
        None,
        ct.int64,
        False,
    )
    assert (labels["pad_value"], labels["side"], labels["needs_data"]) == (-100, "left", True)
    assert (mask["name"], mask["kind"], mask["source"], mask["dtype"]) == ("mask", "mask", 0, ct.int64)
    (labels,) = services.plan_fields([("labels", "arrays", ct.uint16, 1)], [])
    assert (labels["dtype"], labels["needs_data"]) == (ct.int64, False)
    with pytest.raises(ValueError, match="names the field 'b'"):
        services.plan_fields(fields, [("length", "b", 1)])
