"""`ctensor.pack`, and the Pack that it makes."""

cimport cython
from cpython.object cimport PyTypeObject
from libc.stdint cimport INT32_MAX, INT64_MAX
from libc.string cimport memcpy

from ctensor._engine.copying cimport contiguous_copy
from ctensor._engine.vectors cimport new_vector
from ctensor._kernels.rows.best_fit cimport fit_rows
from ctensor._pack.padding cimport Draft, Padding, open_draft
from ctensor._rows.segments cimport as_count, new_segments
from ctensor._rows.square_mask cimport square_mask
from ctensor._rows.windows cimport segments_in
from ctensor._runtime.dtypes cimport code_of
from ctensor._runtime.elements cimport BOOL, INT64, itemsize
from ctensor._runtime.layout cimport View, copy_layout, insert_axis, shape_of
from ctensor._runtime.slices cimport span
from ctensor._runtime.storage cimport Storage, allocate_storage, disown, has_room
from ctensor._runtime.tensor cimport read_view

from ctensor._ops.creation.create import arange, full
from ctensor._pack.sources import as_operand
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function


cdef enum:
    FEW_ROWS = 16  # sorted in less time than a call of `argsort` takes


cdef Segments _new_sources(int64_t rows, int64_t length, int64_t count):
    cdef View places
    places.data, places.code, places.rank = NULL, INT64, 1
    places.sizes[0], places.strides[0] = rows * length, 0
    return new_segments(None, &places, count)


cdef Pack _new_pack(TensorBase dense, int64_t rows, int64_t length, Segments sources, TensorBase numbers):
    cdef Pack packed = Pack.__new__(Pack)
    packed.dense, packed.rows, packed.length = dense, rows, length
    packed.sources, packed.numbers = sources, numbers
    disown(dense)  # whichever thread closes a host's pack then frees its memory
    disown(sources)
    if numbers is not None:
        disown(numbers)
    return packed


cdef Segments _sources_of(Pack packed):
    if packed.sources is None:
        raise TypeError("a Pack is made by ctensor.pack(rows, length)")
    return packed.sources


cdef TensorBase _values_of(Pack packed):
    """A view of its own, which no one can reshape any more."""
    _sources_of(packed)
    values = packed.dense[...]
    if values.shape[:2] != (packed.rows, packed.length):
        raise ShapeError(f"the values of a pack of {packed.rows} rows were reshaped to {tuple(values.shape)}")
    return values


cdef TensorBase _copy_of(const int64_t* bounds, int64_t count):
    cdef TensorBase copy = new_vector(count, INT64)
    if count:
        memcpy(copy.data, bounds, count * sizeof(int64_t))
    return copy


cdef TensorBase _private_vector(TensorBase given, int64_t count):
    cdef View view
    read_view(given, &view)
    if view.rank != 1 or view.sizes[0] != count:
        raise ShapeError(f"a pack of {count} source rows has a part of shape {shape_of(&view)}")
    return contiguous_copy(&view, INT64)


cdef tuple _directory_of(Pack packed):
    """The number of each packed row, its first source row, and each source row's next; -1 ends a list."""
    cdef Segments sources = _sources_of(packed)
    cdef int64_t[::1] first, following
    cdef int64_t source, row
    with cython.critical_section(packed):
        if packed.directory is not None:
            return packed.directory
    first, following = full((packed.rows,), -1), new_vector(sources.count, INT64)
    for source in range(sources.count - 1, -1, -1):
        if sources.ends[source] > sources.begins[source]:
            row = sources.begins[source] // packed.length
            first[row], following[source] = source, first[row]
    directory = arange(packed.rows), first.base, following.base
    for part in (directory, *directory):
        disown(part)
    with cython.critical_section(packed):
        packed.directory = directory
    return directory


cdef Pack _chosen(Pack packed, TensorBase values, const int64_t[:] rows):
    """`values` holds these packed rows. Their source rows keep their order."""
    cdef const int64_t[::1] first, following
    cdef int64_t count = 0, turn, source, shift
    _, first, following = _directory_of(packed)
    for turn in range(rows.shape[0]):
        source = first[rows[turn]]
        while source >= 0:
            count, source = count + 1, following[source]
    cdef int64_t[::1] kept = new_vector(count, INT64), turns = new_vector(count, INT64)
    count = 0
    for turn in range(rows.shape[0]):
        source = first[rows[turn]]
        while source >= 0:
            kept[count], turns[count] = source, turn
            count, source = count + 1, following[source]
    cdef int64_t[::1] order = kept.base.argsort(stable=True)
    cdef Segments sources = _new_sources(rows.shape[0], packed.length, count)
    for count in range(sources.count):
        source, turn = kept[order[count]], turns[order[count]]
        shift = (turn - rows[turn]) * packed.length
        sources.begins[count] = packed.sources.begins[source] + shift
        sources.ends[count] = packed.sources.ends[source] + shift
    sources.measure()
    numbers = kept.base[order.base]
    numbers = numbers if packed.numbers is None else packed.numbers[numbers]
    return _new_pack(values, rows.shape[0], packed.length, sources, numbers)


cdef int64_t _load_of(Pack packed, int64_t row) except -1:
    cdef const int64_t[::1] first, following
    _, first, following = _directory_of(packed)
    cdef int64_t source = first[row], load = 0
    while source >= 0:
        load, source = load + packed.sources.ends[source] - packed.sources.begins[source], following[source]
    return load


@cython.final
@cython.no_gc
cdef class Pack(Padded):
    """Whole rows, several to a row of one dense tensor, with what is needed to tell them apart.

    `pack[2]` is a packed row without its padding. A slice, row numbers or a mask give a Pack.

    >>> ct.pack([[1], [2, 3, 4], [5, 6]], 4)[1:].segments.tolist()
    [[2, 2, -1, -1]]
    """

    def __init__(self):
        raise TypeError("a Pack is made by ctensor.pack(rows, length)")

    @property
    def values(self):
        """The dense tensor."""
        return self.dense

    @property
    def dtype(self):
        """The dtype of the values."""
        return self.dense.dtype

    @property
    def positions(self):
        """At each place, the position in its source row, as a new int64 tensor; 0 for padding."""
        return _sources_of(self).number(False, 0).view(self.rows, self.length)

    @property
    def segments(self):
        """At each place, the number of its source row, as a new int64 tensor; -1 for padding."""
        sources = _sources_of(self).number(True, -1).view(self.rows, self.length)
        if self.numbers is None or self.sources.count == 0:
            return sources
        return self.numbers[sources].masked_fill_(sources < 0, -1)

    def mask(self, causal=False, dtype=None):
        """True, or 1 in another dtype, where a place may look: in its source row; if `causal`, not ahead.

        The shape is (packed rows, 1, length, length). A place of padding sees only itself.

        >>> ct.pack([[5], [6, 7]], 3).mask(causal=True).int().tolist()
        [[[[1, 0, 0], [1, 1, 0], [0, 0, 1]]]]
        """
        return self._square(causal, dtype, 1, 0)

    def cu_seqlens(self):
        """Where each row starts in the flattened pack, and its end, as int32: what FlashAttention takes.

        Each place of padding is a row of its own.

        >>> ct.pack([[5], [6, 7]], 4).cu_seqlens().tolist()
        [0, 2, 3, 4]
        """
        if self.rows * self.length > INT32_MAX:
            raise OverflowError(f"the pack's {self.rows * self.length} places do not fit int32; choose rows")
        starts = (self.positions.view(-1) == 0).nonzero().view(-1)
        bounds = full((len(starts) + 1,), self.rows * self.length)
        bounds[:-1] = starts
        return bounds.int()

    def unpack(self):
        """A copy of the source rows, in their first order."""
        cdef View view
        cdef TensorBase items = _values_of(self).flatten(0, 1)
        read_view(items, &view)
        cdef Segments rows = new_segments(items, &view, self.sources.count)
        cdef int64_t row
        for row in range(rows.count):
            rows.begins[row], rows.ends[row] = self.sources.begins[row], self.sources.ends[row]
        rows.measure()
        return rows.gather()

    def with_values(self, values):
        """The same rows over other values, such as a model's output. They are shared where they can be."""
        values = as_operand(values)
        if values.shape[:2] != (self.rows, self.length):
            raise ShapeError(
                f"values of shape {tuple(values.shape)} do not fit a pack of shape "
                f"{tuple(self.dense.shape)}: they must agree on the first two axes"
            )
        return _new_pack(values, self.rows, self.length, _sources_of(self), self.numbers)

    def to_torch(self, device=None):
        """The values, positions and segments as a named tuple of PyTorch tensors, shared on the CPU."""
        from ctensor._rows.torch_pack import TorchPack

        return TorchPack(*[part.to_torch(device) for part in (self.dense, self.positions, self.segments)])

    def __len__(self):
        return self.rows

    def __getitem__(self, rows):
        chosen = None if isinstance(rows, (tuple, str)) else _directory_of(self)[0][rows]
        if chosen is None or chosen.ndim > 1:
            raise TypeError("rows are chosen by one integer, a slice, a list of integers or a mask")
        if chosen.ndim == 0:
            return _values_of(self)[int(chosen), : _load_of(self, int(chosen))]
        return _chosen(self, _values_of(self)[rows if isinstance(rows, slice) else chosen], chosen)

    def __iter__(self):
        return map(self.__getitem__, range(self.rows))

    def __repr__(self):
        from ctensor._rows.pictures import share_of_padding

        share, count = share_of_padding(_sources_of(self).total, self.rows * self.length), self.sources.count
        shape = tuple(self.dense.shape)
        return f"Pack(shape={shape}, dtype={self.dtype}, source_rows={count}, padding={share})"

    def _repr_html_(self):
        from ctensor._rows.pictures import MOST_ROWS, picture

        _, begins, ends, _ = self[:MOST_ROWS]._parts()
        lines = [[] for _ in range(min(self.rows, MOST_ROWS))]
        for begin, end in sorted(zip(begins.tolist(), ends.tolist())):
            lines[begin // self.length].append((begin % self.length, end - begin))
        return picture(repr(self), lines, self.rows, self.length)

    def __reduce__(self):
        from ctensor.pickling import pack_v1, pack_v2

        return (pack_v1, self._parts()[:3]) if self.numbers is None else (pack_v2, self._parts())

    def _square(self, bint causal, dtype, inside, outside):
        positions = _sources_of(self).number(False, 0)
        return square_mask(positions, self.rows, self.length, causal, code_of(dtype, BOOL), inside, outside)

    def _parts(self):
        """The values, where each source row begins and ends in them, and the rows' numbers, for `_of`."""
        cdef Segments sources = _sources_of(self)
        numbers = None if self.numbers is None else self.numbers.clone()
        begins, ends = _copy_of(sources.begins, sources.count), _copy_of(sources.ends, sources.count)
        return self.dense, begins, ends, numbers

    @staticmethod
    def _of(TensorBase values not None, TensorBase begins not None, TensorBase ends not None, numbers):
        """The bounds are copied and checked."""
        cdef View view
        cdef int64_t count = begins.numel(), source
        read_view(values, &view)
        if view.rank < 2:
            raise ShapeError(f"the values of a pack have at least two axes, not the shape {shape_of(&view)}")
        cdef const int64_t[::1] firsts = _private_vector(begins, count), pasts = _private_vector(ends, count)
        cdef Segments sources = _new_sources(view.sizes[0], view.sizes[1], count)
        for source in range(count):
            sources.begins[source], sources.ends[source] = firsts[source], pasts[source]
        sources.measure()
        _require_apart(sources, firsts.base.argsort(stable=True), view.sizes[1])
        numbers = None if numbers is None else _private_vector(numbers, count)
        return _new_pack(values, view.sizes[0], view.sizes[1], sources, numbers)


(<PyTypeObject*>Pack).tp_name = "ctensor.Pack"


cdef int _require_apart(Segments sources, const int64_t[::1] by_begin, int64_t length) except -1:
    cdef int64_t turn, begin, end, taken = 0
    for turn in range(sources.count):
        begin, end = sources.begins[by_begin[turn]], sources.ends[by_begin[turn]]
        if begin < end:
            if begin < taken or begin // length != (end - 1) // length:
                raise ValueError(f"source row {by_begin[turn]} overlaps another, or leaves its packed row")
            taken = end
    return 0


cdef TensorBase _longest_first(TensorBase lengths, int64_t count):
    if count > FEW_ROWS:
        return lengths.argsort(descending=True, stable=True)
    cdef TensorBase rows = new_vector(count, INT64)
    cdef const int64_t[::1] sizes = span(<int64_t*>lengths.data, count)
    cdef int64_t[::1] order = span(<int64_t*>rows.data, count)
    cdef int64_t row, place
    for row in range(count):
        place = row
        while place and sizes[order[place - 1]] < sizes[row]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = row
    return rows


cdef TensorBase _lengths_within(Segments rows, int64_t capacity):
    cdef TensorBase lengths = new_vector(rows.count, INT64)
    cdef int64_t[::1] sizes = span(<int64_t*>lengths.data, rows.count)
    cdef int64_t row
    for row in range(rows.count):
        sizes[row] = rows.ends[row] - rows.begins[row]
        if sizes[row] > capacity:
            raise ShapeError(
                f"data[{row}] has length {sizes[row]}, but the pack has length {capacity}; cut it with "
                + function("windows") + " first"
            )
    return lengths


cdef Draft _open_rows(Segments rows, Padding padding, int64_t count, int64_t capacity):
    cdef View extents
    copy_layout(&extents, &rows.view)
    extents.sizes[0] = capacity
    insert_axis(&extents, 0, count, 0)
    try:
        return open_draft(padding, &extents, 0, 0, False)
    except MemoryError:
        raise MemoryError(f"{count} rows of length {capacity} do not fit in memory") from None


def pack(rows, length, pad_value=0, *, dtype=None):
    """Pack whole rows into few rows of `length`, by best fit in decreasing order.

    >>> packed = ct.pack([[1], [2, 3, 4], [5, 6]], 4)
    >>> packed.values.tolist(), packed.segments.tolist()
    ([[2, 3, 4, 1], [5, 6, 0, 0]], [[1, 1, 1, 0], [2, 2, -1, -1]])
    """
    cdef int64_t capacity = as_count(length, "length"), row
    cdef Padding padding = Padding(pad_value)
    cdef Segments given = segments_in(rows, dtype)
    cdef int64_t count = given.count
    cdef TensorBase lengths = _lengths_within(given, capacity)
    cdef double nbytes = <double>given.total * given.width * itemsize(given.view.code)
    if nbytes >= <double>INT64_MAX or not has_room(<int64_t>nbytes):
        raise MemoryError("the rows together do not fit in memory")
    cdef TensorBase order = _longest_first(lengths, count)
    cdef Storage scratch = allocate_storage(3 * count * sizeof(int64_t))
    cdef int64_t* sizes = <int64_t*>lengths.data
    cdef int64_t* bins = <int64_t*>scratch.data
    cdef int64_t* places = bins + count
    cdef int64_t* used = places + count
    cdef int64_t bin_count = fit_rows(
        sizes, <int64_t*>order.data, count, min(capacity, given.total), bins, places, used
    )
    cdef Draft draft = _open_rows(given, padding, bin_count, capacity)
    cdef Segments sources = _new_sources(bin_count, capacity, count)
    for row in range(bin_count):
        draft.lengths[1][row] = used[row]
    for row in range(count):
        sources.begins[row] = bins[row] * capacity + places[row]
        sources.ends[row] = sources.begins[row] + sizes[row]
    sources.total = given.total
    given.copy_to(draft.view.data, sources.begins)
    return _new_pack(draft.finish().dense, bin_count, capacity, sources, None)
