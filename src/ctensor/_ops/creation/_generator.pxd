from libc.stdint cimport int64_t

from ctensor._kernels.creation.random cimport Draw
from ctensor._runtime.threads cimport Task


cdef object default_generator()
cdef object stream_of(object generator)
cdef int run_draw(object stream, Task task, Draw* draw, int64_t count) except -1
