"""Each allocation fails in turn: a MemoryError, no leak, no half-done write, and the next call works."""

import contextlib
import functools
import itertools
import pickle

import numpy as np
import pytest
from numpy_model import array_on, no_leak

import ctensor as ct
from ctensor._runtime.storage import fail_allocation_after
from generate import samples
from generate.description import operations, ragged_operations

pytestmark = pytest.mark.once


def tensors_in(arguments):
    for each in arguments:
        if isinstance(each, ct.Tensor):
            yield each
        elif isinstance(each, list | tuple):
            yield from tensors_in(each)


def contents_of(arguments):
    return [array_on(tensor).tobytes() for tensor in tensors_in(arguments)]


def is_refused(call, arguments, allowed):
    before = contents_of(arguments)
    fail_allocation_after(allowed)
    try:
        call(*arguments)
    except MemoryError as refusal:
        assert "memory" in str(refusal) or "allocate" in str(refusal)
    else:
        assert fail_allocation_after(-1) >= 0, "a failed allocation went unnoticed"
        return False
    finally:
        fail_allocation_after(-1)
    # An `out` without elements may have been given its shape by now.
    assert all(now == then or not then for now, then in zip(contents_of(arguments), before, strict=True))
    return True


def fail_each_allocation(prepare, call):
    """Returns how many there were."""
    for allowed in itertools.count():
        with no_leak():
            if not is_refused(call, prepare(), allowed):
                return allowed


def reversed_in_memory(argument):
    if isinstance(argument, ct.Tensor) and argument.numel() > 1:
        return ct.from_numpy(np.asfortranarray(argument.numpy()[::-1])[::-1])
    return tuple(map(reversed_in_memory, argument)) if isinstance(argument, tuple) else argument


def fail_in_sample(operation, variant, omitted):
    plain = samples.sample(operation, variant, omitted).arguments

    def as_they_are():
        return list(samples.live_arguments(variant, plain).values())

    def call(*arguments):
        with contextlib.suppress(ct.ShapeError):  # not every layout has every view
            samples.call(operation, variant, dict(zip(plain, arguments, strict=True)))

    fail_each_allocation(as_they_are, call)
    fail_each_allocation(lambda: list(map(reversed_in_memory, as_they_are())), call)


@pytest.mark.parametrize("family", sorted({operation.family for operation in operations()}))
def test_every_operation(family):
    for operation in operations():
        for signature in operation.signatures if operation.family == family else ():
            for variant in signature.variants():
                fail_in_sample(operation, variant, {"out", "scale_factor", "recompute_scale_factor"})
                if any(parameter.name == "out" for parameter in variant.parameters):
                    fail_in_sample(operation, variant, {"as_tuple"})


def test_every_operation_on_rows():
    for operation in ragged_operations():
        variant = operation.signatures[0].variants()[-1]
        plain = samples.sample(operation, variant).arguments
        fail_each_allocation(
            lambda variant=variant, plain=plain: [samples.live_arguments(variant, plain)],
            functools.partial(samples.call, operation, variant),
        )


UNEVEN = [[[1, 2], [3]], [[4.5]], [np.arange(3, dtype=">i2")]]
CALLS = {
    "tensor": lambda _: ct.tensor([[1, 2], [3, 4.5], np.ones(2, ">f4")]),
    "batch": lambda _: ct.batch(UNEVEN).mask(3),
    "batch into a view": lambda grid: ct.batch([[1], [2, 3]], out=grid[:2, :4:2]),
    "ragged": lambda _: ct.ragged([[1], [2, 3.5]]).to_batch(),
    "batch on two axes": lambda _: ct.batch(UNEVEN, dim=(1, 2))[[2, 0]].amax(),
    "rows": lambda _: ct.cat([ct.ragged([[1], [2, 3]])] * 2)[[1, 0]].mean(),
    "groups": lambda _: ct.group_by(ct.arange(3000) % 1500, ct.arange(3000))[1][1:, ::-1].sort(),
    "deep rows": lambda _: ct.cat([ct.ragged(UNEVEN)[[2, 0], :1], [[[0]]]], 2).to_batch().to_ragged(),
    "pack": lambda _: ct.pack(ct.windows([[1, 2, 3]], 2)[0], 3).segments,
    "assign a list": lambda grid: grid.__setitem__(0, [1] * 600),
    "assign an overlap": lambda grid: grid.copy_(grid.T),
    "gather": lambda grid: grid.T[[1, 2], :][:, ct.tensor([1], ct.int32)][[0], [0]],
    "mask": lambda grid: (grid.T[grid > 0], grid[grid[0] > 0]),
    "scatter": lambda grid: grid.index_put_(([1, 2], [3, 4]), grid[0, :2], accumulate=True),
    "masked write": lambda grid: grid.__setitem__(grid > 9, grid[grid > 9]),
    "large reductions": lambda grid: (
        grid.sum(),
        grid.var(0),
        grid.argmax(0),
        grid.T.softmax(1),
        grid.topk(3),
    ),
    "export": lambda grid: np.from_dlpack(grid[::-1]),
    "pickle": lambda grid: pickle.loads(pickle.dumps(grid.T)),
    "arrow": lambda grid: ct.batch(Arrow(grid > 0)),
}


class Arrow:
    def __init__(self, tensor):
        self.__arrow_c_array__ = tensor.__arrow_c_array__


def grid():
    return [ct.arange(360_000.0).view(600, 600)]


@pytest.mark.parametrize("name", CALLS)
def test_packing_indexing_and_sharing(name):
    assert fail_each_allocation(grid, CALLS[name]) > 0
