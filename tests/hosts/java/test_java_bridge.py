"""Java data that reaches Python through JPype, and the way back."""

import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy_model import thread_count

import ctensor as ct
from ctensor.interop import to_java, to_java_tensor


@pytest.fixture
def ints(jvm):
    return jvm.JArray(jvm.JInt, 2)([[1, 2], [3, 4], [5, 6]])


def test_arrays_keep_their_type_at_any_rank(jvm):
    cube = ct.tensor(jvm.JArray(jvm.JLong, 3)([[[1], [2]], [[3], [4]]]))
    assert (cube.dtype, cube.tolist()) == (ct.int64, [[[1], [2]], [[3], [4]]])
    assert ct.tensor(jvm.JArray(jvm.JDouble, 5)([[[[[1.5]]]]])).dtype == ct.float64
    empty = ct.tensor(jvm.JArray(jvm.JFloat, 2)([[], []]))
    assert (empty.dtype, empty.shape) == (ct.float32, (2, 0))
    assert ct.tensor(jvm.JArray(jvm.JChar)("hi")).dtype == ct.uint16


def test_bytes_are_signed_unless_asked(jvm):
    pixels = jvm.JArray(jvm.JByte)([-56, 3])
    assert ct.tensor(pixels).tolist() == [-56, 3]
    assert ct.tensor(pixels, dtype=ct.uint8).tolist() == [200, 3]


def test_uneven_rows_are_refused_or_padded(jvm):
    rows = jvm.JArray(jvm.JInt, 2)([[1, 2], [3], [4, 5, 6]])
    with pytest.raises(ct.RaggedError) as refusal:
        ct.tensor(rows)
    assert str(refusal.value) == "data[1] has length 1, but data[0] has length 2; use batch() to pad"
    batch = ct.batch(rows)
    assert batch.values.tolist() == [[1, 2, 0], [3, 0, 0], [4, 5, 6]]
    assert batch.lengths.tolist() == [2, 1, 3]


def test_documents_keep_both_uneven_axes(jvm):
    documents = [[[1], [2, 3]], [], [[4, 5, 6]]]
    assert ct.ragged(jvm.JArray(jvm.JInt, 3)(documents)).tolist() == documents


def test_errors_speak_python_and_nulls_take_a_value(jvm, ints):
    with pytest.raises(ct.ShapeError, match="truncate='right'"):
        ct.batch(ints, length=1)
    rows = jvm.JArray(jvm.JClass("java.lang.Integer"), 2)([[jvm.JInt(1), None], None])
    with pytest.raises(TypeError, match=r"data\[0\]\[1\] is null.*null_value="):
        ct.batch(rows)
    assert ct.batch(rows, null_value=7).values.tolist() == [[1, 7], [0, 0]]
    assert ct.ragged(rows, null_value=7).offsets.tolist() == [0, 2, 2]
    assert ct.tensor(rows[0], null_value=7).tolist() == [1, 7]
    with pytest.raises(OverflowError, match=r"data\[1\] is 300"):
        ct.tensor(jvm.JArray(jvm.JInt)([1, 300]), ct.uint8)


@pytest.mark.parametrize("count", [2047, 2048, 2049])
def test_small_data_comes_by_value_and_the_rest_by_handle(jvm, count):
    array = np.arange(count, dtype=np.int32).reshape(-1, 1)
    rows = jvm.JArray.of(array)
    for dtype in (ct.int32, ct.int16, ct.float64):
        assert ct.equal(ct.tensor(rows, dtype), ct.tensor(array, dtype))


def test_a_list_may_call_back_into_python_while_it_is_read(jvm, ints):
    class Lazy:
        def size(self):
            return 1

        def iterator(self):
            return self.content().iterator()

        def toArray(self):
            return self.content().toArray()

        def content(self):
            return jvm.JClass("java.util.Collections").singletonList(jvm.JLong(ct.tensor(ints).sum().item()))

    rows = jvm.JArray(jvm.JObject)([jvm.JArray(jvm.JLong)([7]), jvm.JProxy("java.util.List", inst=Lazy())])
    assert ct.tensor(rows).tolist() == [[7], [21]]


def test_threads_do_not_see_each_others_data(jvm):
    def convert(number):
        rows = jvm.JArray.of(np.full((number, 3), number, np.int32))
        outcomes = [ct.tensor(rows).tolist() for _ in range(500)]
        jvm.JClass("java.lang.Thread").detach()
        return all(outcome == [[number] * 3] * number for outcome in outcomes)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(convert, range(1, 5)))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("shape", [(50_001, 3), (9, 100_000), (101, 400, 3)])
def test_large_arrays_are_copied_in_pieces(jvm, shape, threads):
    array = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    rows = jvm.JArray.of(array)
    with thread_count(threads):
        np.testing.assert_array_equal(ct.tensor(rows).numpy(), array, strict=True)
        np.testing.assert_array_equal(ct.tensor(rows, ct.float64).numpy(), array)
        rows[len(rows) - 2] = None
        with pytest.raises(TypeError, match=rf"data\[{len(rows) - 2}\] is null"):
            ct.tensor(rows)


def refuse_bad_data(jvm):
    ints = jvm.JArray(jvm.JInt, 2)([[1, 2], [3, 4], [5, 6]])
    loop = jvm.JClass("java.util.ArrayList")()
    loop.add(loop)
    with pytest.raises(TypeError, match=r"data\[1\] is null"):
        ct.tensor(jvm.JArray(jvm.JFloat, 2)([[1.0], None]))
    with pytest.raises(TypeError, match="String"):
        ct.tensor(jvm.JArray(jvm.JString)(["1"]))
    with pytest.raises(ct.ShapeError, match="32"):
        ct.batch(loop)
    with pytest.raises(OverflowError):
        ct.batch(ints, pad_value=2**40)
    with pytest.raises(MemoryError):
        ct.batch(ints, length=2**50)
    with pytest.raises(ValueError, match="read-only"):
        ct.batch(ints, out=ct.from_blob(bytes(6), [3, 2]))
    with pytest.raises(ct.RaggedError):
        ct.tensor(jvm.JArray(jvm.JInt, 2)([[1] * 5000, [2]]))
    with pytest.raises(ct.RaggedError):
        ct.ragged(jvm.JArray(jvm.JObject)([jvm.JArray(jvm.JInt)([1]), jvm.JInt(2)]))


def test_errors_have_their_python_types_and_leak_nothing(jvm):
    """In a process of its own, where no collector frees the tensors of other tests."""
    program = """if True:
        import jpype, runpy, sys
        jpype.startJVM()
        runpy.run_path(sys.argv[1])["refuse_bad_data"](jpype)
        print(jpype.JClass("org.ctensor.Tensor").liveCount())
    """
    command = [sys.executable, "-c", program, __file__]
    done = subprocess.run(command, cwd=Path(__file__).parents[2] / "support", capture_output=True, text=True)
    assert done.stdout == "0\n", done.stderr


@pytest.mark.parametrize("cut", [slice(1, None), slice(None, None, -1), slice(None, None, 2), slice(2, 1)])
def test_a_slice_is_not_taken_for_its_whole_array(ints, cut):
    rows = [[1, 2], [3, 4], [5, 6]]
    assert ct.tensor(ints[cut]).tolist() == ct.batch(ints[cut]).values.tolist() == rows[cut]
    assert ct.tensor(ints[0][cut]).tolist() == rows[0][cut]
    assert ct.tensor([row[cut] for row in ints]).tolist() == [row[cut] for row in rows]


def test_a_java_class_takes_a_source_and_leaves_the_others_theirs(jvm):
    ct.register_source(jvm.JClass("java.awt.geom.Point2D"), lambda point: (point.getX(), point.getY()))
    boxed = jvm.JClass("java.util.LinkedList")([jvm.JInt(7), jvm.JInt(8)])
    assert ct.tensor([jvm.JClass("java.awt.Point")(1, 2), boxed]).tolist() == [[1, 2], [7, 8]]


def test_rows_of_both_languages_mix(jvm, ints):
    boxed = jvm.JClass("java.util.ArrayList")([jvm.JInt(7), jvm.JInt(8)])
    assert ct.tensor([ints[0], [3, 4], boxed]).tolist() == [[1, 2], [3, 4], [7, 8]]
    assert ct.batch([ints[0], ints[1][1:]]).values.tolist() == [[1, 2], [4, 0]]
    target = ct.zeros(2, 3, 2)
    target[1] = ints
    assert target[1].tolist() == [[1, 2], [3, 4], [5, 6]]


def test_a_big_endian_buffer_is_copied(jvm):
    buffer = jvm.JClass("java.nio.ByteBuffer").allocateDirect(4).asFloatBuffer()
    buffer.put(0, 2.0)
    copies = ct.tensor(buffer), ct.as_tensor(buffer)
    buffer.put(0, 3.0)
    assert [copy.tolist() for copy in copies] == [[2.0], [2.0]]


def test_a_direct_buffer_is_shared_and_kept_alive(jvm):
    native = jvm.JClass("java.nio.ByteOrder").nativeOrder()
    buffer = jvm.JClass("java.nio.ByteBuffer").allocateDirect(16).order(native).asIntBuffer()
    shared = ct.as_tensor(buffer.position(1).limit(3))
    buffer.put(1, 7)
    shared[1] = 8
    assert (buffer.get(2), buffer.position()) == (8, 1)
    with pytest.raises(ValueError, match="read-only"):
        ct.as_tensor(buffer.asReadOnlyBuffer())[0] = 1
    del buffer
    gc.collect()
    jvm.JClass("java.lang.System").gc()
    assert shared.tolist() == [7, 8]


def test_back_to_java(jvm):
    rows = to_java(ct.tensor([[1.0, 2.0], [3.0, 4.0]]).permute(1, 0))
    assert isinstance(rows, jvm.JArray(jvm.JFloat, 2))
    assert [list(row) for row in rows] == [[1.0, 3.0], [2.0, 4.0]]
    assert to_java(ct.tensor(5)) == 5
    with pytest.raises(TypeError, match="list"):
        to_java([1])


def test_tensors_pass_to_java_code_and_back_without_a_copy(jvm):
    array = np.zeros((2, 2), np.float32)
    java_tensor = to_java_tensor(ct.from_numpy(array))
    java_tensor.set(jvm.JFloat(5), "{}, 1", jvm.JInt(0))
    column = ct.as_tensor(java_tensor.get(":, 1"))
    copy = ct.tensor(java_tensor)
    java_tensor.close()
    column[1] = 6
    assert (array.tolist(), copy.tolist()) == ([[0, 5], [0, 6]], [[0, 5], [0, 0]])
    with pytest.raises(RuntimeError, match="closed"):
        ct.as_tensor(java_tensor)


@pytest.mark.large
def test_three_gibibytes_convert_and_pad(jvm):
    # A few distinct rows, many times over, fit any heap. Their count does not divide the offsets' wrap.
    width, count = 1 << 20, 768
    patterns = np.arange(7 * width, dtype=np.int32).reshape(7, width)
    distinct = [jvm.JArray(jvm.JInt)(pattern) for pattern in patterns]
    rows = jvm.JArray(jvm.JInt, 2)([distinct[i % 7] for i in range(count)])
    dense = ct.tensor(rows).numpy()
    assert dense.nbytes == 3 << 30
    assert all(np.array_equal(row, patterns[i % 7]) for i, row in enumerate(dense))
    del dense

    rows[count - 1] = [9]
    batch = ct.batch(rows, dtype=ct.float32, pad_value=-1, side="left")
    padded = batch.values.numpy()
    assert all(np.array_equal(row, patterns[i % 7]) for i, row in enumerate(padded[:-1]))
    assert list(to_java(batch.values[-1, -2:])) == [-1, 9]
