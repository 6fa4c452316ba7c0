"""`ctensor.Batch`: uneven rows in one dense tensor."""

cimport cython
from cpython.object cimport PyTypeObject
from libc.stdint cimport uint32_t

from ctensor._engine.copying cimport contiguous_as, contiguous_copy
from ctensor._ops.indexing.indexing cimport get_item
from ctensor._pack.batch cimport adopt_lengths, measure_rows, read_values, require_room_for_views
from ctensor._pack.fill cimport Lengths, count_real, mark_real
from ctensor._pack.sources cimport to_tensor
from ctensor._rows.ops.reduction cimport first_empty, needs_items, reduce_rows
from ctensor._rows.ops.selection cimport row_number, row_numbers
from ctensor._rows.segments cimport Segments, new_segments, segments_of
from ctensor._runtime.dtypes cimport code_of
from ctensor._runtime.elements cimport BOOL, INT64, MAX_DIMS, NO_CODE, itemsize
from ctensor._runtime.layout cimport View, as_integer, copy_layout, remove_axis, shape_of
from ctensor._runtime.tensor cimport allocate, read_view, view_of

from ctensor._ops.creation.create import full
from ctensor._pack.batch import set_public_type
from ctensor._rows.ragged import Ragged
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function


cdef inline int _require_rows(BatchBase batch) except -1:
    if batch.row_lengths_data == NULL:
        raise TypeError("a Batch is made by ctensor.batch(rows)")
    return 0


cdef int _refuse_ndim(BatchBase batch, int64_t ndim) except -1:
    raise IndexError(f"ndim is {ndim}, but it must be from 1 to {batch.real.rank}")


cdef TensorBase mask_of(BatchBase batch, int64_t ndim, int code):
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


cdef TensorBase _unpadded(BatchBase batch, const View* values, int64_t row):
    cdef View part
    cdef int64_t length
    cdef int place, axis
    copy_layout(&part, values)
    part.data += row * part.strides[0] * itemsize(part.code)
    for place in range(batch.dims.count):
        axis, length = batch.dims.axes[place], batch.row_lengths_data[row * batch.dims.count + place]
        if length and batch.real.pads_left >> axis & 1:
            part.data += (part.sizes[axis] - length) * part.strides[axis] * itemsize(part.code)
        part.sizes[axis] = length
    remove_axis(&part, 0)
    return view_of(batch.dense, &part)


cdef int64_t _product(const View* view, int first, int end) noexcept:
    cdef int64_t product = 1
    cdef int axis
    for axis in range(first, end):
        product *= view.sizes[axis]
    return product


cdef uint32_t _padded_axes(BatchBase batch) noexcept:
    """A bit for each axis on which some real node is shorter than the axis."""
    cdef uint32_t axes = 0
    cdef int64_t before = batch.real.sizes[0], count
    cdef int axis
    for axis in range(1, batch.real.rank):
        count = count_real(&batch.real, axis)
        axes |= <uint32_t>(count != before * batch.real.sizes[axis]) << axis
        before = count
    return axes


cdef Segments _segments(BatchBase batch, int axis):
    """A segment for each node of the axis."""
    cdef const Lengths* real = &batch.real
    cdef View view
    cdef int64_t node, length, size = real.sizes[axis]
    read_values(batch, &view)
    cdef int64_t nodes = _product(&view, 0, axis)
    cdef TensorBase items = view_of(batch.dense, &view).flatten(0, axis)
    read_view(items, &view)
    cdef Segments rows = new_segments(items, &view, nodes)
    for node in range(nodes):
        length = real.by_node[axis][node] if real.by_node[axis] else real.common[axis]
        rows.begins[node] = node * size + (size - length if real.pads_left >> axis & 1 else 0)
        rows.ends[node] = rows.begins[node] + length
    rows.measure()
    return rows


cdef tuple _axes(BatchBase batch):
    return tuple([batch.dims.axes[place] for place in range(batch.dims.count)])


cdef int _refuse_empty(int64_t row, str name) except -1:
    raise ShapeError(f"row {row} is empty, so " + function(name) + " has nothing to give for it")


cdef object _reduce(Batch batch, str name):
    cdef View view
    cdef int axis = batch.dims.axes[0]
    read_values(batch, &view)
    if batch.dims.count > 1 or _padded_axes(batch) & ~(<uint32_t>1 << axis):
        return _reduce_by_mask(batch, &view, name)
    cdef Segments rows = _segments(batch, axis)
    if needs_items(name) and first_empty(rows) >= 0:
        _refuse_empty(first_empty(rows) // _product(&view, 1, axis), name)
    remove_axis(&view, axis)
    return reduce_rows(rows, name) if axis == 1 else reduce_rows(rows, name).view(shape_of(&view))


cdef object _reduce_by_mask(Batch batch, const View* view, str name):
    """For padding on several axes: each result gets the real elements that lead to it, as a ragged row."""
    cdef int64_t results = 1, each = 1
    cdef int axis
    axes, kept = sorted(_axes(batch)), []
    for axis in range(view.rank):
        if axis in axes:
            each *= view.sizes[axis]
        else:
            kept.append(axis)
            results *= view.sizes[axis]
    values = view_of(batch.dense, view).permute(*kept, *axes)
    shape, values = values.shape[: len(kept)], values.reshape(results, each)
    real = mask_of(batch, view.rank, BOOL).permute(*kept, *axes).reshape(results, each)
    if needs_items(name) and results:
        has_data = real.view(len(batch), real.numel() // len(batch)).any(1)
        if not has_data.all():
            _refuse_empty(has_data.tolist().index(False), name)
        real[:, 0] |= ~real.any(1)  # a result that lies in the padding of a kept axis is padding too
    return reduce_rows(segments_of(Ragged.from_lengths(values[real], real.sum(1))), name).view(shape)


cdef Batch _sharing_lengths(Batch batch, TensorBase values, const View* view, int kept):
    """Those of the first `kept` axes. The later ones have no padding."""
    cdef Batch other = Batch.__new__(Batch)
    cdef int axis
    other.dense, other.dims = values, batch.dims
    other.real, other.first_lengths = batch.real, batch.first_lengths
    other.row_lengths, other.row_lengths_data = batch.row_lengths, batch.row_lengths_data
    other.real.rank = view.rank
    for axis in range(kept, MAX_DIMS):
        other.real.by_node[axis] = NULL
    for axis in range(kept, view.rank):
        other.real.sizes[axis] = other.real.common[axis] = view.sizes[axis]
    for axis in batch.later_lengths or ():
        if axis < kept:
            adopt_lengths(other, axis, batch.later_lengths[axis])
    return other


cdef Batch _with_values(Batch batch, TensorBase values):
    cdef View old, view
    cdef int agreed = 0, needed = 0, place
    read_values(batch, &old)
    read_view(values, &view)
    while agreed < min(old.rank, view.rank) and old.sizes[agreed] == view.sizes[agreed]:
        agreed += 1
    for place in range(batch.dims.count):
        needed = max(needed, batch.dims.axes[place] + 1)
    if agreed >= needed:
        return _sharing_lengths(batch, values, &view, old.rank if agreed == old.rank else needed)
    _, _, side, dim = batch._parts()
    axes, shape, old_shape, rows = _axes(batch), shape_of(&view), shape_of(&old), len(batch)
    if len(shape) <= max(axes) or any([shape[axis] != old_shape[axis] for axis in (0, *axes)]):
        raise ShapeError(
            f"values of shape {shape} do not fit a batch of shape {old_shape}: they must agree on "
            f"the axes {(0, *axes)}"
        )
    # The axes between have other sizes now, so every node takes the length of its row.
    by_axis = [full((rows,), shape[1]), *shape[2:]]
    for axis, of_rows in zip(axes, batch.row_lengths.view(rows, len(axes)).unbind(1)):
        by_axis[axis - 1] = of_rows.reshape(rows, *[1] * (axis - 1)).expand(shape[:axis])
    return Batch._of(values, tuple(by_axis), side, dim)


cdef TensorBase _of_rows(TensorBase by_row, const View* view, object rows):
    """For a slice, a view; for checked numbers, a contiguous copy."""
    cdef int64_t i
    if isinstance(rows, slice):
        return get_item(view_of(by_row, view), rows)
    cdef const int64_t* numbers = <const int64_t*>(<TensorBase>rows).data
    cdef Segments chosen = new_segments(by_row, view, (<TensorBase>rows).sizes[0])
    for i in range(chosen.count):
        chosen.begins[i], chosen.ends[i] = numbers[i], numbers[i] + 1
    return chosen.gather().joined


cdef int _choose_lengths(Batch chosen, int axis, TensorBase lengths, object rows) except -1:
    cdef View view
    read_view(lengths, &view)
    return adopt_lengths(chosen, axis, contiguous_as(_of_rows(lengths, &view, rows), INT64))


cdef object _choose(Batch batch, object rows):
    """A slice gives a view."""
    cdef View view
    cdef int axis
    read_values(batch, &view)
    if isinstance(rows, tuple):
        raise TypeError("a Batch takes only an index of rows; index its values, or its to_ragged()")
    if not isinstance(rows, slice):
        rows = row_number(rows, view.sizes[0]) if type(rows) is int else row_numbers(rows, view.sizes[0])
    if type(rows) is int:
        return _unpadded(batch, &view, rows)
    cdef Batch chosen = Batch.__new__(Batch)
    chosen.dense = _of_rows(batch.dense, &view, rows)
    chosen.dims, chosen.real = batch.dims, batch.real
    chosen.real.sizes[0] = chosen.dense.sizes[0]
    _choose_lengths(chosen, 1, batch.first_lengths, rows)
    for axis in batch.later_lengths or ():
        _choose_lengths(chosen, axis, batch.later_lengths[axis], rows)
    measure_rows(chosen)
    return chosen


cdef object _as_ragged(Batch batch):
    """Every axis up to the last one with padding becomes an uneven one."""
    cdef int last = max((<object>_padded_axes(batch)).bit_length() - 1, 1), axis
    if last == 1:
        return _segments(batch, 1).gather()
    values, by_axis, _, _ = batch._parts()
    items = values[mask_of(batch, last + 1, BOOL)]
    for axis in range(last, 0, -1):
        lengths = by_axis[axis - 1]
        lengths = full(values.shape[:axis], lengths) if isinstance(lengths, int) else lengths
        items = Ragged.from_lengths(items, lengths[mask_of(batch, axis, BOOL)])
    return items


@cython.final
@cython.no_gc
cdef class Batch(BatchBase):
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
        """The length of each row on `dim`, after truncation, as new int64. A tuple gives a column each."""
        cdef View view
        _require_rows(self)
        read_view(self.row_lengths, &view)
        return contiguous_copy(&view, INT64)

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
        read_values(self, &values)
        require_room_for_views(values.sizes[0])
        return [_unpadded(self, &values, row) for row in range(values.sizes[0])]

    def with_values(self, values):
        """The same rows over other values, such as a model's output. They are shared where they can be.

        >>> states = ct.tensor([[[1.0], [3.0]], [[5.0], [99.0]]])
        >>> ct.batch([[7, 8], [9]]).with_values(states).mean().tolist()
        [[2.0], [5.0]]
        """
        return _with_values(self, to_tensor(values, NO_CODE))

    def sum(self):
        """The sum of each row over its real positions on `dim`; 0 for an empty row."""
        return _reduce(self, "sum")

    def mean(self):
        """The mean of each row over its real positions on `dim`; NaN for an empty row."""
        return _reduce(self, "mean")

    def amax(self):
        """The highest of each row's real positions on `dim`. An empty row is an error."""
        return _reduce(self, "amax")

    def amin(self):
        """The lowest of each row's real positions on `dim`. An empty row is an error."""
        return _reduce(self, "amin")

    def last(self):
        """The last of each row's real positions on `dim`. An empty row is an error."""
        return _reduce(self, "last")

    def to_ragged(self):
        """A copy of the rows without their padding. Each axis up to the last padded one is uneven."""
        _require_rows(self)
        return _as_ragged(self)

    def to_torch(self, device=None):
        """The values, the lengths and `mask()` as a named tuple of PyTorch tensors, shared on the CPU."""
        from ctensor._rows.torch_batch import TorchBatch

        return TorchBatch(*[part.to_torch(device) for part in (self.dense, self.lengths, self.mask())])

    def __len__(self):
        return self.real.sizes[0]

    def __getitem__(self, rows):
        return _choose(self, rows)

    def __iter__(self):
        return map(self.__getitem__, range(len(self)))

    def __repr__(self):
        from ctensor._rows.pictures import share_of_padding

        values, _, _, dim = self._parts()
        share = share_of_padding(self._real_counts()[-1], values.numel())
        lengths = f"lengths={self.row_lengths}" if dim == 1 else f"dim={dim}, lengths={self.row_lengths}"
        return f"Batch(shape={tuple(values.shape)}, dtype={values.dtype}, {lengths}, padding={share})"

    def _repr_html_(self):
        """Along the first axis that `dim` names."""
        from ctensor._rows.pictures import MOST_ROWS, picture

        caption, size = repr(self), self.real.sizes[self.dims.axes[0]]
        shown = self.row_lengths.view(-1, self.dims.count)[:MOST_ROWS, 0].tolist()
        lines = [[(size - length if self.real.pads_left else 0, length)] for length in shown]
        return picture(caption, lines, len(self), size)

    def __reduce__(self):
        from ctensor.pickling import batch_v1, batch_v2

        values, lengths, side, dim = self._parts()
        lengths = tuple([of_axis if isinstance(of_axis, int) else of_axis.clone() for of_axis in lengths])
        return (batch_v1, (values, lengths, side)) if dim == 1 else (batch_v2, (values, lengths, side, dim))

    def _parts(self):
        """The values, the lengths of each axis from 1 on, the side and `dim`, as `_of` takes them."""
        cdef View values
        read_values(self, &values)
        later = self.later_lengths or {}
        lengths = [later.get(axis, self.real.common[axis]) for axis in range(2, values.rank)]
        axes = _axes(self)
        side = "left" if self.real.pads_left else "right"
        return self.dense, (self.first_lengths, *lengths), side, axes if self.dims.is_tuple else axes[0]

    @staticmethod
    def _of(TensorBase values not None, tuple lengths not None, side, dim):
        """An item of `lengths` is a tensor with one for each node of its axis, or an int if they agree."""
        cdef Batch batch = Batch.__new__(Batch)
        cdef View view, given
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
            read_view(<TensorBase?>lengths[axis - 1], &given)
            if shape_of(&given) != shape[:axis]:
                raise ShapeError(f"lengths of shape {shape_of(&given)} do not fit shape {shape}")
            adopt_lengths(batch, axis, contiguous_copy(&given, INT64))
        measure_rows(batch)
        return batch

    def _real_counts(self):
        """For each axis, how many positions of the axes up to it hold data."""
        return [count_real(&self.real, axis) for axis in range(self.real.rank)]

    def _is_squeezable(self):
        """Whether every row has size 1 on axis 1, and a later axis is uneven."""
        return self.real.sizes[1] == 1 and self.later_lengths is not None and not _padded_axes(self) & 2

    def _pads_later_axes(self):
        return _padded_axes(self) > 2


(<PyTypeObject*>Batch).tp_name = "ctensor.Batch"
set_public_type(Batch)
