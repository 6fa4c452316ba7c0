"""Runs packing.json, which the Java and C# tests run too. README.md has its format."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest

import ctensor as ct

CASES = json.loads(Path(__file__).with_name("packing.json").read_text(encoding="utf-8"))
ERRORS = {
    "ragged": ct.RaggedError,
    "shape": ct.ShapeError,
    "type": TypeError,
    "value": ValueError,
    "overflow": OverflowError,
    "index": IndexError,
}


def build(node, out=None):
    if isinstance(node, list):
        return [build(item, out) for item in node]
    if not isinstance(node, dict):
        return node
    ((kind, content),) = node.items()
    if kind == "out":
        return out[content]
    return ct.tensor(build(content)) if kind == "tensor" else np.array(content, kind)[()]


def option(name, value):
    if name == "dtype":
        return getattr(ct, value)
    return tuple(value) if isinstance(value, list) else build(value)


def follow(result, step, *arguments):
    if step in ("row", "rows"):
        return result[arguments[0]]
    return result[slice(*arguments)] if step == "slice" else getattr(result, step)(*map(build, arguments))


def run(case, options):
    result = getattr(ct, case["call"])(build(case["data"], options.get("out")), **options)
    for step in case.get("then", []):
        result = follow(result, *step)
    return result


def plain(value):
    if isinstance(value, list):
        return list(map(plain, value))
    return "nan" if math.isnan(value) else value


def observe(result, fact):
    if fact == "groups":
        return [list(group) for group in result]
    if type(result) is tuple:
        return result[1].tolist() if fact == "source" else observe(result[0], fact)
    values = result if isinstance(result, ct.Tensor) else result.values
    if fact == "dtype":
        return str(values.dtype).removeprefix("ctensor.")
    if fact == "shape":
        return list(values.shape)
    tensor = values if fact == "values" else result.mask() if fact == "mask" else getattr(result, fact)
    return plain(tensor.tolist())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    options = {name: option(name, value) for name, value in case.get("options", {}).items()}
    if "gives" in case:
        result = run(case, options)
        assert {fact: observe(result, fact) for fact in case["gives"]} == case["gives"]
        return
    with pytest.raises(Exception, match=re.escape(case["place"]) if "place" in case else None) as refusal:
        run(case, options)
    assert next(kind for kind, error in ERRORS.items() if refusal.errisinstance(error)) == case["error"]
    if case.get("keeps_out"):
        assert options["out"].equal(build(case["options"]["out"]))
