from libc.stdint cimport int64_t

from ctensor._kernels.rows.segments cimport Bounds

# Contiguous items, with one segment for each of the result's.
cdef struct Piece:
    const char* data
    int64_t count
    const int64_t* offsets  # NULL if all segments have `length` items, and each begins `step` after the last
    int64_t length
    int64_t step

# Each segment of the target takes that segment of each piece in turn.
cdef struct Join:
    char* target
    int64_t item_bytes
    const Piece* pieces
    int64_t piece_count
    const Bounds* bounds


cdef void join_segments(const Join* job) noexcept
