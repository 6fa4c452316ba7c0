"""Reads an index expression as PyTorch does. One plan serves reads and writes."""

from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Check
from cpython.slice cimport PySlice_AdjustIndices, PySlice_Unpack

from libc.stdint cimport int64_t

from ctensor._engine.scalars cimport Scalar, python_number, read_scalar
from ctensor._engine.selection cimport refuse_index
from ctensor._pack.lists cimport items_of
from ctensor._pack.sources cimport to_tensor
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport BOOL, INT64, MAX_DIMS, NO_CODE, UINT8, is_float, itemsize
from ctensor._runtime.layout cimport View, insert_axis, numel
from ctensor._runtime.sharing cimport FREE_THREADED, begin_reading, load_int, was_disturbed
from ctensor._runtime.tensor cimport allocate, read_view, view_of

from ctensor._runtime.wording import literal, type_of


cdef extern from "Python.h":
    Py_ssize_t clamped_index "PyNumber_AsSsize_t"(object number, void* no_error) except? -1


cdef extern from "ctensor/_pack/plain_numbers.h":
    bint read_int "ct_read_int"(PyObject* item, int64_t* value)
    bint read_range "ct_read_range"(PyObject* item, int64_t size, int64_t* start, int64_t* stop)


cdef inline bint _is_basic(object item) noexcept:
    return type(item) is int or type(item) is slice or item is None or item is Ellipsis


cdef TensorBase _index_tensor(object item):
    """Any source as integers, or as a mask (bool; uint8 counts as one, as in PyTorch)."""
    cdef View view
    cdef TensorBase tensor = to_tensor(item, NO_CODE)
    if is_float(tensor.code):
        read_view(tensor, &view)
        if numel(&view) or isinstance(item, TensorBase):
            raise IndexError(f"an index must hold integers or bools, not {name_of(tensor.code)}")
        return to_tensor(tensor, INT64)  # an empty list has no dtype of its own
    return to_tensor(tensor, BOOL) if tensor.code == UINT8 else tensor


cdef object _normalised(object item):
    """An int, a bool, a slice, None, Ellipsis, or a private view of a tensor of rank 1 or more."""
    cdef Scalar number
    cdef TensorBase tensor
    cdef View view
    if _is_basic(item) or type(item) is bool:
        return item
    if read_scalar(item, &number):
        if number.own_code == BOOL:
            return number.value.integer != 0
        if PyIndex_Check(item):
            return PyNumber_Index(item)
    elif not isinstance(item, str):
        tensor = _index_tensor(item)
        read_view(tensor, &view)
        return view_of(tensor, &view) if view.rank else python_number(view.data, view.code)
    raise IndexError(
        "an index is an integer, a slice, ..., " + literal(None) + ", a bool, or a tensor or list of them, "
        + "not " + type_of(item) + ("; parse_index() reads index strings" if isinstance(item, str) else "")
    )


cdef bint _stands_for_a_tuple(list items) except -1:
    """PyTorch reads `t[[slice(None), 0]]` and `t[[[0], [1]]]` as it reads the tuple of those items."""
    if len(items) < MAX_DIMS:
        for item in items:
            if type(item) is int:
                continue
            if _is_basic(item) or PySequence_Check(item) or hasattr(item, "__dlpack__"):
                return True
    return False


cdef tuple _items(object index):
    if not isinstance(index, tuple):
        if type(index) is not list or not _stands_for_a_tuple(index):
            return (_normalised(index),)
        index = tuple(index)
    for item in <tuple>index:
        if not _is_basic(item):
            return tuple([_normalised(item) for item in <tuple>index])
    return <tuple>index


cdef inline int _axes_taken(object item) noexcept:
    if type(item) is int or type(item) is slice:
        return 1
    if not isinstance(item, TensorBase):
        return 0
    return (<TensorBase>item).rank if (<TensorBase>item).code == BOOL else 1


cdef inline int _append(View* view, int64_t size, int64_t stride) except -1:
    if view.rank == MAX_DIMS:
        return insert_axis(view, view.rank, size, stride)  # raises
    view.sizes[view.rank], view.strides[view.rank] = size, stride
    view.rank += 1
    return 0


cdef inline int _select(View* view, const View* source, int axis, object item) except -1:
    cdef int64_t size = source.sizes[axis], position = clamped_index(item, NULL)
    if not -size <= position < size:
        refuse_index(item, axis, size)
    view.data += (
        position + size if position < 0 else position
    ) * source.strides[axis] * itemsize(source.code)
    return 0


cdef inline int _slice(View* view, const View* source, int axis, object item) except -1:
    cdef Py_ssize_t start, stop, step, length
    PySlice_Unpack(item, &start, &stop, &step)
    length = PySlice_AdjustIndices(source.sizes[axis], &start, &stop, step)
    if length:
        view.data += start * source.strides[axis] * itemsize(source.code)
    # A step that is never taken may be too large to multiply.
    return _append(view, length, source.strides[axis] * (step if length > 1 else 1))


cdef TensorBase _bool_as_mask(bint chosen):
    cdef View view
    view.rank, view.code, view.sizes[0] = 1, BOOL, 1
    cdef TensorBase mask = allocate(&view)
    view.data[0] = chosen
    return mask


cdef int _take_axes(Plan* plan, const View* source, int axis, TensorBase index) except -1:
    cdef int offset
    for offset in range(_axes_taken(index)):
        if index.code == BOOL and index.sizes[offset] != source.sizes[axis + offset]:
            raise IndexError(
                f"the mask has size {index.sizes[offset]} on its axis {offset}, "
                f"but the tensor has size {source.sizes[axis + offset]} on axis {axis + offset}"
            )
        _append(&plan.view, source.sizes[axis + offset], source.strides[axis + offset])
    return 0


cdef inline bint _plan_plain(TensorBase tensor, PyObject** items, Py_ssize_t count, View* view) noexcept:
    """The usual index, of integers in range and slices without a step, in one pass. False for all else."""
    cdef int64_t offset = 0, start, stop, size
    cdef unsigned at_start = begin_reading(&tensor.layout_changes) if FREE_THREADED else 0
    cdef int axis, rank = 0, source_rank = load_int(&tensor.rank)
    if count > source_rank:
        return False
    for axis in range(source_rank):
        size = tensor.sizes[axis]
        start, stop = 0, size
        if axis < count and read_int(items[axis], &start):
            if not -size <= start < size:
                return False
            offset += (start + size if start < 0 else start) * tensor.strides[axis]
        elif axis >= count or read_range(items[axis], size, &start, &stop):
            offset += start * tensor.strides[axis] if stop > start else 0
            view.sizes[rank], view.strides[rank] = stop - start, tensor.strides[axis]
            rank += 1
        else:
            return False
    view.data, view.code, view.rank = tensor.data + offset * itemsize(tensor.code), tensor.code, rank
    return not (FREE_THREADED and was_disturbed(&tensor.layout_changes, at_start))


cdef list plan_index(TensorBase tensor, object index, Plan* plan):
    """Returns the index tensors and masks, or None if the index gives a view."""
    cdef PyObject* only = <PyObject*>index
    plan.count = 0
    if type(index) is tuple:
        if _plan_plain(tensor, items_of(index), len(<tuple>index), &plan.view):
            return None
    elif _plan_plain(tensor, &only, 1, &plan.view):
        return None
    return _plan_any(tensor, _items(index), plan)


cdef list _plan_any(TensorBase tensor, tuple items, Plan* plan):
    cdef View source
    cdef View* view = &plan.view
    cdef list indices = None
    cdef int axis = 0, first_axis
    cdef int64_t taken = 0
    read_view(tensor, &source)
    view.data, view.code, view.rank = source.data, source.code, 0
    for item in items:
        taken += _axes_taken(item)
    if taken > source.rank:
        raise IndexError(f"the index takes {taken} axes, but the tensor has {source.rank}")
    for item in items:
        if type(item) is int:
            _select(view, &source, axis, item)
        elif type(item) is slice:
            _slice(view, &source, axis, item)
        elif item is None:
            _append(view, 1, source.sizes[axis] * source.strides[axis] if axis < source.rank else 1)
        elif item is Ellipsis:
            while taken < source.rank:  # a second ellipsis finds nothing left
                _append(view, source.sizes[axis], source.strides[axis])
                axis += 1
                taken += 1
        else:
            first_axis = view.rank
            if type(item) is bool:
                _append(view, 1, 1)
            else:
                _take_axes(plan, &source, axis, item)
            plan.axes[plan.count], plan.named_axes[plan.count] = first_axis, axis
            plan.count += 1
            indices = indices or []
            indices.append(_bool_as_mask(item) if type(item) is bool else item)
        axis += _axes_taken(item)
    for axis in range(axis, source.rank):
        _append(view, source.sizes[axis], source.strides[axis])
    return indices
