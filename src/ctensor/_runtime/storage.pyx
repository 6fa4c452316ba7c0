# distutils: sources = src/ctensor/_runtime/memory.c src/ctensor/_runtime/pages.c src/ctensor/_runtime/quota.c
"""One contiguous buffer with its owner. Scratch memory is a Storage too."""

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport uintptr_t


cdef extern from "ctensor/_runtime/memory.h" nogil:
    char* ct_memory_allocate(ct_block* block, int64_t size, bint zeroed)
    void ct_memory_free(ct_block* block, int64_t size)
    char* ct_memory_allocate_unguarded(ct_block* block, int64_t size)
    void ct_memory_free_unguarded(ct_block* block, int64_t size)
    bint ct_memory_has_room(int64_t size)
    int64_t ct_memory_live_bytes()
    void ct_memory_count_borrowed(int64_t change)
    int64_t ct_memory_borrowed_bytes()
    int64_t ct_memory_fail_after(int64_t count)

cdef extern from *:
    "static _Thread_local int ct_nested_releases; static _Thread_local PyObject* ct_postponed;"
    int nested_releases "ct_nested_releases"
    PyObject* postponed "ct_postponed"  # NULL, or a storage with the address of the next such pair

cdef enum:
    MOST_NESTED_RELEASES = 16

cdef Question host_is_calling = NULL


@cython.final
@cython.no_gc
@cython.freelist(16)
cdef class Storage:
    def __dealloc__(self):
        if self.block.start != NULL:
            ct_memory_free(&self.block, self.nbytes)
        elif self.is_borrowed:
            ct_memory_count_borrowed(-self.nbytes)
        if self.release != NULL or self.owner is not None:
            _let_go(self)


cdef void _let_go(Storage storage) noexcept:
    """An owner may hold a tensor with an owner in turn: `t = from_numpy(t.numpy())` in a loop makes a
    chain that would overflow the stack. So the outermost release takes over the deep ones.
    """
    global nested_releases
    if nested_releases >= MOST_NESTED_RELEASES and _postpone(storage):
        return
    nested_releases += 1
    if storage.release != NULL:
        storage.release(storage.context)
    storage.owner = None
    while nested_releases == 1 and postponed != NULL:
        _release_postponed()
    nested_releases -= 1


cdef bint _postpone(Storage storage) noexcept:
    global postponed
    cdef Storage heir
    try:
        heir = Storage.__new__(Storage)
        link = heir, <uintptr_t>postponed
    except MemoryError:
        return False
    Py_INCREF(link)
    postponed = <PyObject*>link
    heir.owner, heir.release, heir.context = storage.owner, storage.release, storage.context
    return True


cdef void _release_postponed() noexcept:
    global postponed
    link = <tuple>postponed
    Py_DECREF(link)
    postponed = <PyObject*><uintptr_t>link[1]


cdef Storage allocate_storage(int64_t nbytes, bint zeroed=False):
    cdef Storage storage = Storage.__new__(Storage)
    disown_new(storage)
    storage.nbytes = nbytes
    storage.data = ct_memory_allocate(&storage.block, nbytes, zeroed)
    if storage.data == NULL:
        raise MemoryError(f"cannot allocate {nbytes} bytes")
    return storage


cdef Storage borrow_storage(char* data, int64_t nbytes, bint readonly, object owner):
    cdef Storage storage = Storage.__new__(Storage)
    disown_new(storage)
    if host_is_calling != NULL and host_is_calling():  # else the owner may be a user's array
        disown(owner)
    storage.data = data
    storage.nbytes = nbytes
    storage.readonly = readonly
    storage.owner = owner
    storage.is_borrowed = True
    ct_memory_count_borrowed(nbytes)
    return storage


cdef void tell_host_calls_by(Question is_host_call) noexcept:
    global host_is_calling
    host_is_calling = is_host_call


cdef char* allocate_unguarded(ct_block* block, int64_t nbytes) noexcept nogil:
    return ct_memory_allocate_unguarded(block, nbytes)


cdef void free_unguarded(ct_block* block, int64_t nbytes) noexcept nogil:
    ct_memory_free_unguarded(block, nbytes)


cdef bint has_room(int64_t nbytes) noexcept:
    return ct_memory_has_room(nbytes)


cdef int64_t live_bytes() noexcept nogil:
    return ct_memory_live_bytes() + ct_memory_borrowed_bytes()


def allocated_bytes():
    return ct_memory_live_bytes()


def fail_allocation_after(int64_t count):
    """For tests: fail the allocation after the next `count`. Returns what was left of the last count."""
    return ct_memory_fail_after(count)
