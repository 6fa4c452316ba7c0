"""`ctensor.Ragged`: its parts and Python's protocols here, and the named operations in `ops/`."""

cimport cython
from cpython.object cimport PyTypeObject
from libc.stdint cimport int64_t
from libc.string cimport memcpy

cimport ctensor._kernels.elementwise.operations as op
from ctensor._engine.copying cimport contiguous_copy
from ctensor._engine.vectors cimport new_vector
from ctensor._pack.offsets cimport join_padded, ragged_chunk
from ctensor._pack.padding cimport Padding, code_for_out
from ctensor._pack.ragged cimport (
    Offsets, RaggedBase, checked_offsets, copies_of, depth_of, items_of, joined_in, nest, read_rows,
    rewrap, total_of,
)
from ctensor._pack.sources cimport to_tensor
from ctensor._rows.ops.axes cimport rank_of, shape_text
from ctensor._rows.ops.elementwise cimport operate, unary
from ctensor._rows.ops.indexing cimport get_rows, set_rows
from ctensor._rows.segments cimport Segments, segments_between
from ctensor._runtime.dtypes cimport dtype_of, name_of
from ctensor._runtime.elements cimport INT64, NO_CODE, is_integer
from ctensor._runtime.layout cimport View, numel, shape_of
from ctensor._runtime.slices cimport span
from ctensor._runtime.storage cimport disown
from ctensor._runtime.tensor cimport TensorBase, read_view, view_of

from ctensor._pack.ragged import set_public_type
from ctensor._rows.methods import Methods
from ctensor._rows.ops.indexing import look_up, store
from ctensor._runtime.errors import RaggedError, ShapeError

include "operators.pxi"

cdef bint batch_is_loaded = False


cdef inline Offsets _offsets(RaggedBase rows):
    cdef View view
    return read_rows(rows, &view)


cdef TensorBase _copy(Offsets offsets):
    cdef TensorBase copy = new_vector(offsets.count + 1, INT64)
    memcpy(copy.data, offsets.data, (offsets.count + 1) * sizeof(int64_t))
    return copy


cdef TensorBase _lengths(Offsets offsets):
    cdef TensorBase lengths = new_vector(offsets.count, INT64)
    cdef int64_t row
    for row in range(offsets.count):
        (<int64_t*>lengths.data)[row] = offsets.data[row + 1] - offsets.data[row]
    return lengths


cdef TensorBase _shown(Offsets offsets, str name):
    """Read-only, and on a copy all the same: PyTorch would write to it. The copy is made once."""
    cdef View view
    cdef dict copies = copies_of(offsets)
    cdef TensorBase copy = copies.get(name)
    if copy is None:
        copy = _lengths(offsets) if name == "lengths" else _copy(offsets)
        copy.storage.readonly = True
        disown(copy)
        copies[name] = copy
    read_view(copy, &view)
    return view_of(copy, &view)


cdef list _levels(Offsets offsets):
    return [offsets] if offsets.inner is None else [offsets, *_levels(offsets.inner)]


cdef tuple _extremes(Offsets offsets):
    """The lengths of the shortest and of the longest list."""
    cdef int64_t shortest = total_of(offsets), longest = 0, row
    for row in range(offsets.count):
        shortest = min(shortest, offsets.data[row + 1] - offsets.data[row])
        longest = max(longest, offsets.data[row + 1] - offsets.data[row])
    return shortest, longest


cdef list _as_lists(list flat, Offsets offsets):
    cdef int64_t row
    flat = flat if offsets.inner is None else _as_lists(flat, offsets.inner)
    return [flat[offsets.data[row] : offsets.data[row + 1]] for row in range(offsets.count)]


cdef TensorBase _number(RaggedBase rows, bint by_row):
    cdef Offsets offsets = _offsets(rows)
    cdef View items
    items.rank, items.sizes[0] = 1, total_of(offsets)
    cdef Segments lists = segments_between(None, &items, offsets)
    return lists.number(by_row, 0)


cdef inline object _as_items(object values):
    return values if isinstance(values, RaggedBase) else to_tensor(values, NO_CODE)


cdef TensorBase _offsets_from(TensorBase lengths, int64_t total):
    cdef View view
    read_view(lengths, &view)
    if view.rank != 1:
        raise ShapeError(f"lengths must have one axis, not shape {shape_of(&view)}")
    if not is_integer(view.code) and view.sizes[0]:
        raise TypeError(f"lengths must be integers, not {name_of(view.code)}")
    cdef TensorBase given = contiguous_copy(&view, INT64), sums = new_vector(view.sizes[0] + 1, INT64)
    cdef const int64_t[::1] each = span(<const int64_t*>given.data, view.sizes[0])
    cdef int64_t[::1] offsets = span(<int64_t*>sums.data, view.sizes[0] + 1)
    cdef int64_t row
    offsets[0] = 0
    for row in range(each.shape[0]):
        if each[row] < 0:
            raise ValueError(f"row {row} cannot have length {each[row]}")
        if each[row] > total - offsets[row]:
            raise ShapeError(f"row {row} has length {each[row]}, but {total - offsets[row]} values are left")
        offsets[row + 1] = offsets[row] + each[row]
    if offsets[each.shape[0]] != total:
        raise ShapeError(f"the lengths add up to {offsets[each.shape[0]]}, but there are {total} values")
    return sums


@cython.no_gc
cdef class Ragged(_Operators, Methods):
    """Ragged(values, offsets)\n--\n
    Rows of different lengths, end to end: row `i` is `values[offsets[i]:offsets[i + 1]]`.

    It is a tensor of shape (rows, uneven, features...): a call gives what it would for each row alone.
    The constructor shares `values` where it can, which may be a Ragged again.
    Offsets rise from 0 to `len(values)`.

    >>> rows = ct.Ragged([1, 2, 3, 4], [0, 3, 3, 4])
    >>> (rows[:, -2:] * 10).tolist(), rows[rows > 2].tolist()
    ([[20, 30], [], [40]], [[3], [], [4]])
    """

    __array_ufunc__ = None  # NumPy then leaves its operators to these

    def __init__(self, values, offsets):
        items = _as_items(values)
        cdef Offsets fences = checked_offsets(items, to_tensor(offsets, NO_CODE), False)
        with cython.critical_section(self):
            if self.joined is not None:
                raise TypeError("a Ragged cannot be given other values and offsets")
            self.joined, self.fences = joined_in(items), fences

    @staticmethod
    def from_lengths(values, lengths):
        """Cut `values`, which are shared where they can be, into rows of these lengths.

        >>> ct.Ragged.from_lengths([1, 2, 3], [2, 0, 1]).tolist()
        [[1, 2], [], [3]]
        """
        items = _as_items(values)
        if rank_of(items) == 0:
            raise ShapeError("values must have an axis to be cut into rows, but has rank 0")
        return nest(items, _offsets_from(to_tensor(lengths, NO_CODE), len(items)))

    @staticmethod
    def _sharing(values, TensorBase offsets not None):
        """For offsets that nothing ever writes to, such as a mapped file's. They are not copied."""
        cdef View view
        cdef RaggedBase rows = nest(values, offsets)
        read_view(offsets, &view)
        if offsets.storage.readonly and <char*>rows.fences.data == view.data:
            copies_of(rows.fences)["offsets"] = offsets = view_of(offsets, &view)
            disown(offsets)
        return rows

    @property
    def values(self):
        """The items of all rows, end to end: a tensor, or a Ragged if a later axis is uneven too."""
        return items_of(self.joined, _offsets(self))

    @property
    def flat_values(self):
        """The tensor under all the uneven axes."""
        _offsets(self)
        return self.joined

    @property
    def offsets(self):
        """Where each row starts in `values`, and where the last one ends, as read-only int64."""
        return _shown(_offsets(self), "offsets")

    @property
    def lengths(self):
        """The length of each row, as read-only int64."""
        return _shown(_offsets(self), "lengths")

    @property
    def dtype(self):
        """The dtype of the values."""
        return dtype_of((<TensorBase>self.flat_values).code)

    @property
    def shape(self):
        """The sizes as a tuple, with None for an uneven axis."""
        cdef View view
        cdef Offsets offsets = read_rows(self, &view)
        return offsets.count, *[None] * depth_of(offsets), *shape_of(&view)[1:]

    @property
    def ndim(self):
        """How many axes there are: that of the rows, the uneven ones, and those of the features."""
        return rank_of(self)

    @property
    def ragged_rank(self):
        """How many axes are uneven."""
        return depth_of(_offsets(self))

    def numel(self):
        """How many elements all rows have."""
        cdef View view
        read_rows(self, &view)
        return numel(&view)

    def positions(self):
        """Beside each item of `values`, its position in its row, as int64.

        >>> ct.ragged([[7, 8, 9], [5]]).positions().tolist()
        [0, 1, 2, 0]
        """
        return _number(self, False)

    def row_ids(self):
        """Beside each item of `values`, the number of its row, as int64."""
        return _number(self, True)

    def with_values(self, values):
        """The same rows over other values, with as many items. They are shared where they can be."""
        cdef Offsets offsets = _offsets(self)
        items = _as_items(values)
        if rank_of(items) == 0 or len(items) != total_of(offsets):
            raise ShapeError(
                f"values of shape {shape_text(items)} do not fit rows of {total_of(offsets)} items in all"
            )
        return rewrap(offsets, items)

    def to_batch(
        self, pad_value=0, length=None, multiple_of=1, side="right", truncate=None, out=None, *,
        max_length=None, dim=None,
    ):
        """Pad the rows, with the options of `ctensor.batch`."""
        global batch_is_loaded
        if not batch_is_loaded:
            import ctensor._rows.batch  # no-cython-lint: gives the result its class
            batch_is_loaded = True
        cdef Padding padding = Padding(pad_value, length, max_length, multiple_of, side, truncate, dim, out)
        return join_padded([ragged_chunk(self)], code_for_out(NO_CODE, padding), padding)

    def to_torch(self, device=None):
        """A PyTorch nested tensor of jagged layout. On the CPU it shares the values.

        Those of rows over the same offsets, such as `rows` and `rows * 2`, can be combined.
        """
        import torch

        cdef View view
        cdef Offsets offsets = read_rows(self, &view)
        if offsets.inner is not None:
            raise RaggedError(
                f"a nested tensor has one uneven axis, unlike shape {shape_text(self)}; use to_batch()"
            )
        values = view_of(self.joined, &view).requires_grad_(self.joined.wants_grad)
        # PyTorch tells rows apart by the very tensor of their offsets, which its user may have changed.
        fresh = _copy(offsets).to_torch(device)
        key = fresh.device, fresh.is_inference()
        shared = copies_of(offsets).setdefault(key, fresh)
        if shared is not fresh and not torch.equal(shared, fresh):
            shared = copies_of(offsets)[key] = fresh
        shortest, longest = _extremes(offsets)
        return torch.nested.nested_tensor_from_jagged(
            values.to_torch(device), shared, min_seqlen=shortest, max_seqlen=longest
        )

    def tolist(self):
        """The rows as nested Python lists."""
        cdef View view
        cdef Offsets offsets = read_rows(self, &view)
        return _as_lists(view_of(self.joined, &view).tolist(), offsets)

    def __len__(self):
        return _offsets(self).count

    def __getitem__(self, index):
        return get_rows(self, index)

    def __setitem__(self, index, value):
        set_rows(self, index, value, False)

    def __iter__(self):
        return map(self.__getitem__, range(len(self)))

    def __pos__(self):
        return self

    def __contains__(self, element):
        return element in self.flat_values

    def __bool__(self):
        if self.numel() != 1:
            raise ShapeError(
                f"rows with {self.numel()} elements are neither true nor false; use len(), or any() or "
                "all() of their values"
            )
        return bool(self.joined)

    def __repr__(self):
        from ctensor._rows.pictures import share_of_padding

        size = len(self)
        for offsets in _levels(self.fences):
            size *= _extremes(offsets)[1]
        share = f"padding_as_batch={share_of_padding(len(self.joined), size)}"
        return f"Ragged(shape={shape_text(self)}, dtype={self.dtype}, offsets={self.offsets}, {share})"

    def _repr_html_(self):
        from ctensor._rows.pictures import MOST_ROWS, picture

        lines = [[(0, length)] for length in self[:MOST_ROWS].lengths.tolist()]
        return picture(repr(self), lines, len(self), _extremes(self.fences)[1], shows_padding=False)

    def __arrow_c_array__(self, requested_schema=None):
        from ctensor._exchange.arrow_export import export_tensor

        cdef View view
        offsets = tuple([_copy(each) for each in _levels(read_rows(self, &view))])
        return export_tensor(view_of(self.joined, &view), offsets, requested_schema)

    def __reduce__(self):
        from ctensor.pickling import ragged_v1, ragged_v2

        offsets = tuple([_copy(each) for each in _levels(_offsets(self))])
        if len(offsets) == 1:
            return ragged_v1, (self.joined, offsets[0])
        return ragged_v2, (self.joined, offsets)

    def _look_up(self, table):
        return look_up(table, self)

    def _store(self, table, value):
        store(table, self, value)


(<PyTypeObject*>Ragged).tp_name = "ctensor.Ragged"
set_public_type(Ragged)
