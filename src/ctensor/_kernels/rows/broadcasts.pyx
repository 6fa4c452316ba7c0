"""Spreads each segment's number over a tile in the cache, so that no whole copy goes through memory."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ctensor._kernels.reductions.reducer cimport CacheLine
from ctensor._kernels.rows.segments cimport run_segments
from ctensor._runtime.elements cimport word_t
from ctensor._runtime.slices cimport span

cdef enum:
    TILE_BYTES = 4096
    STROKE_BYTES = 256  # written however short a segment is, to spare a branch; the next covers the excess


cdef inline void _run_tiles(
    word_t* memory, const Broadcast* job, int64_t segment, int64_t end
) noexcept nogil:
    cdef int64_t most = TILE_BYTES // sizeof(word_t), stroke = STROKE_BYTES // sizeof(word_t)
    cdef word_t[::1] tile = span(memory, most + stroke)
    cdef const word_t[::1] numbers = span(<const word_t*>job.numbers, job.bounds.count)
    cdef const int64_t[::1] offsets = span(job.bounds.begins, job.bounds.count + 1)
    cdef int64_t done = offsets[segment], past, place, stop, i
    cdef word_t number
    cdef char* data[3]
    data[1 if job.numbers_come_first else 2] = <char*>memory
    while done < offsets[end]:
        past = min(done + most, offsets[end])
        while segment < end and offsets[segment] < past:
            if offsets[segment] <= done - most and offsets[segment + 1] > past:
                break  # the last tile held nothing but this number
            number, place = numbers[segment], max(offsets[segment] - done, 0)
            stop = min(offsets[segment + 1], past) - done
            while True:
                for i in range(stroke):
                    tile[place + i] = number
                place += stroke
                if place >= stop:
                    break
            if offsets[segment + 1] > past:
                break
            segment += 1
        data[0] = job.target + done * job.target_size
        data[2 if job.numbers_come_first else 1] = <char*>job.values + done * sizeof(word_t)
        job.kernel(data, past - done, job.context)
        done = past


cdef void _run(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Broadcast* job = <const Broadcast*>context
    cdef CacheLine memory[(TILE_BYTES + STROKE_BYTES) >> 6]
    if job.size == 1:
        _run_tiles(<uint8_t*>memory, job, begin, end)
    elif job.size == 2:
        _run_tiles(<uint16_t*>memory, job, begin, end)
    elif job.size == 4:
        _run_tiles(<uint32_t*>memory, job, begin, end)
    else:
        _run_tiles(<uint64_t*>memory, job, begin, end)


cdef void broadcast_to_segments(const Broadcast* job, int64_t extra_work) noexcept:
    run_segments(_run, <void*>job, job.bounds, job.size + job.target_size + extra_work)
