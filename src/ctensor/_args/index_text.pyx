"""Index strings: Python's index syntax without the brackets, and DJL's spellings. Parsed, never evaluated."""

from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport PyObject

from ctensor._runtime.sharing cimport FREE_THREADED, make_immortal

from ctensor._runtime.wording import type_of


cdef extern from "Python.h":
    PyObject* PyThreadState_GetDict()

cdef enum:
    LONGEST_TEXT = 4096
    MOST_CACHED = 1024

cdef dict WORDS = {"None": None, "null": None, "...": Ellipsis, "*": slice(None)}
cdef object SLOT = object()  # stands for the next argument

# By text: its items, with SLOT where `{}` was and a list for a slice that holds one; and each slot's column.
cdef dict shared_cache = {}
make_immortal(SLOT)


cdef inline dict _cache():
    """Without the GIL each thread has its own, or all would count references on the same items."""
    cdef PyObject* of_thread = PyThreadState_GetDict() if FREE_THREADED else NULL
    if of_thread == NULL:
        return shared_cache
    return (<dict>of_thread).get(SLOT) or (<dict>of_thread).setdefault(SLOT, {})


cdef object _error(str text, Py_ssize_t position, str cause):
    return ValueError(f"column {position + 1} of index {text!r}: {cause}")


cdef object _read_number(str text, Py_ssize_t start, str field, list columns):
    cdef str word = field.strip()
    start += len(field) - len(field.lstrip())
    if word == "{}":
        columns.append(start)
        return SLOT
    cdef str digits = word[1:].lstrip() if word[:1] in ("-", "+") else word
    if digits.isascii() and digits.replace("_", "").isdigit() and "" not in digits.split("_"):
        return -int(digits) if word[0] == "-" else int(digits)
    raise _error(
        text, start, f"expected an integer or {{}}, but found {word!r}" if word else "an item is missing"
    )


cdef object _read_slice(str text, Py_ssize_t start, list fields, list columns):
    cdef list bounds = []
    cdef str field
    for field in fields:
        if len(bounds) == 3:
            raise _error(text, start - 1, "a slice has at most two colons")
        bounds.append(None if field.strip() in ("", "None") else _read_number(text, start, field, columns))
        if len(bounds) == 3 and bounds[2] == 0:
            raise _error(text, start, "the step of a slice cannot be zero")
        start += len(field) + 1
    return bounds if SLOT in bounds else slice(*bounds)


cdef tuple _parse(str text, dict parsed):
    cdef list items = [], columns = []
    cdef Py_ssize_t start = 0
    cdef str field, word
    if len(text) > LONGEST_TEXT:
        raise ValueError(
            f"an index string has at most {<int>LONGEST_TEXT} characters, and this has {len(text)}"
        )
    # DJL lets any number of commas trail.
    cdef str body = text.rstrip(", \t\r\n")
    for field in body.split(",") if body else ():
        word = field.strip()
        if word == "..." and Ellipsis in items:
            raise _error(text, start + field.index("."), "an index can have only one ellipsis")
        if word in WORDS:
            items.append(WORDS[word])
        elif word == "True" or word == "False":
            items.append(word == "True")
        elif ":" in field:
            items.append(_read_slice(text, start, field.split(":"), columns))
        else:
            items.append(_read_number(text, start, field, columns))
        start += len(field) + 1
    if len(parsed) >= MOST_CACHED:
        parsed.clear()
    result = parsed[text] = (tuple(items), tuple(columns))
    return result


cdef object _bound(str text, Py_ssize_t column, object argument):
    if not PyIndex_Check(argument):
        raise TypeError(
            f"column {column + 1} of index {text!r}: a slice takes integers, not " + type_of(argument)
        )
    return PyNumber_Index(argument)


def parse_index(str text not None, /, *args):
    """The index tuple that a string such as ":, 1:{}" stands for; each `{}` takes the next argument."""
    cdef tuple items, columns
    cdef list filled, bounds
    cdef Py_ssize_t used = 0, i
    cdef dict parsed = _cache()
    items, columns = (parsed.get(text) if len(text) <= LONGEST_TEXT else None) or _parse(text, parsed)
    if len(args) < len(columns):
        raise _error(text, columns[len(args)], f"no argument is left for this {{}}; {len(args)} were given")
    if len(args) > len(columns):
        raise _error(text, len(text), f"{len(args)} arguments were given for {len(columns)} {{}}")
    if not args:
        return items
    filled = []
    for item in items:
        if item is SLOT:
            item = args[used]
            used += 1
        elif type(item) is list:
            bounds = list(item)
            for i in range(len(bounds)):
                if bounds[i] is SLOT:
                    bounds[i] = _bound(text, columns[used], args[used])
                    used += 1
            item = slice(*bounds)
        filled.append(item)
    return tuple(filled)
