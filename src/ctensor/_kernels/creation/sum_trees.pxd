from libc.stdint cimport int64_t


cdef int build_trees(double[:, ::1] trees) except -1
cdef int draw_leaves(
    double[:, ::1] trees, const double[::1] uniform, int64_t[::1] leaves, bint replacement
) except -1
