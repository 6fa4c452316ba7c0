from libc.stdint cimport int64_t

from ctensor._runtime.elements cimport MAX_DIMS

# Where elements lie. Operations work on such a copy of a tensor's fields, so that another
# thread's `unsqueeze_` cannot change them halfway. It keeps no memory alive.
cdef struct View:
    char* data
    int code
    int rank
    int64_t sizes[MAX_DIMS]
    int64_t strides[MAX_DIMS]  # in elements


cdef int64_t as_integer(object value, str what) except? -1
cdef int as_axis(object dim, int rank) except -1
cdef int64_t axis_set(object dims, int rank) except -1
cdef object listed(tuple arguments, object by_keyword)
cdef int read_sizes(object sizes, View* view) except -1
cdef tuple shape_of(const View* view)
cdef int64_t checked_numel(const View* view) except -1
cdef int insert_axis(View* view, int axis, int64_t size, int64_t stride) except -1
cdef void set_strides_like(View* view, const View* model) noexcept nogil
cdef int broadcast_sizes(View* result, const View* other) except -1
cdef int expand_to(View* view, const View* target) except -1
cdef void byte_span(const View* view, int64_t* low, int64_t* high) noexcept nogil
cdef bint may_overlap(const View* first, const View* second) noexcept nogil
cdef bint may_overlap_itself(const View* view) noexcept nogil


cdef inline int64_t numel(const View* view) noexcept nogil:
    cdef int64_t count = 1
    cdef int axis
    for axis in range(view.rank):
        count *= view.sizes[axis]
    return count


cdef inline void copy_layout(View* target, const View* source) noexcept nogil:
    """As an assignment, without the unused axes."""
    cdef int axis
    target.data, target.code, target.rank = source.data, source.code, source.rank
    for axis in range(source.rank):
        target.sizes[axis], target.strides[axis] = source.sizes[axis], source.strides[axis]


cdef inline void set_contiguous_strides(View* view) noexcept nogil:
    cdef int64_t stride = 1
    cdef int axis
    for axis in range(view.rank - 1, -1, -1):
        view.strides[axis] = stride
        stride *= max(view.sizes[axis], 1)


cdef inline bint is_contiguous(const View* view) noexcept nogil:
    cdef int64_t stride = 1
    cdef int axis
    for axis in range(view.rank - 1, -1, -1):
        if view.sizes[axis] != 1 and view.strides[axis] != stride:
            return numel(view) == 0
        stride *= view.sizes[axis]
    return True


cdef inline bint same_sizes(const View* first, const View* second) noexcept nogil:
    cdef int axis
    if first.rank != second.rank:
        return False
    for axis in range(first.rank):
        if first.sizes[axis] != second.sizes[axis]:
            return False
    return True


cdef inline void remove_axis(View* view, int axis) noexcept nogil:
    cdef int later
    view.rank -= 1
    for later in range(axis, view.rank):
        view.sizes[later], view.strides[later] = view.sizes[later + 1], view.strides[later + 1]


cdef inline void swap_axes(View* view, int first, int second) noexcept nogil:
    view.sizes[first], view.sizes[second] = view.sizes[second], view.sizes[first]
    view.strides[first], view.strides[second] = view.strides[second], view.strides[first]
