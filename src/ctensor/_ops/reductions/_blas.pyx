"""Matrix products of float32 and float64 by NumPy's BLAS.

The inner loop of `numpy.matmul` is called through NumPy's C API. That needs no arrays and no GIL, and
raises no floating-point warnings.
"""

from cpython.object cimport PyObject
from libc.stdint cimport int64_t

from ctensor._engine.iterator cimport walk, walk_in_order
from ctensor._runtime.elements cimport FLOAT32, Block, itemsize
from ctensor._runtime.sharing cimport load_int, store_int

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

cdef Call FOUND[2]
cdef int IS_FOUND[2]  # set last, for a thread that reads while another writes


cdef int _find_loop(Call* call, int code) except -1:
    cdef int which = code != FLOAT32, position
    cdef Call* found = &FOUND[which]
    cdef UniversalFunction* function
    if not load_int(&IS_FOUND[which]):
        from numpy import matmul
        position = matmul.types.index("ff->f" if code == FLOAT32 else "dd->d")
        function = <UniversalFunction*>(<char*><PyObject*>matmul + sizeof(PyObject))
        found.context = function.contexts[position] if function.contexts != NULL else NULL
        found.loop = function.loops[position]
        store_int(&IS_FOUND[which], True)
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
    call.sizes[0] = block.width
    for row in range(block.rows):
        for operand in range(3):
            data[(operand + 2) % 3] = block.data[operand] + row * block.row_step[operand]
            call.steps[(operand + 2) % 3] = block.step[operand]
        call.loop(data, call.sizes, call.steps, call.context)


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
