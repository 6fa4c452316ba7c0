"""Draws by weight, from a binary tree of sums for each row of weights.

A tree has the weights in its second half, and at each lower node n the sum of nodes 2n and 2n + 1.
Node 0 is spare, and takes the number of weights above 0, or -1 if one is invalid.
"""

cimport cython
from libc.float cimport DBL_MAX

from ctensor._runtime.threads cimport Task, run_task

cdef enum:
    SEARCH_WORK = 512


@cython.final
cdef class Forest:
    cdef double[:, ::1] trees
    cdef const double[::1] uniform
    cdef int64_t[::1] leaves
    cdef bint replacement


cdef void _add_up(double[:, ::1] trees, int64_t begin, int64_t end) noexcept nogil:
    cdef int64_t width = trees.shape[1] // 2, row, node, positive, valid, level_end
    for row in range(begin, end):
        positive, valid, level_end = 0, 0, width
        for node in range(width, 2 * width):
            valid += trees[row, node] >= 0
            positive += trees[row, node] > 0
        while level_end > 1:
            for node in range((level_end + 1) // 2, level_end):
                trees[row, node] = trees[row, 2 * node] + trees[row, 2 * node + 1]
            level_end = (level_end + 1) // 2
        trees[row, 0] = positive if valid == width and trees[row, 1] <= DBL_MAX else -1


cdef void _descend(
    double[:, ::1] trees, const double[::1] uniform, int64_t[::1] leaves, bint replacement, int64_t begin,
    int64_t end,
) noexcept nogil:
    """Never enters a branch of weight 0, however the sums are rounded."""
    cdef int64_t width = trees.shape[1] // 2, samples = leaves.shape[0] // trees.shape[0], i, row, node
    cdef double rest, left
    cdef int right
    for i in range(begin, end):
        row, node = i // samples, 1
        rest = uniform[i] * trees[row, 1]
        while node < width:
            left = trees[row, 2 * node]
            right = (rest >= left) & (trees[row, 2 * node + 1] > 0)
            rest -= right * left
            node = 2 * node + right
        leaves[i] = node - width
        if not replacement:
            trees[row, node] = 0
            while node > 1:
                node //= 2
                trees[row, node] = trees[row, 2 * node] + trees[row, 2 * node + 1]


cdef void _build(int64_t begin, int64_t end, Forest forest) noexcept nogil:
    _add_up(forest.trees, begin, end)


cdef void _draw(int64_t begin, int64_t end, Forest forest) noexcept nogil:
    _descend(forest.trees, forest.uniform, forest.leaves, forest.replacement, begin, end)


cdef int build_trees(double[:, ::1] trees) except -1:
    cdef Forest forest = Forest()
    forest.trees = trees
    run_task(<Task>_build, <void*>forest, trees.shape[0], 16 * trees.shape[1])
    return 0


cdef int draw_leaves(
    double[:, ::1] trees, const double[::1] uniform, int64_t[::1] leaves, bint replacement
) except -1:
    """Equally many from each tree, one for each uniform number. Without replacement, the trees change."""
    cdef Forest forest = Forest()
    forest.trees, forest.uniform, forest.leaves, forest.replacement = trees, uniform, leaves, replacement
    cdef int64_t count = leaves.shape[0]
    run_task(<Task>_draw, <void*>forest, count, SEARCH_WORK, 1 if replacement else count // trees.shape[0])
    return 0
