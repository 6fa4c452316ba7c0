"""Public functions that take ragged rows as well as tensors, such as `ct.exp` and `ct.sum`.

Operations know only tensors. A Dispatcher looks at the arguments first, at the cost of a few nanoseconds.
"""

cimport cython
from cpython.object cimport PyObject, PyTypeObject

from ctensor._engine.vectors cimport new_vector
from ctensor._pack.ragged cimport RaggedBase
from ctensor._runtime.elements cimport BOOL
from ctensor._runtime.sharing cimport make_immortal

from ctensor._rows.names import FUNCTIONS
from ctensor._runtime.deferred import load


cdef extern from "Python.h":
    ctypedef object (*Vectorcall "vectorcallfunc")(PyObject*, PyObject* const*, size_t, PyObject*)
    Py_ssize_t PyVectorcall_NARGS(size_t flags)
    object PyObject_Vectorcall(object function, PyObject* const* arguments, size_t flags, PyObject* keywords)
    object PyMethod_New(object function, object instance)

cdef extern from *:
    """
    /* Cython gives a class only `tp_call`, whose tuple and dict would cost a small operation a third more. */
    static void ct_use_vectorcall(PyTypeObject *type, Py_ssize_t offset) {
        type->tp_vectorcall_offset = offset;
        type->tp_call = PyVectorcall_Call;
        type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR;
    }
    """
    void use_vectorcall "ct_use_vectorcall"(PyTypeObject* type, Py_ssize_t offset)

cdef type TENSOR = type(new_vector(0, BOOL))
cdef dict dispatchers = {}


cdef bint _has_rows(object argument) except -1:
    if type(argument) is TENSOR:
        return False
    if type(argument) is list or type(argument) is tuple:  # the parts of `cat`
        for item in tuple(argument):  # another thread may shorten a list
            if isinstance(item, RaggedBase):
                return True
    return isinstance(argument, RaggedBase)


cdef object _call(PyObject* dispatcher, PyObject* const* arguments, size_t flags, PyObject* keywords):
    cdef Py_ssize_t positional = PyVectorcall_NARGS(flags), i
    for i in range(positional + (0 if keywords == NULL else len(<tuple>keywords))):
        if _has_rows(<object>arguments[i]):
            return PyObject_Vectorcall((<Dispatcher>dispatcher).rows_form(), arguments, flags, keywords)
    return PyObject_Vectorcall((<Dispatcher>dispatcher).dense, arguments, flags, keywords)


@cython.final
@cython.no_gc
cdef class Dispatcher:
    cdef Vectorcall call
    cdef object dense
    cdef object home  # the module and the name of the form for rows; None if that is elementwise
    cdef object on_rows  # loaded when rows first turn up

    def __cinit__(self, dense, home=None):
        self.call, self.dense, self.home = _call, dense, home

    cdef object rows_form(self):
        if self.on_rows is None:
            found = load(*self.home) if self.home else _elementwise(self.dense)
            make_immortal(found)  # so threads need no lock to read it, and share no count
            self.on_rows = found
        return self.on_rows

    @property
    def __wrapped__(self):
        return self.dense

    @property
    def __doc__(self):
        return self.dense.__doc__

    def __getattr__(self, name):
        return getattr(self.dense, name)

    def __get__(self, instance, owner):
        return self if instance is None else PyMethod_New(self, instance)

    def __reduce__(self):
        return Dispatcher, (self.dense, self.home)

    def __repr__(self):
        return repr(self.dense)


cdef Dispatcher sample = Dispatcher(None)
use_vectorcall(<PyTypeObject*>Dispatcher, <char*>&sample.call - <char*><PyObject*>sample)


cdef object _elementwise(object dense):
    from ctensor._rows.ops.elementwise import over_values

    def on_rows(*arguments, **options):
        return over_values(dense, arguments, options)

    return on_rows


def __getattr__(name):
    if name not in FUNCTIONS:
        raise AttributeError(name)
    dense, home = FUNCTIONS[name]
    return dispatchers.setdefault(name, Dispatcher(load(*dense), home))
