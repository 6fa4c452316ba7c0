"""Operations along one axis that keep the shape: running sums and products, and softmax."""

from libc.stdint cimport int64_t

from ctensor._args.numpy_names cimport required_dim
from ctensor._args.outputs cimport accumulator_code, casts_on_the_way, code_of_result
from ctensor._engine.copying cimport Temporaries, assign_view, contiguous_copy, move_to_copy, set_aside
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.copying.move cimport move_block
from ctensor._kernels.reductions.exponentials cimport log_softmax_loop, softmax_loop
from ctensor._kernels.reductions.reducer cimport MOST_LANES, CacheLine, Lanes, LanesLoop
from ctensor._kernels.reductions.running_sums cimport cumprod_loop, cumsum_loop
from ctensor._runtime.dtypes cimport code_of, dtype_of, name_of
from ctensor._runtime.elements cimport BOOL, INT64, is_float, itemsize
from ctensor._runtime.layout cimport View, as_axis, copy_layout, is_contiguous, numel
from ctensor._runtime.tensor cimport TensorBase, allocate, output_view, read_view, require_tensor
from ctensor._runtime.threads cimport run_task

from ctensor._runtime.wording import cast_method, function, literal

cdef enum:
    STAGE_BYTES = 16384
    SHORT_LANE = 24  # too few elements for a softmax along
    CACHED_BYTES = 262144  # of adjacent lanes that are read more than once

ctypedef LanesLoop (*LoopFinder)(int code) except NULL

# Contiguous data of shape (outer, length, inner), in tiles of `tile_lanes` lanes.
cdef struct Scan:
    LanesLoop loop
    bint is_slow
    char* target
    const char* source
    int code  # that the loop computes in
    int target_code
    int source_code
    int64_t outer
    int64_t length
    int64_t inner
    int64_t tile_lanes


cdef inline Lanes _lanes_at(const Scan* scan, int64_t offset, int64_t count) noexcept nogil:
    offset *= itemsize(scan.code)
    return Lanes(scan.target + offset, scan.source + offset, scan.code, count, scan.length, scan.inner, NULL)


cdef void _scan_along(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Scan* scan = <const Scan*>context
    scan.loop(_lanes_at(scan, begin * scan.length, end - begin))


cdef void _scan_transposed(int64_t begin, int64_t end, void* context) noexcept nogil:
    """Short lanes fill the vectors only side by side."""
    cdef const Scan* scan = <const Scan*>context
    cdef CacheLine staged[STAGE_BYTES >> 6]
    cdef int size = itemsize(scan.code)
    cdef int64_t width = scan.tile_lanes, lane_bytes = scan.length * size, count
    while begin < end:
        count = min(width, end - begin)
        move_block(
            <char*>staged, size, width * size,
            scan.source + begin * lane_bytes, lane_bytes, size, count, scan.length, size,
        )
        scan.loop(Lanes(&staged[0], &staged[0], scan.code, count, scan.length, width, NULL))
        move_block(
            scan.target + begin * lane_bytes, size, lane_bytes,
            <char*>staged, width * size, size, scan.length, count, size,
        )
        begin += count


cdef void _scan_across(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Scan* scan = <const Scan*>context
    cdef int64_t tiles = (scan.inner - 1) // scan.tile_lanes + 1, tile, first, count
    for tile in range(begin, end):
        first = tile % tiles * scan.tile_lanes
        count = min(scan.tile_lanes, scan.inner - first)
        scan.loop(_lanes_at(scan, tile // tiles * scan.length * scan.inner + first, count))


cdef inline bint _is_transposed(const Scan* scan) noexcept nogil:
    return scan.inner == 1 and scan.is_slow and scan.length < SHORT_LANE and scan.outer > 4


cdef inline int64_t _tiles_across(const Scan* scan, int64_t outer) noexcept nogil:
    return outer * ((scan.inner - 1) // scan.tile_lanes + 1)


cdef inline int64_t _slices_staged(const Scan* scan) noexcept nogil:
    """How many positions of the outer axis fit a stage."""
    return STAGE_BYTES // itemsize(scan.code) // max(scan.length * scan.inner, 1)


cdef void _scan_converted(int64_t begin, int64_t end, void* context) noexcept nogil:
    """Casts on the way in and out, a few slices at a time, so that no whole copy goes through memory."""
    cdef const Scan* scan = <const Scan*>context
    cdef CacheLine staged[STAGE_BYTES >> 6]
    cdef Scan part = scan[0]
    cdef int64_t each = scan.length * scan.inner, most = _slices_staged(scan), count
    cdef char* target
    while begin < end:
        count = min(most, end - begin)
        target = scan.target + begin * each * itemsize(scan.target_code)
        part.source, part.target = <char*>staged, target if scan.target_code == scan.code else <char*>staged
        convert(
            <char*>staged, scan.code,
            scan.source + begin * each * itemsize(scan.source_code), scan.source_code, count * each,
        )
        if scan.inner > 1:
            _scan_across(0, _tiles_across(scan, count), &part)
        elif _is_transposed(scan):
            _scan_transposed(0, count, &part)
        else:
            _scan_along(0, count, &part)
        if part.target != target:
            convert(target, scan.target_code, part.target, scan.code, count * each)
        begin += count


cdef Scan _plan(LoopFinder find, const View* source, int axis, int code) except *:
    cdef bint is_slow = find == softmax_loop or find == log_softmax_loop
    cdef Scan scan = Scan(find(code), is_slow, NULL, NULL, code, code, code, 1, 1, 1, 1)
    cdef int i
    for i in range(source.rank):
        (&scan.outer if i < axis else &scan.length if i == axis else &scan.inner)[0] *= source.sizes[i]
    if scan.length == 1:  # all lanes are adjacent
        scan.outer, scan.inner = 1, scan.outer * scan.inner
    return scan


cdef void _run(Scan* scan, const View* target, const View* source) noexcept:
    """Target and source have the scan's dtype, unless slices fit a stage."""
    if numel(source) == 0:
        return
    cdef int64_t lane_bytes = scan.length * itemsize(scan.code)
    cdef int64_t lane_work = lane_bytes * (6 if scan.is_slow else 3)
    scan.target, scan.target_code = target.data, target.code
    scan.source, scan.source_code = source.data, source.code
    if scan.inner > 1:
        scan.tile_lanes = max(CACHED_BYTES // lane_bytes, 256) // 16 * 16
        scan.tile_lanes = min(scan.tile_lanes, scan.inner, <int64_t>MOST_LANES)
    elif _is_transposed(scan):
        scan.tile_lanes = min(STAGE_BYTES // lane_bytes, <int64_t>MOST_LANES) // 16 * 16
    if source.code != scan.code or target.code != scan.code:
        run_task(_scan_converted, scan, scan.outer, scan.inner * lane_work, _slices_staged(scan))
    elif scan.inner > 1:
        run_task(_scan_across, scan, _tiles_across(scan, scan.outer), scan.tile_lanes * lane_work)
    else:
        run_task(
            _scan_transposed if _is_transposed(scan) else _scan_along,
            scan, scan.outer, lane_work, scan.tile_lanes,
        )


cdef TensorBase _scan(LoopFinder find, TensorBase input, dim, int code, out):
    """The loops want contiguous data of their own dtype. Where that takes a copy, they work in it."""
    cdef View source, result, work
    cdef int computed = accumulator_code(code)
    cdef TensorBase target = None, copy = None
    read_view(input, &source)
    cdef Scan scan = _plan(find, &source, as_axis(dim, source.rank), computed)
    copy_layout(&result, &source)
    result.code = code
    if out is not None:
        target = require_tensor(out, "out")
        output_view(target, &result)
    cdef Temporaries held = Temporaries()
    if not casts_on_the_way(source.code, code, computed):
        move_to_copy(&source, code, held)
    if target is None and is_contiguous(&source) and _slices_staged(&scan):
        target = allocate(&result)
        _run(&scan, &result, &source)
        return target
    if source.code != computed or not is_contiguous(&source):
        copy = contiguous_copy(&source, computed)
        read_view(copy, &source)
    copy_layout(&work, &source)
    if target is not None and result.code == computed and is_contiguous(&result):
        set_aside(&source, &result, held)
        work.data = result.data
    elif copy is None:
        copy = allocate(&work)
    _run(&scan, &work, &source)
    if target is None:
        return copy if code == computed else contiguous_copy(&work, code)
    assign_view(&result, &work)
    return target


cdef TensorBase _cumulate(LoopFinder find, str name, TensorBase input, dim, dtype, out):
    cdef int code = code_of_result(dtype, out, input.code if is_float(input.code) else INT64)
    if code == BOOL:
        raise TypeError("a running result cannot be bool; use " + function(name) + " with an integer dtype")
    return _scan(find, input, dim, code, out)


cdef TensorBase _cumulate_in_place(LoopFinder find, str name, TensorBase input, dim, dtype):
    if code_of(dtype, input.code) != input.code:
        raise TypeError(
            function(name + "_") + f" cannot change a tensor's dtype, from {name_of(input.code)} to "
            + literal(dtype)
        )
    return _cumulate(find, name, input, dim, dtype_of(input.code), input)


def cumsum(TensorBase input not None, dim=None, *, dtype=None, out=None, axis=None):
    """The running sum along `dim`. Bools and integers add up as int64 by default."""
    return _cumulate(cumsum_loop, "cumsum", input, required_dim(dim, axis), dtype, out)


def cumsum_(TensorBase input not None, dim, *, dtype=None):
    """The running sum along `dim`, in place."""
    return _cumulate_in_place(cumsum_loop, "cumsum", input, dim, dtype)


def cumprod(TensorBase input not None, dim=None, *, dtype=None, out=None, axis=None):
    """The running product along `dim`. Bools and integers multiply as int64 by default."""
    return _cumulate(cumprod_loop, "cumprod", input, required_dim(dim, axis), dtype, out)


def cumprod_(TensorBase input not None, dim, *, dtype=None):
    """The running product along `dim`, in place."""
    return _cumulate_in_place(cumprod_loop, "cumprod", input, dim, dtype)


cdef int _float_code(TensorBase input, dtype, str operation) except -1:
    cdef int code = code_of(dtype, input.code)
    if not is_float(code):
        raise TypeError(
            function(operation) + f" needs a floating-point dtype, not {name_of(code)}; use "
            + cast_method("float", "float32")
        )
    return code


def softmax(TensorBase input not None, dim=None, dtype=None, *, out=None, axis=None):
    """The exponentials, scaled to add up to 1 along `dim`."""
    dim = required_dim(dim, axis)
    return _scan(softmax_loop, input, dim, _float_code(input, dtype, "softmax"), out)


def log_softmax(TensorBase input not None, dim=None, dtype=None, *, out=None, axis=None):
    """The logarithm of `softmax`, accurate even where that is zero."""
    dim = required_dim(dim, axis)
    return _scan(log_softmax_loop, input, dim, _float_code(input, dtype, "log_softmax"), out)
