"""New tensors, what they say about themselves, and their text."""

import numpy as np
import pytest
from numpy_model import DTYPES, INTEGERS, assert_holds, cast

import ctensor as ct


@pytest.mark.parametrize("name", DTYPES)
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3), (1,) * 32, (300, 500)])
def test_constants(name, shape):
    dtype = getattr(ct, name)
    model = ct.full(shape, 7, dtype=dtype)
    made = {
        7: [ct.full(shape, 7, dtype=dtype), ct.full_like(model, 7), model.new_full(shape, 7)],
        1: [ct.ones(shape, dtype=dtype), ct.ones_like(model), model.new_ones(shape)],
    }
    ct.ones_like(model)  # leaves a used block for the zeros
    made[0] = [ct.zeros(shape, dtype=dtype), ct.zeros_like(model), model.new_zeros(shape)]
    for value, tensors in made.items():
        for tensor in tensors:
            assert_holds(tensor, cast(np.full(shape, float(value)), "float64", name), name)
    for unset in (ct.empty(shape, dtype=dtype), ct.empty_like(model), model.new_empty(shape)):
        assert (unset.shape, unset.dtype) == (shape, dtype)


def test_the_spellings_of_a_shape():
    for tensor in (
        ct.zeros(2, 3),
        ct.zeros([2, 3]),
        ct.zeros(size=(2, 3)),
        ct.zeros(np.int8(2), ct.tensor(3)),
    ):
        assert (tensor.shape, tensor.dtype) == ((2, 3), ct.float32)


def test_full_takes_its_dtype_from_the_value():
    assert [ct.full([1], value).dtype for value in (True, 1, 1.0)] == [ct.bool, ct.int64, ct.float32]
    assert np.signbit(ct.full([1], -0.0).item())


@pytest.mark.parametrize("name", INTEGERS)
def test_a_python_int_must_fit_exactly(name):
    dtype, limits = getattr(ct, name), np.iinfo(name)
    for make in (ct.empty(1, dtype=dtype).fill_, lambda n: ct.tensor([0] * 300 + [n], dtype)[-1]):
        assert [make(limits.min).item(), make(limits.max).item()] == [limits.min, limits.max]
        for outside in (limits.min - 1, limits.max + 1, float("nan"), float("inf")):
            with pytest.raises(OverflowError, match=name):
                make(outside)


def test_likes_and_clones_keep_the_order_of_the_axes():
    turned = ct.from_numpy(np.zeros((2, 3, 4)).transpose(2, 0, 1))
    assert ct.ones_like(turned).stride() == turned.clone().stride() == turned.float().stride() == (1, 12, 4)
    assert turned.contiguous().stride() == (6, 3, 1)


@pytest.mark.parametrize("bounds", [(0,), (5,), (2, 11, 3), (5, -6, -2), (2**62, 2**62 + 3), (500_000,)])
def test_arange_of_integers(bounds):
    assert ct.arange(*bounds).tolist() == list(range(*bounds))


def test_ramps_of_floats_and_eye():
    assert_holds(ct.arange(1, 2.5, 0.25), np.arange(1, 2.5, 0.25, np.float32))
    assert_holds(ct.arange(1500, dtype=ct.float16), np.arange(1500, dtype=np.float16))
    assert np.allclose(ct.linspace(-1, 3, 1001), np.linspace(-1, 3, 1001))
    assert ct.linspace(0.1, 0.7, 7, dtype=ct.float64)[::6].tolist() == [0.1, 0.7]
    assert [ct.linspace(2, 5, steps).tolist() for steps in (0, 1, 2)] == [[], [2], [2, 5]]
    for rows, columns in [(3, 3), (2, 4), (4, 2), (0, 2), (2, 0)]:
        assert_holds(ct.eye(rows, columns), np.eye(rows, columns, dtype=np.float32))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: ct.zeros(2, -1), ct.ShapeError, "negative"),
        (lambda: ct.zeros([1] * 33), ct.ShapeError, "32 axes"),
        (lambda: ct.zeros(2**31, 2**31, 4), ct.ShapeError, "overflows"),
        (lambda: ct.zeros(2**62, 0, 4), ct.ShapeError, "overflows"),
        (lambda: ct.zeros(2**64), ct.ShapeError, "overflows"),
        (lambda: ct.zeros(2**50), MemoryError, "cannot allocate"),
        (lambda: ct.zeros(2.0), TypeError, "integer"),
        (lambda: ct.zeros(2, dtype="text"), TypeError, "dtype"),
        (lambda: ct.zeros(2, dtype=ct.int8, requires_grad=True), RuntimeError, "floating"),
        (lambda: ct.zeros(2).cuda(), RuntimeError, "to_torch"),
        (lambda: ct.arange(0, 5, 0), ct.ShapeError, "steps of 0"),
        (lambda: ct.arange(0, float("inf")), ct.ShapeError, "inf"),
        (lambda: ct.arange(0, 1e300), ct.ShapeError, "overflows"),
        (lambda: ct.linspace(0, 1, -1), ct.ShapeError, "negative"),
        (lambda: ct.zeros(2).item(), ct.ShapeError, "2 elements"),
        (lambda: ct.zeros(2**40, 0).tolist(), MemoryError, "Python lists"),
        (lambda: ct.zeros(2).size(1), IndexError, "out of range"),
        (lambda: ct.Tensor([1]), TypeError, "ctensor.tensor"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_view_describes_itself():
    base = ct.zeros(4, 6, dtype=ct.int16)
    view = base[1:, ::-2]
    assert (view.shape, view.size(-1), view.stride(), view.stride(0)) == ((3, 3), 3, (6, -2), 6)
    assert (view.ndim, view.numel(), view.element_size(), view.nbytes, len(view)) == (2, 9, 2, 18, 3)
    assert (view.storage_offset(), view.data_ptr() - base.data_ptr()) == (11, 22)
    assert base.is_contiguous()
    assert not view.is_contiguous()


@pytest.mark.parametrize(
    ("data", "dtype", "text"),
    [
        (7, None, "tensor(7)"),
        ([True, False], None, "tensor([ True, False])"),
        ([[1, -20], [300, 4]], ct.int16, "tensor([[  1, -20],\n        [300,   4]], dtype=ctensor.int16)"),
        ([1.0, 20.0], None, "tensor([ 1., 20.])"),
        ([0.5, -1.25], ct.bfloat16, "tensor([ 0.5000, -1.2500], dtype=ctensor.bfloat16)"),
        (1.5, ct.bfloat16, "tensor(1.5000, dtype=ctensor.bfloat16)"),
        ([1e-6, 1.0], None, "tensor([1.0000e-06, 1.0000e+00])"),
        ([float("nan"), float("-inf"), 1.5], None, "tensor([   nan,   -inf, 1.5000])"),
        ([2**64 - 1], ct.uint64, "tensor([18446744073709551615], dtype=ctensor.uint64)"),
        ([], None, "tensor([])"),
        ([[], []], ct.int64, "tensor([], size=(2, 0), dtype=ctensor.int64)"),
        (range(2000), None, "tensor([   0,    1,    2, ..., 1997, 1998, 1999])"),
    ],
)
def test_repr(data, dtype, text):
    assert repr(ct.tensor(data, dtype)) == text


@pytest.mark.parametrize("shape", [(2**30, 2**30), (2,) * 32, (1,) * 31 + (2000,)])
def test_the_repr_of_a_huge_tensor_is_short(shape):
    text = repr(ct.from_numpy(np.broadcast_to(np.float32(1), shape)))
    assert "..." in text
    assert len(text) < 1000


def test_new_tensor_copies_into_the_dtype_of_its_model():
    model = ct.ones(2, dtype=ct.int16)
    assert model.new_tensor([[1, 2]]).dtype == ct.int16 and model.new_tensor(1, dtype=ct.bool).item() is True
    assert model.new_tensor(model).data_ptr() != model.data_ptr()
