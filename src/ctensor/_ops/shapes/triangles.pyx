# cython: wraparound=False, show_performance_hints=False
"""Keeps the lower or the upper triangle of matrices."""

from libc.stdint cimport int64_t
from libc.stdlib cimport llabs
from libc.string cimport memset

from ctensor._engine.copying cimport copy_elements, deliver
from ctensor._kernels.copying.move cimport copy_bytes, move_block
from ctensor._runtime.elements cimport itemsize
from ctensor._runtime.layout cimport (
    View, as_integer, copy_layout, is_contiguous, may_overlap_itself, numel, shape_of, swap_axes,
)
from ctensor._runtime.slices cimport line
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view, writable_view
from ctensor._runtime.threads cimport run_alone, run_task

from ctensor._runtime.errors import ShapeError

cdef enum:
    SHORT_BYTES = 64

cdef int64_t ZEROS[SHORT_BYTES >> 3]

# Row r is split before column `r + split`. With a source, both are contiguous, and the kept part is copied.
cdef struct Triangle:
    View* target
    const char* source
    int64_t split
    bint lower


cdef inline void _zero(char* target, int64_t step, int64_t count, int size) noexcept nogil:
    if step != size:
        move_block(target, step, 0, <char*>ZEROS, 0, 0, count, 1, size)
    elif count * size <= SHORT_BYTES:
        copy_bytes(target, <char*>ZEROS, count * size)
    else:
        memset(target, 0, count * size)


cdef inline char* _matrix_at(const View* view, int64_t index) noexcept nogil:
    cdef int64_t offset = 0
    cdef int axis
    for axis in range(view.rank - 3, 0, -1):
        offset += index % view.sizes[axis] * view.strides[axis]
        index //= view.sizes[axis]
    return view.data + (offset + index * view.strides[0]) * itemsize(view.code)


cdef void _write_rows(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Triangle* triangle = <const Triangle*>context
    cdef const View* view = triangle.target
    cdef int size = itemsize(view.code)
    cdef int64_t rows = view.sizes[view.rank - 2], row_step = view.strides[view.rank - 2] * size
    cdef int64_t width = view.sizes[view.rank - 1], step = view.strides[view.rank - 1] * size
    cdef int64_t matrix = begin // rows, row = begin % rows, position = begin, count, split, kept, start
    cdef bint rows_adjoin = row_step == width * step
    cdef char* first = _matrix_at(view, matrix)
    cdef const char[:] source = line(triangle.source, numel(view), size)
    cdef char[:] target
    while position < end:
        if row == rows:
            matrix, row = matrix + 1, 0
            first = _matrix_at(view, matrix)
        count, split = 1, min(max(row + triangle.split, 0), width)
        if rows_adjoin and (split == 0 or split == width):  # rows that are not split count as one
            count = min(rows - row, end - position, rows if split else 1 - triangle.split - row)
            split *= count
        start = 0 if triangle.lower else split
        kept = split if triangle.lower else count * width - split
        target = line(first + row * row_step, count * width, step)
        if triangle.source and kept:
            copy_bytes(&target[start], &source[position * width + start], kept * size)
        if kept < count * width:
            _zero(&target[split if triangle.lower else 0], step, count * width - kept, size)
        row, position = row + count, position + count


cdef int64_t _read_diagonal(object diagonal, const View* view) except? -1:
    """Clamped, so that no sum with it overflows."""
    if view.rank < 2:
        raise ShapeError(f"a triangle needs a matrix or a batch of them, not shape {shape_of(view)}")
    cdef int64_t shift = as_integer(diagonal, "diagonal")
    return min(max(shift, -view.sizes[view.rank - 2]), view.sizes[view.rank - 1])


cdef void _write(View* target, const char* source, int64_t diagonal, bint lower) noexcept:
    cdef int last = target.rank - 1
    if numel(target) == 0:
        return
    if target.sizes[last] == 1:
        target.strides[last] = 1
    elif target.sizes[last - 1] > 1 and llabs(target.strides[last - 1]) < llabs(target.strides[last]):
        swap_axes(target, last - 1, last)
        diagonal, lower = -diagonal, not lower
    cdef Triangle triangle = Triangle(target, source, diagonal + lower, lower)
    cdef int64_t rows = numel(target) // target.sizes[last]
    cdef int64_t work = 2 * target.sizes[last] * itemsize(target.code) + 32
    if may_overlap_itself(target):
        run_alone(_write_rows, &triangle, rows, work)
    else:
        run_task(_write_rows, &triangle, rows, work)


cdef void _copy_around_triangle(View target, View source, int64_t diagonal, bint lower) noexcept:
    """Leaves out the columns, or the rows, of which nothing is kept."""
    cdef int last = source.rank - 1, axis = last if lower else last - 1
    cdef int64_t reach = source.sizes[last - 1] + diagonal if lower else source.sizes[last] - diagonal
    target.sizes[axis] = source.sizes[axis] = min(source.sizes[axis], reach)
    copy_elements(&target, &source)


cdef TensorBase _copied(TensorBase input, object diagonal, bint lower):
    cdef View source, result
    read_view(input, &source)
    cdef int64_t shift = _read_diagonal(diagonal, &source)
    copy_layout(&result, &source)
    cdef TensorBase copy = allocate(&result)
    if not is_contiguous(&source):
        _copy_around_triangle(result, source, shift, lower)
    _write(&result, source.data if is_contiguous(&source) else NULL, shift, lower)
    return copy


cdef TensorBase _in_place(TensorBase input, object diagonal, bint lower):
    cdef View target
    writable_view(input, &target)
    _write(&target, NULL, _read_diagonal(diagonal, &target), lower)
    return input


def tril(TensorBase input not None, diagonal=0, *, out=None):
    """The lower triangle of each matrix, up to and with `diagonal`, and zeros above it."""
    return deliver(_copied(input, diagonal, True), out)


def triu(TensorBase input not None, diagonal=0, *, out=None):
    """The upper triangle of each matrix, from `diagonal` on, and zeros below it."""
    return deliver(_copied(input, diagonal, False), out)


def tril_(TensorBase input not None, diagonal=0):
    """Zeroes each matrix above `diagonal`."""
    return _in_place(input, diagonal, True)


def triu_(TensorBase input not None, diagonal=0):
    """Zeroes each matrix below `diagonal`."""
    return _in_place(input, diagonal, False)
