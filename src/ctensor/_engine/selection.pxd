from libc.stdint cimport int64_t

from ctensor._engine.copying cimport Temporaries
from ctensor._kernels.indexing.gather cimport Lookup
from ctensor._runtime.elements cimport MAX_DIMS
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase

# An index expression, with its integers, slices and new axes applied to `view`. What remains are
# `count` index tensors and masks, each at `axes[i]` of the view and `named_axes[i]` of the tensor.
cdef struct Plan:
    View view
    int count
    int axes[MAX_DIMS]
    int named_axes[MAX_DIMS]

# Elements chosen by an index: the one at `base` plus what `lookup` makes of `index`. Both views have the
# shape of the selection; `base` has stride 0 on the axes that the index spans.
cdef struct Selection:
    View base
    View index
    Lookup lookup
    int axis  # for messages; -1 if the index counts all elements


cdef int refuse_index(object index, int axis, int64_t size) except -1
cdef int select_by_plan(
    Selection* selection, const Plan* plan, list indices, bint wraps, Temporaries held
) except -1
cdef void select_along(
    Selection* selection, const View* tensor, int axis, const View* index, bint wraps
) noexcept
cdef int select_flat(Selection* selection, const View* tensor, const View* index, Temporaries held) except -1
cdef TensorBase read_selection(Selection* selection)
cdef int write_selection(
    Selection* selection, const View* tensor, View* values, int combine, bint is_new=*
) except -1
