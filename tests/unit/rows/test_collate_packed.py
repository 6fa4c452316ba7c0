"""`collate(pack=...)` by itself; tests/pipelines gives its results to real models."""

import numpy as np
import pyarrow as pa
import pytest

import ctensor as ct
from ctensor._capi import services

pytestmark = pytest.mark.once
IDS = [[5], [6, 7], [8, 9, 10]]
SAMPLES = [{"input_ids": ids, "attention_mask": [1] * len(ids), "labels": ids, "y": len(ids)} for ids in IDS]


@pytest.mark.parametrize(
    "causal, labels",
    [(True, [[-100, 9, 10, -100], [-100, 7, -100, -100]]), (False, [[8, 9, 10, 5], [6, 7, -100, -100]])],
)
def test_samples_are_packed_and_kept_apart(causal, labels):
    packed = ct.collate(SAMPLES, pack=4, causal=causal, pad_value=2, output="numpy")
    mask = packed.pop("attention_mask")
    assert {name: field.tolist() for name, field in packed.items()} == {
        "input_ids": [[8, 9, 10, 5], [6, 7, 2, 2]],
        "labels": labels,
        "y": [1, 2, 3],
        "position_ids": [[0, 1, 2, 0], [0, 1, 0, 0]],
    }
    seen = ct.pack(IDS, 4).mask(causal).numpy()
    np.testing.assert_array_equal(mask, np.where(seen, np.float32(0), np.finfo(np.float32).min), strict=True)


def test_without_output_the_fields_are_packs():
    packed = ct.collate(SAMPLES, pack=4, causal=False, mask_of={"real": "labels"}, lengths_of={"n": "labels"})
    assert packed["input_ids"].unpack().tolist() == IDS
    assert (packed["real"].int().tolist(), packed["n"].tolist()) == ([[1, 1, 1, 1], [1, 1, 0, 0]], [1, 2, 3])


@pytest.mark.parametrize("stored, ids_dtype", [(pa.int32(), ct.int32), (pa.uint16(), ct.int64)])
def test_stored_ids_get_dtypes_that_a_model_takes(stored, ids_dtype):
    ids = pa.array(IDS, pa.list_(stored))
    for column in ids, ct.ragged(ids):
        packed = ct.collate({"input_ids": column, "labels": column}, pack=4, causal=True)
        assert (packed["input_ids"].dtype, packed["labels"].dtype) == (ids_dtype, ct.int64)
        assert ct.ragged(column).tolist() == packed["input_ids"].unpack().tolist() == IDS


@pytest.mark.parametrize("dtype", [ct.float16, ct.bfloat16, ct.float64])
def test_the_mask_takes_the_dtype_of_a_model(dtype):
    mask = ct.collate([{"input_ids": [1]}], pack=2, causal=True, dtype={"attention_mask": dtype})[
        "attention_mask"
    ]
    assert (mask.dtype, mask[0, 0, 0].tolist()) == (dtype, [0, ct.finfo(dtype).min])


def test_flash_attention_gets_bounds_in_place_of_the_mask():
    packed = ct.collate(SAMPLES, pack=4, causal=True, square_mask=False, output="numpy")
    assert "attention_mask" not in packed and packed["max_length_q"] == packed["max_length_k"] == 3
    assert packed["cu_seq_lens_q"].tolist() == packed["cu_seq_lens_k"].tolist() == [0, 3, 4, 6, 7, 8]


def test_empty_samples_still_give_integers():
    packed = ct.collate([{"input_ids": [], "labels": []}], pack=2, causal=True)
    assert packed["input_ids"].dtype is packed["labels"].dtype is ct.int64


def test_long_samples_may_be_cut():
    packed = ct.collate(SAMPLES, pack=2, causal=False, truncate="left")
    assert packed["labels"].unpack().tolist() == [[5], [6, 7], [9, 10]]


def test_a_host_gets_tensors_in_its_own_spelling():
    columns = {"inputIds": ct.ragged(IDS, ct.int32), "labels": ct.ragged(IDS, ct.int32), "y": ct.arange(3)}
    settings = [("pad_value", None, 2), ("dtype", "attentionMask", ct.float16)]
    packed = services.pack_fields(columns, settings, 4, True, True)
    assert list(packed) == ["inputIds", "labels", "y", "positionIds", "attentionMask"]
    assert packed["inputIds"].tolist() == [[8, 9, 10, 5], [6, 7, 2, 2]] and packed["labels"][0, 0] == -100
    assert packed["attentionMask"].dtype is ct.float16


@pytest.mark.parametrize(
    "samples, options, error, message",
    [
        (SAMPLES, {"causal": None}, ValueError, "pass causal=True"),
        (SAMPLES, {"pack": 2}, ct.ShapeError, "samples[2]['input_ids'] has length 3"),
        (SAMPLES, {"side": "left"}, ValueError, "side is for padding"),
        (SAMPLES, {"dtype": {"attention_mask": ct.int64}}, TypeError, "added to scores"),
        (SAMPLES, {"dtype": {"labels": ct.uint8}}, ValueError, "needs a signed dtype"),
        ([{"input_ids": [1], "labels": [1, 2]}], {}, ct.ShapeError, "samples[0]['labels'] has length 2"),
        (
            [*SAMPLES, SAMPLES[1] | {"attention_mask": [1, 0]}],
            {},
            ValueError,
            "samples[3]['attention_mask'] has a 0",
        ),
        ([{"input_ids": [[1, 2]]}], {}, ct.ShapeError, "(1, n)"),
        ([{"input_ids": [[1, 2]]}, {"input_ids": [[1]]}], {}, ct.ShapeError, "(1, n)"),
        ([{"y": 1}], {}, ValueError, "holds rows of numbers"),
        (IDS, {}, TypeError, "to a dict"),
    ],
)
def test_what_cannot_be_packed_safely_is_refused(samples, options, error, message):
    with pytest.raises(error) as raised:
        ct.collate(samples, **{"pack": 4, "causal": True} | options)
    assert message in str(raised.value)
