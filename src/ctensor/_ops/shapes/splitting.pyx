"""Views of parts of one axis."""

from cpython.slice cimport PySlice_GetIndicesEx, PySlice_New
from libc.stdint cimport int64_t

from ctensor._args.shapes cimport as_sequence, narrow_axis
from ctensor._engine.scalars cimport python_number
from ctensor._pack.batch cimport require_room_for_views
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport INT64, is_integer, itemsize
from ctensor._runtime.layout cimport View, as_axis, as_integer, copy_layout, remove_axis, shape_of
from ctensor._runtime.tensor cimport TensorBase, read_view, view_of

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import parameter

cdef object ABSENT = object()


cdef int _read_with_axis(TensorBase input, object dim, View* view) except -1:
    read_view(input, view)
    if view.rank == 0:
        raise IndexError("a tensor of rank 0 has no axis to take a part of")
    return as_axis(dim, view.rank)


cdef TensorBase _part(TensorBase input, const View* whole, int axis, int64_t start, int64_t length):
    cdef View part
    copy_layout(&part, whole)
    narrow_axis(&part, axis, start, length)
    return view_of(input, &part)


cdef TensorBase _item(TensorBase input, const View* whole, int axis, int64_t index):
    cdef View item
    copy_layout(&item, whole)
    narrow_axis(&item, axis, index, 1)
    remove_axis(&item, axis)
    return view_of(input, &item)


def narrow(TensorBase input not None, dim, start, length):
    """Gives a view of `length` positions of axis `dim`, from `start` on."""
    cdef View whole
    if isinstance(start, TensorBase):
        if (<TensorBase>start).rank or not is_integer((<TensorBase>start).code):
            raise TypeError("start must be an integer, or an integer tensor of rank 0")
    cdef int64_t first = as_integer(start, "start"), count = as_integer(length, "length")
    cdef int axis = _read_with_axis(input, dim, &whole)
    cdef int64_t size = whole.sizes[axis]
    if not -size <= first <= size:
        raise IndexError(f"start {first} is out of range for axis {axis} of size {size}")
    if first < 0:
        first += size
    if not 0 <= count <= size - first:
        raise ShapeError(f"length {count} from position {first} does not fit axis {axis} of size {size}")
    return _part(input, &whole, axis, first, count)


def select(TensorBase input not None, dim, index):
    """Gives a view of one position of axis `dim`, without that axis."""
    cdef View whole
    cdef int64_t position = as_integer(index, "index")
    cdef int axis = _read_with_axis(input, dim, &whole)
    cdef int64_t size = whole.sizes[axis]
    if not -size <= position < size:
        raise IndexError(f"index {position} is out of range for axis {axis} of size {size}")
    return _item(input, &whole, axis, position + size if position < 0 else position)


def slice(TensorBase input not None, dim=0, start=None, end=None, step=1):
    """Gives a view of `start:end:step` on axis `dim`."""
    cdef View part
    cdef Py_ssize_t first, last, distance, length
    cdef int axis = _read_with_axis(input, dim, &part)
    PySlice_GetIndicesEx(PySlice_New(start, end, step), part.sizes[axis], &first, &last, &distance, &length)
    narrow_axis(&part, axis, first, length)
    if length > 1:
        part.strides[axis] *= distance
    return view_of(input, &part)


cdef tuple _pieces_of_length(TensorBase input, const View* whole, int axis, int64_t length, int64_t count):
    require_room_for_views(count)
    cdef int64_t size = whole.sizes[axis], i
    return tuple([
        _part(input, whole, axis, i * length, min(length, size - i * length)) for i in range(count)
    ])


def split(TensorBase tensor not None, split_size_or_sections=ABSENT, dim=0, *, split_size=ABSENT):
    """Gives views of pieces of axis `dim`: of one size (the last may be shorter), or of each size."""
    cdef View whole
    if (split_size is ABSENT) == (split_size_or_sections is ABSENT):
        raise TypeError("split() takes one size, or one sequence of sizes")
    asked = split_size if split_size is not ABSENT else split_size_or_sections
    if as_sequence(asked) is asked:
        return split_with_sizes(tensor, asked, dim)
    cdef int64_t length = as_integer(asked, "split_size")
    cdef int axis = _read_with_axis(tensor, dim, &whole)
    cdef int64_t size = whole.sizes[axis]
    if length < 0 or (length == 0 and size):
        raise ShapeError(f"cannot split axis {axis} of size {size} into pieces of size {length}")
    return _pieces_of_length(tensor, &whole, axis, length, (size - 1) // length + 1 if size else 1)


def split_with_sizes(TensorBase input not None, split_sizes, dim=0):
    """Gives views of consecutive pieces of axis `dim`, whose sizes add up to that of the axis."""
    cdef View whole
    cdef int axis = _read_with_axis(input, dim, &whole)
    cdef int64_t start = 0, length, size = whole.sizes[axis]
    cdef list pieces = []
    require_room_for_views(len(split_sizes))
    for given in split_sizes:
        length = as_integer(given, "a split size")
        if not 0 <= length <= size - start:
            raise ShapeError(
                parameter("split_sizes")
                + f"[{len(pieces)}] is {length}, but axis {axis} has {size - start} positions left"
            )
        pieces.append(_part(input, &whole, axis, start, length))
        start += length
    if start != size:
        raise ShapeError(f"the split sizes add up to {start}, but axis {axis} has size {size}")
    return tuple(pieces)


def chunk(TensorBase input not None, chunks, dim=0):
    """Gives views of at most `chunks` equal pieces of axis `dim`; the last may be shorter."""
    cdef View whole
    cdef int64_t count = as_integer(chunks, "chunks"), length = 0
    cdef int axis = _read_with_axis(input, dim, &whole)
    if count <= 0:
        raise ShapeError(f"chunks must be positive, not {count}")
    if whole.sizes[axis]:
        length = (whole.sizes[axis] - 1) // count + 1
        count = (whole.sizes[axis] - 1) // length + 1
    return _pieces_of_length(input, &whole, axis, length, count)


cdef object _read_cuts(TensorBase cuts):
    """The number, or the list of numbers, in a tensor."""
    cdef View view
    cdef int64_t i
    read_view(cuts, &view)
    if view.code != INT64:
        raise TypeError(f"a tensor of indices or sections must be int64, not {name_of(view.code)}")
    if view.rank > 1:
        raise ShapeError(f"a tensor of indices or sections has at most one axis, not shape {shape_of(&view)}")
    if view.rank == 0:
        return python_number(view.data, INT64)
    require_room_for_views(view.sizes[0])
    cdef int64_t step = view.strides[0] * itemsize(INT64)
    return [python_number(view.data + i * step, INT64) for i in range(view.sizes[0])]


cdef tuple _pieces_between(TensorBase input, const View* whole, int axis, object cuts):
    cdef int64_t size = whole.sizes[axis], start = 0, end
    cdef list pieces = []
    require_room_for_views(len(cuts))
    for cut in cuts:
        end = as_integer(cut, "an index")
        end = max(end + size, 0) if end < 0 else min(end, size)
        pieces.append(_part(input, whole, axis, start, max(end - start, 0)))
        start = end
    pieces.append(_part(input, whole, axis, start, size - start))
    return tuple(pieces)


def tensor_split(TensorBase input not None, indices_or_sections, dim=0):
    """Gives views of axis `dim` cut at the given indices, or into so many pieces of nearly one size."""
    cdef View whole
    cdef int axis = _read_with_axis(input, dim, &whole)
    cuts = indices_or_sections
    if isinstance(cuts, TensorBase):
        cuts = _read_cuts(cuts)
    if as_sequence(cuts) is cuts:
        return _pieces_between(input, &whole, axis, cuts)
    cdef int64_t count = as_integer(cuts, "the number of sections"), i
    if count <= 0:
        raise ShapeError(f"the number of sections must be positive, not {count}")
    require_room_for_views(count)
    cdef int64_t length = whole.sizes[axis] // count, longer = whole.sizes[axis] % count
    return tuple([
        _part(input, &whole, axis, i * length + min(i, longer), length + (i < longer)) for i in range(count)
    ])


def unbind(TensorBase input not None, dim=0):
    """Gives views of all positions of axis `dim`, without that axis."""
    cdef View whole
    cdef int axis = _read_with_axis(input, dim, &whole)
    cdef int64_t index
    require_room_for_views(whole.sizes[axis])
    return tuple([_item(input, &whole, axis, index) for index in range(whole.sizes[axis])])
