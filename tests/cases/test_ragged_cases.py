"""Python's run of ragged.json."""

import json
from pathlib import Path

import pytest

import ctensor as ct

CASES = json.loads(Path(__file__).with_name("ragged.json").read_text("utf-8"))
ERRORS = {"shape": ct.ShapeError, "index": IndexError}
F = ct.nn.functional
CALLS = {
    "get": lambda rows, *index: rows[ct.parse_index(*index)],
    "set": lambda rows, value, *index: rows.__setitem__(ct.parse_index(*index), value) or rows,
    "look_up": lambda rows, table: table[rows],
    "cat": ct.cat,
    "group_by": ct.group_by,
    "from_lengths": ct.Ragged.from_lengths,
    "embedding": F.embedding,
    "embedding_bag": F.embedding_bag,
}


def numbers(data):
    return (
        [numbers(item) for item in data]
        if isinstance(data, list)
        else float(data)
        if isinstance(data, str)
        else data
    )


def build(node):
    if not isinstance(node, dict):
        return [build(item) for item in node] if isinstance(node, list) else node
    ((kind, typed),) = node.items()
    ((dtype, data),) = typed.items()
    return getattr(ct, kind)(numbers(data), getattr(ct, dtype))


def nearly(data):
    return (
        [nearly(item) for item in data] if isinstance(data, list) else pytest.approx(data, 1e-5, nan_ok=True)
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    arguments = build([case["rows"]] if "rows" in case else []) + build(case["args"])
    options = {name: build(node) for name, node in case.get("options", {}).items()}
    call = CALLS.get(case["call"]) or getattr(ct.Ragged, case["call"])
    if "error" in case:
        with pytest.raises(ERRORS[case["error"]]) as caught:
            call(*arguments, **options)
        assert case["place"] in str(caught.value)
        assert "rows" not in case or arguments[0].equal(build(case["rows"]))
        return
    result = call(*arguments, **options)
    if "indices" in case:
        result, indices = result
        assert indices.tolist() == case["indices"]
    if "keys" in case:
        keys, result = result
        assert keys.tolist() == case["keys"]
    assert (type(result).__name__.lower(), result.dtype) == (case["is"], getattr(ct, case["dtype"]))
    assert result.tolist() == nearly(numbers(case["gives"]))
