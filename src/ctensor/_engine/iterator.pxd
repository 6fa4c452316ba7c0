from libc.stdint cimport int64_t

from ctensor._runtime.elements cimport BlockLoop
from ctensor._runtime.layout cimport View


cdef void walk(BlockLoop loop, void* context, View** views, int count, int64_t work_each) noexcept
cdef void walk_in_order(BlockLoop loop, void* context, View** views, int count, int64_t work_each) noexcept
