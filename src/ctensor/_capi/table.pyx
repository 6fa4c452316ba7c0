"""The Python side of the C table. entries.c has checked the pointers, and holds the GIL where needed."""

cimport cython
from cpython.exc cimport PyErr_SetInterrupt
from cpython.object cimport PyObject, PyTypeObject
from cpython.pycapsule cimport PyCapsule_New
from cpython.ref cimport Py_INCREF
from cpython.sequence cimport PySequence_Fast_ITEMS
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint64_t, uintptr_t
from libc.string cimport memcpy, strdup

cimport ctensor._capi.declarations as c
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.copying.ranges cimport convert_checked
from ctensor._pack.fill cimport Lengths
from ctensor._runtime.dtypes cimport common_code, dtype, dtype_of, name_of
from ctensor._runtime.elements cimport CODE_COUNT, FLOAT32, INT64, MAX_DIMS, NO_CODE, UINT8, itemsize
from ctensor._runtime.layout cimport View, checked_numel, is_contiguous, may_overlap, set_contiguous_strides
from ctensor._runtime.sharing cimport make_immortal
from ctensor._runtime.storage cimport (
    allocate_unguarded, borrow_storage, free_unguarded, live_bytes, tell_host_calls_by,
)
from ctensor._runtime.tensor cimport (
    TensorBase, allocate, read_view, read_view_without_gil, require_tensor, tensor_on,
)

import atexit
import sys

import ctensor
from ctensor._args.index_text import parse_index
from ctensor._capi import does_nothing, services
from ctensor._runtime.errors import RaggedError, ShapeError
from ctensor._runtime.threads import share_modules
from ctensor._runtime.wording import message_of, spellings

include "objects.pxi"
include "values.pxi"
include "batches.pxi"


cdef extern from "Python.h":
    object PyObject_Vectorcall(object function, PyObject** args, size_t positional, PyObject* keywords)

cdef enum:
    PATIENCE_AT_PYTHON_EXIT = 30  # seconds


class ClosedError(ValueError):
    """A handle was used after its release."""


# An error has the status of the first type that it is an instance of.
cdef dict ERROR_TYPES = {
    c.CT_RAGGED_ERROR: RaggedError,
    c.CT_SHAPE_ERROR: ShapeError,
    c.CT_CLOSED_ERROR: ClosedError,
    c.CT_INDEX_ERROR: IndexError,
    c.CT_TYPE_ERROR: TypeError,
    c.CT_VALUE_ERROR: ValueError,
    c.CT_MEMORY_ERROR: MemoryError,
    c.CT_OVERFLOW_ERROR: OverflowError,
    c.CT_ZERO_DIVISION_ERROR: ZeroDivisionError,
    c.CT_IO_ERROR: OSError,
    c.CT_RUNTIME_ERROR: RuntimeError,
}


cdef bytes as_c_string(str text):
    return text.replace("\0", "\\0").encode("utf-8", "backslashreplace")


cdef c.ct_status fail(object error) noexcept:
    if isinstance(error, KeyboardInterrupt):
        PyErr_SetInterrupt()  # raised again once the host has returned to Python
    try:
        message = message_of(error) or type(error).__name__
        for status, error_type in ERROR_TYPES.items():
            if isinstance(error, error_type):
                break
        else:
            status, message = c.CT_RUNTIME_ERROR, repr(error)
        python, java, csharp = map(as_c_string, spellings(message))
        c.ct_fail(status, python)
        c.ct_reword(c.CT_JAVA, java)
        c.ct_reword(c.CT_CSHARP, csharp)
        return status
    except MemoryError:
        return c.ct_fail(c.CT_MEMORY_ERROR, "there is no memory left")
    except BaseException:
        return c.ct_fail(c.CT_RUNTIME_ERROR, "an error occurred whose message cannot be read")


@cython.final
cdef class Function:
    cdef object target
    cdef tuple keywords

    def __init__(self, str name, str keywords):
        target = resolve(name)
        if not callable(target) and not hasattr(target, "__get__"):
            raise TypeError(f"ctensor.{name} is neither a function nor a property")
        self.target = target if callable(target) else target.__get__
        self.keywords = tuple([sys.intern(word.strip()) for word in keywords.split(",")]) if keywords else ()
        if len(set(self.keywords)) < len(self.keywords):
            raise ValueError(f"the keywords {keywords!r} name an argument twice")
        for lasting in (self, self.target, self.keywords):
            make_immortal(lasting)
        share_modules()

    cdef object call(self, tuple arguments):
        cdef Py_ssize_t positional = len(arguments) - len(self.keywords)
        if positional < 0:
            raise ValueError(f"there are {len(self.keywords)} keywords, but only {len(arguments)} arguments")
        cdef PyObject* keywords = <PyObject*>self.keywords if self.keywords else NULL
        return PyObject_Vectorcall(self.target, PySequence_Fast_ITEMS(arguments), positional, keywords)


cdef bint is_public(object holder, str name) except -1:
    """Of a module, what it exports. Of a class, also the methods behind Python's operators."""
    if isinstance(holder, type(ctensor)):
        return name in holder.__all__
    return isinstance(holder, type) and (name[:1] != "_" or name[:2] == name[-2:] == "__")


cdef object resolve(str name):
    found = services if name.startswith("host.") else ctensor
    for part in name.removeprefix("host.").split("."):
        if not is_public(found, part) or not hasattr(found, part):
            raise ValueError(f"ctensor has no public name {name}")
        found = getattr(found, part)
    return found


cdef dict functions = {}  # keeps alive what each ct_function points to


cdef c.ct_status lookup(const char* name, const char* keywords, c.ct_function* function) noexcept:
    try:
        key = name.decode(), keywords.decode()
        found = functions.get(key) or functions.setdefault(key, Function(*key))
        function[0] = <c.ct_function><void*>found
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef c.ct_status call(
    c.ct_function function, const c.ct_value* args, int32_t count, c.ct_value* result
) noexcept:
    try:
        answer = (<Function><void*>function).call(decode_all(args, count, 0))
        c.ct_scratch_clear()
        encode(answer, result, 0)
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef int read_shape(View* view, c.ct_dtype code, int32_t ndim, const int64_t* shape) except -1:
    cdef int axis
    if ndim > MAX_DIMS:
        raise ShapeError(f"a tensor has at most {<int>MAX_DIMS} axes, not {ndim}")
    view.code, view.rank = code, ndim
    for axis in range(ndim):
        view.sizes[axis] = shape[axis]
    return 0


cdef c.ct_status empty(
    c.ct_dtype code, int32_t ndim, const int64_t* shape, c.ct_handle* tensor, void** data
) noexcept:
    cdef View view
    try:
        read_shape(&view, code, ndim, shape)
        tensor[0] = c.ct_slots_open(allocate(&view))
        data[0] = view.data
        return c.CT_OK
    except BaseException as error:
        return fail(error)


@cython.final
cdef class HostMemory:
    cdef c.ct_release_memory release
    cdef void* context

    def __dealloc__(self):
        # At exit the host's runtime may be gone already.
        if self.release != NULL and not c.ct_gate_is_shut():
            self.release(self.context)


cdef c.ct_status wrap(
    void* data, c.ct_dtype code, int32_t ndim, const int64_t* shape, int32_t readonly,
    c.ct_release_memory release, void* context, c.ct_handle* tensor,
) noexcept:
    cdef View view
    cdef int64_t nbytes
    cdef HostMemory owner
    try:
        read_shape(&view, code, ndim, shape)
        nbytes = checked_numel(&view) * itemsize(code)
        if data == NULL and nbytes > 0:
            raise ValueError("cannot share memory at a null address")
        if <uintptr_t>data % itemsize(code) and nbytes > 0:
            raise ValueError(f"shared {name_of(code)} memory must be aligned to {itemsize(code)} bytes")
        set_contiguous_strides(&view)
        owner = HostMemory()
        view.data = <char*>data if nbytes > 0 else <char*>&owner.context  # any aligned address will do
        tensor[0] = c.ct_slots_open(tensor_on(borrow_storage(view.data, nbytes, readonly != 0, owner), &view))
        owner.release, owner.context = release, context
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef object read_index(const c.ct_value* items, int32_t count):
    if count and items[0].kind == c.CT_VALUE_TEXT:
        return parse_index(*decode_all(items, count, 0))
    return decode_all(items, count, 0)


cdef inline int require_indexable(object target) except -1:
    if not isinstance(target, (TensorBase, RaggedBase)):
        require_tensor(target, "the handle")
    return 0


cdef c.ct_status index(
    c.ct_handle tensor, const c.ct_value* items, int32_t count, c.ct_handle* result
) noexcept:
    try:
        target = object_of(tensor)
        require_indexable(target)
        result[0] = handle_for(target[read_index(items, count)])
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef c.ct_status assign(
    c.ct_handle tensor, const c.ct_value* items, int32_t count, const c.ct_value* value
) noexcept:
    try:
        target = object_of(tensor)
        require_indexable(target)
        target[read_index(items, count)] = decode(value, 0)
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef c.ct_status describe(PyObject* tensor, c.ct_info* info) noexcept nogil:
    cdef View view
    cdef int axis
    if not PyObject_TypeCheck(tensor, TENSOR_TYPE):
        return c.ct_fail(c.CT_TYPE_ERROR, c.CT_NO_TENSOR_MESSAGE)
    read_view_without_gil(<TensorBase>tensor, &view)
    info.readonly = (<TensorBase>tensor).storage.readonly
    info.data, info.dtype, info.ndim = view.data, view.code, view.rank
    info.contiguous = is_contiguous(&view)
    for axis in range(view.rank):
        info.shape[axis], info.strides[axis] = view.sizes[axis], view.strides[axis]
    return c.CT_OK


cdef bint describe_rows(PyObject* rows, c.ct_rows* info) noexcept nogil:
    cdef int axis
    if PyObject_TypeCheck(rows, RAGGED_TYPE):
        if (<RaggedBase>rows).fences is None or (<RaggedBase>rows).fences.inner is not None:
            return False
        info.layout = c.CT_END_TO_END
        info.count, info.bounds = (<RaggedBase>rows).fences.count, (<RaggedBase>rows).fences.data
        return describe(<PyObject*>(<RaggedBase>rows).joined, &info.values) == c.CT_OK
    if not PyObject_TypeCheck(rows, BATCH_TYPE) or (<Batch>rows).row_lengths_data == NULL:
        return False
    cdef const Lengths* real = &(<Batch>rows).real
    for axis in range(2, real.rank):
        if real.by_node[axis] != NULL or real.common[axis] != real.sizes[axis]:
            return False
    info.layout = c.CT_PADDED_LEFT if real.pads_left & 2 else c.CT_PADDED_RIGHT
    info.count, info.bounds = real.sizes[0], real.by_node[1]
    return describe(values_in(rows), &info.values) == c.CT_OK


cdef bint host_is_exiting = False


@cython.final
cdef class ExitGuard:
    """Shuts the gate just before Python finalises.

    Python drops its exit functions only after it has run them all. So threads may use the table until the
    last one has returned: JPype's, for one, waits for the JVM's threads.
    """

    cdef bint finalising

    def __call__(self):
        self.finalising = not host_is_exiting

    def __dealloc__(self):
        if self.finalising:
            with nogil:
                c.ct_shut_gate(PATIENCE_AT_PYTHON_EXIT)


cdef void prepare_exit() noexcept:
    global host_is_exiting
    if host_is_exiting:
        return
    host_is_exiting = True
    atexit._run_exitfuncs()
    host_is_exiting = False
    atexit.register(ExitGuard())
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except (AttributeError, OSError, ValueError):  # absent, broken or closed
            pass


cdef c.ct_core* core = &c.ct_the_core
core.lookup = lookup
core.call = call
core.empty = empty
core.wrap = wrap
core.prepare_exit = prepare_exit
core.open_batch = open_batch
core.finish_batch = finish_batch
core.pad = pad
core.values = values_of_batch
core.mask = mask
core.open_ragged = open_ragged
core.index = index
core.assign = assign
core.clothe = clothe
core.describe = describe
core.describe_rows = describe_rows
core.convert = convert
core.convert_checked = convert_checked
core.values_in = values_in
core.allocate = allocate_unguarded
core.free = free_unguarded
core.storage_bytes = storage_bytes
core.promote = common_code
core.live_bytes = live_bytes
tell_host_calls_by(c.ct_is_inside_gate)
cdef const c.ct_table* table = c.ct_make_table(strdup(ctensor.__version__.encode()), does_nothing)
capsule = PyCapsule_New(<void*>table, c.CT_CAPSULE_NAME, NULL)
atexit.register(ExitGuard())


def table_address():
    return <uintptr_t>table


def give(target):
    """A new handle, which keeps `target` alive until it is released."""
    c.ct_clean_up_at_death()
    return handle_for(target)


def peek(handle):
    return object_of(handle % 2**64)  # Java's handles are signed


def take(handle):
    """The object of a handle, which is released."""
    target = peek(handle)
    c.ct_clean_up_at_death()
    if c.ct_slots_close(handle % 2**64):
        c.ct_slots_sweep()
    return target


def error_for(status, message):
    """The Python error for a failure that a host reports."""
    return ERROR_TYPES.get(status, RuntimeError)(message)
