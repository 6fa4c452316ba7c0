"""Rows and text in .safetensors files: whole, in parts, and as the bytes that hosts use."""

import gc
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from neighbours import safetensors

import ctensor as ct
from ctensor._capi import services

pytestmark = pytest.mark.once
STORED = Path(__file__).parents[2] / "compat/stored/columns.safetensors"


def columns():
    return {
        "ids": ct.ragged([[1, 2], [], [3]], ct.uint16),
        "ids.values": ct.tensor([0.5, 1, 2], ct.bfloat16),
        "text": ["é\0", "", "😀"],
        "frames": ct.ragged([np.ones((2, 3)), np.ones((0, 3))]),
        "documents": ct.Ragged(ct.ragged([[1], [2, 3], []]), [0, 2, 2, 3]),
        "batch": ct.batch([[[1], [2, 3]], [[4]]], side="left", dim=(1, 2)),
        "pack": ct.pack([[1], [2, 3, 4], [5, 6]], 3, -1),
        "some of a pack": ct.pack([[1], [2, 3, 4], [5, 6]], 3)[1:],
    }


def plain(data):
    if isinstance(data, dict):
        return [(name, plain(column)) for name, column in data.items()]
    if isinstance(data, ct.Batch):
        return data.dtype, data.values.tolist(), data.lengths.tolist(), data.mask(data.values.ndim).tolist()
    if isinstance(data, ct.Pack):
        return data.dtype, data.values.tolist(), data.segments.tolist()
    return (type(data), data.dtype, data.tolist()) if hasattr(data, "dtype") else list(data)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "corpus.safetensors"


@pytest.mark.parametrize("mmap", [False, True])
def test_columns_come_back_in_their_order(path, mmap):
    ct.save(columns(), path)
    assert plain(ct.load(path, mmap=mmap)) == plain(ct.load(STORED, mmap=mmap)) == plain(columns())


@pytest.mark.parametrize("name", [name for name in columns() if name != "text"])
def test_one_thing_needs_no_name(name, path):
    ct.save(columns()[name], path)
    assert plain(ct.load(path)) == plain(columns()[name])


def test_the_safetensors_package_reads_the_file_and_its_edits_are_read(path):
    ct.save({"ids": ct.ragged([[1, 2], [3]]), "text": ["a", "bc"]}, path)
    arrays = safetensors().load_file(path)
    assert {name: array.tolist() for name, array in arrays.items()} == {
        "ids.values": [1, 2, 3],
        "ids.offsets": [0, 2, 3],
        "text.values": list(b"abc"),
        "text.offsets": [0, 1, 3],
    }
    with sys.modules["safetensors"].safe_open(path, "np") as file:
        metadata = file.metadata()
    safetensors().save_file(arrays | {"extra": np.ones(1)}, path, metadata)
    assert list(ct.load(path)) == ["ids", "text", "extra"]
    safetensors().save_file(arrays, path, {"ctensor": "not ours"})  # names alone mean nothing
    assert list(ct.load(path)) == sorted(arrays)


@pytest.mark.parametrize("mmap", [False, True])
@pytest.mark.parametrize(
    "offsets, change, message",
    [
        ([0, 9, 3], {}, "offsets 0 and 9"),
        ([0, -1, 3], {}, "offsets 0 and -1"),
        ([1, 2, 3], {}, "go from 1"),
        ([0, 2, 2**62], {}, "offsets go from"),
        ([0.0, 3.0], {}, "must be integers"),
        ([[0, 3]], {}, "must have shape"),
        ([0, 3], {"values": "missing"}, "lacks 'missing'"),
        ([0, 3], {"kind": "text"}, "no text"),
        ([0, 3], {"kind": "tree"}, "its kind is 'tree'"),
        (
            [4, 0, 0],
            {"kind": "batch", "values": "m", "lengths": ["o"], "side": "left", "dim": 1},
            "lengths do not fit",
        ),
    ],
)
def test_a_damaged_column_is_refused(offsets, change, message, mmap, path):
    column = {"name": "ids", "kind": "ragged", "values": "v", "offsets": ["o"]} | change
    metadata = {"ctensor.columns": json.dumps({"version": 1, "columns": [column]})}
    safetensors().save_file({"v": np.arange(3), "m": np.eye(3), "o": np.array(offsets)}, path, metadata)
    with pytest.raises(ValueError, match=f"cannot load .*'ids'.*{message}"):
        ct.load(path, mmap=mmap)


def test_a_later_version_is_named(path):
    safetensors().save_file({}, path, {"ctensor.columns": '{"version": 2}'})
    with pytest.raises(ValueError, match="need a newer ctensor"):
        ct.load(path)


def test_parts_give_the_file_of_the_whole(path):
    rows, texts = [[], [], [1, 2], [3], [], [4]], list("abcdef")

    def part(start, end):
        return {
            "ids": ct.ragged(rows[start:end]),
            "y": ct.tensor(range(start, end)),
            "text": texts[start:end],
        }

    ct.save(part(0, 6), whole := path.with_stem("whole"))
    ct.save((part(*cut) for cut in [(0, 0), (0, 2), (2, 4), (4, 4), (4, 5), (5, 6)]), path)
    assert path.read_bytes() == whole.read_bytes()
    assert sorted(path.parent.iterdir()) == [path, whole]


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2], [2, 1, 0], [2, 0, 1]])
def test_an_axis_that_is_even_in_some_parts_is_uneven_in_the_file(order, path):
    parts = [ct.ragged([[[1, 2], [3, 4]]]), ct.Ragged(ct.ragged([[5], [6, 7]]), [0, 2]), ct.ragged([[]])]
    ct.save([parts[number] for number in order], path)
    assert ct.load(path).tolist() == [row for number in order for row in parts[number].tolist()]


def failing_parts():
    yield {"ids": ct.ragged([[1]])}
    raise FileNotFoundError("the source's own error")


GOOD = {"ids": ct.ragged([[1]]), "y": ct.ones(1, 2)}


@pytest.mark.parametrize(
    "parts, error, message",
    [
        (failing_parts, FileNotFoundError, "^the source's own error$"),
        (lambda: iter([]), ValueError, "no parts"),
        (lambda: [GOOD, {"ids": GOOD["ids"]}], ValueError, r"data\[1\] has the columns \['ids'\]"),
        (
            lambda: [GOOD, GOOD | {"ids": ct.ragged([[0.5]])}],
            TypeError,
            r"data\[1\]\['ids'\] is ctensor.float32",
        ),
        (lambda: [GOOD, GOOD | {"ids": ct.tensor([[1]])}], TypeError, "is a tensor column"),
        (
            lambda: [GOOD, GOOD | {"y": ct.ones(1, 3)}],
            ct.ShapeError,
            r"shape \(3\), but in the parts before \(2\)",
        ),
        (lambda: [GOOD | {"y": ct.ones(2, 2)}], ct.ShapeError, "has 2 rows, but"),
        (lambda: [{"y": ct.tensor(1)}], TypeError, "no rows"),
        (lambda: [[1, 2]], TypeError, r"data\[0\] is a list"),
    ],
)
def test_a_part_that_fails_leaves_the_old_file(parts, error, message, path):
    ct.save(ct.arange(3), path)
    with pytest.raises(error, match=message):
        ct.save(parts(), path)
    assert (ct.load(path).tolist(), list(path.parent.iterdir())) == ([0, 1, 2], [path])


@pytest.mark.not_on_windows(lacks="limit on the size of files")
@pytest.mark.parametrize("limit", [100, 8100])  # the scratch file fails, or only the whole one
def test_a_full_disk_leaves_the_old_file(limit, path):
    import resource

    ct.save(ct.arange(3), path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limits[1]))
    try:
        with pytest.raises(OSError, match=path.name):
            ct.save([{"y": ct.arange(500)}] * 2 + [{"y": ct.arange(10)}], path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (ct.load(path).tolist(), list(path.parent.iterdir())) == ([0, 1, 2], [path])


def test_a_host_saves_and_loads_bytes():
    loaded = services.load_bytes(services.save_bytes(columns(), "safetensors"), None)
    assert plain({name: value for name, _, value in loaded}) == plain(columns())
    assert [kind for _, kind, _ in loaded[:3]] == ["ragged", "tensor", "text"]
    tensors = {"b": ct.ones(1), "a": ct.arange(2)}
    for format in "npz", "safetensors":
        assert [name for name, _, _ in services.load_bytes(services.save_bytes(tensors, format), None)] == [
            "b",
            "a",
        ]
    ((name, kind, tensor),) = services.load_bytes(services.save_bytes(ct.arange(2), "npy"), None)
    assert (name, kind, tensor.add_(1).tolist()) == (None, "tensor", [1, 2])
    with pytest.raises(ValueError, match="cannot load the bytes"):
        services.load_bytes(ct.zeros(0, dtype=ct.uint8), None)


def test_a_host_writes_in_parts_or_gives_up(path):
    services.save_part(services.start_saving(str(path)), GOOD)
    assert not list(path.parent.iterdir())
    writer = services.start_saving(str(path))
    for _ in range(2):
        services.save_part(writer, {"ids": ct.batch([[1], [2, 3]])})
    services.finish_saving(writer)
    assert services.load(str(path), True, None)[0][2].tolist() == [[1], [2, 3]] * 2
    with pytest.raises(ValueError, match="has ended"):
        services.save_part(writer, GOOD)


def test_no_cycle_is_left(path):
    for _ in range(2):  # the first time, modules are imported
        gc.collect()
        ct.save([GOOD, GOOD], path)
        ct.collate(ct.Dataset(ct.load(path, mmap=True))[[1, 0]])
        services.load_bytes(services.save_bytes(columns(), "safetensors"), None)
        try:  # noqa: SIM105
            services.load_bytes(ct.ones(20, dtype=ct.uint8), None)
        except ValueError:
            pass
    assert gc.collect() == 0
