"""Pickle and copy. The pickles in tests/stored were written by earlier releases, and must never change."""

import copy
import io
import pickle
from pathlib import Path

import numpy as np
import pytest

import ctensor as ct
from ctensor._runtime.dtypes import ALL as ALL_DTYPES
from ctensor.pickling import batch_v1, ragged_v1, tensor_v1

pytestmark = pytest.mark.once
PROTOCOLS = range(pickle.HIGHEST_PROTOCOL + 1)


def examples():
    return {
        "tensor": ct.tensor([[1.5, -2], [3, 4]], ct.bfloat16, requires_grad=True),
        "batch": ct.batch([[[1, 2], [3]], [[4]]], ct.int16, pad_value=-1, side="left"),
        "ragged": ct.ragged([[1, 2], [], [3]], ct.uint8),
        "deep_ragged": ct.ragged([[[1, 2], []], [], [[3]]], ct.int16),
    }


def content(data):
    if isinstance(data, ct.Batch):
        return content(data.values), content(data.lengths), data.mask(data.values.ndim).tolist()
    if isinstance(data, ct.Ragged):
        return content(data.values), content(data.offsets)
    return type(data), data.dtype, tuple(data.shape), data.tolist(), data.requires_grad


def memory(data):
    return data.data_ptr() if isinstance(data, ct.Tensor) else memory(data.values)


class OnlyDocumentedNames(pickle.Unpickler):
    def find_class(self, module, name):
        assert module == "ctensor.pickling" and name in ("tensor_v1", "batch_v1", "ragged_v1", "ragged_v2")
        return super().find_class(module, name)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_tensors_of_every_dtype_and_layout(protocol):
    for dtype in ALL_DTYPES:
        grid = ct.tensor(np.arange(12).reshape(3, 4), dtype)
        for tensor in grid, grid[::-1, 1::2], grid[1, 1], grid[:0], grid[:, 4:]:
            loaded = pickle.loads(pickle.dumps(tensor, protocol))
            assert content(loaded) == content(tensor)
            loaded.fill_(1)


@pytest.mark.parametrize("kind", examples())
def test_pickles_name_only_the_documented_functions(kind):
    data = examples()[kind]
    stored = (Path(__file__).parent / f"stored/{kind}.pickle").read_bytes()
    for pickled in stored, pickle.dumps(data, 4), pickle.dumps(data, 5):
        assert content(OnlyDocumentedNames(io.BytesIO(pickled)).load()) == content(data)


@pytest.mark.parametrize("kind", examples())
def test_out_of_band_nothing_is_copied(kind):
    data, buffers = examples()[kind], []
    pickled = pickle.dumps(data, 5, buffer_callback=buffers.append)
    loaded = pickle.loads(pickled, buffers=buffers)
    assert (content(loaded), memory(loaded)) == (content(data), memory(data))


def test_out_of_band_buffers_may_be_read_only_or_unaligned():
    buffers = []
    pickled = pickle.dumps(ct.arange(3), 5, buffer_callback=buffers.append)
    raw = buffers[0].raw()
    assert pickle.loads(pickled, buffers=[memoryview(bytearray(b"." + raw))[1:]]).tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="read-only"):
        pickle.loads(pickled, buffers=[raw.toreadonly()]).fill_(0)


@pytest.mark.parametrize("protocol", [4, 5])
def test_a_view_stores_only_its_own_elements(protocol):
    large = ct.zeros(100_000)
    assert len(pickle.dumps(large[5:9], protocol)) == len(pickle.dumps(large[::25_000], protocol)) < 150


@pytest.mark.parametrize("protocol", [4, 5])
def test_the_copy_of_a_read_only_tensor_is_writable(protocol):
    loaded = pickle.loads(pickle.dumps(ct.frombuffer(b"abc", dtype=ct.uint8), protocol))
    assert loaded.fill_(7).tolist() == [7, 7, 7]


@pytest.mark.parametrize("kind", examples())
def test_copy_shares_and_deepcopy_does_not(kind):
    data = examples()[kind]
    shallow, deep = copy.copy(data), copy.deepcopy(data)
    assert content(shallow) == content(deep) == content(data)
    assert shallow is not data and memory(shallow) == memory(data) != memory(deep)


VALUES, LENGTHS = ct.zeros(2, 3), ct.tensor([3, 1])


@pytest.mark.parametrize(
    "rebuild, arguments, message",
    [
        (tensor_v1, ("complex64", (1,), bytes(8), False), "no dtype 'complex64'"),
        (tensor_v1, ("int16", (3,), bytes(4), False), "takes 6 bytes, but there are 4"),
        (tensor_v1, ("int16", (2**62, 2**62), b"", False), "but there are 0"),
        (tensor_v1, ("int16", (-1, -2), bytes(4), False), "is no shape"),
        (tensor_v1, ("int8", (1,) * 33, bytes(1), False), "32"),
        (batch_v1, (LENGTHS, (), "left"), "no tensor of rows"),
        (batch_v1, (VALUES, (LENGTHS,), "top"), "no side"),
        (batch_v1, (VALUES, (), "left"), "lacks lengths"),
        (batch_v1, (VALUES, (3,), "left"), "lengths of axis 1"),
        (batch_v1, (VALUES, (LENGTHS[:1],), "left"), "lengths of axis 1"),
        (batch_v1, (VALUES, (LENGTHS.int(),), "left"), "lengths of axis 1"),
        (batch_v1, (VALUES, (ct.tensor([4, 0]),), "left"), "lengths of axis 1"),
        (batch_v1, (VALUES, (ct.tensor([-1, 0]),), "left"), "lengths of axis 1"),
        (batch_v1, (VALUES[..., None], (LENGTHS, 2), "left"), "lengths of axis 2"),
        (ragged_v1, (VALUES, ct.tensor([0, 5])), "offsets go from 0 to 5"),
    ],
)
def test_damaged_content_is_refused(rebuild, arguments, message):
    with pytest.raises(ValueError, match=message):
        rebuild(*arguments)
