"""`load(mmap=True)`, and how its tensors travel to other processes."""

import multiprocessing
import pickle
import re
import struct
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.reduction import ForkingPickler

import numpy as np
import pytest

import ctensor as ct
from ctensor._runtime.storage import allocated_bytes

pytestmark = pytest.mark.once
ROWS = [list(range(row % 7)) for row in range(2000)]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "corpus.safetensors"
    ct.save(
        {"ids": ct.ragged(ROWS), "grid": ct.arange(6000).view(2000, 3), "text": list(map(str, ROWS))}, path
    )
    return path


def content(corpus):
    return corpus["ids"].tolist(), corpus["grid"].tolist(), list(corpus["text"])


def test_mapped_tensors_are_read_only_and_not_copied(path):
    before = allocated_bytes()
    corpus = ct.load(path, mmap=True)
    assert allocated_bytes() - before < 1000
    assert content(corpus) == content(ct.load(path))
    assert (corpus["text"][3], corpus["text"][[2, 0]], corpus["text"][-1:]) == (
        "[0, 1, 2]",
        ["[0, 1]", "[]"],
        [str(ROWS[-1])],
    )
    for tensor in corpus["grid"], corpus["ids"].values:
        with pytest.raises(ValueError, match="read-only"):
            tensor.add_(1)


@pytest.mark.parametrize(
    "array",
    [np.arange(6).reshape(2, 3), np.eye(2, 3).T, np.arange(3, dtype=">i4"), np.zeros((0, 2)), np.array(True)],
)
def test_any_npy_file_is_mapped(array, tmp_path):
    np.save(path := tmp_path / "a.npy", array)
    mapped = ct.load(path, mmap=True)
    assert (mapped.tolist(), mapped.shape, mapped.numpy().flags.writeable) == (
        array.tolist(),
        array.shape,
        False,
    )


def test_an_unaligned_file_of_an_older_writer_is_read(tmp_path):
    header = b'{"w":{"dtype":"I32","shape":[2],"data_offsets":[0,8]}}'
    (path := tmp_path / "a.safetensors").write_bytes(
        struct.pack("<Q", len(header)) + header + struct.pack("<2i", 7, 8)
    )
    assert len(header) % 4 and ct.load(path, mmap=True)["w"].tolist() == [7, 8]


@pytest.mark.parametrize("name, message", [("a.npz", "cannot be mapped"), ("a.npy", "no complete")])
def test_an_archive_and_an_empty_file_are_refused(name, message, tmp_path):
    (tmp_path / name).touch()
    with pytest.raises(ValueError, match=message):
        ct.load(tmp_path / name, mmap=True)


def test_a_worker_gets_the_path_and_a_pickle_the_data(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    corpus = ct.Dataset(ct.load(path.name, mmap=True))
    monkeypatch.chdir(path.parent.parent)
    assert len(ForkingPickler.dumps(corpus)) < 2000
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        view = corpus["grid"][::-2, 1:].t()
        assert pool.submit(ct.Tensor.tolist, view).result() == view.tolist()
        assert pool.submit(repr, corpus["ids"]).result() == repr(corpus["ids"])
    sent, kept, wanted = ForkingPickler.dumps(corpus), pickle.dumps(corpus), content(corpus)
    del corpus, view
    assert content(pickle.loads(sent)) == wanted
    path.unlink()
    assert content(pickle.loads(kept)) == wanted
    assert pickle.loads(ForkingPickler.dumps(ct.arange(3))).tolist() == [0, 1, 2]


@pytest.mark.not_on_windows(lacks="way to replace a mapped file")
def test_a_worker_refuses_another_file_at_the_path(path):
    corpus = ct.load(path, mmap=True)
    ct.save(corpus, path)  # even one of the same content
    with pytest.raises(ValueError, match=f"{re.escape(str(path))} is no longer the file that was mapped"):
        pickle.loads(ForkingPickler.dumps(corpus))
    assert content(corpus) == content(ct.load(path))


def test_offsets_that_are_damaged_after_the_load_are_not_followed(tmp_path):
    ct.save(ct.ragged([[1], [2, 3]], ct.uint8), path := tmp_path / "a.safetensors")
    rows = ct.load(path, mmap=True)
    with path.open("r+b") as file:
        file.seek(-3 - 16, 2)
        file.write(struct.pack("<q", 2**40))
    assert rows[[1, 0]].tolist() == [[2, 3], [1]]
    with pytest.raises(ValueError, match="offsets 0 and"):
        ct.load(path, mmap=True)


def write_megatron(prefix, rows, places=None):
    """tests/pipelines checks the reader against Megatron's own writer."""
    lengths = np.array(list(map(len, rows)), np.int32)
    places = np.array(2 * (lengths.cumsum() - lengths) if places is None else places, np.int64)
    header = b"MMIDIDX\0\0" + struct.pack("<QBQQ", 1, 8, len(rows), 1)
    prefix.with_suffix(".idx").write_bytes(header + lengths.tobytes() + places.tobytes() + bytes(8))
    prefix.with_suffix(".bin").write_bytes(np.array(sum(rows, []), np.uint16).tobytes())


@pytest.mark.parametrize("rows", [ROWS, [[]], []], ids=len)
def test_megatrons_files_are_rows(rows, tmp_path):
    write_megatron(tmp_path / "a", rows)
    mapped = ct.load(tmp_path / "a.idx", mmap=True)
    assert mapped.dtype is ct.uint16 and len(sent := ForkingPickler.dumps(mapped)) < 1000
    del mapped
    assert pickle.loads(sent).tolist() == ct.load(tmp_path / "a.bin").tolist() == rows


@pytest.mark.parametrize("mmap", [False, True])
def test_damage_to_megatrons_files_is_refused(mmap, tmp_path):
    write_megatron(tmp_path / "a", [[1], [2, 3]], places=[0, 4])
    with pytest.raises(ValueError, match="row 1 does not lie where"):
        ct.load(tmp_path / "a.idx", mmap=mmap)
    for suffix in ".idx", ".bin":
        write_megatron(prefix := tmp_path / suffix[1:], [[1], [2, 3]])
        whole = prefix.with_suffix(suffix).read_bytes()
        for size in range(len(whole)):
            prefix.with_suffix(suffix).write_bytes(whole[:size])
            with pytest.raises(ValueError, match="cannot load"):
                ct.load(prefix.with_suffix(".idx"), mmap=mmap)


TWO_GIGABYTES = """
import re, sys, threading, time
import ctensor as ct

def own_bytes():
    status = open("/proc/self/status").read()
    return sum(int(re.search(rf"Rss{kind}:\\s*(\\d+)", status)[1]) for kind in ("Anon", "Shmem")) * 1024

def watch():
    global most
    while True:
        most = max(most, own_bytes())
        time.sleep(0.002)

def part(number):
    lengths = ct.randint(1, 1000, (4000,))
    offsets = ct.cat([ct.zeros(1, dtype=ct.int64), lengths.cumsum(0)])
    ids = ct.full((int(offsets[-1]),), number, dtype=ct.int32)
    return {"input_ids": ct.Ragged(ids, offsets), "part": ct.full((4000,), number)}

most = 0
threading.Thread(target=watch, daemon=True).start()
ct.save(map(part, range(270)), sys.argv[1])
corpus = ct.Dataset(ct.load(sys.argv[1], mmap=True))
for _, rows in zip(range(2000), ct.buckets(corpus["input_ids"].lengths, 16384, shuffle=True)):
    batch = ct.collate(corpus[rows])
    assert batch["input_ids"].last().tolist() == batch["part"].tolist()
print(most)
"""


@pytest.mark.large
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_two_gigabytes_are_written_and_read_in_little_memory(tmp_path):
    path = tmp_path / "corpus.safetensors"
    try:
        most = int(subprocess.check_output([sys.executable, "-c", TWO_GIGABYTES, path]))
        print(f"{path.stat().st_size / 1e9:.2f} GB in {most / 1e6:.0f} MB")
        assert path.stat().st_size > 2**31 and most < 200e6
    finally:
        path.unlink(missing_ok=True)
