from libc.stdint cimport int64_t

ctypedef void (*Task)(int64_t begin, int64_t end, void* context) noexcept nogil

# Work is counted in bytes moved; slow arithmetic counts as the bytes that would take as long.
cdef enum:
    RELEASE_GIL_WORK = 256 * 1024
    PARALLEL_WORK = 768 * 1024
    PIECE_WORK = 192 * 1024

cdef void run_task(Task task, void* context, int64_t count, int64_t work_each, int64_t multiple=*) noexcept
cdef void run_alone(Task task, void* context, int64_t count, int64_t work_each) noexcept
cdef void share_work(Task task, void* context, int64_t count, int64_t multiple) noexcept nogil
