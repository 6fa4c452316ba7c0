"""Works out PyTorch's resampling weights, and shares the rows of resized pictures between threads."""

from libc.math cimport ceil, fabs, floor, round
from libc.stdint cimport int16_t

from ctensor._kernels.resample cimport resize_rows, scratch_bytes
from ctensor._runtime.elements cimport FLOAT32, itemsize
from ctensor._runtime.storage cimport allocate_storage
from ctensor._runtime.threads cimport PARALLEL_WORK, run_task

from ctensor._runtime.threads import get_num_threads

cdef double MOST_BYTES = 2.0 ** 62
cdef double SMALL_SCRATCH = 2.0 ** 20


cdef Storage _allocate_scratch(double nbytes, bint zeroed):
    if not nbytes < MOST_BYTES:
        raise MemoryError(f"cannot allocate {nbytes:.0f} bytes")
    return allocate_storage(<int64_t>nbytes, zeroed)


cdef inline double _cubic(double distance, double a) noexcept:
    """Keys' kernel."""
    if distance < 1:
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1
    return (((distance - 5) * distance + 8) * distance - 4) * a if distance < 2 else 0


cdef inline int64_t _clamped(double position, int64_t low, int64_t high) noexcept:
    return low if position <= low else high if position >= high else <int64_t>position


cdef inline double _support(const Axis* axis) noexcept:
    return (1 if axis.filter == LINEAR else 2) * max(axis.scale, 1.0)


cdef int64_t _point_weights(const Axis* axis, int64_t i, int64_t* start, double* weights) noexcept:
    """Interpolate at one point. What would lie outside the axis counts for its edge."""
    cdef double shift = 0 if axis.align_corners else 0.5
    cdef double point = rounded(axis.scale * (i + shift) - shift, axis.single)
    cdef int64_t last = axis.source_size - 1, reach = 1 if axis.filter == LINEAR else 2, tap
    cdef int64_t before = _clamped(floor(point), -1, last)
    cdef double fraction = min(max(point - before, 0.0), 1.0), distance
    start[0] = max(before + 1 - reach, 0)
    weights[0] = weights[1] = weights[2] = weights[3] = 0
    for tap in range(1 - reach, 1 + reach):
        distance = fabs(tap - fraction)
        weights[min(max(before + tap, 0), last) - start[0]] += (
            1 - distance if axis.filter == LINEAR else _cubic(distance, -0.75)
        )
    return min(before + reach, last) + 1 - start[0]


cdef int64_t _smooth_weights(
    const Axis* axis, int64_t i, int64_t* start, double* weights, int64_t room
) noexcept:
    """The filter, widened to cover all source positions that one position of the result stands for."""
    cdef double centre = rounded(axis.scale * (i + 0.5), axis.single)
    cdef double support = _support(axis), distance, total = 0
    start[0] = _clamped(centre - support + 0.5, 0, axis.source_size - 1)
    cdef int64_t end = _clamped(centre + support + 0.5, start[0] + 1, axis.source_size)
    cdef int64_t count = min(end - start[0], room), tap
    for tap in range(count):
        distance = fabs(start[0] + tap + 0.5 - centre) / max(axis.scale, 1.0)
        weights[tap] = max(1 - distance, 0.0) if axis.filter == LINEAR else _cubic(distance, -0.5)
        total += weights[tap]
    for tap in range(count):
        weights[tap] = weights[tap] / total if total else 1.0 / count
    return count


cdef int64_t _box_weights(
    const Axis* axis, int64_t i, int64_t* start, double* weights, int64_t room
) noexcept:
    start[0] = _clamped(<double>i * axis.source_size / axis.size, 0, axis.source_size - 1)
    cdef double end = ceil((i + 1.0) * axis.source_size / axis.size)
    cdef int64_t count = min(_clamped(end, start[0] + 1, axis.source_size) - start[0], room), tap
    for tap in range(count):
        weights[tap] = 1.0 / count
    return count


cdef inline bint _is_unchanged(const Axis* axis) noexcept:
    return axis.size == axis.source_size and (axis.scale == 1 or axis.filter != CUBIC or axis.antialias)


cdef int64_t _table_width(const Axis* axis) noexcept:
    cdef double taps = 2 if axis.filter == LINEAR else 4
    if _is_unchanged(axis):
        return 1
    if axis.filter == BOX:
        taps = ceil(axis.scale) + (axis.source_size % axis.size != 0)
    elif axis.antialias:
        taps = ceil(2 * _support(axis))
    cdef int64_t width = _clamped(taps, 1, axis.source_size)
    return 2 if width <= 2 else (width + 3) // 4 * 4


cdef Storage make_taps(const Axis* axis, int code, Taps* taps):
    """Fill `taps` with weights of dtype `code`, and return their memory. Both sizes are positive."""
    cdef int64_t width = _table_width(axis), room = max(width, 4), i, tap, count
    cdef double bytes_each = 2 * sizeof(int64_t) + <double>width * itemsize(code)
    cdef Storage storage = _allocate_scratch(bytes_each * axis.size + <double>room * sizeof(double), True)
    cdef double* weights = <double*>storage.data
    taps.width, taps.largest_count, taps.source_size, taps.size = width, 1, axis.source_size, axis.size
    taps.fixed_weights, taps.fraction_bits = NULL, 0
    taps.starts = <int64_t*>(weights + room)
    taps.counts = taps.starts + axis.size
    taps.weights = taps.counts + axis.size
    for i in range(axis.size):
        if width == 1:
            taps.starts[i], weights[0], count = i, 1, 1
        elif axis.filter == BOX:
            count = _box_weights(axis, i, &taps.starts[i], weights, width)
        elif axis.antialias:
            count = _smooth_weights(axis, i, &taps.starts[i], weights, width)
        else:
            count = _point_weights(axis, i, &taps.starts[i], weights)
        while count > 1 and weights[count - 1] == 0:
            count -= 1
        taps.counts[i], taps.largest_count = count, max(taps.largest_count, count)
        for tap in range(count):
            if code == FLOAT32:
                (<float*>taps.weights)[i * width + tap] = weights[tap]
            else:
                (<double*>taps.weights)[i * width + tap] = weights[tap]
    return storage


cdef Storage round_weights(Taps* taps):
    """Round float32 weights to the 16-bit fixed point that PyTorch uses on uint8. Returns any new memory.

    Cubic weights amplify what is rounded between the passes, so only the same weights stay within a level.
    """
    cdef float* weights = <float*>taps.weights
    cdef double largest = 0, unit = 1
    cdef int64_t width = taps.width, i, tap
    for i in range(taps.size * width):
        largest = max(largest, weights[i])
    while taps.fraction_bits < 22 and round(2 * unit * largest) < 1 << 15:
        unit, taps.fraction_bits = 2 * unit, taps.fraction_bits + 1
    for i in range(taps.size * width):
        weights[i] = round(weights[i] * unit) / unit
    if width % 4:
        return None
    cdef Storage storage = allocate_storage((taps.size + 1) * width * sizeof(int16_t))
    taps.fixed_weights = <int16_t*>storage.data
    for i in range(taps.size):
        for tap in range(width):
            taps.fixed_weights[i // 2 * 2 * width + tap // 4 * 8 + i % 2 * 4 + tap % 4] = (
                <int16_t><int>(weights[i * width + tap] * unit)
            )
    return storage


cdef double _work_per_row(const Resize* resize, bint columns_first) noexcept:
    """Rows blend by whole vectors, so a tap costs about a quarter of what it does along a row."""
    cdef double across = resize.columns.size * (4.0 + 2 * resize.columns.width)
    cdef double blend = 0.5 * resize.rows.width
    cdef double loaded = min(<double>resize.rows.source_size / resize.rows.size, <double>resize.rows.width)
    if not columns_first:
        return resize.channels * (blend * resize.columns.source_size + across)
    if resize.source.code != resize.real_code:
        across += resize.columns.source_size
    return resize.channels * (loaded * across + blend * resize.columns.size)


cdef void choose_order(Resize* resize) noexcept:
    resize.columns_first = resize.rounds_between or _work_per_row(resize, True) < _work_per_row(resize, False)


# The rows of all pictures, in pieces that each have scratch memory of their own.
cdef struct Shares:
    const Pictures* pictures
    int64_t rows_each
    char* scratch
    int64_t scratch_each


cdef void _resize_pieces(int64_t first_piece, int64_t end_piece, void* context) noexcept nogil:
    cdef const Shares* shares = <const Shares*>context
    cdef const Pictures* pictures = shares.pictures
    cdef int64_t height = pictures.resizes[0].rows.size, begin = first_piece * shares.rows_each
    cdef int64_t end = min(end_piece * shares.rows_each, pictures.count * height), index
    cdef Resize resize
    for index in range(begin // height, (end - 1) // height + 1):
        resize = pictures.resizes[0 if pictures.shared else index]
        if pictures.shared:
            resize.source.data += index // pictures.inner_count * pictures.source_outer_step
            resize.source.data += index % pictures.inner_count * pictures.source_inner_step
            resize.target.data += index * pictures.target_step
        resize_rows(
            &resize, max(begin - index * height, 0), min(end - index * height, height),
            shares.scratch + first_piece * shares.scratch_each,
        )


cdef int resize_all(const Pictures* pictures) except -1:
    cdef int64_t distinct = 1 if pictures.shared else pictures.count, index
    cdef double scratch = 0, work = 0
    cdef const Resize* resize
    if pictures.count == 0:
        return 0
    cdef int64_t rows = pictures.count * pictures.resizes[0].rows.size, pieces = 1
    for index in range(distinct):
        resize = &pictures.resizes[index]
        scratch = max(scratch, ceil(scratch_bytes(resize) / 64) * 64)
        work += _work_per_row(resize, resize.columns_first) * rows / distinct
    if work >= <double>PARALLEL_WORK:
        pieces = get_num_threads() * (8 if scratch < SMALL_SCRATCH else 1)
        pieces = _clamped(2 * work / <double>PARALLEL_WORK, 1, pieces)
    cdef int64_t rows_each = (rows - 1) // pieces + 1
    pieces = (rows - 1) // rows_each + 1
    cdef Storage memory = _allocate_scratch(scratch * pieces, False)
    cdef Shares shares = Shares(pictures, rows_each, memory.data, <int64_t>scratch)
    run_task(_resize_pieces, &shares, pieces, <int64_t>min(work / pieces + 1, MOST_BYTES))
    return 0
