"""Arrow's C data interface for a host, which has the addresses of the structs where Python has capsules."""

cimport cython
from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport uintptr_t

from ctensor._exchange.arrow_abi cimport ArrowArray, ArrowSchema
from ctensor._exchange.arrow_types cimport open_capsule


cdef void _move(
    ArrowSchema* schema, ArrowArray* array, ArrowSchema* to_schema, ArrowArray* to_array
) noexcept:
    to_schema[0], to_array[0] = schema[0], array[0]
    schema.release, array.release = NULL, NULL


@cython.final
cdef class ArrowStructs:
    """Takes over a host's array, which one reader may then take from it."""

    cdef ArrowSchema schema
    cdef ArrowArray array

    def __cinit__(self, uintptr_t schema, uintptr_t array):
        _move(<ArrowSchema*>schema, <ArrowArray*>array, &self.schema, &self.array)

    def __arrow_c_array__(self, requested_schema=None):
        """The capsules own nothing, and so are good only while this object lives."""
        schema_capsule = PyCapsule_New(&self.schema, "arrow_schema", NULL)
        return schema_capsule, PyCapsule_New(&self.array, "arrow_array", NULL)

    def __dealloc__(self):
        # The host may wait for a thread that needs the GIL.
        with nogil:
            if self.schema.release != NULL:
                self.schema.release(&self.schema)
            if self.array.release != NULL:
                self.array.release(&self.array)


def fill_arrow_structs(data, uintptr_t schema, uintptr_t array):
    schema_capsule, array_capsule = data.__arrow_c_array__()
    _move(
        <ArrowSchema*>open_capsule(schema_capsule, "arrow_schema"),
        <ArrowArray*>open_capsule(array_capsule, "arrow_array"),
        <ArrowSchema*>schema,
        <ArrowArray*>array,
    )
