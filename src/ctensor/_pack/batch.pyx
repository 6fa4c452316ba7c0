"""The result of `ctensor.batch`. The methods that need more than its lengths load on first use."""

cimport cython
from cpython.object cimport PyTypeObject
from libc.stdint cimport uint32_t

from ctensor._engine.copying cimport contiguous_as
from ctensor._engine.vectors cimport as_vector
from ctensor._pack.fill cimport count_real, longest_in_row, mark_real
from ctensor._runtime.dtypes cimport code_of
from ctensor._runtime.elements cimport BOOL, INT64, itemsize, multiply_overflows
from ctensor._runtime.layout cimport View, as_integer, copy_layout, remove_axis, shape_of
from ctensor._runtime.storage cimport has_room
from ctensor._runtime.tensor cimport allocate, read_view, view_of

from ctensor._runtime.errors import ShapeError

cdef enum:
    FEW_VIEWS = 65536  # not worth asking the system about
    VIEW_BYTES = 256 + 16 * MAX_DIMS  # a generous size of a view object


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


cdef int _adopt_lengths(Batch batch, int axis, TensorBase lengths, char* data) except -1:
    if axis == 1:
        batch.first_lengths = lengths
    elif batch.later_lengths is None:
        batch.later_lengths = {axis: lengths}
    else:
        batch.later_lengths[axis] = lengths
    batch.real.by_node[axis] = <int64_t*>data
    return 0


cdef int allocate_lengths(Batch batch, int axis) except -1:
    """A zero for each node of the axis."""
    cdef View view
    _leading_axes(&batch.real, axis, INT64, &view)
    cdef TensorBase lengths = allocate(&view, True)
    return _adopt_lengths(batch, axis, lengths, view.data)


cdef int measure_rows(Batch batch) except -1:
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
    cdef int64_t[::1] lengths = as_vector(batch.row_lengths)
    for row in range(view.sizes[0]):
        for place in range(count):
            lengths[row * count + place] = longest_in_row(&batch.real, batch.dims.axes[place], row)
    return 0


cdef inline int _require_rows(Batch batch) except -1:
    if batch.row_lengths_data == NULL:
        raise TypeError("a Batch is made by ctensor.batch(rows)")
    return 0


cdef int _read_values(Batch batch, View* view) except -1:
    cdef View expected
    _require_rows(batch)
    read_view(batch.dense, view)
    _leading_axes(&batch.real, batch.real.rank, view.code, &expected)
    if shape_of(view) != shape_of(&expected):
        raise ShapeError(f"the batch's values were reshaped from {shape_of(&expected)} to {shape_of(view)}")
    return 0


cdef int _refuse_ndim(Batch batch, int64_t ndim) except -1:
    raise IndexError(f"ndim is {ndim}, but it must be from 1 to {batch.real.rank}")


cdef TensorBase mask_of(Batch batch, int64_t ndim, int code):
    """An `ndim` of zero stands for axis 0 and `dim`."""
    cdef const Lengths* real = &batch.real
    cdef Lengths of_rows
    cdef View view
    cdef uint32_t axes = 1
    cdef int axis = batch.dims.axes[0], place
    _require_rows(batch)
    if not 0 <= ndim <= real.rank:
        _refuse_ndim(batch, ndim)
    if ndim:
        axes = (<int64_t>1 << ndim) - 1
    elif batch.dims.count == 1:
        of_rows.rank, of_rows.pads_left = 2, (real.pads_left >> axis & 1) << 1
        of_rows.sizes[0], of_rows.sizes[1] = real.sizes[0], real.sizes[axis]
        of_rows.by_node[1] = batch.row_lengths_data
        real, axes = &of_rows, 3
    else:
        for place in range(batch.dims.count):
            axes |= <uint32_t>1 << batch.dims.axes[place]
    view.rank, view.code = 0, code
    for axis in range(real.rank):
        if axes >> axis & 1:
            view.sizes[view.rank] = real.sizes[axis]
            view.rank += 1
    cdef TensorBase mask = allocate(&view)
    mark_real(&view, real, axes)
    return mask


cdef TensorBase _unpadded(Batch batch, const View* values, int64_t row):
    cdef View part
    cdef int64_t length
    cdef int place, axis
    copy_layout(&part, values)
    part.data += row * part.strides[0] * itemsize(part.code)
    for place in range(batch.dims.count):
        axis, length = batch.dims.axes[place], batch.row_lengths_data[row * batch.dims.count + place]
        length = min(max(length, 0), part.sizes[axis])
        if length and batch.real.pads_left >> axis & 1:
            part.data += (part.sizes[axis] - length) * part.strides[axis] * itemsize(part.code)
        part.sizes[axis] = length
    remove_axis(&part, 0)
    return view_of(batch.dense, &part)


cdef object _methods():
    import ctensor._rows.batch_methods as methods
    return methods


@cython.final
@cython.no_gc
cdef class Batch:
    """Uneven rows in one dense tensor, with what is needed to tell data from padding.

    `batch[2]` is a row without its padding. A slice, row numbers or a mask give a Batch of the same width.

    >>> tokens = ct.batch([[7, 8], [9]])
    >>> tokens.values.tolist(), tokens.lengths.tolist(), tokens[1].tolist()
    ([[7, 8], [9, 0]], [2, 1], [9])
    """

    def __init__(self):
        raise TypeError("a Batch is made by ctensor.batch(rows)")

    @property
    def values(self):
        """The dense tensor."""
        return self.dense

    @property
    def lengths(self):
        """The length of each row on `dim`, after truncation, as int64. A tuple gives a column each."""
        return self.row_lengths

    @property
    def dtype(self):
        """The dtype of the values."""
        return self.dense.dtype

    def mask(self, ndim=None, dtype=None):
        """True, or 1 in another dtype, where there is data: over axis 0 and `dim`, or the first `ndim` axes.

        >>> ct.batch([[7, 8], [9]]).mask(dtype=ct.int64).tolist()
        [[1, 1], [1, 0]]
        """
        cdef int64_t count = 0 if ndim is None else as_integer(ndim, "ndim")
        if count == 0 and ndim is not None:
            _refuse_ndim(self, 0)
        return mask_of(self, count, code_of(dtype, BOOL))

    def unpad(self):
        """A view of each row, without its padding on `dim`."""
        cdef View values
        cdef int64_t row
        _read_values(self, &values)
        require_room_for_views(values.sizes[0])
        return [_unpadded(self, &values, row) for row in range(values.sizes[0])]

    def with_values(self, values):
        """The same rows over other values, such as a model's output. They are shared where they can be.

        >>> states = ct.tensor([[[1.0], [3.0]], [[5.0], [99.0]]])
        >>> ct.batch([[7, 8], [9]]).with_values(states).mean().tolist()
        [[2.0], [5.0]]
        """
        return _methods().with_values(self, values)

    def sum(self):
        """The sum of each row over its real positions on `dim`; 0 for an empty row."""
        return _methods().reduce(self, "sum")

    def mean(self):
        """The mean of each row over its real positions on `dim`; NaN for an empty row."""
        return _methods().reduce(self, "mean")

    def amax(self):
        """The highest of each row's real positions on `dim`. An empty row is an error."""
        return _methods().reduce(self, "amax")

    def amin(self):
        """The lowest of each row's real positions on `dim`. An empty row is an error."""
        return _methods().reduce(self, "amin")

    def last(self):
        """The last of each row's real positions on `dim`. An empty row is an error."""
        return _methods().reduce(self, "last")

    def to_ragged(self):
        """A copy of the rows, end to end. Only axis 1 may hold padding."""
        return _methods().to_ragged(self)

    def to_torch(self, device=None):
        """The values, the lengths and `mask()` as a named tuple of PyTorch tensors, shared on the CPU."""
        return _methods().to_torch(self, device)

    def __len__(self):
        return self.real.sizes[0]

    def __getitem__(self, rows):
        cdef View values
        if type(rows) is not int:
            return _methods().choose(self, rows)
        _read_values(self, &values)
        if not -values.sizes[0] <= rows < values.sizes[0]:
            raise IndexError(f"row {rows} is out of range for {values.sizes[0]} rows")
        return _unpadded(self, &values, rows + values.sizes[0] if rows < 0 else rows)

    def __iter__(self):
        return map(self.__getitem__, range(len(self)))

    def __repr__(self):
        return _methods().describe(self)

    def _repr_html_(self):
        return _methods().picture(self)

    def __reduce__(self):
        from ctensor.pickling import batch_v1, batch_v2

        values, lengths, side, dim = self._parts()
        return (batch_v1, (values, lengths, side)) if dim == 1 else (batch_v2, (values, lengths, side, dim))

    def _parts(self):
        """The values, the lengths of each axis from 1 on, the side and `dim`, as `_of` takes them."""
        cdef View values
        _read_values(self, &values)
        later = self.later_lengths or {}
        lengths = [later.get(axis, self.real.common[axis]) for axis in range(2, values.rank)]
        axes = tuple([self.dims.axes[place] for place in range(self.dims.count)])
        side = "left" if self.real.pads_left else "right"
        return self.dense, (self.first_lengths, *lengths), side, axes if self.dims.is_tuple else axes[0]

    @staticmethod
    def _of(TensorBase values not None, tuple lengths not None, side, dim):
        """An item of `lengths` is a tensor with one for each node of its axis, or an int if they agree."""
        cdef Batch batch = Batch.__new__(Batch)
        cdef View view, given
        cdef TensorBase of_axis
        cdef int axis, place
        read_view(values, &view)
        shape, axes = shape_of(&view), dim if isinstance(dim, tuple) else (dim,)
        if not axes or len(set(axes)) < len(axes) or not set(axes) <= set(range(1, view.rank)):
            raise ShapeError(f"dim {dim} does not fit shape {shape}")
        batch.dense, batch.real.rank, batch.real.sizes = values, view.rank, view.sizes
        batch.dims.count, batch.dims.is_tuple = len(axes), isinstance(dim, tuple)
        for place in range(batch.dims.count):
            batch.dims.axes[place] = axes[place]
            batch.real.pads_left |= <uint32_t>(side == "left") << batch.dims.axes[place]
        for axis in range(1, view.rank):
            if axis > 1 and isinstance(lengths[axis - 1], int):
                batch.real.common[axis] = min(max(lengths[axis - 1], 0), shape[axis])
                continue
            of_axis = contiguous_as(lengths[axis - 1].detach(), INT64)
            read_view(of_axis, &given)
            if shape_of(&given) != shape[:axis]:
                raise ShapeError(f"lengths of shape {shape_of(&given)} do not fit shape {shape}")
            _adopt_lengths(batch, axis, of_axis, given.data)
        measure_rows(batch)
        return batch

    def _real_counts(self):
        """For each axis, how many positions of the axes up to it hold data."""
        return [count_real(&self.real, axis) for axis in range(self.real.rank)]

    def _as_nested(self):
        """The data again, as lists of views, for a batch that is padded on the right and not cut."""
        return _methods().as_nested(self)


(<PyTypeObject*>Batch).tp_name = "ctensor.Batch"
