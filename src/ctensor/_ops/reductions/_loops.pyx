"""The kernels behind `searching` and `norms`, whose arguments those modules have checked."""

from ctensor._engine.copying cimport Temporaries, copy_elements, make_contiguous
from ctensor._engine.iterator cimport walk
from ctensor._kernels.indexing.search cimport (
    AFTER_EQUALS, BEFORE_EQUALS, IS_ABSENT, IS_PRESENT, Answer, Search, search_task,
)
from ctensor._kernels.reductions.distances cimport Distances, distances_loop, padded
from ctensor._kernels.reductions.reducer cimport ordered_code
from ctensor._runtime.elements cimport BOOL, INT64
from ctensor._runtime.layout cimport (
    View, broadcast_sizes, copy_layout, expand_to, insert_axis, numel, swap_axes,
)
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view
from ctensor._runtime.threads cimport run_task

cdef enum:
    SEARCH_WORK = 64


cdef TensorBase _search(TensorBase ordered, TensorBase sought, Answer answer, int result_code):
    cdef View rows, values, result
    cdef Search job
    read_view(ordered, &rows)
    read_view(sought, &values)
    copy_layout(&result, &values)
    result.code = result_code
    cdef TensorBase answers = allocate(&result)
    if numel(&result) == 0:
        return answers
    cdef Temporaries held = Temporaries()
    job.code, job.answer = ordered_code(rows.code), answer
    make_contiguous(&rows, job.code, held)
    make_contiguous(&values, job.code, held)
    job.rows, job.values, job.results = rows.data, values.data, result.data
    rows.rank -= 1
    job.row_count, job.length, job.each = numel(&rows), rows.sizes[rows.rank], numel(&values) // numel(&rows)
    run_task(search_task(job.code), &job, numel(&values), SEARCH_WORK)
    return answers


def places_among(TensorBase ordered not None, TensorBase values not None, bint right):
    """`ordered` has one axis, or the sizes of `values` on all but the last. No other thread has either."""
    return _search(ordered, values, AFTER_EQUALS if right else BEFORE_EQUALS, INT64)


def are_among(TensorBase ordered not None, TensorBase values not None, bint invert):
    """As `places_among`, but says whether each value is there."""
    return _search(ordered, values, IS_ABSENT if invert else IS_PRESENT, BOOL)


def distances(TensorBase first not None, TensorBase second not None, double p):
    """Both hold rows of one length and dtype. Their leading axes broadcast."""
    cdef View points, given, others, result
    cdef View* views[3]
    read_view(first, &points)
    read_view(second, &given)
    cdef int last = given.rank - 1
    cdef Distances job = Distances(given.code, given.sizes[last], given.sizes[last - 1], p)
    cdef Temporaries held = Temporaries()
    make_contiguous(&points, job.code, held)
    swap_axes(&given, last - 1, last)
    copy_layout(&others, &given)
    others.sizes[last] = padded(job.count)
    held.keep(allocate(&others, True))
    others.sizes[last] = job.count
    copy_elements(&others, &given)
    points.rank, others.rank, others.sizes[last - 1] = points.rank - 1, last, 1
    copy_layout(&result, &points)
    broadcast_sizes(&result, &others)
    insert_axis(&result, result.rank, job.count, 0)
    cdef TensorBase measured = allocate(&result)
    result.rank -= 1
    expand_to(&points, &result)
    expand_to(&others, &result)
    views[0], views[1], views[2] = &result, &points, &others
    walk(distances_loop(job.code), &job, views, 3, 100 + 2 * job.count * (job.length + 4))
    return measured
