cimport cython
from libc.stdint cimport int64_t

from ctensor._runtime.layout cimport View
from ctensor._runtime.storage cimport Storage
from ctensor._runtime.tensor cimport TensorBase


# Where the lists of one uneven axis begin and end. No user can reach this memory, so once checked it is
# trusted, and all rows of the same lengths may share it.
@cython.final
@cython.no_gc
cdef class Offsets:
    cdef Storage memory
    cdef int64_t* data  # count + 1 of them, rising from 0
    cdef int64_t count
    cdef Offsets inner  # those of the next uneven axis, whose lists are the items of this one; or None
    cdef bint is_checked  # a host writes them only after their rows are made
    cdef dict copies  # what users were given, made on first use


@cython.no_gc
cdef class RaggedBase:
    cdef TensorBase joined  # the items of the innermost uneven axis
    cdef Offsets fences


cdef Offsets new_offsets(int64_t count)
cdef Offsets offsets_on(TensorBase private)
cdef Offsets nested_in(Offsets outer, Offsets inner)
cdef RaggedBase new_ragged(TensorBase joined, Offsets offsets)
cdef RaggedBase rewrap(Offsets outer, object items)
cdef dict copies_of(Offsets offsets)
cdef Offsets checked_offsets(object values, TensorBase offsets, bint is_private)
cdef RaggedBase nest(object values, TensorBase private_offsets)
cdef Offsets read_rows(RaggedBase rows, View* view)


cdef inline int64_t total_of(Offsets offsets) noexcept:
    return offsets.data[offsets.count]


cdef inline Offsets innermost(Offsets offsets):
    while offsets.inner is not None:
        offsets = offsets.inner
    return offsets


cdef inline int depth_of(Offsets offsets):
    """How many axes are uneven."""
    return 1 if offsets.inner is None else 1 + depth_of(offsets.inner)


cdef inline object items_of(TensorBase joined, Offsets offsets):
    """What `offsets` points into: a tensor, or rows again."""
    return joined if offsets.inner is None else new_ragged(joined, offsets.inner)


cdef inline TensorBase joined_in(object items):
    return (<RaggedBase>items).joined if isinstance(items, RaggedBase) else <TensorBase>items
