"""`collate` by itself; tests/conformance runs it in a real DataLoader."""

import dataclasses
import datetime
import operator
import uuid
from collections import namedtuple
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from neighbours import polars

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


TEXT = [
    {"input_ids": [5], "attention_mask": [1], "labels": [5]},
    {"input_ids": [5, 6], "attention_mask": [1, 1], "labels": [5, 6]},
]


def plain(joined):
    if isinstance(joined, dict):
        return {key: plain(field) for key, field in joined.items()}
    if isinstance(joined, ct.Batch):
        return joined.values.tolist(), joined.lengths.tolist(), joined.dtype
    return joined if isinstance(joined, list) else (joined.tolist(), joined.dtype)


@pytest.mark.parametrize(
    "options, pads",
    [
        ({"pad_value": 2}, [2, 0, -100]),
        ({"pad_value": {"input_ids": 2}}, [2, 0, -100]),
        ({"pad_value": {"labels": -1, "attention_mask": 7}}, [0, 7, -1]),
        ({"dtype": ct.uint8}, [0, 0, -100]),
    ],
)
def test_each_field_has_its_own_padding(options, pads):
    assert [field[0, 1] for field in ct.collate(TEXT, output="numpy", **options).values()] == pads


@dataclasses.dataclass(frozen=True)
class Step:
    pair: Pair
    note: None = None

    def __post_init__(self):
        assert isinstance(self.pair.label, int)


def test_nested_fields_are_named_by_their_paths():
    samples = [{"step": Step(Pair([1], 0)), "rest": ([2], [3])}]
    pads = {("step", "pair", "tokens"): 7, "rest": 8, ("rest", 1): 9}
    joined = ct.collate(
        samples, output="numpy", length=2, pad_value=pads, dtype={("step", "pair", 1): ct.int8}
    )
    step, rest = joined["step"], joined["rest"]
    assert (type(step), step.pair.tokens.tolist(), step.pair.label.dtype) == (Step, [[1, 7]], np.int8)
    assert (step.note, rest[0].tolist(), rest[1].tolist()) == ([None], [[2, 8]], [[3, 9]])


def test_masks_and_lengths_are_added():
    samples = [{"audio": np.ones((2, 3))}, {"audio": np.ones((2, 1))}]
    extras = {"mask_of": {"mask": "audio"}, "lengths_of": {"frames": "audio"}}
    joined = ct.collate(samples, dim={"audio": -1}, dtype={"frames": ct.int32}, **extras)
    assert plain(joined["mask"]) == ([[1, 1, 1], [1, 0, 0]], ct.bool)
    assert plain(joined["frames"]) == ([3, 1], ct.int32)


@pytest.mark.parametrize(
    "field",
    [[None, None], [[], [{"box": 1}]], [[[]], [["a"]]], [np.array(["a"]), np.array(["b"])], [None, ["a"]]],
)
def test_what_is_no_number_stays_a_list(field):
    (joined,) = ct.collate([(item,) for item in field])
    assert type(joined) is list and all(map(operator.is_, joined, field))


COLUMNS = {
    "ids": [[], [2, 3]],
    "y": [0, 1],
    "text": ["a", "b"],
    "words": [[], ["c"]],
    "meta": [{"tags": [1]}, {"tags": [2, 3]}],
    "boxes": [[], [{"x": 1}]],
    "nothing": [None, None],
}


@pytest.mark.parametrize(
    "table", [dict, pd.DataFrame, pa.table, pa.record_batch, lambda columns: polars().DataFrame(columns)]
)
def test_columns_give_what_their_rows_give(table):
    rows = [{name: column[row] for name, column in COLUMNS.items()} for row in range(2)]
    assert plain(ct.collate(table(COLUMNS), pad_value=-1)) == plain(ct.collate(rows, pad_value=-1))


def test_columns_keep_their_dtype():
    joined = ct.collate({"image": np.ones((2, 1, 1), np.uint8), "y": pd.Series([1, 2], [7, 5], "int8")})
    assert plain(joined) == {"image": ([[[1]], [[1]]], [1, 1], ct.uint8), "y": ([1, 2], ct.int8)}


@pytest.mark.parametrize("table", [dict, pa.table])
def test_missing_values_are_filled_by_field(table):
    joined = ct.collate(table({"ids": [None, [1, None]], "y": [None, 2]}), null_value={"ids": 9, "y": -1})
    assert plain(joined) == {"ids": ([[0, 0], [1, 9]], [0, 2], ct.int64), "y": ([-1, 2], ct.int64)}


MIXED = [{"ids": [5], "image": np.ones((3, 2, 2), np.uint8), "name": "a"}]


@pytest.mark.parametrize(
    "samples, options, error, message",
    [
        (TEXT, {"pad_value": {"lables": 1}}, ValueError, "pad_value names the field 'lables'"),
        (TEXT, {"side": {("labels", 0): "left"}}, ValueError, "side names the field ('labels', 0)"),
        (TEXT, {"length": {"labels": 1}}, ct.ShapeError, "samples[1]['labels'] has length 2"),
        (TEXT, {"dim": {"labels": 2}}, IndexError, "samples[:]['labels']: dim 2"),
        (TEXT, {"mask_of": {"attention_mask": "input_ids"}}, ValueError, "have it already"),
        (TEXT, {"mask_of": "labels"}, TypeError, "as in mask_of={'mask': 'labels'}"),
        (TEXT, {"dtype": ct.bool}, ValueError, "cannot hold the ignored label -100"),
        (TEXT, {"item_shape": {"labels": 2}}, ct.ShapeError, "samples[0]['labels'][0]"),
        (TEXT, {"causal": True}, ValueError, "pass pack"),
        ([{"a": [[1]]}, {"a": [[1, 2]]}], {"mask_of": {"m": "a"}}, ValueError, "pass dim"),
        ([{"a": [[1]]}, {"a": [[1, 2]]}], {"side": "left"}, ValueError, "dim"),
        ([{"y": 1}], {"out": {"y": ct.zeros(1)}, "dtype": ct.int8}, TypeError, "but out is"),
        ([{"y": 1j}], {}, TypeError, "samples[0]['y']"),
        (TEXT, {"output": "pt"}, ValueError, "output must be"),
        (TEXT, {"out": ct.empty(2, 2)}, ValueError, "one out cannot take 3 fields"),
        (MIXED, {"length": 2**40}, ValueError, "['image'] has rank 3 and integers; name the fields"),
        (MIXED, {"multiple_of": 8}, ValueError, "as in multiple_of={'ids': 8}"),
        (MIXED, {"mask_of": {"mask": "name"}}, ValueError, "holds no rows of numbers"),
        ([([], []), ([1], [0.5])], {"max_length": 2}, ValueError, "samples[:][1] has rank 1 and floats"),
        ([([1],)], {"mask_of": {"mask": 0}}, TypeError, "adds 'mask' to a dict"),
        ({"a": [1], "b": [1, 2]}, {}, ValueError, "samples['b'] has 2 rows, but samples['a'] has 1"),
        ({"ids": [1], "text": "a"}, {}, TypeError, "put a single sample in a list"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, ValueError, "repeat a name"),
        (pa.table({"a": [[1], [None]]}), {}, TypeError, "samples[1]['a'][0]"),
    ],
)
def test_bad_options_and_columns_are_refused(samples, options, error, message):
    with pytest.raises(error) as raised:
        ct.collate(samples, **options)
    assert message in str(raised.value)


def test_a_sample_that_contains_itself_is_refused():
    sample = {}
    sample["self"] = sample
    with pytest.raises(ValueError, match="contain itself"):
        ct.collate([sample])


DAYS = [datetime.datetime(2027, 1, day) for day in (1, 2)]


@pytest.mark.parametrize(
    "field",
    [
        DAYS,
        [uuid.UUID(int=1), None],
        [[], DAYS],
        [object(), object()],
        [{1}, {2}],
        list(np.array(DAYS, "M8[ns]")),
    ],
)
def test_any_other_object_stays_a_list(field):
    assert ct.collate([{"x": item} for item in field]) == {"x": field}


@pytest.mark.parametrize("column", [np.array(DAYS, "M8[ns]"), pd.Series(DAYS), pa.array(DAYS)])
def test_a_column_of_dates_stays_a_list(column):
    assert list(map(pd.Timestamp, ct.collate({"at": column})["at"])) == DAYS


def test_decimals_are_numbers():
    assert plain(ct.collate([{"price": Decimal("0.1")}])) == {"price": ([0.1], ct.float64)}


def test_out_takes_numbers_at_its_own_precision():
    out = ct.zeros(2, dtype=ct.float64)
    assert ct.collate([{"y": 0.1}, {"y": 2**40 + 1}], out={"y": out})["y"] is out
    assert out.tolist() == [0.1, 2**40 + 1]


def test_labels_are_widened_by_all_their_rows():
    mixed = [{"labels": np.array([3], np.uint8)}, {"labels": np.array([0.5, 4], np.float32)}]
    assert ct.collate(mixed)["labels"].values.tolist() == [[3, -100], [0.5, 4]]
    late = [{"labels": []}, {"labels": np.array([3], np.uint16)}]
    assert plain(ct.collate(late)) == {"labels": ([[-100], [3]], [0, 1], ct.int64)}
    assert plain(ct.collate({"label": np.array([3], np.uint8)})) == {"label": ([3], ct.int64)}


def test_rows_of_ctensor_are_columns():
    rows = ct.ragged([[1], [2, 3]], ct.uint16)
    joined = ct.collate(
        {"ids": rows, "labels": rows, "padded": rows.to_batch(side="left"), "y": ct.arange(2)}
    )
    assert plain(joined) == {
        "ids": ([[1, 0], [2, 3]], [1, 2], ct.uint16),
        "labels": ([[1, -100], [2, 3]], [1, 2], ct.int64),
        "padded": ([[1, 0], [2, 3]], [1, 2], ct.uint16),
        "y": ([0, 1], ct.int64),
    }


def test_item_shape_holds_for_empty_rows():
    assert ct.collate([{"boxes": []}], item_shape={"boxes": 4})["boxes"].values.shape == (1, 0, 4)
