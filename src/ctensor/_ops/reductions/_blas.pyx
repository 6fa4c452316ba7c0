"""Matrix products of float32 and float64 by NumPy's BLAS.

The inner loop of `numpy.matmul` is called through NumPy's C API. That needs no arrays and no GIL, and
raises no floating-point warnings.

OpenBLAS has buffers for a fixed number of callers, and crashes when it runs out. So a product takes one of a
few seats first. A seat is never held by a thread that waits for the GIL.
"""

from cpython.object cimport PyObject
from cpython.pythread cimport (
    NOWAIT_LOCK, WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_release_lock,
    PyThread_type_lock,
)
from libc.stdint cimport int64_t, uint64_t

from ctensor._engine.iterator cimport walk, walk_in_order
from ctensor._runtime.elements cimport CODE_COUNT, Block, itemsize, traits_of
from ctensor._runtime.sharing cimport load_int, store_int


cdef extern from "ctensor/_runtime/system.h" nogil:
    """
    static ct_once ct_blas_fork_hook = CT_NEW_ONCE;
    """
    ctypedef void (*ct_action)() noexcept
    int FORK_HOOK "ct_blas_fork_hook"
    void ct_run_once(void* once, ct_action action)
    bint ct_at_fork(ct_action before, ct_action in_parent, ct_action in_child)
    uint64_t thread_number "PyThread_get_thread_ident"()

ctypedef void (*Loop)(char** data, Py_ssize_t* sizes, Py_ssize_t* steps, void* context) noexcept nogil

# The start of PyUFuncObject, after the object's header. It is the same in NumPy 1 and 2.
cdef struct UniversalFunction:
    int inputs
    int outputs
    int arguments
    int identity
    Loop* loops
    void** contexts

# Operands are in NumPy's order here: left, right, result.
cdef struct Call:
    Loop loop
    void* context
    Py_ssize_t sizes[4]  # matrices, rows, inner, columns
    Py_ssize_t steps[9]  # between the matrices of each operand, then along the two axes of each

cdef enum:
    THREADED_BY_BLAS = 1 << 18  # multiplications in one product
    SEAT_COUNT = 32  # NumPy's OpenBLAS has 128 buffers, of which its own threads take up to 64

cdef Call FOUND[CODE_COUNT]
cdef int IS_FOUND[CODE_COUNT]  # set last, for a thread that reads while another writes
# One more is for the calls of LAPACK, which pass through Python.
cdef PyThread_type_lock SEATS[SEAT_COUNT + 1]

for _seat in range(SEAT_COUNT + 1):
    SEATS[_seat] = PyThread_allocate_lock()
    if SEATS[_seat] == NULL:
        raise MemoryError


cdef PyThread_type_lock _take_seat() noexcept nogil:
    """Each thread starts its search at a seat of its own, so that threads seldom meet."""
    cdef uint64_t own = thread_number() * <uint64_t>0x9E3779B97F4A7C15 >> 32, i
    for i in range(own, own + SEAT_COUNT):
        if PyThread_acquire_lock(SEATS[i % SEAT_COUNT], NOWAIT_LOCK):
            return SEATS[i % SEAT_COUNT]
    PyThread_acquire_lock(SEATS[own % SEAT_COUNT], WAIT_LOCK)
    return SEATS[own % SEAT_COUNT]


cdef void _take_all_seats() noexcept nogil:
    cdef int i
    for i in range(SEAT_COUNT):
        PyThread_acquire_lock(SEATS[i], WAIT_LOCK)


cdef void _leave_all_seats() noexcept nogil:
    cdef int i
    for i in range(SEAT_COUNT):
        PyThread_release_lock(SEATS[i])


cdef void _clear_seats_in_child() noexcept nogil:
    _leave_all_seats()
    PyThread_acquire_lock(SEATS[SEAT_COUNT], NOWAIT_LOCK)
    PyThread_release_lock(SEATS[SEAT_COUNT])


cdef void _hook_fork() noexcept nogil:
    """A fork waits for the products under way. This hook runs before OpenBLAS's, which stops its threads."""
    ct_at_fork(_take_all_seats, _leave_all_seats, _clear_seats_in_child)


def call_lapack(function, *arguments):
    """Calls one of NumPy's functions that use BLAS, while no other thread does so through here."""
    ct_run_once(&FORK_HOOK, _hook_fork)
    with nogil:
        PyThread_acquire_lock(SEATS[SEAT_COUNT], WAIT_LOCK)
    try:
        return function(*arguments)
    finally:
        PyThread_release_lock(SEATS[SEAT_COUNT])


cdef int _find_loop(Call* call, int code) except -1:
    cdef int position
    cdef Call* found = &FOUND[code]
    cdef UniversalFunction* function
    if not load_int(&IS_FOUND[code]):
        from numpy import matmul
        ct_run_once(&FORK_HOOK, _hook_fork)
        position = matmul.types.index("{0}{0}->{0}".format(traits_of(code).buffer_format.decode()))
        function = <UniversalFunction*>(<char*><PyObject*>matmul + sizeof(PyObject))
        found.context = function.contexts[position] if function.contexts != NULL else NULL
        found.loop = function.loops[position]
        store_int(&IS_FOUND[code], True)
    call.loop, call.context = found.loop, found.context
    return 0


cdef bint suits_blas(View* matrices) noexcept:
    """Whether the last two axes are row-major or column-major. Sets the stride of one that has size 1."""
    cdef const int64_t* sizes = matrices.sizes + matrices.rank - 2
    cdef int64_t* strides = matrices.strides + matrices.rank - 2
    cdef int axis
    for axis in range(2):
        if sizes[axis] == 1:
            strides[axis] = sizes[1 - axis] if strides[1 - axis] == 1 else 1
    return (strides[1] == 1 and strides[0] >= sizes[1]) or (strides[0] == 1 and strides[1] >= sizes[0])


cdef void _multiply_matrices(const Block* block, void* context) noexcept nogil:
    cdef Call call = (<Call*>context)[0]
    cdef char* data[3]
    cdef int64_t row
    cdef int operand
    cdef PyThread_type_lock seat = _take_seat()
    call.sizes[0] = block.width
    for row in range(block.rows):
        for operand in range(3):
            data[(operand + 2) % 3] = block.data[operand] + row * block.row_step[operand]
            call.steps[(operand + 2) % 3] = block.step[operand]
        call.loop(data, call.sizes, call.steps, call.context)
    PyThread_release_lock(seat)


cdef int multiply_by_blas(View* result, View* left, View* right) except -1:
    """The three have one dtype and the same batch axes, and suit BLAS. Changes them."""
    cdef Call call
    cdef View* views[3]
    cdef int batch_rank = result.rank - 2, operand, axis
    _find_loop(&call, result.code)
    call.sizes[1], call.sizes[2] = left.sizes[batch_rank], left.sizes[batch_rank + 1]
    call.sizes[3] = right.sizes[batch_rank + 1]
    views[0], views[1], views[2] = result, left, right
    for operand in range(3):
        views[operand].rank = batch_rank
        for axis in range(2):
            call.steps[3 + (operand + 2) % 3 * 2 + axis] = (
                views[operand].strides[batch_rank + axis] * itemsize(result.code)
            )
    cdef double work = <double>call.sizes[1] * call.sizes[2] * call.sizes[3]
    if work <= <double>THREADED_BY_BLAS:
        walk(_multiply_matrices, &call, views, 3, 2000 + 2 * <int64_t>work)
    else:
        walk_in_order(_multiply_matrices, &call, views, 3, THREADED_BY_BLAS)
    return 0
