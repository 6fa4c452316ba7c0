"""The table of sources: which classes each row claims, and how it reads them. docs/sources.md mirrors it.

The first row that claims a class decides. A library is known by its names, so none is imported for another's
data. Libraries come before interfaces, since a class may have an interface that means something else.
"""

cimport cython
from cpython.object cimport PyTypeObject

from ctensor._exchange.foreign cimport as_ndarray
from ctensor._pack.batch cimport BatchBase
from ctensor._pack.ragged cimport RaggedBase
from ctensor._runtime.tensor cimport TensorBase

from ctensor._runtime.wording import function as spelled, type_of

import builtins
import sys
from _collections_abc import Iterator, Mapping


cdef extern from "Python.h":
    void* slot_of "PyType_GetSlot"(PyTypeObject* kind, int slot)
    int Py_bf_getbuffer, Py_sq_item

cdef enum:
    MOST_KNOWN_CLASSES = 1024  # a program may make classes without end


@cython.final
cdef class Source:
    pass


cdef Source _row(object claims, Way way, object how=None, int traits=0):
    cdef Source source = Source.__new__(Source)
    source.claims, source.way, source.how, source.traits = claims, way, how, traits
    return source


cdef bint _descends_from(object kind, str package, str name) except -1:
    return any([
        each.__name__ == name and str(each.__module__).partition(".")[0] == package for each in kind.__mro__
    ])


cdef object _named(str package, str name):
    return lambda kind: _descends_from(kind, package, name)


cdef object _made_by(str metaclass):
    """Each bridge makes its classes with a metaclass of its own."""
    return lambda kind: any([each.__name__ == metaclass for each in type(kind).__mro__])


cdef bint _has(object kind, str name) except -1:
    return getattr(kind, name, None) is not None


cdef object _having(str name):
    return lambda kind: _has(kind, name)


cdef object _conversion(str name):
    def convert(value):
        from ctensor._pack import libraries
        return getattr(libraries, name)(value)
    return convert


def _is_number(kind):
    numbers = sys.modules.get("numbers")
    return issubclass(kind, (int, float)) or (numbers is not None and issubclass(kind, numbers.Number))


def _is_plain_list(kind):
    return issubclass(kind, (list, tuple)) and kind.__iter__ in (list.__iter__, tuple.__iter__)


def _is_arrow(kind):
    """An array of any rank, or an image, may offer Arrow too, and loses its shape that way."""
    if _has(kind, "__array_interface__") or (_has(kind, "ndim") and _has(kind, "__array__")):
        return False
    return _has(kind, "__arrow_c_array__") or _has(kind, "__arrow_c_stream__")


def _has_buffer(kind):
    return slot_of(<PyTypeObject*>kind, Py_bf_getbuffer) != NULL


def _is_sequence(kind):
    is_indexed = slot_of(<PyTypeObject*>kind, Py_sq_item) != NULL
    return is_indexed and _has(kind, "__len__") and not _has(kind, "keys")


def _ndarray(value):
    return as_ndarray(value)


cdef str ARROW = "ctensor._pack.arrow"
# An object may have these interfaces though its class has not.
cdef tuple INTERFACES = (
    _row(_is_arrow, PACKED, ARROW),
    _row(_having("__dlpack__"), BY_DLPACK, None, OPERAND),
    _row(_has_buffer, BY_BUFFER),
    _row(_having("__array_interface__"), CONVERTED, _ndarray, OPERAND),
    _row(_having("__array__"), CONVERTED, _ndarray, OPERAND | NEVER_SHARED),
)
cdef Source UNKNOWN = _row(None, REFUSED, spelled("register_source") + " adds a type")
cdef tuple TABLE = (
    _row(_is_number, AS_NUMBER),
    _row(_made_by("_JClass"), PACKED, "ctensor.interop._java", HOST),
    _row(_made_by("CLRMetatype"), PACKED, "ctensor.interop._dotnet", HOST),
    _row(lambda kind: issubclass(kind, RaggedBase), PACKED, ARROW),
    _row(lambda kind: issubclass(kind, BatchBase), CONVERTED, lambda batch: batch.to_ragged()),
    _row(_is_plain_list, IN_PLACE),
    _row(_named("numpy", "ndarray"), AS_NDARRAY, None, OPERAND),
    _row(lambda kind: issubclass(kind, str), REFUSED),
    _row(_named("numpy", "generic"), CONVERTED, _ndarray, OPERAND),
    _row(_named("pandas", "DataFrame"), AS_FRAME, None, OPERAND),
    _row(_having("isna"), CONVERTED, _conversion("pandas_column"), OPERAND | NEVER_SHARED),
    _row(_named("awkward", "Array"), CONVERTED, _conversion("awkward_array"), OPERAND),
    _row(_named("datasets", "Column"), CONVERTED, _conversion("dataset_column")),
    _row(_named("narwhals", "DataFrame"), CONVERTED, lambda frame: frame.to_native(), OPERAND),
    _row(_named("dask", "Array"), CONVERTED, lambda array: array.compute(), OPERAND | NEVER_SHARED),
    _row(_named("bitarray", "bitarray"), CONVERTED, lambda bits: memoryview(bits.unpack()).cast("?")),
    _row(_named("datasets", "Dataset"), REFUSED, "pass one of its columns"),
    _row(_named("tokenizers", "Encoding"), REFUSED, "pass its ids"),
    _row(_having("toarray"), REFUSED, "call its toarray()"),
    _row(_having("todense"), REFUSED, "call its todense()"),
    _row(lambda kind: issubclass(kind, Mapping), REFUSED, "pass one value, or use " + spelled("collate")),
    *INTERFACES,
    _row(lambda kind: _is_sequence(kind) and _has(kind, "tolist"), CONVERTED, lambda value: value.tolist()),
    _row(lambda kind: kind is range or _descends_from(kind, "collections", "deque"), STORED_ITEMS),
    _row(_is_sequence, COMPUTED_ITEMS),
    _row(lambda kind: issubclass(kind, Iterator), REFUSED, "pass a list of its items"),
)

cdef dict registry = {}  # the functions that a program has added, by class
cdef dict known = {}  # by class


cdef Source _find(object kind):
    cdef Source source
    # The nearest base wins. `functools.singledispatch` would fail to order those of a Java class.
    for base in (*kind.__mro__, *registry.copy()):
        if base in registry and issubclass(kind, base):
            return _row(None, CONVERTED, registry[base], OPERAND | REGISTERED)
    for source in TABLE:
        if source.claims(kind):
            return source
    return UNKNOWN


cdef Source source_of(object value):
    kind = type(value)
    cdef Source interface, source = known.get(kind)
    if source is None:
        if len(known) >= MOST_KNOWN_CLASSES:
            known.clear()
        source = known[kind] = _find(kind)
    if source is UNKNOWN or source.way == COMPUTED_ITEMS:
        for interface in INTERFACES:
            if interface.way != BY_BUFFER and interface.claims(value):
                return interface
    return source


cdef object adapter_of(Source source):
    if source.adapter is None:
        from importlib import import_module
        source.adapter = import_module(source.how)
    return source.adapter


def register_source(type, function):
    """Read objects of this type, and of its subclasses, as the data that `function` makes of them.

    >>> class Track:
    ...     samples = (3, 4)
    >>> ct.register_source(Track, lambda track: track.samples)
    >>> ct.batch([Track(), [5]]).values.tolist()
    [[3, 4], [5, 0]]
    """
    if not isinstance(type, builtins.type):
        raise TypeError("type must be a class, not " + type_of(type))
    if not callable(function):
        raise TypeError("function must be callable, not " + type_of(function))
    if any([issubclass(each, type) for each in (bool, int, float, list, tuple)]) or (
        issubclass(type, TensorBase) or (type.__module__, type.__name__) == ("numpy", "ndarray")
    ):
        raise ValueError(f"{type.__name__} covers data that all sources end in; register a class of your own")
    registry[type] = function
    known.clear()
