"""Runs a kernel for adjacent elements of fixed dtypes on any views, through tiles where it must."""

from libc.stdlib cimport llabs
from libc.string cimport memchr

from ctensor._engine.iterator cimport walk
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.copying.move cimport move_block
from ctensor._kernels.indexing.flags cimport is_raised, raise_flag
from ctensor._runtime.elements cimport MAX_OPERANDS, Block, itemsize
from ctensor._runtime.layout cimport is_contiguous, numel
from ctensor._runtime.threads cimport RELEASE_GIL_WORK

cdef enum:
    TILE_BYTES = 8192  # of one operand: a tile of all stays in the first-level cache
    TILE_ROWS = 16  # of a transposed tile: a cache line of float32
    LONG_ROW = 32  # worth a kernel call of its own, if that saves staging the result
    VERY_LONG_ROW = 128  # worth one in any case
    ONE_VALUE_BYTES = 512  # of a row that is worth a call, if that saves spreading a value along it
    FIRST_LOOK = 512  # elements: tensors that differ mostly do so early

cdef struct Mapping:
    Kernel kernel
    Kernel for_one_value
    void* context
    int count
    int widest
    int stored[MAX_OPERANDS]
    int wanted[MAX_OPERANDS]
    const bint* stop  # NULL unless all operands are inputs; raised when the rest need not be seen


cdef inline bint _has_stopped(const Mapping* mapping) noexcept nogil:
    return mapping.stop != NULL and is_raised(mapping.stop)


cdef inline bint _run_if_small_and_plain(
    Kernel kernel, void* context, View** views, const int* codes, int count, int64_t extra_work
) noexcept:
    """Planning a walk takes as long as the kernel does on a few hundred elements."""
    cdef char* data[MAX_OPERANDS]
    cdef int64_t total = numel(views[0])
    cdef int operand
    if not 0 < total <= TILE_BYTES or total * extra_work >= RELEASE_GIL_WORK:
        return False
    for operand in range(count):
        if views[operand].code != codes[operand] or not is_contiguous(views[operand]):
            return False
        data[operand] = views[operand].data
    kernel(data, total, context)
    return True


cdef void map_elements(
    Kernel kernel, void* context, View** views, const int* codes, int count, int64_t extra_work,
    Kernel for_one_value=NULL,
) noexcept:
    """Run a kernel that knows only adjacent elements of the dtypes `codes`, on any strides and dtypes.

    What does not suit it passes through small tiles. `extra_work` is its cost beyond moving the data.
    `for_one_value` is the same kernel, but reads just one element of its last input, for all positions.
    """
    if not _run_if_small_and_plain(kernel, context, views, codes, count, extra_work):
        _map(kernel, for_one_value, context, views, codes, count, extra_work, NULL)


cdef struct Check:
    Kernel kernel
    void* context
    const int* codes
    int count
    bint failed


cdef void _check(char** inputs, int64_t count, void* context) noexcept nogil:
    cdef Check* check = <Check*>context
    cdef char truths[TILE_BYTES]
    cdef char* data[MAX_OPERANDS]
    cdef int64_t done = 0, length
    cdef int operand
    data[0] = truths
    while done < count and not is_raised(&check.failed):
        length = min(count - done, <int64_t>TILE_BYTES if done else <int64_t>FIRST_LOOK)
        for operand in range(check.count):
            data[operand + 1] = inputs[operand] + done * itemsize(check.codes[operand])
        check.kernel(data, length, check.context)
        if memchr(truths, 0, length) != NULL:
            raise_flag(&check.failed)
        done += length


cdef bint all_elements(
    Kernel kernel, void* context, View** inputs, const int* codes, int count, int64_t extra_work
) noexcept:
    """Whether a kernel that writes bools gives true everywhere. It stops soon after the first false."""
    cdef Check check = Check(kernel, context, codes, count, False)
    if not _run_if_small_and_plain(_check, &check, inputs, codes, count, extra_work):
        _map(_check, NULL, &check, inputs, codes, count, extra_work, &check.failed)
    return not check.failed


cdef void _map(
    Kernel kernel, Kernel for_one_value, void* context, View** views, const int* codes, int count,
    int64_t extra_work, const bint* stop,
) noexcept:
    cdef Mapping mapping
    cdef int operand
    mapping.kernel, mapping.context, mapping.count, mapping.widest = kernel, context, count, 1
    mapping.for_one_value, mapping.stop = for_one_value, stop
    for operand in range(count):
        mapping.stored[operand], mapping.wanted[operand] = views[operand].code, codes[operand]
        mapping.widest = max(mapping.widest, itemsize(codes[operand]), itemsize(views[operand].code))
        extra_work += itemsize(views[operand].code)
    walk(_map_block, &mapping, views, count, extra_work)


cdef inline bint _goes_by_row(const Block* block, int count) noexcept nogil:
    cdef bint rows_adjoin = block.row_step[0] == block.width * block.step[0]
    cdef int apart = 0, operand
    for operand in range(1, count):
        apart += block.row_step[operand] != 0 and block.row_step[operand] != block.width * block.step[operand]
    if apart > 1:  # as in `x[:, 1:] - x[:, :-1]`, where each input would be staged
        return block.width >= LONG_ROW // 2
    return block.width >= (VERY_LONG_ROW if rows_adjoin else LONG_ROW)


cdef void _map_block(const Block* block, void* context) noexcept nogil:
    cdef const Mapping* mapping = <const Mapping*>context
    cdef char* data[MAX_OPERANDS]
    cdef int operand
    cdef int64_t row
    cdef bint direct = block.rows == 1 or _goes_by_row(block, mapping.count)
    cdef bint one_value = (
        mapping.for_one_value != NULL and block.step[mapping.count - 1] == 0
        and block.width * mapping.widest >= ONE_VALUE_BYTES
    )
    cdef Kernel kernel = mapping.for_one_value if one_value else mapping.kernel
    direct |= one_value
    for operand in range(mapping.count):
        direct &= mapping.stored[operand] == mapping.wanted[operand]
    for operand in range(mapping.count - one_value):
        direct &= block.step[operand] == itemsize(mapping.stored[operand]) or block.width == 1
    if not direct:
        _map_tiles(block, mapping)
        return
    for row in range(block.rows):
        if _has_stopped(mapping):
            return
        for operand in range(mapping.count):
            data[operand] = block.data[operand] + row * block.row_step[operand]
        kernel(data, block.width, mapping.context)


cdef void _map_tiles(const Block* block, const Mapping* mapping) noexcept nogil:
    cdef int64_t buffers[MAX_OPERANDS + 1][TILE_BYTES >> 3]
    cdef char* loaded[MAX_OPERANDS]
    cdef int64_t capacity = TILE_BYTES // mapping.widest, height = 1, width, row = 0, column
    cdef Block tile = block[0]
    cdef int operand
    if block.rows == 1 and mapping.count > 2:
        capacity //= 4  # memory delivers several inputs sooner if they are read in quick turns
    for operand in range(mapping.count):
        loaded[operand] = NULL
        if 0 < llabs(block.row_step[operand]) < llabs(block.step[operand]):
            height = min(block.rows, TILE_ROWS)
    width = min(block.width, capacity // height // LONG_ROW * LONG_ROW)
    height = capacity // width
    while row < block.rows:
        column = 0
        tile.rows = min(height, block.rows - row)
        while column < block.width:
            if _has_stopped(mapping):
                return
            if tile.width != min(width, block.width - column):
                tile.width = min(width, block.width - column)
                for operand in range(mapping.count):
                    loaded[operand] = NULL
            for operand in range(mapping.count):
                tile.data[operand] = (
                    block.data[operand] + row * block.row_step[operand] + column * block.step[operand]
                )
            _map_tile(&tile, mapping, <char*>buffers, loaded)
            column += width
        row += height


cdef inline void _map_tile(
    const Block* tile, const Mapping* mapping, char* buffers, char** loaded
) noexcept nogil:
    """`loaded` tells where each buffer was filled from, so that a broadcast input is staged once."""
    cdef char* data[MAX_OPERANDS]
    cdef int64_t row_step[MAX_OPERANDS]
    cdef char* scratch = buffers + MAX_OPERANDS * TILE_BYTES
    cdef bint by_row = _goes_by_row(tile, mapping.count) and _has_rows_apart(tile, mapping)
    cdef int operand, size
    cdef int64_t _row
    data[0] = NULL
    for operand in range(mapping.count):
        size = itemsize(mapping.wanted[operand])
        if mapping.stored[operand] == mapping.wanted[operand] and (
            tile.step[operand] == size if by_row else _is_packed(tile, operand, size)
        ):
            data[operand], row_step[operand] = tile.data[operand], tile.row_step[operand]
            continue
        if operand > 1 and _repeats_last_input(tile, operand, mapping):
            data[operand], row_step[operand] = data[operand - 1], row_step[operand - 1]
            continue
        data[operand], row_step[operand] = buffers + operand * TILE_BYTES, tile.width * size
        if (operand > 0 or mapping.stop != NULL) and loaded[operand] != tile.data[operand]:
            _load(data[operand], tile, operand, mapping, scratch)
            loaded[operand] = tile.data[operand]
    cdef bint staged_result = data[0] == buffers and mapping.stop == NULL
    for _row in range(tile.rows if by_row else 1):
        mapping.kernel(data, tile.width if by_row else tile.width * tile.rows, mapping.context)
        for operand in range(mapping.count):
            data[operand] += row_step[operand]
    if staged_result:
        _store(buffers, tile, mapping, scratch)


cdef inline bint _repeats_last_input(const Block* tile, int operand, const Mapping* mapping) noexcept nogil:
    """As in `x * x`."""
    cdef int last = operand - 1
    return (
        tile.data[operand] == tile.data[last] and tile.step[operand] == tile.step[last]
        and tile.row_step[operand] == tile.row_step[last]
        and mapping.stored[operand] == mapping.stored[last]
        and mapping.wanted[operand] == mapping.wanted[last]
    )


cdef inline bint _has_rows_apart(const Block* tile, const Mapping* mapping) noexcept nogil:
    """Whether a kernel call for each row saves the staging of an operand."""
    cdef int operand, size
    for operand in range(mapping.count):
        size = itemsize(mapping.stored[operand])
        if mapping.stored[operand] == mapping.wanted[operand] and tile.step[operand] == size:
            if not _is_packed(tile, operand, size):
                return True
    return False


cdef inline bint _is_packed(const Block* tile, int operand, int size) noexcept nogil:
    return tile.step[operand] == size and (tile.rows == 1 or tile.row_step[operand] == tile.width * size)


cdef inline void _load(
    char* buffer, const Block* tile, int operand, const Mapping* mapping, char* scratch
) noexcept nogil:
    cdef int stored = mapping.stored[operand], wanted = mapping.wanted[operand], size = itemsize(stored)
    cdef char* packed = tile.data[operand]
    if stored == wanted or not _is_packed(tile, operand, size):
        packed = buffer if stored == wanted else scratch
        move_block(
            packed, size, tile.width * size,
            tile.data[operand], tile.step[operand], tile.row_step[operand], tile.width, tile.rows, size,
        )
    if stored != wanted:
        convert(buffer, wanted, packed, stored, tile.width * tile.rows)


cdef inline void _store(
    char* buffer, const Block* tile, const Mapping* mapping, char* scratch
) noexcept nogil:
    cdef int stored = mapping.stored[0], wanted = mapping.wanted[0], size = itemsize(stored)
    if stored != wanted:
        if _is_packed(tile, 0, size):
            convert(tile.data[0], stored, buffer, wanted, tile.width * tile.rows)
            return
        convert(scratch, stored, buffer, wanted, tile.width * tile.rows)
        buffer = scratch
    move_block(
        tile.data[0], tile.step[0], tile.row_step[0],
        buffer, size, tile.width * size, tile.width, tile.rows, size
    )
