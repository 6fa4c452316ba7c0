# The Python objects behind handles. A part of table.pyx.

from ctensor._pack.ragged cimport new_ragged, offsets_on
from ctensor._pack.ragged cimport RaggedBase
from ctensor._rows.batch cimport Batch
from ctensor._runtime.storage cimport Storage, disown, disown_new


cdef extern from "Python.h":
    bint PyObject_TypeCheck(PyObject* target, PyTypeObject* type) nogil
    object taking_over "(PyObject*)"(PyObject* new_reference)
    void put_reference "PyTuple_SET_ITEM"(tuple items, Py_ssize_t position, PyObject* new_reference)

cdef PyTypeObject* TENSOR_TYPE = <PyTypeObject*>TensorBase
cdef PyTypeObject* BATCH_TYPE = <PyTypeObject*>Batch
cdef PyTypeObject* RAGGED_TYPE = <PyTypeObject*>RaggedBase


cdef PyObject* reference_to(c.ct_handle handle) except NULL:
    """A new one. Its object belongs to no thread, so each needless count would be a locked instruction."""
    cdef PyObject* found = c.ct_slots_find(handle)
    if found == NULL:
        raise ClosedError(c.CT_CLOSED_MESSAGE.decode())
    return found


cdef inline object object_of(c.ct_handle handle):
    return taking_over(reference_to(handle))


cdef c.ct_handle handle_for(object target) except 0:
    """Whichever thread releases rows then frees their tensors too."""
    if type(target) is Batch:
        disown((<Batch>target).dense)
    elif isinstance(target, RaggedBase):
        disown((<RaggedBase>target).joined)
    return c.ct_slots_open(target)


cdef PyObject* values_in(PyObject* batch) noexcept nogil:
    return <PyObject*>(<Batch>batch).dense


cdef int64_t storage_bytes(PyObject* found) noexcept nogil:
    if PyObject_TypeCheck(found, TENSOR_TYPE):
        return (<TensorBase>found).storage.nbytes
    if PyObject_TypeCheck(found, BATCH_TYPE):
        return storage_bytes(values_in(found)) + storage_bytes(<PyObject*>(<Batch>found).row_lengths)
    if not PyObject_TypeCheck(found, RAGGED_TYPE):
        return 0
    return storage_bytes(<PyObject*>(<RaggedBase>found).joined) + (<RaggedBase>found).fences.memory.nbytes


cdef TensorBase tensor_over(const c.ct_bare_memory* memory, int code, int rank, const int32_t* shape):
    """It does not own the memory yet."""
    cdef View view
    cdef int axis
    cdef Storage storage = Storage.__new__(Storage)
    disown_new(storage)
    storage.data, storage.nbytes = memory.data, memory.size
    view.data, view.code, view.rank = memory.data, code, rank
    for axis in range(rank):
        view.sizes[axis] = shape[axis]
    set_contiguous_strides(&view)
    tensor = tensor_on(storage, &view)
    disown_new(tensor)
    return tensor


cdef Batch batch_over(const c.ct_bare* bare, TensorBase values, TensorBase lengths):
    cdef Batch batch = Batch.__new__(Batch)
    cdef int axis
    batch.dense = values
    batch.row_lengths = batch.first_lengths = lengths
    batch.row_lengths_data = batch.real.by_node[1] = <int64_t*>bare.lengths.data
    batch.dims.count, batch.dims.axes[0] = 1, 1
    batch.real.rank, batch.real.pads_left = bare.ndim, bare.pads_left << 1
    for axis in range(bare.ndim):
        batch.real.sizes[axis] = batch.real.common[axis] = bare.shape[axis]
    return batch


cdef int clothe(c.ct_content* content) except -1:
    cdef const c.ct_bare* bare = &content.bare
    cdef TensorBase values = tensor_over(&bare.values, bare.dtype, bare.ndim, bare.shape), bounds = None
    cdef int32_t count = bare.lengths.size // sizeof(int64_t)
    cdef object whole = values
    if bare.lengths.data != NULL:
        bounds = tensor_over(&bare.lengths, INT64, 1, &count)
        whole = new_ragged(values, offsets_on(bounds)) if bare.is_ragged else batch_over(bare, values, bounds)
        bounds.storage.block = bare.lengths.block
    values.storage.block = bare.values.block
    if not c.ct_slots_clothe(content, whole):
        values.storage.block.start = NULL  # the other thread's object frees it
        if bounds is not None:
            bounds.storage.block.start = NULL
    return 0
