"""The cast that makes a tensor: unlike `to`, it refuses a value outside the range of an integer dtype."""

from ctensor._engine.copying cimport copy_elements
from ctensor._engine.scalars cimport python_number
from ctensor._engine.tiling cimport map_elements
from ctensor._kernels.copying.ranges cimport can_misfit, convert_checked, first_misfit
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport itemsize
from ctensor._runtime.layout cimport numel
from ctensor._runtime.sharing cimport store_int

cdef struct Cast:
    int codes[2]  # of the target and the source
    int failed


cdef void _cast(char** data, int64_t count, void* context) noexcept nogil:
    cdef Cast* cast = <Cast*>context
    if convert_checked(data[0], cast.codes[0], data[1], cast.codes[1], count) < count:
        store_int(&cast.failed, True)


cdef const char* _element_at(const View* view, int64_t position) noexcept nogil:
    cdef const char* element = view.data
    cdef int axis
    for axis in range(view.rank - 1, -1, -1):
        element += position % view.sizes[axis] * view.strides[axis] * itemsize(view.code)
        position //= view.sizes[axis]
    return element


cdef int64_t _find_misfit(const View* source, int code) noexcept nogil:
    cdef int64_t start = 0, fitting, run = 1
    if source.rank and source.strides[source.rank - 1] == 1:
        run = source.sizes[source.rank - 1]
    while start < numel(source):
        fitting = first_misfit(code, _element_at(source, start), source.code, run)
        if fitting < run:
            return start + fitting
        start += run
    return 0  # another thread has changed the misfit


cdef int64_t copy_checked(View* target, View* source) noexcept:
    """As `copy_elements`. Returns the row-major position of the first value that does not fit, or -1."""
    cdef View* views[2]
    cdef Cast cast
    if not can_misfit(target.code, source.code):
        copy_elements(target, source)
        return -1
    views[0], views[1] = target, source
    cast.codes[0], cast.codes[1], cast.failed = target.code, source.code, False
    map_elements(_cast, &cast, views, cast.codes, 2, 0)
    return _find_misfit(source, target.code) if cast.failed else -1


cdef object misfit_error(str place, const View* source, int64_t position, int code):
    value = python_number(_element_at(source, position), source.code)
    return OverflowError(f"{place} is {value}, which does not fit {name_of(code)}")


cdef str indices_of(const View* view, int64_t position):
    """A row-major position as "[1][2]"."""
    cdef str indices = ""
    cdef int axis
    for axis in range(view.rank - 1, -1, -1):
        indices = f"[{position % view.sizes[axis]}]{indices}"
        position //= view.sizes[axis]
    return indices
