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
from ctensor._exchange.arrow_abi cimport ARROW_FLAG_NULLABLE, ArrowArray, ArrowSchema
from ctensor._exchange.arrow_types cimport BITS, FIXED_LIST, LIST, NUMBERS, ArrowType, open_capsule, read_type
from ctensor._exchange.buffers cimport bytes_at
from ctensor._kernels.copying.bits cimport pack_bits
from ctensor._kernels.copying.ranges cimport first_misfit
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport BOOL, INT64, NO_CODE, is_float, is_integer, traits_of
from ctensor._runtime.layout cimport View, numel, shape_of
from ctensor._runtime.storage cimport Storage, allocate_storage
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view, view_of

from ctensor._runtime.errors import ShapeError


cdef extern from "Python.h":
    bint Py_IsInitialized() nogil

cdef struct SchemaBlock:
    char format[16]
    ArrowSchema* children[1]
    ArrowSchema child

cdef struct ArrayBlock:
    PyObject* storage
    const void* buffers[2]
    ArrowArray* children[1]
    ArrowArray child


cdef void* _zeroed(size_t nbytes) except NULL:
    cdef void* block = calloc(1, nbytes)
    if block == NULL:
        raise MemoryError("cannot allocate an Arrow struct")
    return block


cdef void _release_schema(ArrowSchema* schema) noexcept nogil:
    cdef SchemaBlock* block = <SchemaBlock*>schema.private_data
    if block.child.release != NULL:
        block.child.release(&block.child)
    schema.release = NULL
    free(block)


cdef void _release_array(ArrowArray* array) noexcept nogil:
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
    cdef ArrowSchema* schema = <ArrowSchema*>PyCapsule_GetPointer(capsule, "arrow_schema")
    if schema.release != NULL:
        schema.release(schema)
    free(schema)


cdef void _free_array(object capsule) noexcept:
    cdef ArrowArray* array = <ArrowArray*>PyCapsule_GetPointer(capsule, "arrow_array")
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


cdef bytes _format_of(ArrowType kind):
    if kind.layout == FIXED_LIST:
        return f"+w:{kind.size}".encode()
    if kind.layout == LIST:
        return b"+L" if kind.code == INT64 else b"+l"
    return traits_of(kind.code).arrow_format


cdef object _schema_capsule(list levels):
    capsule = _capsule(sizeof(ArrowSchema), "arrow_schema", _free_schema)
    cdef ArrowSchema* schema = <ArrowSchema*>PyCapsule_GetPointer(capsule, "arrow_schema")
    cdef SchemaBlock* block
    cdef ArrowType kind
    for depth, kind in enumerate(levels):
        format = _format_of(kind)
        block = <SchemaBlock*>_zeroed(sizeof(SchemaBlock))
        strcpy(block.format, format)
        block.children[0] = &block.child
        schema.format, schema.name, schema.flags = block.format, b"", kind.flags
        if depth:
            schema.name = b"item"
        schema.n_children, schema.children = depth + 1 < len(levels), block.children
        schema.release, schema.private_data = _release_schema, block
        schema = &block.child
    return capsule


cdef ArrowArray* _fill_array(
    ArrowArray* array, int64_t length, bint is_list, Storage storage, const char* data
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


cdef list _own_types(list sizes, int code):
    """The type of each level. Arrow's are nullable by default, and so are those that users spell."""
    cdef ArrowType kind
    cdef list levels = [ArrowType.__new__(ArrowType) for _ in range(len(sizes) + 1)]
    for kind, size in zip(levels, sizes):
        kind.flags = ARROW_FLAG_NULLABLE
        kind.layout, kind.code, kind.size = (LIST, INT64, 0) if size is None else (FIXED_LIST, NO_CODE, size)
    kind = levels[-1]
    kind.layout, kind.code, kind.flags = BITS if code == BOOL else NUMBERS, code, ARROW_FLAG_NULLABLE
    return levels


cdef list _requested_types(list sizes, object requested_schema):
    """None if the request is for no other form of these lists; then the consumer must cast."""
    cdef ArrowType kind
    cdef list levels = []
    cdef const ArrowSchema* schema = <ArrowSchema*>open_capsule(requested_schema, "arrow_schema")
    try:
        kind = read_type(schema)
    except TypeError:
        return None
    for size in sizes:
        if kind.layout != LIST and (kind.layout != FIXED_LIST or kind.size != size):
            return None
        levels.append(kind)
        kind = kind.children[0]
    return [*levels, kind] if kind.layout == BITS or (kind.layout == NUMBERS and kind.code != BOOL) else None


cdef TensorBase _safely_as(TensorBase tensor, int code):
    """A contiguous tensor. As in Arrow's own casts, no integer may wrap or lose a fraction."""
    cdef View view
    tensor = contiguous_as(tensor, tensor.code)
    read_view(tensor, &view)
    cdef TensorBase cast = contiguous_as(tensor, code)
    if first_misfit(code, view.data, view.code, numel(&view)) < numel(&view) or (
        is_integer(code) and is_float(view.code) and (cast != tensor).any()
    ):
        raise ValueError(f"the requested Arrow type has {name_of(code)}, which does not hold these values")
    return cast


cdef TensorBase _even_offsets(int64_t rows, int64_t size):
    cdef View view
    cdef int64_t row
    view.rank, view.code, view.sizes[0] = 1, INT64, rows + 1
    cdef TensorBase offsets = allocate(&view)
    cdef int64_t[::1] starts = offsets
    for row in range(rows + 1):
        starts[row] = row * size
    return offsets


def export_tensor(TensorBase values not None, tuple offsets=None, requested_schema=None):
    """The two capsules: a fixed-size list for each axis after the first, unless asked otherwise.

    With the `offsets` of each uneven axis, which the caller has checked, those items are the content of
    large lists.
    """
    cdef View view
    cdef ArrowType kind
    cdef TensorBase starts
    read_view(values, &view)
    if view.rank == 0:
        raise ShapeError("an Arrow array has rows, but the tensor has rank 0")
    if max(shape_of(&view)[1:], default=0) > INT32_MAX:
        raise ShapeError(f"Arrow's fixed-size lists end at {INT32_MAX} items; the shape is {shape_of(&view)}")
    cdef list sizes = [None] * len(offsets or ()) + list(shape_of(&view)[1:])
    cdef list levels = None if requested_schema is None else _requested_types(sizes, requested_schema)
    levels = levels or _own_types(sizes, view.code)
    cdef int code = (<ArrowType>levels[-1]).code
    if traits_of(code).arrow_format == NULL:
        raise TypeError(f"Arrow has no {name_of(code)}; use to(ctensor.float32) first")
    values = _safely_as(view_of(values, &view), code)
    capsule = _capsule(sizeof(ArrowArray), "arrow_array", _free_array)
    cdef ArrowArray* array = <ArrowArray*>PyCapsule_GetPointer(capsule, "arrow_array")
    cdef int64_t length = len(offsets[0]) - 1 if offsets else view.sizes[0]
    for depth, (kind, size) in enumerate(zip(levels, sizes)):
        if kind.layout == FIXED_LIST:
            array = _fill_array(array, length, True, None, NULL)
        else:
            starts = _safely_as(offsets[depth] if size is None else _even_offsets(length, size), kind.code)
            array = _fill_array(array, length, True, starts.storage, starts.data)
        length = offsets[depth][-1].item() if size is None else length * size
    cdef Storage storage = allocate_storage(length // 8 + 1, True) if code == BOOL else values.storage
    if code == BOOL:
        pack_bits(bytes_at(values.data, length), bytes_at(storage.data, storage.nbytes))
    _fill_array(array, length, False, storage, storage.data if code == BOOL else values.data)
    return _schema_capsule(levels), capsule
