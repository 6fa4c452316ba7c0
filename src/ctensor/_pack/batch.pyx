"""The fields of a padded batch. Packers know only this class; `ctensor.Batch` adds the methods."""

cimport cython

from ctensor._engine.vectors cimport as_vector
from ctensor._pack.fill cimport longest_in_row
from ctensor._runtime.elements cimport INT64, itemsize, multiply_overflows
from ctensor._runtime.layout cimport copy_layout, remove_axis, same_sizes, shape_of
from ctensor._runtime.sharing cimport make_immortal
from ctensor._runtime.storage cimport disown, has_room
from ctensor._runtime.tensor cimport allocate, read_view, view_of

from ctensor._runtime.errors import ShapeError

cdef enum:
    FEW_VIEWS = 65536  # not worth asking the system about
    VIEW_BYTES = 256 + 16 * MAX_DIMS  # a generous size of a view object

cdef type public_type = BatchBase


@cython.no_gc
cdef class BatchBase(Padded):
    pass


def set_public_type(type subclass not None):
    """Name the class of all new batches."""
    global public_type
    public_type = subclass
    make_immortal(subclass)


cdef BatchBase new_batch():
    return <BatchBase>public_type.__new__(public_type)


cdef int require_room_for_views(int64_t count) except -1:
    cdef int64_t nbytes
    if count > FEW_VIEWS and (multiply_overflows(count, VIEW_BYTES, &nbytes) or not has_room(nbytes)):
        raise MemoryError(f"there is no room for {count} pieces")
    return 0


cdef inline void _leading_axes(const Lengths* real, int rank, int code, View* view) noexcept:
    cdef int axis
    view.rank, view.code = rank, code
    for axis in range(rank):
        view.sizes[axis] = real.sizes[axis]


cdef int adopt_lengths(BatchBase batch, int axis, TensorBase lengths) except -1:
    """They are contiguous int64, with one for each node of the axis."""
    disown(lengths)  # whichever thread closes a host's batch then frees them
    if axis == 1:
        batch.first_lengths = lengths
    elif batch.later_lengths is None:
        batch.later_lengths = {axis: lengths}
        disown(batch.later_lengths)
    else:
        batch.later_lengths[axis] = lengths
    batch.real.by_node[axis] = <int64_t*>lengths.data
    return 0


cdef int allocate_lengths(BatchBase batch, int axis) except -1:
    """A zero for each node of the axis."""
    cdef View view
    _leading_axes(&batch.real, axis, INT64, &view)
    return adopt_lengths(batch, axis, allocate(&view, True))


cdef int measure_rows(BatchBase batch) except -1:
    """Set what `Batch.lengths` gives, once the lengths of all nodes are written."""
    cdef View view
    cdef int64_t row
    cdef int place, count = batch.dims.count
    if has_plain_lengths(batch):
        batch.row_lengths, batch.row_lengths_data = batch.first_lengths, batch.real.by_node[1]
        return 0
    view.rank, view.code = 1 + batch.dims.is_tuple, INT64
    view.sizes[0], view.sizes[1] = batch.real.sizes[0], count
    batch.row_lengths = allocate(&view)
    batch.row_lengths_data = <int64_t*>view.data
    disown(batch.row_lengths)
    cdef int64_t[::1] lengths = as_vector(batch.row_lengths)
    for row in range(view.sizes[0]):
        for place in range(count):
            lengths[row * count + place] = longest_in_row(&batch.real, batch.dims.axes[place], row)
    return 0


cdef int read_values(BatchBase batch, View* view) except -1:
    """Anyone may have reshaped them in place."""
    cdef View expected
    if batch.row_lengths_data == NULL:
        raise TypeError("a Batch is made by ctensor.batch(rows)")
    read_view(batch.dense, view)
    _leading_axes(&batch.real, batch.real.rank, view.code, &expected)
    if not same_sizes(view, &expected):
        raise ShapeError(f"the batch's values were reshaped from {shape_of(&expected)} to {shape_of(view)}")
    return 0


cdef object _node(BatchBase batch, const View* parent, int64_t item, int axis, int64_t node, int last_axis):
    """The data of an item of `parent`, which is that node of the axis."""
    cdef const Lengths* real = &batch.real
    cdef int64_t length = real.by_node[axis][node] if real.by_node[axis] else real.common[axis], child
    cdef View part
    copy_layout(&part, parent)
    part.data += item * part.strides[0] * itemsize(part.code)
    remove_axis(&part, 0)
    if axis == last_axis:
        part.sizes[0] = length
        return view_of(batch.dense, &part)
    node *= real.sizes[axis]
    return [_node(batch, &part, child, axis + 1, node + child, last_axis) for child in range(length)]


cdef object as_nested(BatchBase batch):
    """The data again, as lists of views, for a batch that is padded on the right and not cut."""
    cdef View values
    cdef int64_t row
    if batch.row_lengths is None or batch.real.sizes[0] == 0:  # a single row has no lengths
        return batch.dense
    read_values(batch, &values)
    cdef int last_axis = max(batch.later_lengths or (1,))
    return [_node(batch, &values, row, 1, row, last_axis) for row in range(values.sizes[0])]
