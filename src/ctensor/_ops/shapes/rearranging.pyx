"""Copies that flip, roll or pad axes, each as a few strided blocks."""

from libc.stdint cimport int64_t

from ctensor._args.shapes cimport as_sequence, narrow_axis, spread_or_listed
from ctensor._engine.copying cimport Temporaries, copy_elements, fill_elements, make_contiguous
from ctensor._engine.scalars cimport Scalar, require_scalar, store_scalar
from ctensor._kernels.copying.shuffle cimport FILLED, Columns
from ctensor._ops.elementwise._narrow_rows cimport copy_columns, copy_rearranged, gather_rows, has_narrow_rows
from ctensor._runtime.elements cimport MAX_DIMS, add_overflows, itemsize
from ctensor._runtime.layout cimport (
    View, as_axis, as_integer, axis_set, checked_numel, copy_layout, numel, shape_of,
)
from ctensor._runtime.tensor cimport TensorBase, allocate, allocate_like, read_view

from ctensor._args.choices import check_choice
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function

cdef tuple MODES = ("constant", "reflect", "replicate", "circular")

# `length` positions of the result, taken from the source at `start`, `start + step` and so on.
cdef struct Run:
    int64_t length
    int64_t start
    int64_t step

# The runs that make up one axis of the result, in order. With none, the axis is copied as it is.
cdef struct Runs:
    int count
    Run runs[3]


cdef inline void _add_run(Runs* axis, int64_t length, int64_t start, int64_t step) noexcept:
    if length > 0:
        axis.runs[axis.count] = Run(length, start, step)
        axis.count += 1


cdef inline void _clear(Runs* axes, int rank) noexcept:
    cdef int axis
    for axis in range(rank):
        axes[axis].count = 0


cdef void _copy_narrow_runs(const View* target, const View* source, const Runs* last_axis) noexcept:
    cdef Columns columns
    cdef int64_t step = source.strides[source.rank - 1] * itemsize(source.code), column = 0, i
    cdef const Run* run
    cdef int each
    for each in range(last_axis.count):
        run = &last_axis.runs[each]
        for i in range(run.length):
            columns.offsets[column + i] = (run.start + i * run.step) * step
        column += run.length
    copy_columns(target, source, &columns)


cdef void _copy_runs(View* target, View* source, const Runs* axes, int axis) noexcept:
    """Copy one block for each choice of a run on every axis from `axis` on."""
    cdef View target_part, source_part
    cdef int64_t position = 0
    cdef const Run* run
    cdef int i
    if numel(target) == 0:
        return
    while axis < target.rank and axes[axis].count == 0:
        axis += 1
    if axis == target.rank:
        copy_elements(target, source)
        return
    if axis == target.rank - 1 and has_narrow_rows(target, source):
        _copy_narrow_runs(target, source, &axes[axis])
        return
    for i in range(axes[axis].count):
        run = &axes[axis].runs[i]
        copy_layout(&target_part, target)
        copy_layout(&source_part, source)
        narrow_axis(&target_part, axis, position, run.length)
        narrow_axis(&source_part, axis, run.start, run.length)
        source_part.strides[axis] *= run.step
        _copy_runs(&target_part, &source_part, axes, axis + 1)
        position += run.length


def flip(TensorBase input not None, dims=(), *rest):
    """Reverses the order along the axes `dims`."""
    cdef View source, result
    cdef int axis
    read_view(input, &source)
    cdef int64_t chosen = axis_set(tuple(spread_or_listed(dims, rest)), source.rank)
    copy_layout(&result, &source)
    cdef TensorBase flipped = allocate_like(&result, &source)
    for axis in range(source.rank if numel(&source) else 0):
        if chosen >> axis & 1:
            source.data += (source.sizes[axis] - 1) * source.strides[axis] * itemsize(source.code)
            source.strides[axis] *= -1
    copy_rearranged(&result, &source)
    return flipped


cdef inline int64_t _shifted(int64_t shift, int64_t by, int64_t size) noexcept:
    """`shift + by` modulo `size`, for a `shift` that is reduced already."""
    if size == 0:
        return 0
    by %= size
    shift += by if by <= 0 else by - size
    return shift + size if shift < 0 else shift


cdef void _roll_into(View* result, View* source, const int64_t* shifts) noexcept:
    cdef Runs axes[MAX_DIMS]
    cdef int axis
    _clear(axes, source.rank)
    for axis in range(source.rank):
        if shifts[axis]:
            _add_run(&axes[axis], shifts[axis], source.sizes[axis] - shifts[axis], 1)
            _add_run(&axes[axis], source.sizes[axis] - shifts[axis], 0, 1)
    _copy_runs(result, source, axes, 0)


def roll(TensorBase input not None, shifts, dims=None):
    """Shifts the axes `dims`, or else the flattened tensor, so that what leaves one end enters the other."""
    cdef View source, result
    cdef int64_t total[MAX_DIMS]
    cdef int axis
    shifts, dims = as_sequence(shifts), () if dims is None else as_sequence(dims)
    cdef bint flat = len(dims) == 0
    if len(shifts) != max(len(dims), 1):
        raise ShapeError(
            function("roll") + f" needs one shift for each of dims {dims}, or just one, not {len(shifts)}"
        )
    read_view(input, &source)
    if source.rank == 0 and not flat:
        raise IndexError("a tensor of rank 0 has no axis to roll")
    for axis in range(source.rank):
        total[axis] = 0
    for shift, dim in zip(shifts, dims):
        axis = as_axis(dim, source.rank)
        total[axis] = _shifted(total[axis], as_integer(shift, "a shift"), source.sizes[axis])
    if flat:
        total[0] = _shifted(0, as_integer(shifts[0], "a shift"), numel(&source))
    copy_layout(&result, &source)
    cdef TensorBase rolled = allocate(&result)
    cdef Temporaries held = Temporaries()
    if flat:
        make_contiguous(&source, source.code, held)
        source.sizes[0] = result.sizes[0] = numel(&source)
        source.strides[0] = result.strides[0] = source.rank = result.rank = 1
    gather_rows(&source, &result, held)
    _roll_into(&result, &source, total)
    return rolled


# What `pad` adds to each axis; less than 0 cuts.
cdef struct Margins:
    int first_axis
    int64_t before[MAX_DIMS]
    int64_t after[MAX_DIMS]


cdef int _read_margins(object pad, const View* source, Margins* margins, View* result) except -1:
    """Also sets the sizes of the result."""
    cdef int axis
    if len(pad) % 2 or len(pad) > 2 * source.rank:
        raise ShapeError(
            f"pad needs two sizes for each padded axis of shape {shape_of(source)}, not {len(pad)} in all"
        )
    margins.first_axis = source.rank - len(pad) // 2
    copy_layout(result, source)
    for axis in range(margins.first_axis, source.rank):
        margins.before[axis] = as_integer(pad[2 * (source.rank - 1 - axis)], "a pad size")
        margins.after[axis] = as_integer(pad[2 * (source.rank - 1 - axis) + 1], "a pad size")
        if (
            add_overflows(result.sizes[axis], margins.before[axis], &result.sizes[axis])
            or add_overflows(result.sizes[axis], margins.after[axis], &result.sizes[axis])
        ):
            raise ShapeError(f"the padded size of axis {axis} overflows 64 bits")
    checked_numel(result)
    return 0


cdef int _apply_cuts(View* source, Margins* margins) except -1:
    """Cut the source where a margin is negative, and make that margin 0."""
    cdef int axis
    cdef int64_t size, before, after
    for axis in range(margins.first_axis, source.rank):
        size, before, after = source.sizes[axis], min(margins.before[axis], 0), min(margins.after[axis], 0)
        if before < -size or after < -(size + before):
            raise ShapeError(
                f"pad sizes {before} and {after} cut more than the {size} positions of axis {axis}"
            )
        narrow_axis(source, axis, -before, size + before + after)
        margins.before[axis] -= before
        margins.after[axis] -= after
    return 0


cdef void _pad_narrow_rows(const View* target, const View* source, int64_t before, int64_t element) noexcept:
    cdef Columns columns
    cdef int last = source.rank - 1
    cdef int64_t i
    columns.filling = element
    for i in range(target.sizes[last]):
        columns.offsets[i] = FILLED
    for i in range(source.sizes[last]):
        columns.offsets[before + i] = i * source.strides[last] * itemsize(source.code)
    copy_columns(target, source, &columns)


cdef TensorBase _pad_with_value(View* source, Margins* margins, View* result, object value):
    cdef Scalar number
    cdef int64_t element = 0
    cdef View border
    cdef int axis, last = source.rank - 1
    if value is not None:
        require_scalar(value, &number, "value")
        store_scalar(&number, <char*>&element, source.code)
    _apply_cuts(source, margins)
    cdef TensorBase padded = allocate(result)
    cdef Temporaries held = Temporaries()
    gather_rows(source, result, held)
    for axis in range(margins.first_axis, source.rank):
        if axis == last and result.sizes[last] > source.sizes[last] and has_narrow_rows(result, source):
            _pad_narrow_rows(result, source, margins.before[last], element)
            return padded
        copy_layout(&border, result)
        narrow_axis(&border, axis, 0, margins.before[axis])
        fill_elements(&border, <char*>&element)
        copy_layout(&border, result)
        narrow_axis(&border, axis, result.sizes[axis] - margins.after[axis], margins.after[axis])
        fill_elements(&border, <char*>&element)
        narrow_axis(result, axis, margins.before[axis], source.sizes[axis])
    copy_elements(result, source)
    return padded


cdef int _border_runs(Runs* runs, str mode, int axis, int64_t size, int64_t before, int64_t after) except -1:
    """Number the positions as in the source: the result takes those from `-before` up to `size + after`."""
    cdef int64_t widest = max(before, after), low = -before, high = size + after
    if size == 0:
        raise ShapeError(f"{mode} padding needs elements to copy, and axis {axis} has none")
    if (mode == "reflect" and widest >= size) or (mode == "circular" and widest > size):
        raise ShapeError(f"{mode} padding of {widest} is too wide for axis {axis} of size {size}")
    cdef int64_t left = min(high, 0) - low, right = max(low, size)
    cdef int64_t step = -1 if mode == "reflect" else 1 if mode == "circular" else 0
    _add_run(runs, left, before if step < 0 else size - before if step else 0, step)
    _add_run(runs, min(high, size) - max(low, 0), max(low, 0), 1)
    _add_run(runs, high - right, 2 * (size - 1) - right if step < 0 else 0 if step else size - 1, step)
    return 0


cdef TensorBase _pad_from_source(View* source, Margins* margins, View* result, str mode):
    cdef Runs axes[MAX_DIMS]
    cdef int axis
    if not 1 <= margins.first_axis <= 2 or not 1 <= source.rank - margins.first_axis <= 3:
        raise ShapeError(
            f"{mode} padding takes 1 to 3 padded axes after 1 or 2 others, "
            f"not the last {source.rank - margins.first_axis} of shape {shape_of(source)}"
        )
    if mode == "circular":
        _apply_cuts(source, margins)
    _clear(axes, source.rank)
    for axis in range(margins.first_axis, source.rank):
        _border_runs(&axes[axis], mode, axis, source.sizes[axis], margins.before[axis], margins.after[axis])
    cdef TensorBase padded = allocate(result)
    cdef Temporaries held = Temporaries()
    gather_rows(source, result, held)
    _copy_runs(result, source, axes, 0)
    return padded


def pad(TensorBase input not None, pad, str mode not None="constant", value=None):
    """Pads the last axes.

    `pad` holds the sizes before and after each, from the last axis backwards; a negative size cuts.
    """
    cdef View source, result
    cdef Margins margins
    if mode not in MODES:
        check_choice(mode, "mode", MODES)
    read_view(input, &source)
    _read_margins(tuple(pad), &source, &margins, &result)
    if mode == "constant":
        return _pad_with_value(&source, &margins, &result, value)
    if value is not None and value != 0:
        raise ValueError(f"{mode} padding takes no value")
    return _pad_from_source(&source, &margins, &result, mode)
