"""The loops that follow a mask.

Those that compact fill exactly `room` elements, even if another thread changed the mask since it was counted.
"""

from libc.stdint cimport uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ctensor._runtime.elements cimport MAX_DIMS, word_t
from ctensor._runtime.slices cimport span, spans


cdef extern from "ctensor/_kernels/indexing/compact.h" nogil:
    int64_t ct_compact_wide(
        char* target, int64_t room, int64_t* kept,
        const char* source, const uint8_t* mask, int64_t count, int size
    )

cdef enum:
    RUN = 224  # whole vectors whose count fits a byte
    STAGE = 512


cdef int64_t count_true(const uint8_t* first, int64_t count) noexcept nogil:
    cdef const uint8_t[::1] mask = span(first, count)
    cdef int64_t total = 0, done = 0, i
    cdef uint8_t in_run
    while done + RUN <= count:
        in_run = 0
        for i in range(RUN):
            in_run += mask[done + i] != 0
        total += in_run
        done += RUN
    for i in range(done, count):
        total += mask[i] != 0
    return total


cdef int64_t _compact(
    word_t* first_target, int64_t room, const word_t* first_source, const uint8_t* first_flag, int64_t count
) noexcept nogil:
    cdef word_t[::1] target = span(first_target, room)
    cdef const word_t[::1] source = span(first_source, count)
    cdef const uint8_t[::1] mask = span(first_flag, count)
    cdef int64_t kept = 0, read = 0
    cdef uint64_t flags
    cdef int lane
    if word_t is uint32_t or word_t is uint64_t:
        read = ct_compact_wide(
            <char*>first_target, room, &kept, <const char*>first_source, first_flag, count, sizeof(word_t)
        )
    while read < count and kept < room:
        if read + 8 <= count:
            memcpy(&flags, &mask[read], 8)
            if flags == 0 or kept + 8 <= room:
                for lane in range(8 if flags else 0):
                    target[kept] = source[read + lane]
                    kept += mask[read + lane] != 0
                read += 8
                continue
        target[kept] = source[read]
        kept += mask[read] != 0
        read += 1
    return kept


cdef void _compact_all(
    word_t* first_target, int64_t room, const word_t* source, const uint8_t* mask, int64_t count
) noexcept nogil:
    cdef word_t[::1] target = span(first_target, room)
    cdef int64_t missing
    for missing in range(_compact(first_target, room, source, mask, count), room):
        target[missing] = source[0]


cdef void compact(
    char* target, int64_t room, const char* source, const uint8_t* mask, int64_t count, int size
) noexcept nogil:
    if size == 1:
        _compact_all(<uint8_t*>target, room, <const uint8_t*>source, mask, count)
    elif size == 2:
        _compact_all(<uint16_t*>target, room, <const uint16_t*>source, mask, count)
    elif size == 4:
        _compact_all(<uint32_t*>target, room, <const uint32_t*>source, mask, count)
    else:
        _compact_all(<uint64_t*>target, room, <const uint64_t*>source, mask, count)


cdef void list_true(
    int64_t* positions, int64_t room, int64_t first, const uint8_t* flags, int64_t count
) noexcept nogil:
    """The positions that are true, counted from `first`."""
    cdef int64_t[::1] target = span(positions, room)
    cdef const uint8_t[::1] mask = span(flags, count)
    cdef uint32_t numbers[STAGE]
    cdef uint32_t chosen[STAGE]
    cdef int64_t done = 0, kept = 0, found, i
    for i in range(min(count, <int64_t>STAGE)):
        numbers[i] = i
    while done < count and kept < room:
        found = _compact[uint32_t](chosen, STAGE, numbers, &mask[done], min(count - done, <int64_t>STAGE))
        found = min(found, room - kept)
        for i in range(found):
            target[kept + i] = first + done + chosen[i]
        kept += found
        done += STAGE
    for i in range(kept, room):
        target[i] = first


cdef void spell_out(int64_t* first, int64_t count, const View* mask) noexcept nogil:
    """The positions at the end of some rows become their coordinates. Each is read before it is hit."""
    cdef int axis, last = mask.rank - 1
    cdef int64_t[:, ::1] rows = spans(first, count, mask.rank * sizeof(int64_t), mask.rank)
    cdef const int64_t[::1] positions = span(first + count * last, count)
    cdef int64_t outer[MAX_DIMS]
    cdef int64_t i, position, rest, line_start = 0, line_end = 0
    for i in range(count):
        position = positions[i]
        if not line_start <= position < line_end:
            rest = position // mask.sizes[last]
            line_start = rest * mask.sizes[last]
            line_end = line_start + mask.sizes[last]
            for axis in range(last - 1, 0, -1):
                outer[axis], rest = rest % mask.sizes[axis], rest // mask.sizes[axis]
            outer[0] = rest
        rows[i, 0] = outer[0]
        for axis in range(1, last):
            rows[i, axis] = outer[axis]
        rows[i, last] = position - line_start


cdef void _choose(word_t* result, char** data, int64_t count) noexcept nogil:
    cdef word_t[::1] target = span(result, count)
    cdef const word_t[::1] otherwise = span(<word_t*>data[1], count), chosen = span(<word_t*>data[3], count)
    cdef const uint8_t[::1] mask = span(<uint8_t*>data[2], count)
    cdef word_t first, second
    cdef int64_t i
    for i in range(count):
        first, second = chosen[i], otherwise[i]
        target[i] = second ^ ((first ^ second) & -<word_t>(mask[i] != 0))


cdef void choose(char** data, int64_t count, void* size) noexcept nogil:
    """Operands: the result, its value where the mask is false, the mask, and its value where true."""
    if (<int*>size)[0] == 1:
        _choose(<uint8_t*>data[0], data, count)
    elif (<int*>size)[0] == 2:
        _choose(<uint16_t*>data[0], data, count)
    elif (<int*>size)[0] == 4:
        _choose(<uint32_t*>data[0], data, count)
    else:
        _choose(<uint64_t*>data[0], data, count)
