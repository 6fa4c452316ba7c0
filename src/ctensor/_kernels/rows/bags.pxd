from libc.stdint cimport int64_t

from ctensor._kernels.rows.segments cimport Bounds

cdef enum Pooling:
    SUM
    MEAN
    MAX

# For each segment of `ids`, one row of results from the rows of a table that it names.
cdef struct Bags:
    const char* ids  # int32 or int64, which another thread may change
    int id_size
    const char* weights  # one for each id, as doubles if the table is, else as floats; or NULL
    int64_t skipped_id  # or -1
    const char* table  # the elements of a row are adjacent
    int code  # of the table and of the results: a float dtype
    int64_t table_rows
    int64_t row_step  # in bytes
    int64_t width
    Pooling pooling
    char* results
    bint has_stray_id  # which was left out
    const Bounds* bounds


cdef void pool_bags(Bags* job) noexcept
