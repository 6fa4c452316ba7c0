"""Tensors as Arrow arrays, through the PyCapsule interface.

Each struct owns one block with what it points to, its child included, so a consumer may move any of them.
"""

from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.stdint cimport INT32_MAX, int64_t
from libc.stdlib cimport calloc, free
from libc.string cimport strcpy

from ctensor._engine.copying cimport contiguous_as
from ctensor._exchange.arrow_abi cimport Array, Schema, format_letter
from ctensor._runtime.elements cimport BFLOAT16, BOOL, INT64
from ctensor._runtime.layout cimport View, numel, shape_of
from ctensor._runtime.storage cimport Storage, allocate_storage
from ctensor._runtime.tensor cimport TensorBase, read_view

from ctensor._runtime.errors import ShapeError


cdef extern from "Python.h":
    bint Py_IsInitialized() nogil

cdef enum:
    NULLABLE = 2  # Arrow's default, without which the types would differ from those that users spell

cdef struct SchemaBlock:
    char format[16]
    Schema* children[1]
    Schema child

cdef struct ArrayBlock:
    PyObject* storage
    const void* buffers[2]
    Array* children[1]
    Array child


cdef void* _zeroed(size_t nbytes) except NULL:
    cdef void* block = calloc(1, nbytes)
    if block == NULL:
        raise MemoryError("cannot allocate an Arrow struct")
    return block


cdef void _release_schema(Schema* schema) noexcept nogil:
    cdef SchemaBlock* block = <SchemaBlock*>schema.private_data
    if block.child.release != NULL:
        block.child.release(&block.child)
    schema.release = NULL
    free(block)


cdef void _release_array(Array* array) noexcept nogil:
    cdef ArrayBlock* block = <ArrayBlock*>array.private_data
    if block.child.release != NULL:
        block.child.release(&block.child)
    if block.storage != NULL and Py_IsInitialized():  # a consumer may outlive the interpreter
        _let_go(block.storage)
    array.release = NULL
    free(block)


cdef void _let_go(PyObject* storage) noexcept with gil:
    Py_XDECREF(storage)


cdef void _free_schema(object capsule) noexcept:
    cdef Schema* schema = <Schema*>PyCapsule_GetPointer(capsule, "arrow_schema")
    if schema.release != NULL:
        schema.release(schema)
    free(schema)


cdef void _free_array(object capsule) noexcept:
    cdef Array* array = <Array*>PyCapsule_GetPointer(capsule, "arrow_array")
    if array.release != NULL:
        array.release(array)
    free(array)


cdef object _capsule(size_t nbytes, const char* name, void (*destructor)(object) noexcept):
    cdef void* zeroed = _zeroed(nbytes)
    try:
        return PyCapsule_New(zeroed, name, destructor)
    except MemoryError:
        free(zeroed)
        raise


cdef object _schema_capsule(list formats):
    capsule = _capsule(sizeof(Schema), "arrow_schema", _free_schema)
    cdef Schema* schema = <Schema*>PyCapsule_GetPointer(capsule, "arrow_schema")
    cdef SchemaBlock* block
    cdef bytes format
    for depth, format in enumerate(formats):
        block = <SchemaBlock*>_zeroed(sizeof(SchemaBlock))
        strcpy(block.format, format)
        block.children[0] = &block.child
        schema.format, schema.name, schema.flags = block.format, b"", NULLABLE
        if depth:
            schema.name = b"item"
        schema.n_children, schema.children = depth + 1 < len(formats), block.children
        schema.release, schema.private_data = _release_schema, block
        schema = &block.child
    return capsule


cdef Array* _fill_array(
    Array* array, int64_t length, bint is_list, Storage storage, const char* data
) except NULL:
    """Only a list of fixed size has no storage. Returns the child to fill next."""
    cdef ArrayBlock* block = <ArrayBlock*>_zeroed(sizeof(ArrayBlock))
    if storage is not None:
        Py_INCREF(storage)
        block.storage, block.buffers[1] = <PyObject*>storage, data
    block.children[0] = &block.child
    array.length, array.n_buffers, array.buffers = length, 1 if storage is None else 2, block.buffers
    array.n_children, array.children = is_list, block.children
    array.release, array.private_data = _release_array, block
    return &block.child


cdef Storage _as_bits(const char* bools, int64_t count):
    cdef Storage bits = allocate_storage(count // 8 + 1, True)
    cdef int64_t position
    for position in range(count):
        bits.data[position >> 3] |= (bools[position] != 0) << (position & 7)
    return bits


def export_tensor(TensorBase values not None, TensorBase offsets=None):
    """The schema and array capsules: a fixed-size list for each axis after the first.

    With `offsets`, which the caller has checked, those items are the content of large lists.
    """
    cdef View view, fences
    cdef int axis
    if values.code == BFLOAT16:
        raise TypeError("Arrow has no bfloat16; use to(ctensor.float32) first")
    values = contiguous_as(values, values.code)
    read_view(values, &view)
    cdef Storage storage = values.storage
    if view.rank == 0:
        raise ShapeError("an Arrow array has rows, but the tensor has rank 0")
    if max(shape_of(&view)[1:], default=0) > INT32_MAX:
        raise ShapeError(f"Arrow's fixed-size lists end at {INT32_MAX} items; the shape is {shape_of(&view)}")
    if view.code == BOOL:
        storage = _as_bits(view.data, numel(&view))
        view.data = storage.data
    capsule = _capsule(sizeof(Array), "arrow_array", _free_array)
    cdef Array* array = <Array*>PyCapsule_GetPointer(capsule, "arrow_array")
    cdef int64_t length = view.sizes[0]
    cdef list formats = []
    if offsets is not None:
        offsets = contiguous_as(offsets, INT64)
        read_view(offsets, &fences)
        array = _fill_array(array, numel(&fences) - 1, True, offsets.storage, fences.data)
        formats.append(b"+L")
    for axis in range(1, view.rank):
        array = _fill_array(array, length, True, None, NULL)
        formats.append(f"+w:{view.sizes[axis]}".encode())
        length *= view.sizes[axis]
    _fill_array(array, length, False, storage, view.data)
    formats.append(chr(format_letter(view.code)).encode())
    return _schema_capsule(formats), capsule
