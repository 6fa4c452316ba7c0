"""`save` and `load`. The files in tests/compat/stored are those of version 0.1.0, and never change."""

import contextlib
import ctypes
import errno
import gc
import io
import os
import pickle
import re
import struct
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from neighbours import safetensors
from numpy_model import NUMPY_DTYPES

import ctensor as ct
from ctensor._runtime.dtypes import ALL as ALL_DTYPES

pytestmark = pytest.mark.once
STORED = Path(__file__).parents[2] / "compat/stored"


def content(tensor):
    return tensor.dtype, tuple(tensor.shape), tensor.tolist()


def views(dtype):
    grid = ct.tensor(np.arange(12).reshape(3, 4), dtype)
    return {"whole": grid, "stepped": grid[::-1, 1::2], "scalar": grid[1, 1], "empty": grid[:0]}


@pytest.fixture(params=[".npy", ".npz", ".safetensors"])
def path(request, tmp_path):
    return tmp_path / f"my dätä{request.param}"


def save(tensor, path):
    ct.save(tensor if path.suffix == ".npy" else {"t": tensor}, path)


def load(path):
    return ct.load(path) if path.suffix == ".npy" else ct.load(path)["t"]


@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_what_was_saved_is_loaded(dtype, path):
    if dtype == ct.bfloat16 and path.suffix != ".safetensors":
        with pytest.raises(TypeError, match="cannot hold bfloat16"):
            save(ct.zeros(1, dtype=dtype), path)
        return
    for tensor in views(dtype).values():
        save(tensor, path)
        loaded = load(path)
        assert content(loaded) == content(tensor)
        loaded.fill_(1)
    assert list(path.parent.iterdir()) == [path]


def test_stored_files_still_load():
    assert content(ct.load(STORED / "tensor.npy")) == (ct.int16, (2, 3), [[1, 2, 3], [4, 5, -6]])
    assert {name: content(each) for name, each in ct.load(STORED / "tensors.safetensors").items()} == {
        "flags": (ct.bool, (2,), [True, False]),
        "weights": (ct.bfloat16, (1, 2), [[1.5, -2.0]]),
    }


def test_files_are_those_of_numpy_and_safetensors(tmp_path):
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    one, many = tmp_path / "a.npy", tmp_path / "a.safetensors"
    ct.save(ct.tensor(array), str(one))
    ct.save({"a": ct.tensor(array)}, many)
    np.testing.assert_array_equal(np.load(one), array, strict=True)
    np.testing.assert_array_equal(safetensors().load_file(many)["a"], array, strict=True)
    np.save(one, np.asfortranarray(array.astype(">i4")))
    safetensors().save_file({"b": array}, many, metadata={"format": "np"})
    assert content(ct.load(one)) == (ct.int32, (2, 3), array.tolist())
    assert content(ct.load(many)["b"]) == (ct.float32, (2, 3), array.tolist())
    ct.save({}, many)
    assert ct.load(many) == {}


def assert_refused(path):
    with pytest.raises(ValueError, match=f"cannot load {re.escape(str(path))}"):
        ct.load(path)


def test_every_truncation_is_refused(path):
    save(ct.arange(5), path)
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        assert_refused(path)


def test_foreign_files_are_refused(path):
    other = "tensors.safetensors" if path.suffix == ".npy" else "tensor.npy"
    for foreign in (
        b"plain text\n" * 20,
        b"PK\3\4" + bytes(40),
        pickle.dumps([1]),
        (STORED / other).read_bytes(),
    ):
        path.write_bytes(foreign)
        assert_refused(path)


def test_a_header_that_promises_too_much_is_refused(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (2**50,)}
        )
    assert_refused(tmp_path / "a.npy")


@pytest.mark.parametrize("array", [np.array([1j]), np.array(["text"]), np.zeros(1, "i4,f4")])
def test_arrays_that_no_tensor_holds_are_refused(array, tmp_path):
    np.save(tmp_path / "a.npy", array)
    assert_refused(tmp_path / "a.npy")


def test_loading_runs_no_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.save(tmp_path / "a.npy", np.array([MakesFolder()]))
    assert_refused(tmp_path / "a.npy")
    assert not (tmp_path / "ran").exists()


@pytest.mark.not_on_windows(lacks="limit on the size of files")
@pytest.mark.parametrize("count, limit", [(1 << 20, 1 << 20), (500, 0), (500, 100), (500, 1024), (500, 2040)])
def test_a_save_that_fails_midway_or_at_its_end_leaves_the_old_file(path, count, limit):
    import resource

    save(ct.arange(3), path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limits[1]))
    try:
        with pytest.raises(OSError, match=path.name):
            save(ct.ones(count), path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (load(path).tolist(), list(path.parent.iterdir())) == ([0, 1, 2], [path])


def test_a_save_outlasts_a_reader(path):
    save(ct.arange(3), path)
    threading.Timer(0.2, path.open("rb").close).start()
    save(ct.arange(2), path)
    assert load(path).tolist() == [0, 1]


def test_loads_during_saves_see_whole_files(path):
    save(ct.zeros(1000), path)
    with ThreadPoolExecutor(1) as pool:
        saves = pool.submit(lambda: [save(ct.full([1000], number), path) for number in range(10)])
        while not saves.done():
            assert len(set(load(path).tolist())) == 1
        saves.result()


def test_a_mapped_file_is_never_changed_under_its_reader(tmp_path):
    ct.save(ct.arange(3), path := tmp_path / "a.npy")
    mapped = np.load(path, mmap_mode="r")
    is_held = sys.platform == "win32"
    with (
        pytest.raises(PermissionError, match="open or mapped.*a.npy") if is_held else contextlib.nullcontext()
    ):
        ct.save(ct.ones(3), path)
    assert mapped.tolist() == [0, 1, 2] and list(tmp_path.iterdir()) == [path]
    assert ct.load(path).tolist() == ([0, 1, 2] if is_held else [1, 1, 1])


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has these access lists")
def test_a_private_file_stays_private(path):
    def access_list():
        found, size = ctypes.create_string_buffer(4096), ctypes.c_uint32()
        assert security.GetFileSecurityW(str(path), dacl, found, len(found), ctypes.byref(size))
        return found.raw[: size.value]

    security, dacl, private = ctypes.windll.advapi32, 4, ctypes.c_void_p()
    save(ct.zeros(1), path)
    inherited = access_list()
    parse = security.ConvertStringSecurityDescriptorToSecurityDescriptorW
    assert parse("D:P(A;;FA;;;SY)(A;;FA;;;BA)", 1, ctypes.byref(private), None)
    assert security.SetFileSecurityW(str(path), dacl, private)
    before = access_list()
    save(ct.ones(1), path)
    assert access_list() == before != inherited


@pytest.mark.not_on_windows(lacks="mode bits")
def test_permissions_and_links_are_as_after_a_plain_write(path):
    plain, link = path.with_name("plain"), path.with_stem("link")
    plain.touch()
    save(ct.zeros(1), path)
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o640)
    link.symlink_to(path)
    save(ct.ones(1), link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777, load(path).tolist()) == (True, 0o640, [1])


def test_a_missing_file_or_folder_is_named(path):
    with pytest.raises(FileNotFoundError, match=path.name):
        ct.load(path)
    with pytest.raises(FileNotFoundError, match=path.name):
        save(ct.zeros(1), path.parent / "nowhere" / path.name)


@pytest.mark.parametrize(
    "data, name, error, message",
    [
        (ct.zeros(1), "a.pt", ValueError, "must end in .npy"),
        (ct.zeros(1), "a.npz", TypeError, "holds a dict"),
        ({"a": ct.ragged([[1]])}, "a.npz", TypeError, "use .safetensors"),
        (ct.ragged([[1]]), "a.npy", TypeError, "use .safetensors"),
        ([1, 2], "a.npy", TypeError, "holds one Tensor"),
        (iter([]), "a.npy", TypeError, "written in parts"),
        (np.ones(2), "a.safetensors", TypeError, "data is a ndarray"),
        ({"a": ct.zeros(1)}, "a.npy", TypeError, "holds one Tensor"),
        ({1: ct.zeros(1)}, "a.safetensors", TypeError, "must be strings"),
        ({"a": [1]}, "a.safetensors", TypeError, r"data\['a'\] is a list"),
        ({"__metadata__": ct.zeros(1)}, "a.safetensors", ValueError, "reserved"),
        ({"a\0b": ct.zeros(1)}, "a.npz", ValueError, "cannot hold the name"),
        ({"\ud800": ct.zeros(1)}, "a.safetensors", ValueError, "surrogates"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(data, name, error, message, tmp_path):
    with pytest.raises(error, match=message):
        ct.save(data, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_no_other_package_is_needed(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "safetensors", None)
    save(ct.arange(2), path)
    assert load(path).tolist() == [0, 1]


@pytest.mark.not_on_windows(lacks="pipes in folders")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.npy")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        ct.save(ct.arange(3), pipe)
        assert pipe.is_fifo() and np.load(io.BytesIO(reader.read())).tolist() == [0, 1, 2]


def test_any_true_byte_is_saved_as_one(path):
    save(ct.frombuffer(bytes([0, 255]), dtype=ct.bool), path)
    assert load(path).view(ct.uint8).tolist() == [0, 1]


def test_every_dtype_agrees_with_the_real_libraries(tmp_path):
    arrays = {f"{name} é/.npy": np.arange(3).astype(name) for name in NUMPY_DTYPES}
    arrays |= {"scalar": np.array(1.5), "none": np.zeros((2, 0))}
    tensors = {key: ct.tensor(array) for key, array in arrays.items()}
    for name, read, write in [
        (
            "a.safetensors",
            lambda path: safetensors().load_file(path),
            lambda path: safetensors().save_file(arrays, path),
        ),
        ("a.npz", lambda path: dict(np.load(path)), lambda path: np.savez_compressed(path, **arrays)),
    ]:
        ct.save(tensors, tmp_path / name)
        found = read(tmp_path / name)
        for key, array in arrays.items():
            np.testing.assert_array_equal(found[key], array, strict=True)
        write(tmp_path / name)
        loaded = ct.load(tmp_path / name)
        assert {key: content(loaded[key]) for key in loaded} == {
            key: content(tensors[key]) for key in tensors
        }


@pytest.mark.parametrize("name", ["a.npz", "a.safetensors"])
def test_a_backslash_in_a_name_is_no_folder(name, tmp_path):
    ct.save({"a\\b": ct.ones(1), "a/b": ct.zeros(1)}, tmp_path / name)
    assert {key: each.item() for key, each in ct.load(tmp_path / name).items()} == {"a\\b": 1, "a/b": 0}


def test_an_unsupported_dtype_is_named_in_a_whole_file(path):
    array = np.array([1j], np.complex64)
    if path.suffix == ".safetensors":
        safetensors().save_file({"t": array}, path)
    else:
        (np.save if path.suffix == ".npy" else np.savez)(path, array)
    with pytest.raises(ValueError, match="is of dtype (complex64|C64), which") as caught:
        ct.load(path)
    assert "complete" not in str(caught.value)


@pytest.mark.parametrize(
    "header",
    [
        '{"a":{"dtype":"U8","shape":[2],"data_offsets":[0,2]}}',
        '{"a":{"dtype":"U8","shape":[4],"data_offsets":[1,5]}}',
        '{"a":{"dtype":"U8","shape":[-2,-2],"data_offsets":[0,4]}}',
        '{"a":{"dtype":"U8","shape":[1099511627776],"data_offsets":[0,1099511627776]}}',
        '{"a":{"dtype":"U8","shape":[4],"data_offsets":[0,4]},"b":{"dtype":"U8","shape":[4],"data_offsets":[0,4]}}',
        '{"a":{},"a":{"dtype":"U8","shape":[4],"data_offsets":[0,4]}}',
        '{"a":1}',
        "[" * 100_000,
    ],
    ids=lambda header: header[:60],
)
def test_a_header_that_contradicts_its_file_is_refused(header, tmp_path):
    path = tmp_path / "a.safetensors"
    path.write_bytes(len(header).to_bytes(8, "little") + header.encode() + bytes(4))
    assert_refused(path)


def test_a_changed_byte_of_an_archive_is_refused_or_harmless(tmp_path):
    np.savez_compressed(path := tmp_path / "a.npz", t=np.arange(9))
    whole = path.read_bytes()
    for position in range(len(whole)):
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 0x41]) + whole[position + 1 :])
        with contextlib.suppress(ValueError):
            assert [each.tolist() for each in ct.load(path).values()] == [list(range(9))]


def test_a_small_archive_may_not_inflate_without_limit(tmp_path):
    np.savez_compressed(path := tmp_path / "a.npz", t=np.zeros(1000, np.uint8))
    with pytest.raises(ValueError, match="past the limit of 1000; .* max_bytes"):
        ct.load(path, max_bytes=1000)
    assert ct.load(path, max_bytes=2000)["t"].shape == (1000,)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("large.npy", b"")
        archive.getinfo("large.npy").file_size = 300 << 20
    with pytest.raises(ValueError, match="would inflate"):
        ct.load(path)


@pytest.mark.parametrize("count", [0, 2])
def test_an_archive_with_a_zeroed_end_is_refused_or_whole(count, tmp_path):
    arrays = {f"t{number}": ct.arange(9) for number in range(count)}
    ct.save(arrays, path := tmp_path / "a.npz")
    whole = path.read_bytes()
    assert ct.load(path).keys() == arrays.keys()
    for kept in range(len(whole)):
        path.write_bytes(whole[:kept].ljust(len(whole), b"\0"))
        with contextlib.suppress(ValueError):
            assert ct.load(path).keys() == arrays.keys()


def npy_with(header):
    return b"\x93NUMPY\2\0" + len(header).to_bytes(4, "little") + header.encode() + bytes(range(8))


@pytest.mark.parametrize(
    "header",
    [
        "(" * 200_000,
        "{'descr': " + "[" * 5000 + "]" * 5000 + ", 'fortran_order': False, 'shape': ()}",
        "{'descr': '|u1', 'fortran_order': False, 'shape': " + "(" * 5000 + ")" * 5000 + "}",
        "{'descr': '|u1', 'fortran_order': False, 'shape': (" + "-" * 5000 + "1,)}",
        "{'descr': '|u1', 'fortran_order': False, 'shape': (" + "1," * 33 + ")}",
        "{'descr': '|u1', 'fortran_order': False, 'shape': (2 2)}",
        "{'descr': '|u1', 'fortran_order': (), 'shape': (2,)}",
        "{'descr': True, 'fortran_order': False, 'shape': (2,)}",
        "{'descr': '|u1', 'shape': (2,)}",
    ],
    ids=lambda header: header[-50:],
)
def test_a_deep_or_malformed_header_is_refused(header, tmp_path):
    (path := tmp_path / "a.npy").write_bytes(npy_with(header))
    assert_refused(path)


@pytest.mark.parametrize(
    "header",
    [
        '{"shape":(2,2),"descr":"<u2","fortran_order":True}',
        "{'descr': '>i2', 'fortran_order': False, 'shape': (4L,), }\n",
    ],
)
@pytest.mark.filterwarnings("ignore:Reading `.npy`")
def test_headers_of_other_writers_load_as_in_numpy(header, tmp_path):
    (path := tmp_path / "a.npy").write_bytes(npy_with(header))
    assert ct.load(path).tolist() == ct.load(path, mmap=True).tolist() == np.load(path).tolist()


def test_saving_and_loading_leave_no_cycles(path):
    for _ in range(2):  # the first time, modules are imported
        gc.collect()
        save(ct.arange(3), path)
        load(path)
    assert gc.collect() == 0


@pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's access lists")
def test_a_file_keeps_its_access_list_or_its_lack_of_one(path):
    def access_list(user):
        entries = [(1, 6, -1), (2, 4, user), (4, 0, -1), (16, 4, -1), (32, 0, -1)]  # tag, rights, id
        return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)

    save(ct.zeros(1), path)
    try:
        os.setxattr(path.parent, "system.posix_acl_default", access_list(1234))
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        pytest.skip("this file system has no access lists")
    save(ct.ones(1), path)
    assert "system.posix_acl_access" not in os.listxattr(path)
    os.setxattr(path, "system.posix_acl_access", access_list(4321))
    save(ct.zeros(1), path)
    assert os.getxattr(path, "system.posix_acl_access") == access_list(4321)


def test_float8_loads_as_bfloat16(tmp_path):
    header = b'{"w":{"dtype":"F8_E4M3","shape":[1,4],"data_offsets":[0,4]}}'
    (path := tmp_path / "a.safetensors").write_bytes(
        len(header).to_bytes(8, "little") + header + b"\0\1\x30\xfe"
    )
    for mmap in False, True:
        assert content(ct.load(path, mmap=mmap)["w"]) == (ct.bfloat16, (1, 4), [[0, 2**-9, 0.5, -448]])
