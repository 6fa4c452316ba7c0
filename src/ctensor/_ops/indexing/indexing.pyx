"""Index expressions, to read and to write: `t[index]`, `t[index] = value`, and their named forms."""

from libc.stdint cimport int64_t

from ctensor._args.index_plan cimport plan_index
from ctensor._engine.compaction cimport masked_elements
from ctensor._engine.copying cimport Temporaries, assign_view, copy_like, fill_scalar
from ctensor._engine.scalars cimport Scalar, read_scalar, store_scalar
from ctensor._engine.selection cimport Plan, Selection, read_selection, select_by_plan, write_selection
from ctensor._kernels.indexing.scatter cimport ADD, REPLACE
from ctensor._ops.indexing.masking cimport fill_where
from ctensor._pack.sources cimport shared_or_packed
from ctensor._runtime.elements cimport BOOL
from ctensor._runtime.layout cimport View, numel, remove_axis
from ctensor._runtime.tensor cimport check_writable, read_view, view_of


cdef inline bint _masks_last_axes(const Plan* plan, list indices, View* mask) noexcept:
    """Whether the index is one mask that reaches down to single elements."""
    if plan.count != 1:
        return False
    read_view(<TensorBase>indices[0], mask)
    return mask.code == BOOL and plan.axes[0] + mask.rank == plan.view.rank


cdef TensorBase _gather(Plan* plan, list indices):
    cdef Selection selection
    cdef View mask
    if _masks_last_axes(plan, indices, &mask) and plan.axes[0] == 0:
        return masked_elements(&plan.view, &mask)
    cdef Temporaries held = Temporaries()
    select_by_plan(&selection, plan, indices, True, held)
    return read_selection(&selection)


cdef TensorBase get_item(TensorBase tensor, object index):
    cdef Plan plan
    cdef list indices = plan_index(tensor, index, &plan)
    return view_of(tensor, &plan.view) if indices is None else _gather(&plan, indices)


cdef inline void _drop_leading_ones(View* value, int rank) noexcept:
    while value.rank > rank and value.sizes[0] == 1:
        remove_axis(value, 0)


cdef int _scatter(Plan* plan, list indices, View* value, bint accumulate) except -1:
    cdef Selection selection
    cdef View mask
    if value.rank == 0 and not accumulate and _masks_last_axes(plan, indices, &mask):
        return fill_where(&plan.view, &mask, value)
    cdef Temporaries held = Temporaries()
    select_by_plan(&selection, plan, indices, True, held)
    _drop_leading_ones(value, selection.base.rank)
    return write_selection(&selection, &plan.view, value, ADD if accumulate else REPLACE)


cdef double _most_selected(const Plan* plan, list indices) noexcept:
    """No fewer than the elements that are written: each index may repeat them."""
    cdef View view
    cdef double most = numel(&plan.view)
    for index in indices or ():
        read_view(<TensorBase>index, &view)
        most *= 1 if view.code == BOOL else numel(&view)
    return most


cdef int set_item(TensorBase tensor, object index, object value, bint accumulate) except -1:
    cdef Plan plan
    cdef Scalar number
    cdef View source
    cdef int64_t element
    cdef list indices = plan_index(tensor, index, &plan)
    check_writable(tensor, &plan.view)
    if read_scalar(value, &number):
        if indices is None and not accumulate:
            return fill_scalar(&plan.view, &number)
        store_scalar(&number, <char*>&element, plan.view.code)
        source.data, source.code, source.rank = <char*>&element, plan.view.code, 0
    else:
        value = shared_or_packed(value, plan.view.code, _most_selected(&plan, indices))
        read_view(<TensorBase>value, &source)
    if indices is not None or accumulate:
        return _scatter(&plan, indices, &source, accumulate)
    _drop_leading_ones(&source, plan.view.rank)
    return assign_view(&plan.view, &source)


cdef inline object _as_index(object items):
    return tuple(items) if isinstance(items, list) else items


def index(TensorBase input not None, indices):
    """As `input[indices]`, for a sequence of index items. Gives a view or a copy."""
    return get_item(input, _as_index(indices))


def index_put_(TensorBase input not None, indices, values, bint accumulate=False):
    """As `input[indices] = values`; with `accumulate` the values are added, duplicates too."""
    set_item(input, _as_index(indices), values, accumulate)
    return input


def index_put(TensorBase input not None, indices, values, bint accumulate=False):
    """A copy with `values` written, or with `accumulate` added, at `indices`."""
    cdef View view
    read_view(input, &view)
    return index_put_(copy_like(&view, view.code), indices, values, accumulate)
