"""`collate` by itself; tests/conformance runs it in a real DataLoader."""

from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest

import ctensor as ct

pytestmark = pytest.mark.once
Pair = namedtuple("Pair", "tokens label")


def test_fields_are_joined_through_dicts_and_tuples():
    joined = ct.collate(
        [
            {"pair": Pair([1, 2], 1), "rest": (np.ones((1, 2), np.uint8), np.float16(2), True), "id": "a"},
            {"id": "b", "pair": Pair([3], 0.5), "rest": (np.ones((1, 2), np.uint8), np.float16(3), False)},
        ]
    )
    assert list(joined) == ["pair", "rest", "id"] and joined["id"] == ["a", "b"]
    tokens, label = joined["pair"].tokens, joined["pair"].label
    assert (tokens.values.tolist(), tokens.lengths.tolist()) == ([[1, 2], [3, 0]], [2, 1])
    assert (label.tolist(), label.dtype) == ([1, 0.5], ct.float32)
    images, weights, flags = joined["rest"]
    assert (type(images), images.values.shape, images.values.dtype) == (ct.Batch, (2, 1, 2), ct.uint8)
    assert (weights.tolist(), weights.dtype, flags.dtype) == ([2, 3], ct.float16, ct.bool)


def test_tensors_of_rank_0_are_scalars():
    assert ct.collate([ct.tensor(1), np.array(2)]).tolist() == [1, 2]


@pytest.mark.parametrize("field", [["a", None], [b"a", b"bc"], [[], ["a", "b"]], [Path("a"), Path("b")]])
def test_text_stays_a_list(field):
    assert ct.collate([(item,) for item in field]) == (field,)


def test_options_apply_to_every_batch():
    first, second = ct.collate([([1, 2, 3], [4])], pad_value=-1, length=2, side="left", truncate="left")
    assert (first.values.tolist(), second.values.tolist()) == ([[2, 3]], [[-1, 4]])


@pytest.mark.parametrize(
    "samples, error, message",
    [
        ([], ValueError, "at least one sample"),
        (
            [{"a": 1}, {"b": 1}],
            ValueError,
            "samples[1] has the keys ['b'], but samples[0] has the keys ['a']",
        ),
        ([{"a": (1, 2)}, {"a": (1,)}], ValueError, "samples[1]['a'] is a tuple of 1 fields"),
        ([(1,), None], ValueError, "samples[1] is of type NoneType"),
        ([{"a": [1]}, {"a": [2, None]}], TypeError, "samples[1]['a'][1] is None"),
        ([(0, 1), (0, [1])], ct.RaggedError, "samples[1][1] is a sequence"),
    ],
)
def test_errors_name_the_sample_and_the_field(samples, error, message):
    with pytest.raises(error) as raised:
        ct.collate(samples)
    assert message in str(raised.value)
