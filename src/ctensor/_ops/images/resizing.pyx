"""`interpolate`: resizes the axes after the batch and the channels."""

from libc.math cimport floor
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from ctensor._args.shapes cimport as_sequence
from ctensor._engine.copying cimport Temporaries, move_to_copy
from ctensor._engine.resampling cimport BOX, CUBIC, LINEAR, Axis, Repeats, Resizer, make_taps, rounded
from ctensor._kernels.images.resample cimport Picture, Resize, pick_items
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport FLOAT32, FLOAT64, UINT8, is_float, itemsize
from ctensor._runtime.layout cimport View, as_integer, copy_layout, insert_axis, numel, remove_axis, shape_of
from ctensor._runtime.storage cimport Storage, allocate_storage
from ctensor._runtime.tensor cimport TensorBase, allocate, change_layout, read_view
from ctensor._runtime.threads cimport run_task

from ctensor._args.choices import check_choice
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import literal, parameter

# All is done on five axes; an input with fewer gets a depth, and a height, of 1.
cdef enum:
    BATCH = 0
    CHANNEL = 1
    DEPTH = 2
    HEIGHT = 3
    WIDTH = 4
    RANK = 5

# The rank that a mode needs, or 0 for any.
cdef dict MODES = {
    "nearest": 0, "nearest-exact": 0, "area": 0, "linear": 3, "bilinear": 4, "bicubic": 4, "trilinear": 5,
}


cdef int _check_mode(const View* source, str mode, object align_corners, bint antialias) except -1:
    check_choice(mode, "mode", MODES)
    if not 3 <= source.rank <= RANK or MODES[mode] not in (0, source.rank):
        raise ShapeError(
            "mode " + literal(mode) + f" needs {MODES[mode] or '3 to 5'} axes, "
            f"the first two for batch and channels, not shape {shape_of(source)}"
        )
    if align_corners is not None and not MODES[mode]:
        raise ValueError("mode " + literal(mode) + " takes no " + parameter("align_corners"))
    if antialias and MODES[mode] != 4:
        raise ValueError(
            "antialias needs mode " + literal("bilinear") + " or " + literal("bicubic")
            + ", not " + literal(mode)
        )
    if not (mode.startswith("nearest") or is_float(source.code) or source.code == UINT8):
        raise TypeError("mode " + literal(mode) + f" needs floats or uint8, not {name_of(source.code)}")
    return 0


cdef object _for_each_axis(object given, int count, str what):
    if as_sequence(given) is not given:
        return (given,) * count
    if len(given) != count:
        raise ShapeError(
            parameter(what) + f" must have an item for each of the {count} resized axes, not {len(given)}"
        )
    return given


cdef int _read_sizes(
    const View* source, object size, object scale_factor, bint recompute, Axis* axes
) except -1:
    """Set sizes and scale of `axes[DEPTH]` to `axes[WIDTH]`."""
    cdef int count = source.rank - 2, i
    cdef double factor = 0, scaled
    cdef Axis* axis
    if (size is None) == (scale_factor is None):
        raise ValueError("give either size or " + parameter("scale_factor"))
    if size is not None and recompute:
        raise ValueError(
            parameter("recompute_scale_factor") + " needs a " + parameter("scale_factor") + ", not a size"
        )
    if size is None:
        given = _for_each_axis(scale_factor, count, "scale_factor")
    else:
        given = _for_each_axis(size, count, "size")
    for i in range(DEPTH, RANK):
        axes[i].source_size, axes[i].size, axes[i].scale = 1, 1, 1
    for i in range(count):
        axis = &axes[RANK - count + i]
        axis.source_size = source.sizes[2 + i]
        if size is None:
            factor = given[i]
            scaled = floor(axis.source_size * factor)
            if not 0 <= scaled < 2.0 ** 63:
                raise ShapeError(parameter("scale_factor") + f" {factor} gives no size for axis {2 + i}")
            axis.size = <int64_t>scaled
        else:
            axis.size = as_integer(given[i], "a size")
        if axis.source_size <= 0 or axis.size <= 0:
            raise ShapeError(
                f"cannot resize axis {2 + i} from {axis.source_size} to {axis.size}: both must be positive"
            )
        axis.scale = <double>axis.source_size / axis.size if size is not None or recompute else 1 / factor
    return 0


cdef TensorBase _allocate_result(View* result, bint channels_last):
    cdef TensorBase tensor = allocate(result)
    cdef int axis
    if channels_last:
        result.strides[<int>CHANNEL] = 1
        for axis in range(DEPTH, RANK):
            result.strides[axis] *= result.sizes[<int>CHANNEL]
    return tensor


# The result is written row by row. A row is a plane's, or holds all channels of each pixel.
cdef struct Nearest:
    char* target
    const char* source
    int64_t item_bytes
    int64_t sizes[RANK]
    int64_t steps[2]
    int64_t* offsets[RANK]


cdef void _pick_rows(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Nearest* job = <const Nearest*>context
    cdef int64_t position[RANK]
    cdef int64_t row_bytes = job.sizes[<int>WIDTH] * job.item_bytes, rest = begin, row
    cdef const char* source
    cdef const char* previous = NULL
    cdef char* target
    cdef int axis
    for axis in range(HEIGHT, -1, -1):
        position[axis], rest = rest % job.sizes[axis], rest // job.sizes[axis]
    for row in range(begin, end):
        target = job.target + row * row_bytes
        source = job.source + position[0] * job.steps[0] + position[1] * job.steps[1]
        for axis in range(DEPTH, WIDTH):
            source += job.offsets[axis][position[axis]]
        if source == previous:
            memcpy(target, target - row_bytes, row_bytes)
        else:
            pick_items(target, source, job.offsets[<int>WIDTH], job.sizes[<int>WIDTH], job.item_bytes)
        previous = source
        for axis in range(HEIGHT, -1, -1):
            position[axis] += 1
            if position[axis] < job.sizes[axis]:
                break
            position[axis] = 0


cdef inline int64_t _nearest_position(const Axis* axis, int64_t i, bint exact) noexcept:
    cdef double position = <float>(axis.scale * (i + 0.5 * exact))
    return <int64_t>position if position < axis.source_size - 1 else axis.source_size - 1


cdef int _pick_nearest(
    View* result, const View* source, const Axis* axes, bint exact, bint channels_last
) except -1:
    cdef Nearest job
    cdef int axis, size = itemsize(source.code)
    cdef int64_t i
    cdef Storage table
    cdef list tables = []
    job.target, job.source, job.item_bytes = result.data, source.data, size
    for axis in range(DEPTH):
        job.sizes[axis], job.steps[axis] = source.sizes[axis], source.strides[axis] * size
    if channels_last:
        job.item_bytes *= job.sizes[<int>CHANNEL]
        job.sizes[<int>CHANNEL] = 1
    for axis in range(DEPTH, RANK):
        table = allocate_storage(axes[axis].size * sizeof(int64_t))
        tables.append(table)
        job.sizes[axis], job.offsets[axis] = axes[axis].size, <int64_t*>table.data
        for i in range(axes[axis].size):
            job.offsets[axis][i] = _nearest_position(&axes[axis], i, exact) * source.strides[axis] * size
    cdef int64_t row_bytes = job.sizes[<int>WIDTH] * job.item_bytes
    run_task(_pick_rows, &job, numel(result) * size // row_bytes, 2 * row_bytes + 8 * job.sizes[<int>WIDTH])
    return 0


cdef inline Picture _picture(const View* view, int rows, int columns) noexcept:
    cdef int size = itemsize(view.code)
    return Picture(
        view.data, view.code,
        view.strides[rows] * size, view.strides[columns] * size, view.strides[<int>CHANNEL] * size
    )


cdef int _filter_planes(
    View* result, const View* source, const Axis* rows, const Axis* columns, bint channels_last
) except -1:
    """Resample the last two of four axes."""
    cdef Resize resize
    cdef int64_t channels = source.sizes[1], size = itemsize(source.code)
    resize.source, resize.target = _picture(source, 2, 3), _picture(result, 2, 3)
    resize.channels = channels if channels_last else 1
    resize.shading.channels = 0
    cdef int code = FLOAT64 if source.code == FLOAT64 else FLOAT32
    cdef Resizer resizer = Resizer(1)
    resizer.add(
        resize,
        make_taps(rows, 0, rows.size, code, result.code == UINT8),
        make_taps(columns, 0, columns.size, code, result.code == UINT8),
    )
    return resizer.run(Repeats(
        count=source.sizes[0] * channels // resize.channels,
        inner_count=channels // resize.channels,
        source_outer_step=source.strides[0] * size,
        source_inner_step=source.strides[1] * size,
        target_step=rows.size * columns.size * resize.channels * itemsize(result.code),
    ))


cdef inline void _merge_with_next(View* view, int axis) noexcept:
    """For a contiguous view."""
    view.sizes[axis + 1] *= view.sizes[axis]
    remove_axis(view, axis)


cdef int _filter_volumes(View* result, View* source, const Axis* axes) except -1:
    """Resample each slice, and then the depth, with each slice as one long row."""
    cdef View slices
    cdef Axis unchanged = axes[<int>WIDTH]
    cdef Temporaries held = Temporaries()
    move_to_copy(source, source.code, held)
    _merge_with_next(source, CHANNEL)
    copy_layout(&slices, source)
    slices.sizes[2], slices.sizes[3] = axes[<int>HEIGHT].size, axes[<int>WIDTH].size
    slices.code = FLOAT64 if source.code == FLOAT64 else FLOAT32
    held.keep(allocate(&slices))
    _filter_planes(&slices, source, &axes[<int>HEIGHT], &axes[<int>WIDTH], False)
    _merge_with_next(&slices, 2)
    slices.sizes[1] = axes[<int>DEPTH].source_size
    insert_axis(&slices, 1, result.sizes[1], slices.sizes[1] * slices.strides[1])
    _merge_with_next(result, HEIGHT)
    unchanged.source_size = unchanged.size = slices.sizes[3]
    return _filter_planes(result, &slices, &axes[<int>DEPTH], &unchanged, False)


cdef void _set_options(Axis* axis, str mode, int code, bint align_corners, bint antialias) noexcept:
    axis.filter = CUBIC if mode == "bicubic" else BOX if mode == "area" else LINEAR
    axis.align_corners, axis.antialias = align_corners, antialias
    axis.single = mode.startswith("nearest") or (code != FLOAT64 and code != UINT8)
    if align_corners:
        axis.scale = (axis.source_size - 1.0) / (axis.size - 1) if axis.size > 1 else 0
    if axis.filter == BOX or (axis.size == axis.source_size and code == UINT8 and axis.filter == CUBIC):
        axis.scale = <double>axis.source_size / axis.size
    else:
        axis.scale = rounded(axis.scale, axis.single)


def interpolate(
    TensorBase input not None,
    size=None,
    scale_factor=None,
    str mode not None="nearest",
    align_corners=None,
    recompute_scale_factor=None,
    bint antialias=False,
):
    """Resizes the axes after the first two, which are batch and channels, to `size` or by `scale_factor`."""
    cdef View source, result, shown
    cdef Axis axes[RANK]
    cdef int axis
    read_view(input, &source)
    _check_mode(&source, mode, align_corners, antialias)
    _read_sizes(&source, size, scale_factor, recompute_scale_factor, axes)
    cdef int rank = source.rank
    cdef bint nearest = mode.startswith("nearest")
    cdef bint channels_last = source.sizes[1] > 1 and source.strides[1] == 1 and (rank == 4 or nearest)
    while source.rank < RANK:
        insert_axis(&source, DEPTH, 1, 0)
    copy_layout(&result, &source)
    for axis in range(DEPTH, RANK):
        _set_options(&axes[axis], mode, source.code, align_corners, antialias)
        result.sizes[axis] = axes[axis].size
    cdef TensorBase resized = _allocate_result(&result, channels_last)
    copy_layout(&shown, &result)
    while shown.rank > rank:
        remove_axis(&shown, DEPTH)
    change_layout(resized, &shown)
    if numel(&result) == 0:
        return resized
    if nearest:
        _pick_nearest(&result, &source, axes, mode == "nearest-exact", channels_last)
    elif rank == RANK:
        _filter_volumes(&result, &source, axes)
    else:
        remove_axis(&source, DEPTH)
        remove_axis(&result, DEPTH)
        _filter_planes(&result, &source, &axes[<int>HEIGHT], &axes[<int>WIDTH], channels_last)
    return resized
