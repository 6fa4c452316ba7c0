"""Views that reorder, repeat or restride the axes."""

from libc.stdint cimport int64_t

from ctensor._args.shapes cimport as_sequence, spread_or_listed
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport MAX_DIMS, add_overflows, itemsize, multiply_overflows
from ctensor._runtime.layout cimport (
    View, as_axis, as_integer, broadcast_sizes, checked_numel, copy_layout, expand_to, insert_axis, numel,
    read_sizes, remove_axis, shape_of, swap_axes,
)
from ctensor._runtime.storage cimport Storage
from ctensor._runtime.tensor cimport TensorBase, change_layout, read_view, require_tensor, view_of

from ctensor._args.choices import check_choice
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import Phrase, function


cdef int _read_axes(object dims, int rank, int* axes) except -1:
    """Read distinct axes in their order, and return how many."""
    cdef int count = 0, axis
    cdef int64_t seen = 0
    for dim in dims:
        axis = as_axis(dim, rank)
        if seen >> axis & 1:
            raise ShapeError(f"dim {axis} is named twice in {dims}")
        seen |= <int64_t>1 << axis
        axes[count] = axis
        count += 1
    return count


cdef TensorBase _reordered(TensorBase input, const View* source, const int* order):
    cdef View result
    cdef int axis
    result.data, result.code, result.rank = source.data, source.code, source.rank
    for axis in range(source.rank):
        result.sizes[axis], result.strides[axis] = source.sizes[order[axis]], source.strides[order[axis]]
    return view_of(input, &result)


def permute(TensorBase input not None, dims=(), *rest):
    """Gives a view with the axes in the order `dims`."""
    cdef View source
    cdef int order[MAX_DIMS]
    dims = spread_or_listed(dims, rest)
    read_view(input, &source)
    if _read_axes(dims, source.rank, order) != source.rank:
        raise ShapeError(f"dims {dims} must name each axis of shape {shape_of(&source)} once")
    return _reordered(input, &source, order)


def movedim(TensorBase input not None, source, destination):
    """Gives a view with the axes `source` at the places `destination`. The others keep their order."""
    cdef View view
    cdef int moved[MAX_DIMS]
    cdef int places[MAX_DIMS]
    cdef int order[MAX_DIMS]
    cdef int64_t placed = 0, taken = 0
    cdef int i, axis = 0
    read_view(input, &view)
    cdef int count = _read_axes(as_sequence(source), view.rank, moved)
    if _read_axes(as_sequence(destination), view.rank, places) != count:
        raise ShapeError(f"source {source} and destination {destination} must name equally many axes")
    for i in range(count):
        order[places[i]] = moved[i]
        placed |= <int64_t>1 << moved[i]
        taken |= <int64_t>1 << places[i]
    for i in range(view.rank):
        if not taken >> i & 1:
            while placed >> axis & 1:
                axis += 1
            order[i] = axis
            axis += 1
    return _reordered(input, &view, order)


cdef int _transpose(TensorBase input, object dim0, object dim1, View* result) except -1:
    read_view(input, result)
    cdef int first = as_axis(dim0, result.rank), second = as_axis(dim1, result.rank)
    if first != second:
        swap_axes(result, first, second)
    return 0


def transpose(TensorBase input not None, dim0, dim1):
    """Gives a view with two axes swapped."""
    cdef View result
    _transpose(input, dim0, dim1, &result)
    return view_of(input, &result)


def transpose_(TensorBase input not None, dim0, dim1):
    """Swaps two axes."""
    cdef View result
    _transpose(input, dim0, dim1, &result)
    change_layout(input, &result)
    return input


cdef int _transpose_matrix(TensorBase input, View* result) except -1:
    _transpose(input, 0, -1, result)
    if result.rank > 2:
        raise ShapeError(
            function("t") + f" takes at most 2 axes, not {result.rank}; use " + function("transpose") + " or "
            + Phrase("mT", "mT()", "MT")
        )
    return 0


def t(TensorBase input not None):
    """Gives a view of a matrix with rows and columns swapped."""
    cdef View result
    _transpose_matrix(input, &result)
    return view_of(input, &result)


def t_(TensorBase input not None):
    """Swaps the rows and columns of a matrix."""
    cdef View result
    _transpose_matrix(input, &result)
    change_layout(input, &result)
    return input


def T(TensorBase input not None):
    """Gives a view with the axes in reverse order."""
    cdef View result
    cdef int axis
    read_view(input, &result)
    for axis in range(result.rank // 2):
        swap_axes(&result, axis, result.rank - 1 - axis)
    return view_of(input, &result)


def mT(TensorBase input not None):
    """Gives a view with the last two axes swapped."""
    cdef View result
    read_view(input, &result)
    if result.rank == 1:
        raise ShapeError(f"mT needs a matrix or a batch of them, not shape {shape_of(&result)}")
    if result.rank:
        swap_axes(&result, result.rank - 2, result.rank - 1)
    return view_of(input, &result)


cdef TensorBase _expanded(TensorBase input, View* wanted):
    cdef View result
    cdef int back
    read_view(input, &result)
    for back in range(1, min(result.rank, wanted.rank) + 1):
        if wanted.sizes[wanted.rank - back] == -1:
            wanted.sizes[wanted.rank - back] = result.sizes[result.rank - back]
    expand_to(&result, wanted)
    checked_numel(&result)
    return view_of(input, &result)


def expand(TensorBase input not None, size=(), *rest):
    """Gives a view in which axes of size 1, and new leading axes, repeat. A size of -1 keeps its axis."""
    cdef View wanted
    read_sizes(spread_or_listed(size, rest), &wanted)
    return _expanded(input, &wanted)


def expand_as(TensorBase input not None, TensorBase other not None):
    """Gives a view that is broadcast to the shape of `other`."""
    cdef View wanted
    read_view(other, &wanted)
    return _expanded(input, &wanted)


def broadcast_to(TensorBase input not None, size=(), *rest):
    """Gives a view that is broadcast to the shape `size`."""
    return expand(input, size, *rest)


def broadcast_tensors(*tensors):
    """Gives views of the tensors, broadcast to their common shape."""
    cdef View common, each
    common.rank = 0
    for tensor in tensors:
        read_view(require_tensor(tensor, "each argument"), &each)
        broadcast_sizes(&common, &each)
    return tuple([_expanded(tensor, &common) for tensor in tensors])


def meshgrid(*tensors, indexing=None):
    """Gives views that spread each vector along its own axis of a grid.

    With `indexing="xy"` the first two axes are swapped; the default is "ij".
    """
    cdef View grid, each
    cdef int position, axis
    if len(tensors) == 1 and isinstance(tensors[0], (list, tuple)):
        tensors = tuple(tensors[0])
    if indexing is not None:
        check_choice(indexing, "indexing", ("ij", "xy"))
    if not tensors:
        raise ValueError(function("meshgrid") + " needs at least one tensor")
    grid.rank = 0
    cdef list vectors = []
    for position, tensor in enumerate(tensors):
        read_view(require_tensor(tensor, f"tensors[{position}]"), &each)
        if each.rank > 1:
            raise ShapeError(f"tensors[{position}] must have at most one axis, not shape {shape_of(&each)}")
        if position and each.code != grid.code:
            raise TypeError(
                f"tensors[{position}] is {name_of(each.code)}, but tensors[0] is {name_of(grid.code)}"
            )
        grid.code = each.code
        insert_axis(&grid, position, numel(&each), 0)
        vectors.append(view_of(tensor, &each))
    checked_numel(&grid)
    cdef TensorBase vector
    for axis, vector in enumerate(vectors):
        copy_layout(&each, &grid)
        each.data, each.strides[axis] = vector.data, vector.strides[0] if vector.rank else 0
        if indexing == "xy" and each.rank > 1:
            swap_axes(&each, 0, 1)
        change_layout(vector, &each)
    return tuple(vectors)


cdef bint _stays_within(const View* view, int64_t start, int64_t nbytes) noexcept:
    """Whether a view that starts at byte `start` keeps to the first `nbytes`, with no overflow on the way."""
    cdef int64_t size = itemsize(view.code), low = start, high = start, reach
    cdef int64_t* end
    cdef int axis
    for axis in range(view.rank):
        end = &low if view.strides[axis] < 0 else &high
        if (
            multiply_overflows(view.strides[axis], size, &reach)
            or multiply_overflows(reach, max(view.sizes[axis] - 1, 0), &reach)
            or add_overflows(end[0], reach, end)
        ):
            return False
    return start >= 0 if numel(view) == 0 else low >= 0 and high <= nbytes - size


cdef int _restride(
    TensorBase input, object size, object stride, object storage_offset, View* result
) except -1:
    cdef View steps
    cdef int axis
    cdef int64_t offset = 0 if storage_offset is None else as_integer(storage_offset, "storage_offset")
    read_sizes(size, result)
    read_sizes(stride, &steps)
    if steps.rank != result.rank:
        raise ShapeError(f"size {shape_of(result)} and stride {shape_of(&steps)} must be equally long")
    for axis in range(result.rank):
        result.strides[axis] = steps.sizes[axis]
    result.code = input.code
    checked_numel(result)
    cdef Storage storage = input.storage
    cdef int64_t start, width = itemsize(result.code), nbytes = storage.nbytes
    if storage_offset is None:
        offset = (input.data - storage.data) // width
    if multiply_overflows(offset, width, &start) or not _stays_within(result, start, nbytes):
        raise ShapeError(
            f"size {shape_of(result)} with stride {shape_of(&steps)} and offset {offset} "
            f"leaves the storage, which has {nbytes // width} elements"
        )
    result.data = storage.data + (start if start <= nbytes else 0)
    return 0


def as_strided(TensorBase input not None, size, stride, storage_offset=None):
    """Gives a view of the storage with any sizes and strides that stay inside it."""
    cdef View result
    _restride(input, size, stride, storage_offset, &result)
    return view_of(input, &result)


def as_strided_(TensorBase input not None, size, stride, storage_offset=None):
    """Sets sizes and strides, which must stay inside the storage."""
    cdef View result
    _restride(input, size, stride, storage_offset, &result)
    change_layout(input, &result)
    return input


def unfold(TensorBase input not None, dimension, size, step):
    """Gives a view of the windows of `size` that start every `step` along an axis, on a new last axis."""
    cdef View result
    cdef int64_t window = as_integer(size, "size"), distance = as_integer(step, "step"), stride = 1
    read_view(input, &result)
    cdef int axis = as_axis(dimension, result.rank)
    cdef int64_t length = result.sizes[axis] if result.rank else 1
    if not 0 <= window <= length:
        raise ShapeError(f"size must be from 0 to {length}, the size of axis {axis}, not {window}")
    if distance <= 0:
        raise ShapeError(f"step must be positive, not {distance}")
    if result.rank:
        if add_overflows((length - window) // distance, 1, &result.sizes[axis]):
            raise ShapeError("the number of windows overflows 64 bits")
        stride = result.strides[axis]
        result.strides[axis] *= min(distance, max(length, 1))
    insert_axis(&result, result.rank, window, stride)
    checked_numel(&result)
    return view_of(input, &result)


def diagonal(TensorBase input not None, offset=0, dim1=0, dim2=1):
    """Gives a view of the diagonal of two axes, on a new last axis. A positive `offset` lies above it."""
    cdef View result
    cdef int64_t shift = as_integer(offset, "offset"), length
    read_view(input, &result)
    cdef int rows = as_axis(dim1, result.rank), columns = as_axis(dim2, result.rank)
    if rows == columns:
        raise ShapeError(f"dim1 and dim2 must differ, but both are axis {rows}")
    if shift < 0:
        rows, columns, shift = columns, rows, -max(shift, -result.sizes[rows])
    length = max(0, min(result.sizes[rows], result.sizes[columns] - shift))
    if length and numel(&result):
        result.data += shift * result.strides[columns] * itemsize(result.code)
    cdef int64_t stride = result.strides[rows] + result.strides[columns]
    remove_axis(&result, max(rows, columns))
    remove_axis(&result, min(rows, columns))
    insert_axis(&result, result.rank, length, stride)
    return view_of(input, &result)
