"""The adapter for Arrow arrays and streams, which come through the PyCapsule interface."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t

from ctensor._exchange.arrow_abi cimport ArrowArray, ArrowArrayStream, ArrowSchema
from ctensor._exchange.arrow_types cimport STRUCT, ArrowType, open_capsule, read_type, require
from ctensor._pack.arrow_reader cimport Request, no_rows, read_chunk
from ctensor._pack.columns cimport code_of_number, item_shape_error, table_code
from ctensor._pack.offsets cimport (
    Chunk, Lists, add_even_axis, join_even, join_padded, join_ragged, place_of, ragged_chunk,
)
from ctensor._pack.padding cimport Padding
from ctensor._pack.ragged cimport RaggedBase
from ctensor._runtime.dtypes cimport code_of
from ctensor._runtime.elements cimport NO_CODE


@cython.final
cdef class _Owner:
    """Holds structs that were moved out of their capsules, and releases them."""

    cdef ArrowSchema schema
    cdef ArrowArray array
    cdef ArrowArrayStream stream

    def __dealloc__(self):
        # A producer may wait for a thread that needs the GIL.
        with nogil:
            if self.schema.release != NULL:
                self.schema.release(&self.schema)
            if self.array.release != NULL:
                self.array.release(&self.array)
            if self.stream.release != NULL:
                self.stream.release(&self.stream)


cdef ArrowType _read_schema(const ArrowSchema* schema, Request* request, object null_value):
    """Settles the dtype, if the request leaves it open."""
    cdef ArrowType kind = read_type(schema), inner = kind
    if request.code == NO_CODE:
        while inner.children and inner.layout != STRUCT:
            inner = inner.children[0]
        request.code = table_code([(<ArrowType>column).code for column in inner.children or [inner]])
    if request.code == NO_CODE:
        request.code = code_of_number(null_value)
    return kind


cdef list _read_array(object data, Request* request, object null_value):
    cdef _Owner owner = _Owner()
    schema_capsule, array_capsule = data.__arrow_c_array__()
    kind = _read_schema(<ArrowSchema*>open_capsule(schema_capsule, "arrow_schema"), request, null_value)
    cdef ArrowArray* array = <ArrowArray*>open_capsule(array_capsule, "arrow_array")
    owner.array = array[0]
    array.release = NULL
    return [read_chunk(owner, &owner.array, kind, 0, request[0], null_value)]


cdef int _check_stream(ArrowArrayStream* stream, int status) except -1:
    if status == 0:
        return 0
    cdef const char* message = NULL
    if stream.get_last_error != NULL:
        message = stream.get_last_error(stream)
    cause = "" if message == NULL else ": " + message.decode("utf-8", "replace")
    raise OSError(status, f"the Arrow stream failed{cause}")


cdef list _read_stream(object data, Request* request, object null_value):
    cdef _Owner source = _Owner(), owner
    cdef list chunks = []
    cdef int64_t rows = 0
    cdef int status
    capsule = data.__arrow_c_stream__()
    cdef ArrowArrayStream* stream = <ArrowArrayStream*>open_capsule(capsule, "arrow_array_stream")
    source.stream = stream[0]
    stream.release, stream = NULL, &source.stream
    require(stream.release != NULL, "its stream was released")
    require(stream.get_schema != NULL and stream.get_next != NULL, "its stream cannot be read")
    with nogil:
        status = stream.get_schema(stream, &source.schema)
    _check_stream(stream, status)
    kind = _read_schema(&source.schema, request, null_value)
    while True:
        owner = _Owner()
        with nogil:
            status = stream.get_next(stream, &owner.array)
        _check_stream(stream, status)
        if owner.array.release == NULL:
            return chunks or [no_rows(kind, request.code)]
        if owner.array.length:
            chunks.append(read_chunk(owner, &owner.array, kind, rows, request[0], null_value))
            rows += owner.array.length
        PyErr_CheckSignals()


cdef list _chunks_of(object data, Request* request, object null_value):
    if isinstance(data, RaggedBase):  # which may hold bfloat16
        return [ragged_chunk(data)]
    if hasattr(data, "__arrow_c_array__"):
        return _read_array(data, request, null_value)
    return _read_stream(data, request, null_value)


cdef int _refuse_size(Chunk chunk, int axis, tuple item_shape) except -1:
    cdef const Lists* lists = &chunk.axes[axis]
    cdef int64_t node, length = lists.longest
    for node in range(lists.count):
        if lists.offsets != NULL:
            length = lists.offsets[node + 1] - lists.offsets[node]
        if length != item_shape[axis - 2]:
            raise item_shape_error(f"{place_of(chunk, axis, node)} has length {length}", item_shape)
    return 0


cdef list _with_items(list chunks, tuple item_shape):
    """Holds the axes after 1 to the shape. One that has no lists at all takes its size from it."""
    cdef Chunk chunk
    cdef int axis, rank = 0 if item_shape is None else 2 + len(item_shape)
    for chunk in chunks if rank else ():
        for axis in range(2, min(rank, chunk.rank)):
            if chunk.axes[axis].count == 0:
                chunk.axes[axis].longest = item_shape[axis - 2]
            elif chunk.axes[axis].offsets != NULL or chunk.axes[axis].longest != item_shape[axis - 2]:
                _refuse_size(chunk, axis, item_shape)
        if chunk.rank > rank and chunk.axes[rank].count:
            raise item_shape_error(f"{place_of(chunk, rank, 0)} is a sequence", item_shape)
        if chunk.rank < rank and chunk.item_count:
            raise item_shape_error(f"{place_of(chunk, chunk.rank, 0)} is a number", item_shape)
        chunk.rank = min(chunk.rank, rank)
        while chunk.rank < rank:
            add_even_axis(chunk, item_shape[chunk.rank - 2] if chunk.rank > 1 else 0)
    return chunks


def tensor(data, dtype, null_value):
    cdef Request request = Request(code_of(dtype, NO_CODE), False)
    chunks = _chunks_of(data, &request, null_value)
    return join_even(chunks, request.code, False)


def share(data, dtype=None, null_value=None):
    """Copies what it cannot share, since a stream may give its data only once."""
    cdef Request request = Request(code_of(dtype, NO_CODE), False)
    if isinstance(data, RaggedBase):
        return None
    chunks = _chunks_of(data, &request, null_value)
    return join_even(chunks, request.code, True)


def batch(data, dtype, Padding padding not None, null_value):
    cdef Request request = Request(code_of(dtype, NO_CODE), True)
    chunks = _chunks_of(data, &request, null_value)
    return join_padded(_with_items(chunks, padding.item_shape), request.code, padding)


def ragged(data, dtype, null_value, tuple item_shape=None):
    cdef Request request = Request(code_of(dtype, NO_CODE), True)
    chunks = _chunks_of(data, &request, null_value)
    return join_ragged(_with_items(chunks, item_shape), request.code)
