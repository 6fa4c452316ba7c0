"""Copies, casts and fills of a whole tensor."""

from ctensor._engine.copying cimport assign_view, contiguous_copy, copy_like, fill_scalar
from ctensor._engine.scalars cimport Scalar, read_scalar, require_scalar
from ctensor._pack.sources cimport shared_or_packed
from ctensor._runtime.dtypes cimport code_of
from ctensor._runtime.layout cimport View, is_contiguous, numel
from ctensor._runtime.tensor cimport TensorBase, read_view, view_of, writable_view

from ctensor._runtime.device import require_cpu
from ctensor._runtime.dtypes import is_dtype


def to(
    TensorBase input not None, *targets, dtype=None, device=None, bint non_blocking=False, bint copy=False
):
    """The tensor as another dtype, or as the dtype of another tensor. Gives a view or a copy."""
    cdef View view
    for target in targets:
        if isinstance(target, TensorBase):
            dtype = target.dtype
        elif is_dtype(target):
            dtype = target
        elif isinstance(target, bool):
            raise TypeError("pass non_blocking and copy by keyword")
        else:
            device = target
    if device is not None:
        require_cpu(device)
    cdef int code = code_of(dtype, input.code)
    read_view(input, &view)
    return copy_like(&view, code) if copy or code != view.code else input


def type_as(TensorBase input not None, TensorBase other not None):
    """The tensor as the dtype of `other`. Gives a view or a copy."""
    return to(input, other)


def contiguous(TensorBase input not None):
    """The tensor with its elements in row-major order. Gives a view or a copy."""
    cdef View view
    read_view(input, &view)
    return input if is_contiguous(&view) else contiguous_copy(&view, view.code)


def clone(TensorBase input not None):
    """A copy with memory of its own, which keeps the order of the axes in memory."""
    cdef View view
    read_view(input, &view)
    return copy_like(&view, view.code)


def detach(TensorBase input not None):
    """The tensor without its `requires_grad` flag. Gives a view."""
    cdef View view
    read_view(input, &view)
    return view_of(input, &view)


def copy_(TensorBase input not None, src):
    """Write a number, a tensor or any nested data into the tensor, broadcast and cast."""
    cdef View target, source
    cdef Scalar number
    writable_view(input, &target)
    if read_scalar(src, &number):
        fill_scalar(&target, &number)
    else:
        src = shared_or_packed(src, target.code, numel(&target))
        read_view(<TensorBase>src, &source)
        assign_view(&target, &source)
    return input


def fill_(TensorBase input not None, value):
    """Set every element to one value."""
    cdef View target
    cdef Scalar number
    require_scalar(value, &number, "value")
    writable_view(input, &target)
    fill_scalar(&target, &number)
    return input


def zero_(TensorBase input not None):
    """Set every element to zero."""
    return fill_(input, 0)
