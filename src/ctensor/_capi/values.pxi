# Turns ct_value into Python objects and back. A part of table.pyx, since both use the slots of one library.

from ctensor._engine.vectors cimport new_vector


cdef enum:
    DEEPEST_VALUE = 2 * MAX_DIMS


cdef object decode(const c.ct_value* value, int depth):
    if value.kind == c.CT_VALUE_HANDLE:
        return object_of(value.handle)
    elif value.kind == c.CT_VALUE_INT:
        return value.integer
    elif value.kind == c.CT_VALUE_FLOAT:
        return value.real
    elif value.kind == c.CT_VALUE_NONE:
        return None
    elif value.kind == c.CT_VALUE_BOOL:
        return value.integer != 0
    elif value.kind == c.CT_VALUE_UINT:
        return <uint64_t>value.integer
    elif value.kind == c.CT_VALUE_ELLIPSIS:
        return Ellipsis
    elif value.kind == c.CT_VALUE_DTYPE and 0 <= value.integer < CODE_COUNT:
        return dtype_of(value.integer)
    return decode_items(value, depth + 1)


cdef object decode_items(const c.ct_value* value, int depth):
    cdef const c.ct_value* items = <const c.ct_value*>value.items
    cdef Py_ssize_t i, count = value.count
    if depth > DEEPEST_VALUE:
        raise ValueError(f"an argument is nested more than {<int>DEEPEST_VALUE} deep")
    if count == 0 or count > 0 and items != NULL:
        if value.kind == c.CT_VALUE_TEXT:
            return PyUnicode_DecodeUTF8(<const char*>value.items, count, NULL)
        elif value.kind == c.CT_VALUE_INTS:
            return decode_integers(<const int64_t*>value.items, count)
        elif value.kind == c.CT_VALUE_POSITIONS:
            return decode_positions(<const int64_t*>value.items, count)
        elif value.kind == c.CT_VALUE_LIST:
            return decode_all(items, count, depth)
        elif value.kind == c.CT_VALUE_SLICE and count == 3:
            return slice(decode(&items[0], depth), decode(&items[1], depth), decode(&items[2], depth))
        elif value.kind == c.CT_VALUE_MAP:
            return {decode(&items[2 * i], depth): decode(&items[2 * i + 1], depth) for i in range(count)}
    raise ValueError(f"a ct_value of kind {value.kind} and count {count} is malformed")


cdef inline void put_item(tuple items, Py_ssize_t position, object item) noexcept:
    Py_INCREF(item)
    PyTuple_SET_ITEM(items, position, item)


cdef tuple decode_integers(const int64_t* integers, Py_ssize_t count):
    cdef tuple decoded = PyTuple_New(count)
    cdef Py_ssize_t i
    for i in range(count):
        put_item(decoded, i, integers[i])
    return decoded


cdef TensorBase decode_positions(const int64_t* positions, Py_ssize_t count):
    cdef TensorBase decoded = new_vector(count, INT64)
    if count:
        memcpy(decoded.data, positions, count * sizeof(int64_t))
    return decoded


cdef tuple decode_all(const c.ct_value* values, Py_ssize_t count, int depth):
    cdef tuple decoded = PyTuple_New(count)
    cdef Py_ssize_t i
    for i in range(count):
        if values[i].kind == c.CT_VALUE_HANDLE:
            put_reference(decoded, i, reference_to(values[i].handle))
        else:
            put_item(decoded, i, decode(&values[i], depth))
    return decoded


cdef int encode(object result, c.ct_value* value, int depth) except -1:
    """On failure, no handle is left open."""
    cdef bytes text
    value.count = 0
    if result is None:
        value.kind, value.integer = c.CT_VALUE_NONE, 0
    elif isinstance(result, bool):
        value.kind, value.integer = c.CT_VALUE_BOOL, result is True
    elif isinstance(result, int):
        if result > INT64_MAX:
            value.kind, value.integer = c.CT_VALUE_UINT, <uint64_t>result
        else:
            value.kind, value.integer = c.CT_VALUE_INT, result
    elif isinstance(result, str):
        text = result.encode()
        value.kind, value.count = c.CT_VALUE_TEXT, item_count(text)
        value.items = memcpy(c.ct_scratch(value.count), <const char*>text, value.count)
    elif isinstance(result, (tuple, list)):
        value.kind, value.count = c.CT_VALUE_LIST, item_count(result)
        value.items = encode_all(tuple(result), depth + 1)
    elif isinstance(result, dict):
        value.kind, value.count = c.CT_VALUE_MAP, item_count(result)
        value.items = encode_all(tuple([part for pair in result.items() for part in pair]), depth + 1)
    elif type(result) is dtype:
        value.kind, value.integer = c.CT_VALUE_DTYPE, (<dtype>result)._code
    elif isinstance(result, float):
        value.kind, value.real = c.CT_VALUE_FLOAT, result
    else:
        value.kind, value.handle = c.CT_VALUE_HANDLE, handle_for(result)
    return 0


cdef int32_t item_count(object result) except -1:
    if len(result) > INT32_MAX:
        raise OverflowError(f"a result of {len(result)} items is too long for the C table")
    return len(result)


cdef c.ct_value* encode_all(tuple results, int depth) except NULL:
    if depth > DEEPEST_VALUE:
        raise ValueError(f"the result is nested more than {<int>DEEPEST_VALUE} deep")
    cdef c.ct_value* values = <c.ct_value*>c.ct_scratch(len(results) * sizeof(c.ct_value))
    cdef Py_ssize_t done = 0
    try:
        for result in results:
            encode(result, &values[done], depth)
            done += 1
    except BaseException:
        close_all(values, done)
        c.ct_slots_sweep()
        raise
    return values


cdef void close_all(const c.ct_value* values, Py_ssize_t count) noexcept:
    cdef const c.ct_value* value
    cdef Py_ssize_t i
    for i in range(count):
        value = &values[i]
        if value.kind == c.CT_VALUE_HANDLE:
            c.ct_slots_close(value.handle)
        elif value.kind == c.CT_VALUE_LIST:
            close_all(<const c.ct_value*>value.items, value.count)
        elif value.kind == c.CT_VALUE_MAP:
            close_all(<const c.ct_value*>value.items, 2 * <Py_ssize_t>value.count)
