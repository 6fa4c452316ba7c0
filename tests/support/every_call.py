"""A sample call of each operation that the stubs describe, and of each member of the rows."""

import contextlib

import ctensor as ct
from generate import samples
from generate.description import operations, ragged_operations

OMITTED = {"out", "scale_factor", "recompute_scale_factor"}
REFUSALS = (IndexError, TypeError, ValueError, RuntimeError, KeyError, BufferError, OSError)
SPECIAL = {"__getitem__", "__iter__", "__len__", "__repr__", "_repr_html_"}


def sample_calls():
    for operation in operations() + ragged_operations():
        for signature in operation.signatures:
            variant = next(iter(signature.variants()))
            yield operation, variant, samples.sample(operation, variant, OMITTED).arguments


def call_every_operation(calls):
    for operation, variant, plain in calls:
        samples.call(operation, variant, samples.live_arguments(variant, plain))


def sample_rows():
    """One object of each kind that holds tensors."""
    rows = [[1.0, 2.0], [3.0]]
    return {
        "Tensor": ct.ones(1, 1),
        "Batch": ct.batch(rows),
        "Batch of two uneven axes": ct.batch([rows, []], dim=(1, 2)),
        "Ragged": ct.ragged(rows),
        "Ragged of two uneven axes": ct.ragged([rows, []]),
        "Pack": ct.pack(rows, 3),
        "Buckets": ct.buckets([2, 1], 4, shuffle=True),
    }


def use_every_member(target):
    """With no argument, and with the usual ones. Most calls are refused, which is a use too."""
    for name in dir(type(target)):
        if "torch" in name or (name.startswith("_") and name not in SPECIAL):
            continue
        for arguments in ((), (0,), ([0],), (slice(1),), (getattr(target, "values", 1),)):
            with contextlib.suppress(*REFUSALS):
                member = getattr(target, name)
                result = member(*arguments) if callable(member) else member
                if name == "__iter__":
                    list(result)
