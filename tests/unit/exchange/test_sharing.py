"""The buffer protocol, NumPy, DLPack and raw blobs, in both directions."""

import array
import ctypes
import hashlib
import mmap
import subprocess
import sys
import threading
import weakref
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import numpy as np
import pytest
from c_compiler import compile_c
from numpy_model import NUMPY_DTYPES, assert_holds, no_leak

import ctensor as ct

WRITABLE, FORMAT, ND, STRIDES, C_ORDER, F_ORDER, ANY_ORDER = 0x1, 0x4, 0x8, 0x18, 0x38, 0x58, 0x98


class Buffer(ctypes.Structure):
    _fields_ = (
        *[(name, ctypes.c_void_p) for name in ("buf", "obj")],
        *[(name, ctypes.c_ssize_t) for name in ("len", "itemsize")],
        *[(name, ctypes.c_int) for name in ("readonly", "ndim")],
        ("format", ctypes.c_char_p),
        *[
            (name, ctypes.POINTER(ctypes.c_ssize_t))
            for name in ("shape", "strides", "suboffsets", "internal")
        ],
    )


def answer(exporter, flags):
    """What a C consumer is given, or None if it is refused."""
    given = Buffer()
    try:
        ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(exporter), ctypes.byref(given), flags)
    except BufferError:
        return None
    dims = [pointer[: given.ndim] if pointer else None for pointer in (given.shape, given.strides)]
    fields = given.buf, given.len, given.itemsize, given.readonly, given.ndim, given.format, *dims
    ctypes.pythonapi.PyBuffer_Release(ctypes.byref(given))
    return fields


GRID = np.arange(24, dtype=np.float32).reshape(4, 6)
FROZEN = np.frombuffer(GRID.tobytes(), np.float32).reshape(4, 6)


@pytest.mark.parametrize(
    "content", [GRID, GRID.T, GRID[::2, ::-3], GRID[1], GRID[:, 1], GRID[1, 1, ...], FROZEN]
)
@pytest.mark.parametrize("order", [0, ND, STRIDES, C_ORDER, F_ORDER, ANY_ORDER])
def test_buffer_requests_are_answered_as_memoryview_answers_them(content, order):
    for extra in (0, WRITABLE, FORMAT if order else 0):
        expected = answer(memoryview(content), order | extra) if order else None  # which asks for plain bytes
        assert answer(ct.from_numpy(content), order | extra) == expected


EXAMPLE = Path(__file__).parents[3] / "examples/row_norms.pyx"


@pytest.mark.once
@pytest.mark.unsanitized
def test_a_cython_function_takes_a_tensor_as_a_typed_memoryview(tmp_path, monkeypatch):
    source = tmp_path / "row_norms.c"
    subprocess.run([sys.executable, "-m", "cython", "-3", EXAMPLE, "-o", source], check=True)
    compile_c(source, source.with_suffix(EXTENSION_SUFFIXES[-1]), "-shared", "-fPIC", "-w")
    monkeypatch.syspath_prepend(tmp_path)
    from row_norms import normalize_rows

    grid = ct.tensor([[0.0, 2.0, 3.0], [3.0, 5.0, 4.0]])
    normalize_rows(grid[::-1, ::2], ct.tensor([2, 2]))
    np.testing.assert_allclose(grid, [[0, 2, 1], [0.6, 5, 0.8]])
    batch = ct.batch([[3.0, 4.0], [2.0]], pad_value=-1)
    normalize_rows(batch.values, ct.frombuffer(bytes(batch.lengths), dtype=ct.int64))  # which is read-only
    np.testing.assert_allclose(batch.values, [[0.6, 0.8], [1, -1]])
    with pytest.raises(ValueError, match="dtype mismatch"):
        normalize_rows(grid.double(), batch.lengths)
    with pytest.raises(BufferError, match="contiguous"):
        normalize_rows(grid, ct.arange(4)[::2])
    with pytest.raises(BufferError, match="read-only"):
        normalize_rows(ct.from_numpy(FROZEN), batch.lengths)


IMPORTS = [ct.from_numpy, ct.as_tensor, ct.from_dlpack, lambda content: ct.as_tensor(memoryview(content))]
IMPORTS += [lambda content: ct.from_dlpack(content.__dlpack__(max_version=(1, 0)))]
EXPORTS = [ct.Tensor.numpy, np.asarray, np.from_dlpack, lambda tensor: np.asarray(memoryview(tensor))]


@pytest.mark.parametrize("name", NUMPY_DTYPES)
def test_every_way_in_and_out_shares_and_keeps_the_layout(name):
    content = GRID.astype(name).T[1:, ::2]
    for way_in in IMPORTS:
        tensor = way_in(content)
        assert_holds(tensor, content)
        for way_out in EXPORTS:
            back = way_out(tensor)
            assert (back.ctypes.data, back.strides, back.dtype) == (
                content.ctypes.data,
                content.strides,
                name,
            )


@pytest.mark.parametrize("way_in", [*IMPORTS, lambda content: ct.from_blob(content, [4], ct.int64)])
def test_an_owner_lives_as_long_as_any_view(way_in):
    content = np.arange(4)
    owner = weakref.ref(content)
    view = way_in(content)[1:]
    del content
    assert owner() is not None
    assert view.tolist() == [1, 2, 3]
    del view
    assert owner() is None


@pytest.mark.parametrize("way_out", [*EXPORTS, memoryview])
def test_an_export_outlives_its_tensor(way_out):
    with no_leak():
        export = way_out(ct.arange(50_000)[1:])
        ct.zeros(50_000, dtype=ct.int64)  # would take the freed block
        assert export[49_998] == 49_999
        del export


@pytest.mark.parametrize(
    "through",
    [lambda t: ct.from_numpy(t.numpy()), lambda t: ct.from_dlpack(t.__dlpack__(max_version=(1, 0)))],
)
def test_a_long_chain_of_owners_is_freed_on_a_small_stack(through):
    with no_leak():
        chain = [ct.ones(3)]
        for _ in range(20_000):
            chain[0] = through(chain[0])
        usual = threading.stack_size(512 * 1024)
        dropper = threading.Thread(target=chain.clear)
        dropper.start()
        threading.stack_size(usual)
        dropper.join()


@pytest.mark.parametrize("way_in", IMPORTS)
def test_read_only_memory_stays_so_through_views_and_exports(way_in):
    view = way_in(FROZEN)[1:]
    for write in (view.zero_, lambda: view.copy_(1), lambda: ct.batch([[1.0]] * 3, out=view)):
        with pytest.raises(ValueError, match="read-only"):
            write()
    assert not any(way_out(view).flags.writeable for way_out in EXPORTS)
    with pytest.raises(BufferError, match="read-only"):
        view.__dlpack__()
    assert view.clone().zero_().tolist() == [[0] * 6] * 3


def test_dlpack_copies_negative_steps_unless_forbidden():
    backwards = ct.arange(4)[::-1]
    copy = np.from_dlpack(backwards)
    assert (copy.tolist(), copy.strides) == ([3, 2, 1, 0], (8,))
    with pytest.raises(BufferError, match="negative step"):
        backwards.__dlpack__(copy=False)


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_a_capsule_is_used_once_or_freed_unused(version):
    with no_leak():
        ct.ones(9).__dlpack__(max_version=version)
        capsule = ct.ones(2, dtype=ct.bfloat16).__dlpack__(max_version=version)
        assert ct.from_dlpack(capsule).tolist() == [1, 1]
        with pytest.raises(ValueError, match="used already"):
            ct.from_dlpack(capsule)


def test_an_empty_buffer_at_the_null_address_gets_a_real_one():
    assert ct.as_tensor((ctypes.c_float * 0).from_address(0)).data_ptr() != 0


def test_the_strides_of_an_empty_dlpack_tensor_are_not_trusted():
    assert ct.from_dlpack(ct.empty(0, 3).as_strided((0, 3), (1, 2**40)).__dlpack__()).stride() == (3, 1)


def test_dlpack_options():
    tensor = ct.ones(2)
    assert tensor.__dlpack_device__() == (1, 0)
    assert ct.from_dlpack(tensor.__dlpack__(copy=True)).data_ptr() != tensor.data_ptr()
    assert ct.from_dlpack(tensor, copy=True).data_ptr() != tensor.data_ptr()
    with pytest.raises(BufferError, match="device"):
        tensor.__dlpack__(dl_device=(2, 0))
    with pytest.raises(ValueError, match="stream"):
        tensor.__dlpack__(stream=1)


def test_bfloat16_has_no_buffer():
    with pytest.raises(BufferError, match="bfloat16"):
        memoryview(ct.ones(1, dtype=ct.bfloat16))
    with pytest.raises(TypeError, match="bfloat16"):
        ct.ones(1, dtype=ct.bfloat16).numpy()


@pytest.mark.parametrize("content", [GRID.astype(">f4"), np.zeros(17, np.uint8)[1:].view(np.int32)])
def test_what_cannot_be_shared_is_copied_or_refused(content):
    assert ct.as_tensor(content).tolist() == content.tolist()
    with pytest.raises(ValueError, match="cannot be shared"):
        ct.from_numpy(content)


def test_a_blob_has_its_own_element_type_or_the_one_asked_for():
    assert_holds(ct.from_blob(array.array("h", [1, 2]), [2, 1]), np.array([[1], [2]], np.int16))
    assert_holds(ct.from_blob((ctypes.c_double * 2)(1, 2), [2]), np.array([1.0, 2.0]))
    assert_holds(ct.from_blob(bytearray(GRID.tobytes()), [4, 6], ct.float32), GRID)
    assert ct.from_blob(b"", [0, 3], ct.float32).shape == (0, 3)


def test_a_shared_buffer_cannot_be_resized_or_closed():
    growing, mapped = bytearray(8), mmap.mmap(-1, 8)
    tensors = [ct.from_blob(growing, [8]), ct.frombuffer(mapped, dtype=ct.int32)]
    for change in (growing.clear, mapped.close):
        with pytest.raises(BufferError):
            change()
        tensors.pop(0)
        change()


def test_frombuffer_takes_a_part():
    memory = array.array("i", range(5))
    part = ct.frombuffer(memory, dtype=ct.int32, count=2, offset=4)
    part[1] = 9
    assert (part.tolist(), memory[2]) == ([1, 9], 9)
    assert ct.frombuffer(memory, dtype=ct.int32, offset=12).tolist() == [3, 4]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: ct.from_blob(bytes(8), [3], ct.float32), ct.ShapeError, "12 bytes"),
        (lambda: ct.from_blob(bytes(8), [-2, -4]), ct.ShapeError, "negative"),
        (lambda: ct.from_blob(b"", [2**32, 2**32]), ct.ShapeError, "overflows"),
        (lambda: ct.from_blob(GRID.T, [24]), ValueError, "contiguous"),
        (lambda: ct.from_blob([1, 2], [2]), TypeError, "list"),
        (lambda: ct.from_blob(np.array([None]), [1], ct.int64), TypeError, "objects"),
        (lambda: ct.frombuffer(bytes(8), dtype=ct.int32, offset=9), ct.ShapeError, "outside"),
        (lambda: ct.frombuffer(bytes(8), dtype=ct.int32, offset=-4), ct.ShapeError, "outside"),
        (lambda: ct.frombuffer(bytes(8), dtype=ct.int32, count=2**62), ct.ShapeError, "do not fit"),
        (lambda: ct.frombuffer(bytes(7), dtype=ct.int32), ct.ShapeError, "whole number"),
        (lambda: ct.frombuffer(bytes(9), dtype=ct.int32, offset=1), ValueError, "aligned"),
        (lambda: ct.from_numpy([1]), TypeError, "list"),
        (lambda: ct.from_numpy(np.zeros(1, complex)), TypeError, "complex"),
        (lambda: ct.from_dlpack([1]), TypeError, "list"),
    ],
)
def test_memory_that_does_not_fit_is_refused(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_memory_from_an_old_dlpack_producer_is_read_only():
    array = np.arange(2)
    with pytest.raises(ValueError, match="read-only"):
        ct.from_dlpack(array.__dlpack__())[0] = 7
    assert array.tolist() == [0, 1]


def test_the_plain_bytes_must_be_asked_for():
    tensor = ct.arange(3)
    with pytest.raises(BufferError, match="memoryview"):
        hashlib.sha256(tensor)
    assert hashlib.sha256(memoryview(tensor)).digest() == hashlib.sha256(bytes(tensor)).digest()
