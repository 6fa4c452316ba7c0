"""The adapter for Arrow arrays and streams, which come through the PyCapsule interface.

All that the structs say is checked against each other. They do not give the sizes of their
buffers, so those are the producer's word.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid
from libc.stdint cimport int64_t, uint8_t, uintptr_t
from libc.string cimport memcpy

from ctensor._exchange.arrow_abi cimport Array, Schema, Stream, format_letter
from ctensor._exchange.buffers cimport borrow
from ctensor._pack.offsets cimport (
    Chunk, add_axis, add_even_axis, join_even, join_padded, join_ragged, new_chunk, place_of, ragged_chunk,
)
from ctensor._pack.padding cimport Padding
from ctensor._runtime.dtypes cimport code_of
from ctensor._runtime.elements cimport BOOL, CODE_COUNT, FLOAT32, MAX_DIMS, NO_CODE, itemsize
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase, allocate

from ctensor._pack.ragged import Ragged
from ctensor._runtime.errors import ShapeError

cdef int64_t MOST_ITEMS = <int64_t>1 << 59  # so that no position, counted in bytes, overflows

# A column's type. Index 0 describes its rows, which are axis 1.
cdef struct Layout:
    int list_depth
    int offset_sizes[MAX_DIMS]  # in bytes; 0 for a list of fixed size
    int64_t fixed_sizes[MAX_DIMS]
    int code  # NO_CODE for the type that holds only nulls


@cython.final
cdef class _Owner:
    """Holds structs that were moved out of their capsules, and releases them."""

    cdef Schema schema
    cdef Array array
    cdef Stream stream

    def __dealloc__(self):
        # A producer may wait for a thread that needs the GIL.
        with nogil:
            if self.schema.release != NULL:
                self.schema.release(&self.schema)
            if self.array.release != NULL:
                self.array.release(&self.array)
            if self.stream.release != NULL:
                self.stream.release(&self.stream)


cdef int _require(bint condition, str fault) except -1:
    if not condition:
        raise ValueError(f"the Arrow data is malformed: {fault}")
    return 0


cdef void* _open(object capsule, const char* name) except NULL:
    if not PyCapsule_IsValid(capsule, name):
        raise TypeError(f"the Arrow data gave a {type(capsule).__name__}, not an {name.decode()} capsule")
    return PyCapsule_GetPointer(capsule, name)


cdef int _element_code(str format) except -1:
    cdef int code
    for code in range(CODE_COUNT):
        if format == chr(format_letter(code)):
            return code
    if format == "n":
        return NO_CODE
    if format == "+s":
        raise TypeError("a tensor cannot hold an Arrow table or struct; pass one of its columns")
    raise TypeError(
        f"a tensor cannot hold Arrow data of format {format!r}; cast it to numbers, or to lists, "
        "large lists or fixed-size lists of them"
    )


cdef int _read_layout(const Schema* schema, Layout* layout) except -1:
    cdef int depth
    _require(schema.release != NULL, "its schema was released")
    for depth in range(MAX_DIMS):
        _require(schema != NULL and schema.format != NULL, "a type has no format")
        if schema.dictionary != NULL:
            raise TypeError("a tensor cannot hold dictionary-encoded Arrow data; decode it first")
        format = schema.format.decode("ascii", "replace")
        layout.offset_sizes[depth] = 4 if format == "+l" else 8 if format == "+L" else 0
        if format.startswith("+w:"):
            _require(format[3:].isdigit() and len(format) < 14, f"{format!r} names no list size")
            layout.fixed_sizes[depth] = int(format[3:])
        elif layout.offset_sizes[depth] == 0:
            layout.list_depth, layout.code = depth, _element_code(format)
            return 0
        _require(schema.n_children == 1 and schema.children != NULL, "a list type must have one child")
        schema = schema.children[0]
    raise ShapeError(f"data is nested more than {<int>MAX_DIMS} deep, the most axes a tensor has")


cdef inline bint _bit(const void* bits, int64_t position) noexcept nogil:
    return (<const uint8_t*>bits)[position >> 3] >> (position & 7) & 1


cdef int _refuse_null(Chunk chunk, int64_t position) except -1:
    raise TypeError(f"{place_of(chunk, chunk.rank, position)} is null; fill or drop the nulls first")


cdef int64_t _enter(Chunk chunk, const Array* array, int64_t first, int buffers, int children) except -1:
    """Check an array with the chunk's items from `first` on. Returns where they start in its buffers."""
    cdef int64_t position = 0, count = chunk.item_count
    _require(0 <= array.offset <= MOST_ITEMS, "an array's offset is negative or too large")
    _require(count <= array.length - first, "an array is shorter than its lists need")
    _require(array.n_buffers == buffers and array.buffers != NULL, "an array has the wrong buffers")
    _require(array.n_children == children, "an array has the wrong children")
    _require(buffers == 1 or count == 0 or array.buffers[1] != NULL, "an array lacks its data")
    first += array.offset
    if array.null_count == 0 or array.buffers[0] == NULL:
        _require(array.null_count <= 0 or count == 0, "an array has nulls, but no bitmap of them")
        return first
    while position < count:
        if (<const uint8_t*>array.buffers[0])[(first + position) >> 3] == 0xFF:
            position += 8 - ((first + position) & 7)
        elif _bit(array.buffers[0], first + position):
            position += 1
        else:
            _refuse_null(chunk, position)
    return first


cdef int _check_length(const Array* array) except -1:
    _require(array != NULL, "a list array lacks its child")
    return _require(0 <= array.length <= MOST_ITEMS, "an array's length is negative or too large")


cdef TensorBase _no_elements(const Layout* layout):
    cdef View view
    view.rank, view.sizes[0], view.code = 1, 0, FLOAT32 if layout.code == NO_CODE else layout.code
    return allocate(&view)


cdef TensorBase _elements(_Owner owner, const void* buffer, int code, int64_t first, int64_t count):
    cdef View view
    cdef int64_t position
    cdef char* start = <char*>buffer + (0 if code == BOOL else first * itemsize(code))
    view.data, view.code, view.rank, view.sizes[0], view.strides[0] = start, code, 1, count, 1
    if code != BOOL and <uintptr_t>start % itemsize(code) == 0:
        return borrow(&view, True, owner)
    cdef TensorBase copy = allocate(&view)
    if code == BOOL:
        for position in range(count):
            view.data[position] = _bit(buffer, first + position)
    else:
        memcpy(view.data, start, count * itemsize(code))
    return copy


cdef Chunk _read_chunk(_Owner owner, const Layout* layout, int64_t first_row):
    cdef const Array* array = &owner.array
    cdef int64_t first = 0, size
    cdef int depth, offset_size
    cdef const char* offsets
    _require(array.release != NULL, "its array was released")
    _check_length(array)
    _require(first_row <= MOST_ITEMS, "its stream has too many rows")
    cdef Chunk chunk = new_chunk(first_row, array.length)
    for depth in range(layout.list_depth):
        offset_size = layout.offset_sizes[depth]
        first = _enter(chunk, array, first, 2 if offset_size else 1, 1)
        _check_length(NULL if array.children == NULL else array.children[0])
        if offset_size:
            offsets = <const char*>array.buffers[1] + first * offset_size
            first = add_axis(chunk, offsets, offset_size, array.children[0].length)
        else:
            size = layout.fixed_sizes[depth]
            _require(size == 0 or first <= MOST_ITEMS // size, "an array is shorter than its lists need")
            add_even_axis(chunk, size)
            first = first * size if chunk.item_count else 0
        array = array.children[0]
    if chunk.item_count == 0:
        chunk.elements = _no_elements(layout)
    elif layout.code == NO_CODE:
        _refuse_null(chunk, 0)
    else:
        first = _enter(chunk, array, first, 2, 0)
        chunk.elements = _elements(owner, array.buffers[1], layout.code, first, chunk.item_count)
    return chunk


cdef Chunk _no_rows(const Layout* layout):
    cdef Chunk chunk = new_chunk(0, 0)
    cdef int depth
    for depth in range(layout.list_depth):
        add_even_axis(chunk, 0 if layout.offset_sizes[depth] else layout.fixed_sizes[depth])
    chunk.elements = _no_elements(layout)
    return chunk


cdef Chunk _read_array(object data):
    cdef Layout layout
    cdef _Owner owner = _Owner()
    schema_capsule, array_capsule = data.__arrow_c_array__()
    _read_layout(<Schema*>_open(schema_capsule, "arrow_schema"), &layout)
    cdef Array* array = <Array*>_open(array_capsule, "arrow_array")
    owner.array = array[0]
    array.release = NULL
    return _read_chunk(owner, &layout, 0)


cdef int _check_stream(Stream* stream, int status) except -1:
    if status == 0:
        return 0
    cdef const char* message = NULL
    if stream.get_last_error != NULL:
        message = stream.get_last_error(stream)
    cause = "" if message == NULL else ": " + message.decode("utf-8", "replace")
    raise OSError(status, f"the Arrow stream failed{cause}")


cdef list _read_stream(object data):
    cdef Layout layout
    cdef _Owner source = _Owner(), owner
    cdef list chunks = []
    cdef int64_t rows = 0
    cdef int status
    capsule = data.__arrow_c_stream__()
    cdef Stream* stream = <Stream*>_open(capsule, "arrow_array_stream")
    source.stream = stream[0]
    stream.release, stream = NULL, &source.stream
    _require(stream.release != NULL, "its stream was released")
    _require(stream.get_schema != NULL and stream.get_next != NULL, "its stream cannot be read")
    with nogil:
        status = stream.get_schema(stream, &source.schema)
    _check_stream(stream, status)
    _read_layout(&source.schema, &layout)
    while True:
        owner = _Owner()
        with nogil:
            status = stream.get_next(stream, &owner.array)
        _check_stream(stream, status)
        if owner.array.release == NULL:
            return chunks or [_no_rows(&layout)]
        if owner.array.length:
            chunks.append(_read_chunk(owner, &layout, rows))
            rows += owner.array.length
        PyErr_CheckSignals()


cdef list _chunks_of(object data):
    if isinstance(data, Ragged):  # which may hold bfloat16
        return [ragged_chunk(data.values, data.offsets)]
    return [_read_array(data)] if hasattr(data, "__arrow_c_array__") else _read_stream(data)


def tensor(data, dtype):
    return join_even(_chunks_of(data), code_of(dtype, NO_CODE), False)


def share(data):
    """Copies what it cannot share, since a stream may give its data only once."""
    return None if isinstance(data, Ragged) else join_even(_chunks_of(data), NO_CODE, True)


def batch(data, dtype, Padding padding not None):
    return join_padded(_chunks_of(data), code_of(dtype, NO_CODE), padding)


def ragged(data, dtype):
    return join_ragged(_chunks_of(data), code_of(dtype, NO_CODE))
