"""Rearranges many narrow rows alike, a register at a time."""

from libc.stdint cimport int8_t
from libc.string cimport memset

from ctensor._kernels.copying.move cimport copy_bytes
from ctensor._runtime.slices cimport grid, span, spans


cdef extern from "ctensor/_kernels/copying/shuffle.h" nogil:
    const bint CT_HAS_SHUFFLE
    void ct_shuffle(char* target, const char* source, const int8_t* order, const char* filling)

cdef extern from *:
    # For a function that is never inlined, so that its loops have all the registers.
    ctypedef void apart_void "__attribute__((noinline)) void"

cdef enum:
    REGISTER_BYTES = 16
    GROUP_BYTES = 32  # narrower rows go several at a time
    HELD_STEPS = 6  # fit the registers

# One load and one store. What it writes beyond its own elements, a later step overwrites.
cdef struct Step:
    int8_t order[REGISTER_BYTES]
    char filling[REGISTER_BYTES]
    int64_t target
    int64_t source

cdef struct Group:
    int64_t rows
    int count
    Step steps[MOST_COLUMNS]
    int64_t read_end
    int64_t write_end


cdef bint has_shuffle() noexcept nogil:
    return CT_HAS_SHUFFLE


cdef int _plan_step(Step* step, const Columns* columns, const int64_t* offsets, int count) noexcept nogil:
    """Take as many elements as one load reaches and one store holds. Returns how many."""
    cdef int size = columns.size, taken = 0, byte, i
    cdef int64_t low = FILLED, high = FILLED
    while taken < count and (taken + 1) * size <= REGISTER_BYTES:
        if low == FILLED:
            low = high = offsets[taken]
        elif offsets[taken] != FILLED:
            if max(high, offsets[taken]) - min(low, offsets[taken]) + size > REGISTER_BYTES:
                break
            low, high = min(low, offsets[taken]), max(high, offsets[taken])
        taken += 1
    step.source = 0 if low == FILLED else low
    memset(step.order, -1, REGISTER_BYTES)
    memset(step.filling, 0, REGISTER_BYTES)
    for i in range(taken):
        for byte in range(size):
            if offsets[i] == FILLED:
                step.filling[i * size + byte] = (<const char*>&columns.filling)[byte]
            else:
                step.order[i * size + byte] = offsets[i] - low + byte
    return taken


cdef void _plan_group(Group* group, const Columns* columns, int64_t source_step) noexcept nogil:
    cdef int64_t offsets[MOST_COLUMNS]
    cdef int row, column, total = 0, done = 0
    cdef Step* step
    group.rows, group.count, group.read_end = max(GROUP_BYTES // (columns.count * columns.size), 1), 0, 0
    for row in range(group.rows):
        for column in range(columns.count):
            offsets[total] = columns.offsets[column]
            if offsets[total] != FILLED:
                offsets[total] += row * source_step
            total += 1
    while done < total:
        step = &group.steps[group.count]
        step.target = done * columns.size
        done += _plan_step(step, columns, offsets + done, total - done)
        group.read_end = max(group.read_end, step.source + REGISTER_BYTES)
        group.write_end = step.target + REGISTER_BYTES
        group.count += 1


cdef inline void _move_row(const Columns* columns, char* target, const char* source) noexcept nogil:
    cdef char[:, ::1] elements = spans(target, columns.count, columns.size, columns.size)
    cdef const int64_t[::1] offsets = span(&columns.offsets[0], columns.count)
    cdef const char* element
    cdef int column
    for column in range(columns.count):
        element = <const char*>&columns.filling if offsets[column] == FILLED else source + offsets[column]
        copy_bytes(&elements[column, 0], element, columns.size)


cdef inline void _take_steps(
    const Step* steps, int count, char* target, int64_t target_step, const char* source, int64_t source_step,
    int64_t groups,
) noexcept nogil:
    cdef int64_t _group
    cdef int i
    for _group in range(groups):
        for i in range(count):
            ct_shuffle(target + steps[i].target, source + steps[i].source, steps[i].order, steps[i].filling)
        target, source = target + target_step, source + source_step


cdef inline void _take_held_steps(
    const Step* steps, int count, char* target, int64_t target_step, const char* source, int64_t source_step,
    int64_t groups,
) noexcept nogil:
    """With a constant `count`, the copies stay in registers."""
    cdef Step held[HELD_STEPS]
    cdef int i
    for i in range(count):
        held[i] = steps[i]
    _take_steps(held, count, target, target_step, source, source_step, groups)


cdef apart_void _shuffle_groups(
    const Group* group, char* target, int64_t target_step, const char* source, int64_t source_step,
    int64_t groups,
) noexcept nogil:
    if group.count == 1:
        _take_held_steps(group.steps, 1, target, target_step, source, source_step, groups)
    elif group.count == 2:
        _take_held_steps(group.steps, 2, target, target_step, source, source_step, groups)
    elif group.count == 3:
        _take_held_steps(group.steps, 3, target, target_step, source, source_step, groups)
    elif group.count == 4:
        _take_held_steps(group.steps, 4, target, target_step, source, source_step, groups)
    elif group.count == 6:
        _take_held_steps(group.steps, 6, target, target_step, source, source_step, groups)
    else:
        _take_steps(group.steps, group.count, target, target_step, source, source_step, groups)


cdef void _shuffle_run(
    const Columns* columns, const Group* group, const Block* block, int64_t run
) noexcept nogil:
    """Rows from which a step would pass the end of the target or of the source go element by element."""
    cdef int64_t target_step = block.step[0], source_step = block.step[1], row = 0, groups
    cdef char[:, :] targets = grid(block.data[0], block.rows, block.row_step[0], block.width, target_step)
    cdef const char[:, :] sources = grid(
        block.data[1], block.rows, block.row_step[1], block.width, source_step
    )
    cdef int64_t read_room = (columns.source_end - &sources[run, 0]) - group.read_end
    cdef int64_t last = block.width - (group.write_end - 1) // (columns.count * columns.size) - 1
    if source_step > 0:
        last = min(last, read_room // source_step)
    while row < block.width:
        if row <= last and row * source_step <= read_room and target_step == columns.count * columns.size:
            groups = (last - row) // group.rows + 1
            _shuffle_groups(
                group, &targets[run, row], group.rows * target_step,
                &sources[run, row], group.rows * source_step, groups,
            )
            row += groups * group.rows
        else:
            _move_row(columns, &targets[run, row], &sources[run, row])
            row += 1


cdef void shuffle_rows(const Block* block, void* columns) noexcept nogil:
    """Each position of the block is a row."""
    cdef Group group
    cdef int64_t run
    _plan_group(&group, <const Columns*>columns, block.step[1])
    for run in range(block.rows):
        _shuffle_run(<const Columns*>columns, &group, block, run)
