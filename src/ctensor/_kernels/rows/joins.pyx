"""`cat` within rows: writes the target once, from its start to its end."""

from libc.string cimport memcpy

from ctensor._kernels.copying.move cimport copy_bytes
from ctensor._kernels.rows.segments cimport run_segments
from ctensor._runtime.slices cimport span

cdef enum:
    STROKE = 256  # bytes copied however short a segment is, to spare a branch; the next covers the excess


cdef void _join(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Join* job = <const Join*>context
    cdef const int64_t[::1] offsets = span(job.bounds.begins, end + 1)
    cdef int64_t size = job.item_bytes, place = offsets[begin] * size, segment, number, start, nbytes, i
    cdef char[::1] target = span(job.target, offsets[end] * size)
    cdef const char[::1] source
    cdef const Piece* piece
    for segment in range(begin, end):
        for number in range(job.piece_count):
            piece = job.pieces + number
            source = span(piece.data, piece.count * size)
            if piece.offsets == NULL:
                start, nbytes = segment * piece.step * size, piece.length * size
            else:
                start = piece.offsets[segment] * size
                nbytes = piece.offsets[segment + 1] * size - start
                if nbytes <= STROKE <= min(target.shape[0] - place, source.shape[0] - start):
                    for i in range(0, STROKE, 32):
                        memcpy(&target[place + i], &source[start + i], 32)
                    place += nbytes
                    continue
            if nbytes:
                copy_bytes(&target[place + nbytes - 1] - (nbytes - 1), &source[start], nbytes)
            place += nbytes


cdef void join_segments(const Join* job) noexcept:
    if job.bounds.total and job.item_bytes:
        run_segments(_join, <void*>job, job.bounds, 2 * job.item_bytes)
