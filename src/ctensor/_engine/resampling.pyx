"""Works out PyTorch's resampling weights, and shares the rows of resized pictures between threads."""

from libc.math cimport ceil, fabs, floor, round

from ctensor._engine.copying cimport contiguous_as
from ctensor._kernels.images.resample cimport resize_rows, scratch_bytes
from ctensor._runtime.elements cimport FLOAT64, INT16, INT64
from ctensor._runtime.layout cimport View
from ctensor._runtime.storage cimport allocate_storage
from ctensor._runtime.tensor cimport allocate
from ctensor._runtime.threads cimport PARALLEL_WORK, run_task

from ctensor._runtime.threads import get_num_threads

cdef double MOST_BYTES = 2.0 ** 62
cdef double SMALL_SCRATCH = 2.0 ** 20


cdef int _check_scratch(double nbytes) except -1:
    if not nbytes < MOST_BYTES:
        raise MemoryError(f"cannot allocate {nbytes:.0f} bytes")
    return 0


cdef TensorBase _zeros(int64_t count, int code):
    cdef View view
    view.code, view.rank, view.sizes[0] = code, 1, count
    return allocate(&view, True)


cdef inline double _cubic(double distance, double a) noexcept:
    """Keys' kernel."""
    if distance < 1:
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1
    return (((distance - 5) * distance + 8) * distance - 4) * a if distance < 2 else 0


cdef inline int64_t _clamped(double position, int64_t low, int64_t high) noexcept:
    return low if position <= low else high if position >= high else <int64_t>position


cdef inline double _support(const Axis* axis) noexcept:
    return (1 if axis.filter == LINEAR else 2) * max(axis.scale, 1.0)


cdef inline int64_t _point_weights(
    const Axis* axis, int64_t i, int64_t* start, double[::1] weights
) except -1:
    """Interpolate at one point. What would lie outside the axis counts for its edge."""
    cdef double shift = 0 if axis.align_corners else 0.5
    cdef double point = rounded(axis.scale * (i + shift) - shift, axis.single)
    cdef int64_t last = axis.source_size - 1, reach = 1 if axis.filter == LINEAR else 2, tap
    cdef int64_t before = _clamped(floor(point), -1, last)
    cdef double fraction = min(max(point - before, 0.0), 1.0), distance
    start[0] = max(before + 1 - reach, 0)
    for tap in range(1 - reach, 1 + reach):
        distance = fabs(tap - fraction)
        weights[min(max(before + tap, 0), last) - start[0]] += (
            1 - distance if axis.filter == LINEAR else _cubic(distance, -0.75)
        )
    return min(before + reach, last) + 1 - start[0]


cdef inline int64_t _smooth_weights(
    const Axis* axis, int64_t i, int64_t* start, double[::1] weights
) except -1:
    """The filter, widened to cover all source positions that one position of the result stands for."""
    cdef double centre = rounded(axis.scale * (i + 0.5), axis.single)
    cdef double support = _support(axis), distance, total = 0
    start[0] = _clamped(centre - support + 0.5, 0, axis.source_size - 1)
    cdef int64_t end = _clamped(centre + support + 0.5, start[0] + 1, axis.source_size)
    cdef int64_t count = min(end - start[0], weights.shape[0]), tap
    for tap in range(count):
        distance = fabs(start[0] + tap + 0.5 - centre) / max(axis.scale, 1.0)
        weights[tap] = max(1 - distance, 0.0) if axis.filter == LINEAR else _cubic(distance, -0.5)
        total += weights[tap]
    for tap in range(count):
        weights[tap] = weights[tap] / total if total else 1.0 / count
    return count


cdef inline int64_t _box_weights(const Axis* axis, int64_t i, int64_t* start, double[::1] weights) except -1:
    start[0] = _clamped(<double>i * axis.source_size / axis.size, 0, axis.source_size - 1)
    cdef double end = ceil((i + 1.0) * axis.source_size / axis.size)
    cdef int64_t count = min(_clamped(end, start[0] + 1, axis.source_size) - start[0], weights.shape[0]), tap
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


cdef class TapTable:
    """The taps of one axis, with their memory."""


cdef int _round_weights(TapTable table, double[::1] weights) except -1:
    """Round to the 16-bit fixed point that PyTorch uses on uint8.

    Cubic weights amplify what is rounded between the passes, so only the same weights stay within a level.
    """
    cdef Taps* taps = &table.taps
    cdef double largest = 0, unit = 1
    cdef int64_t width = taps.width, i, tap
    for i in range(weights.shape[0]):
        largest = max(largest, weights[i])
    while taps.fraction_bits < 22 and round(2 * unit * largest) < 1 << 15:
        unit, taps.fraction_bits = 2 * unit, taps.fraction_bits + 1
    for i in range(weights.shape[0]):
        weights[i] = round(weights[i] * unit) / unit
    table.is_rounded = True
    if width % 4:
        return 0
    table.fixed_weights = _zeros((taps.size + 1) * width, INT16)
    taps.fixed_weights = &table.fixed_weights[0]
    for i in range(taps.size):
        for tap in range(width):
            table.fixed_weights[i // 2 * 2 * width + tap // 4 * 8 + i % 2 * 4 + tap % 4] = (
                <int16_t><int>(weights[i * width + tap] * unit)
            )
    return 0


cdef TapTable make_taps(const Axis* axis, int64_t first, int64_t size, int code, bint as_for_bytes):
    """For `size` positions of the result from `first` on, with weights of dtype `code`. Sizes are positive.

    With `as_for_bytes`, cubic weights and the levels between the passes are rounded as PyTorch's for uint8.
    """
    cdef int64_t width = _table_width(axis), start = 0, i, tap, count
    _check_scratch(<double>size * width * sizeof(double))
    cdef TapTable table = TapTable.__new__(TapTable)
    cdef TensorBase exact = _zeros(size * width, FLOAT64)
    cdef double[::1] weights = exact, own = _zeros(width, FLOAT64)
    cdef Taps* taps = &table.taps
    table.starts, table.counts = _zeros(size, INT64), _zeros(size, INT64)
    taps.starts, taps.counts, taps.width, taps.size = &table.starts[0], &table.counts[0], width, size
    for i in range(size):
        if width == 1:
            start, own[0], count = first + i, 1, 1
        elif axis.filter == BOX:
            count = _box_weights(axis, first + i, &start, own)
        elif axis.antialias:
            count = _smooth_weights(axis, first + i, &start, own)
        else:
            count = _point_weights(axis, first + i, &start, own)
        while count > 1 and own[count - 1] == 0:
            count -= 1
        if i == 0:
            table.skipped = start
        start -= table.skipped
        table.starts[i], table.counts[i] = start, count
        taps.largest_count = max(taps.largest_count, count)
        taps.source_size = max(taps.source_size, start + count)
        for tap in range(count):
            weights[i * width + tap], own[tap] = own[tap], 0
    if as_for_bytes and axis.filter == CUBIC:
        _round_weights(table, weights)
    table.weights = contiguous_as(exact, code)
    taps.weights = table.weights.data
    return table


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


# The rows of all pictures, in pieces that each have scratch memory of their own.
cdef struct Shares:
    const Resize* resizes
    int64_t count
    const Repeats* repeats
    int64_t height
    int64_t rows_each
    char* scratch
    int64_t scratch_each


cdef void _resize_pieces(int64_t first_piece, int64_t end_piece, void* context) noexcept nogil:
    cdef const Shares* shares = <const Shares*>context
    cdef const Repeats* repeats = shares.repeats
    cdef int64_t height = shares.height, begin = first_piece * shares.rows_each, index, repeat
    cdef int64_t end = min(end_piece * shares.rows_each, repeats.count * shares.count * height)
    cdef Resize resize
    for index in range(begin // height, (end - 1) // height + 1):
        resize, repeat = shares.resizes[index % shares.count], index // shares.count
        resize.source.data += repeat // repeats.inner_count * repeats.source_outer_step
        resize.source.data += repeat % repeats.inner_count * repeats.source_inner_step
        resize.target.data += repeat * repeats.target_step
        resize_rows(
            &resize, max(begin - index * height, 0), min(end - index * height, resize.rows.size),
            shares.scratch + first_piece * shares.scratch_each,
        )


cdef class Resizer:
    """Collects up to `capacity` resizes, and keeps their tables alive until they have run."""

    def __cinit__(self, int64_t capacity):
        self.memory, self.tables = allocate_storage(capacity * sizeof(Resize)), []

    cdef int add(self, Resize resize, TapTable rows, TapTable columns) except -1:
        """`resize` has its pictures, its channels and its shading. The rest follows from the tables."""
        self.tables += rows, columns
        resize.rows, resize.columns = rows.taps, columns.taps
        resize.real_code, resize.rounds_between = rows.weights.code, columns.is_rounded
        resize.source.data += rows.skipped * resize.source.row_step
        resize.source.data += columns.skipped * resize.source.pixel_step
        resize.columns_first = (
            resize.rounds_between or _work_per_row(&resize, True) < _work_per_row(&resize, False)
        )
        (<Resize*>self.memory.data)[self.count] = resize
        self.count, self.height = self.count + 1, max(self.height, resize.rows.size)
        return 0

    cdef int run(self, Repeats repeats) except -1:
        cdef const Resize* resizes = <const Resize*>self.memory.data
        cdef int64_t rows = repeats.count * self.count * self.height, pieces = 1, i
        cdef double scratch = 0, work = 0
        if rows == 0:
            return 0
        for i in range(self.count):
            scratch = max(scratch, ceil(scratch_bytes(&resizes[i]) / 64) * 64)
            work += _work_per_row(&resizes[i], resizes[i].columns_first) * resizes[i].rows.size
        work *= repeats.count
        if work >= <double>PARALLEL_WORK:
            pieces = get_num_threads() * (8 if scratch < SMALL_SCRATCH else 1)
            pieces = _clamped(2 * work / <double>PARALLEL_WORK, 1, pieces)
        cdef int64_t rows_each = (rows - 1) // pieces + 1
        pieces = (rows - 1) // rows_each + 1
        _check_scratch(scratch * pieces)
        cdef Storage memory = allocate_storage(<int64_t>scratch * pieces)
        cdef Shares shares = Shares(
            resizes, self.count, &repeats, self.height, rows_each, memory.data, <int64_t>scratch
        )
        run_task(_resize_pieces, &shares, pieces, <int64_t>min(work / pieces + 1, MOST_BYTES))
        return 0
