"""No public call leaves a reference cycle, which would keep tensors alive: hosts seldom collect."""

import contextlib
import gc
import pickle
import threading

import numpy as np
import pytest
from every_call import REFUSALS, call_every_operation, sample_calls, sample_rows, use_every_member

import ctensor as ct
from ctensor._api.names import FUNCTIONS
from ctensor._capi import table
from ctensor._runtime.storage import allocated_bytes
from generate.description import operations

pytestmark = pytest.mark.once

ROWS = [[1, 2], [3]]
SAMPLES = [{"input_ids": row, "labels": row, "note": "text", "more": (1.5, {"deep": row})} for row in ROWS]


# The arguments of each function that the stubs of the operations do not describe.
CALLS = {
    "Dataset": lambda: ({"ids": ct.ragged(ROWS)},),
    "Generator": lambda: (),
    "Ragged": lambda: ([1, 2], [0, 2]),
    "RaggedError": lambda: ("why",),
    "ShapeError": lambda: ("why",),
    "Size": lambda: ([2],),
    "ValuesIndices": lambda: ((ct.ones(1), ct.ones(1)),),
    "as_tensor": lambda: (np.ones(2),),
    "batch": lambda: (ROWS,),
    "buckets": lambda: ([2, 1], 4),
    "can_cast": lambda: (ct.int8, ct.int16),
    "collate": lambda: (SAMPLES,),
    "device": lambda: ("cpu",),
    "finfo": lambda: (ct.float32,),
    "from_blob": lambda: (bytearray(8), (2,), ct.int32),
    "from_dlpack": lambda: (np.ones(2),),
    "from_numpy": lambda: (np.ones(2),),
    "get_num_threads": lambda: (),
    "group_by": lambda: (ct.tensor([1, 0]), ct.ones(2)),
    "iinfo": lambda: (ct.int8,),
    "is_tensor": lambda: (1,),
    "pack": lambda: (ROWS, 3),
    "pad_sequence": lambda: (ROWS,),
    "parse_index": lambda: ("1, ::2",),
    "promote_types": lambda: (ct.int8, ct.int16),
    "ragged": lambda: ([ROWS, []],),
    "result_type": lambda: (ct.ones(1), 1),
    "set_num_threads": lambda: (ct.get_num_threads(),),
    "tensor": lambda: ([range(2), np.ones(2)],),
    "windows": lambda: (ROWS, 1),
}
TESTED_APART = {"Batch", "Buckets", "Pack", "dtype", "frombuffer", "load", "save"}
ONCE_A_PROGRAM = {"register_source"}


def garbage_of(use):
    use()  # imports make cycles, once
    gc.collect()
    gc.disable()
    try:
        use()
        return gc.collect()
    finally:
        gc.enable()


def test_a_cycle_is_noticed():
    assert garbage_of(lambda: (cycle := []).append(cycle)) == 1


def test_no_function_is_left_out():
    described = {operation.path for operation in operations()}
    assert set(FUNCTIONS) - described - TESTED_APART - ONCE_A_PROGRAM <= set(CALLS)


def test_the_operations():
    calls = list(sample_calls())
    assert garbage_of(lambda: call_every_operation(calls)) == 0


@pytest.mark.parametrize("name", CALLS)
def test_a_function(name):
    assert garbage_of(lambda: getattr(ct, name)(*CALLS[name]())) == 0


def test_every_function_when_it_refuses_its_arguments():
    def use():
        for name in FUNCTIONS.keys() - {"register_source", "set_num_threads", "manual_seed"}:
            for arguments in (("no such thing",), ([[1, None], [2]],), (ROWS, -1), ([{"a": 1}, {"b": 2}],)):
                with contextlib.suppress(*REFUSALS, AttributeError):
                    getattr(ct, name)(*arguments)

    assert garbage_of(use) == 0


@pytest.mark.parametrize("kind", sample_rows())
def test_the_members_of(kind):
    assert garbage_of(lambda: use_every_member(pickle.loads(pickle.dumps(sample_rows()[kind])))) == 0


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".safetensors"])
def test_files(suffix, tmp_path):
    path = tmp_path / f"file{suffix}"
    data = ct.frombuffer(bytearray(8), dtype=ct.int32)

    def use():
        ct.save(data if suffix == ".npy" else {"data": data}, path)
        ct.load(path), ct.load(path, mmap=suffix != ".npz")
        path.write_bytes(path.read_bytes()[:20])
        with contextlib.suppress(ValueError):
            ct.load(path)
            pytest.fail("a file that is cut short was loaded")

    assert garbage_of(use) == 0


@pytest.mark.parametrize("kind", sample_rows())
def test_any_thread_frees_what_an_idle_thread_made_and_used(kind):
    """Without the GIL, CPython would leave that to the maker, which in a host may never come back."""
    handles, made, over = [], threading.Event(), threading.Lock()

    def make_and_idle():
        target = sample_rows()[kind]
        if kind != "Tensor":
            use_every_member(target)
        handles.append(table.give(target))
        del target
        made.set()
        over.acquire()

    gc.collect()
    before, maker = allocated_bytes(), threading.Thread(target=make_and_idle)
    with over:
        maker.start()
        assert made.wait(60)
        maker.join(0.1)  # until it is surely idle
        table.take(handles.pop())
        left = allocated_bytes() - before
    maker.join()
    assert left == 0
