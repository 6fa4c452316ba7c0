"""Reads an Arrow schema, and refuses the types that no tensor can hold."""

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid
from libc.stdint cimport int32_t
from libc.string cimport memcpy, strcmp

from ctensor._runtime.elements cimport (
    BOOL, CODE_COUNT, FLOAT64, INT8, INT32, INT64, MAX_DIMS, NO_CODE, traits_of,
)

from ctensor._runtime.errors import ShapeError

cdef dict LISTS = {
    "+l": (LIST, INT32), "+L": (LIST, INT64), "+vl": (LIST_VIEW, INT32), "+vL": (LIST_VIEW, INT64),
}
# By the first letter of the format.
cdef dict REFUSED = {
    "u": "strings", "U": "strings", "v": "strings or bytes", "z": "bytes", "Z": "bytes", "w": "bytes",
    "t": "dates or times",
}


@cython.final
cdef class ArrowType:
    pass


cdef int require(bint condition, str fault) except -1:
    if not condition:
        raise ValueError(f"the Arrow data is malformed: {fault}")
    return 0


cdef void* open_capsule(object capsule, const char* name) except NULL:
    if not PyCapsule_IsValid(capsule, name):
        raise TypeError(f"the Arrow data gave a {type(capsule).__name__}, not an {name.decode()} capsule")
    return PyCapsule_GetPointer(capsule, name)


cdef int32_t _next_count(const char** cursor) except -1:
    cdef int32_t count
    memcpy(&count, cursor[0], sizeof(count))
    cursor[0] += sizeof(count)
    require(count >= 0, "its metadata has a negative length")
    return count


cdef bytes _next_bytes(const char** cursor):
    cdef int32_t length = _next_count(cursor)
    cursor[0] += length
    return (cursor[0] - length)[:length]


cdef dict _read_metadata(const char* cursor):
    cdef dict metadata = {}
    for _ in range(0 if cursor == NULL else _next_count(&cursor)):
        key = _next_bytes(&cursor)
        metadata[key] = _next_bytes(&cursor)
    return metadata


cdef int _element_code(const char* format) except -1:
    cdef int code
    for code in range(CODE_COUNT):
        if traits_of(code).arrow_format != NULL and strcmp(format, traits_of(code).arrow_format) == 0:
            return code
    text = format.decode("ascii", "replace")
    raise TypeError(
        f"a tensor cannot hold Arrow {REFUSED.get(text[:1], 'data')} of format {text!r}; "
        "cast it to numbers, or to lists of them"
    )


cdef inline bint _holds_numbers(ArrowType kind) noexcept:
    return kind.layout in (NUMBERS, BITS, DECIMALS, NULLS)


cdef ArrowType _read_column(const ArrowSchema* schema, int depth):
    cdef ArrowType column
    try:
        column = _read_type(schema, depth)
        if not _holds_numbers(column):
            raise TypeError("it holds no plain numbers")
    except TypeError as error:
        name = "" if schema.name == NULL else schema.name.decode("utf-8", "replace")
        raise TypeError(
            f"the Arrow table or struct is no matrix, because of column {name!r} ({error}); "
            "select those of numbers, or pass one of its columns"
        ) from None
    return column


cdef int _read_tensor_parameters(ArrowType kind, bytes text) except -1:
    import json
    from math import prod
    parameters = json.loads(text or b"{}")
    require(isinstance(parameters, dict), "a tensor type has no parameters")
    cdef ArrowType data, shape
    if kind.layout == FIXED_LIST:
        sizes = parameters.get("shape")
        require(
            isinstance(sizes, list) and all([type(size) is int and size >= 0 for size in sizes])
            and prod(sizes) == kind.size, "a tensor's shape is not that of its list"
        )
        kind.shape, rank = sizes, len(sizes)
    else:
        data, shape = kind.children
        require(
            data.layout == LIST and _holds_numbers(data.children[0]) and shape.layout == FIXED_LIST
            and (<ArrowType>shape.children[0]).code == INT32 and _holds_numbers(shape.children[0])
            and 0 < shape.size < MAX_DIMS, "a tensor type lacks its data or its shape"
        )
        rank = shape.size
    order = parameters.get("permutation") or list(range(rank))
    require(sorted(order) == list(range(rank)), "a tensor's permutation is none")
    kind.permutation = None if order == sorted(order) else order
    return 0


cdef int _read_decimal_format(ArrowType kind, str format) except -1:
    import re
    parts = re.fullmatch(r"d:\d+,(-?\d\d?)(?:,(32|64|128|256))?", format)
    require(parts is not None, f"{format!r} names no decimal type")
    kind.layout, kind.code = DECIMALS, FLOAT64
    kind.scale, kind.size = int(parts[1]), int(parts[2] or 128) // 8
    return 0


cdef ArrowType _read_type(const ArrowSchema* schema, int depth):
    if depth == MAX_DIMS:
        raise ShapeError(f"data is nested more than {<int>MAX_DIMS} deep, the most axes a tensor has")
    require(schema != NULL and schema.format != NULL, "a type has no format")
    if schema.dictionary != NULL:
        raise TypeError("a tensor cannot hold dictionary-encoded Arrow data; decode it first")
    cdef ArrowType kind = ArrowType.__new__(ArrowType)
    cdef str format = schema.format.decode("ascii", "replace")
    cdef dict metadata = _read_metadata(schema.metadata)
    cdef int64_t children = 1, i
    extension = metadata.get(b"ARROW:extension:name")
    kind.code, kind.flags = NO_CODE, schema.flags
    if extension == b"arrow.opaque":
        raise TypeError("a tensor cannot hold an opaque Arrow type; pass its storage")
    if format in LISTS:
        kind.layout, kind.code = LISTS[format]
    elif format.startswith("+w:"):
        require(format[3:].isdigit() and len(format) < 14, f"{format!r} names no list size")
        kind.layout, kind.size = FIXED_LIST, int(format[3:])
        kind.shape = [kind.size]
    elif format == "+s" and extension == b"arrow.variable_shape_tensor":
        kind.layout, children = VARIABLE_TENSOR, 2
    elif format == "+s":
        kind.layout, children = STRUCT, max(schema.n_children, 0)
        kind.shape = [children]
    elif format.startswith("d:"):
        _read_decimal_format(kind, format)
        children = 0
    elif format == "n":
        kind.layout, children = NULLS, 0
    else:
        kind.code, children = _element_code(schema.format), 0
        kind.layout = BITS if kind.code == BOOL else NUMBERS
        if kind.code == INT8 and extension == b"arrow.bool8":
            kind.code = BOOL
    if children:
        require(schema.n_children == children and schema.children != NULL, "a type has the wrong children")
    kind.children = []
    for i in range(children):
        kind.children.append(
            _read_column(schema.children[i], depth + 1) if kind.layout == STRUCT
            else _read_type(schema.children[i], depth + 1)
        )
    cdef bint is_fixed_tensor = kind.layout == FIXED_LIST and extension == b"arrow.fixed_shape_tensor"
    if is_fixed_tensor or kind.layout == VARIABLE_TENSOR:
        _read_tensor_parameters(kind, metadata.get(b"ARROW:extension:metadata"))
    return kind


cdef ArrowType read_type(const ArrowSchema* schema):
    require(schema.release != NULL, "its schema was released")
    return _read_type(schema, 0)
