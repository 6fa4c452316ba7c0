"""Rows as segments of one tensor's first axis: what ragged, padded and packed rows have in common."""

cimport cython
from libc.stdint cimport INT64_MAX, INT64_MIN

from ctensor._engine.copying cimport contiguous_as, copy_elements, fill_elements
from ctensor._engine.vectors cimport new_vector
from ctensor._kernels.rows.segment_reductions cimport HIGHEST, LOWEST, MEAN, SUM, Reduction, reduce_segments
from ctensor._kernels.rows.segments cimport Bounds, Items, copy_segments, number_segments
from ctensor._pack.ragged cimport depth_of, new_offsets, new_ragged, read_rows, total_of
from ctensor._runtime.dtypes cimport dtype_of
from ctensor._runtime.elements cimport FLOAT32, FLOAT64, INT64, UINT64, add_overflows, is_float, itemsize
from ctensor._runtime.layout cimport as_integer, copy_layout, set_contiguous_strides
from ctensor._runtime.storage cimport allocate_storage
from ctensor._runtime.tensor cimport allocate, read_view, view_of

from ctensor._runtime.errors import RaggedError, ShapeError
from ctensor._runtime.wording import function, parameter

cdef dict REDUCTIONS = {"sum": SUM, "mean": MEAN, "amax": HIGHEST, "amin": LOWEST}


cdef int _refuse_total() except -1:
    raise MemoryError("the rows together do not fit in memory")


cdef Segments _over(TensorBase values, const View* view):
    cdef Segments rows = Segments.__new__(Segments)
    cdef int axis
    copy_layout(&rows.view, view)
    rows.values, rows.width = values, 1
    for axis in range(1, view.rank):
        rows.width *= view.sizes[axis]
    return rows


cdef Segments new_segments(TensorBase values, const View* view, int64_t count):
    """Over a view of `values` that has an axis. The caller writes the bounds, and then calls `measure`."""
    cdef Segments rows = _over(values, view)
    if count >> 58:
        _refuse_total()
    rows.bounds = allocate_storage(2 * count * sizeof(int64_t))
    rows.count, rows.begins = count, <int64_t*>rows.bounds.data
    rows.ends = rows.begins + count
    return rows


cdef Segments segments_between(TensorBase values, const View* view, Offsets offsets):
    cdef Segments rows = _over(values, view)
    rows.bounds, rows.begins, rows.ends = offsets.memory, offsets.data, offsets.data + 1
    rows.count, rows.total = offsets.count, total_of(offsets)
    return rows


cpdef Segments segments_of(RaggedBase rows):
    """Of rows with one uneven axis. It costs nothing for each row."""
    cdef View view
    cdef Offsets offsets = read_rows(rows, &view)
    if offsets.inner is not None:
        raise RaggedError(f"this takes rows with one uneven axis, but they have {depth_of(offsets)}")
    return segments_between(rows.joined, &view, offsets)


def segments_from(TensorBase values not None, TensorBase begins not None, TensorBase ends not None):
    """The bounds are copied and checked."""
    cdef const int64_t[::1] given_begins = contiguous_as(begins, INT64)
    cdef const int64_t[::1] given_ends = contiguous_as(ends, INT64)
    cdef int64_t row
    cdef View view
    read_view(values, &view)
    if view.rank == 0 or given_ends.shape[0] != given_begins.shape[0]:
        raise ShapeError("rows need values with an axis, and as many ends as beginnings")
    cdef Segments rows = new_segments(values, &view, given_begins.shape[0])
    for row in range(rows.count):
        rows.begins[row], rows.ends[row] = given_begins[row], given_ends[row]
    rows.measure()
    return rows


cdef bint _as_items(const View* view, Items* items) noexcept:
    """False if no single step leads through the elements of an item."""
    cdef int axis, size = itemsize(view.code)
    items[0] = Items(view.data, view.sizes[0], view.strides[0] * size, size, 1, size)
    for axis in range(view.rank - 1, 0, -1):
        if items.width == 1 and view.sizes[axis] > 1:
            items.element_step = view.strides[axis] * size
        elif view.sizes[axis] > 1 and view.strides[axis] * size != items.element_step * items.width:
            return False
        items.width *= view.sizes[axis]
    return True


cdef void _narrow(View* part, const View* whole, int64_t begin, int64_t length) noexcept:
    copy_layout(part, whole)
    part.data += begin * whole.strides[0] * itemsize(whole.code)
    part.sizes[0] = length


@cython.final
@cython.no_gc
cdef class Segments:
    cdef int measure(self) except -1:
        """Check the bounds, and set `total`."""
        cdef int64_t row, total = 0, size = self.view.sizes[0]
        for row in range(self.count):
            if not 0 <= self.begins[row] <= self.ends[row] <= size:
                raise ValueError(
                    f"data[{row}] has the offsets {self.begins[row]} and {self.ends[row]}, but offsets must "
                    f"not decrease, and must lie between 0 and {size}"
                )
            if add_overflows(total, self.ends[row] - self.begins[row], &total):
                _refuse_total()
        self.total = total
        return 0

    cdef TensorBase new_items(self, int64_t count, int code):
        cdef View view
        copy_layout(&view, &self.view)
        view.sizes[0], view.code = count, code
        return allocate(&view)

    cdef int copy_to(self, char* target, const int64_t* places) except -1:
        """Row `i` goes to item `places[i]` of contiguous memory, which has room for it."""
        cdef Bounds bounds = Bounds(self.begins, self.ends, self.count)
        cdef Items dense, items
        cdef View whole, part, row_view
        cdef int64_t row
        copy_layout(&whole, &self.view)
        set_contiguous_strides(&whole)
        whole.data = target
        if _as_items(&self.view, &items):
            _as_items(&whole, &dense)
            copy_segments(&dense, places, &items, &bounds, self.total)
            return 0
        for row in range(self.count):
            _narrow(&part, &whole, places[row], self.ends[row] - self.begins[row])
            _narrow(&row_view, &self.view, self.begins[row], part.sizes[0])
            copy_elements(&part, &row_view)
        return 0

    cdef Offsets offsets(self):
        """Those that the rows would have, end to end."""
        cdef Offsets offsets = new_offsets(self.count)
        cdef int64_t row, total = 0
        for row in range(self.count):
            total += self.ends[row] - self.begins[row]
            offsets.data[row + 1] = total
        return offsets

    cpdef RaggedBase gather(self):
        """A copy of the rows, end to end."""
        cdef TensorBase values = self.new_items(self.total, self.view.code)
        cdef Offsets offsets = self.offsets()
        self.copy_to(values.data, offsets.data)
        return new_ragged(values, offsets)

    cpdef TensorBase number(self, bint by_row, int64_t elsewhere):
        """For each item, its position in its row, or the number of that row."""
        cdef Bounds bounds = Bounds(self.begins, self.ends, self.count)
        cdef View view
        view.rank, view.code, view.sizes[0] = 1, INT64, self.view.sizes[0]
        cdef TensorBase numbers = allocate(&view)
        if self.total != view.sizes[0]:
            fill_elements(&view, <char*>&elsewhere)
        number_segments(<int64_t*>view.data, view.sizes[0], &bounds, by_row)
        return numbers

    def _starts_and_lengths(self):
        cdef int64_t[::1] starts = new_vector(self.count, INT64), lengths = new_vector(self.count, INT64)
        cdef int64_t row
        for row in range(self.count):
            starts[row], lengths[row] = self.begins[row], self.ends[row] - self.begins[row]
        return starts.base, lengths.base

    def reduce(self, str name, int64_t segments_per_row=1):
        """`name` is that of a method of Batch and Ragged."""
        cdef int64_t[::1] starts, lengths
        starts, lengths = self._starts_and_lengths()
        values = view_of(self.values, &self.view)
        cdef int64_t count = self.count, segment
        cdef int code = self.view.code
        if name != "sum" and name != "mean":
            for segment in range(count):
                if lengths[segment] == 0:
                    raise empty_row(segment // segments_per_row, name)
        if name == "last":
            ends = starts.base + lengths.base
            return (<Segments>segments_from(values, ends - 1, ends)).gather().joined
        cdef Reduction reduction = REDUCTIONS[name]
        cdef int wide = FLOAT64 if code == FLOAT64 else FLOAT32 if is_float(code) else INT64
        if not is_float(code) and reduction == MEAN:
            wide, code = FLOAT64, FLOAT32
        elif not is_float(code) and reduction == SUM:
            code = INT64
        results = self.new_items(count, wide)
        if count and self.width:
            items = contiguous_as(values, wide).view(self.view.sizes[0], self.width)
            # With its top bit flipped, a uint64 has the order of an int64.
            items = items ^ INT64_MIN if code == UINT64 else items
            matrix = results.view(count, self.width)
            reduce_segments(matrix, items, wide, starts, lengths, reduction)
        return (results ^ INT64_MIN if code == UINT64 else results).to(dtype_of(code))


def empty_row(row, str name):
    return ShapeError(f"row {row} is empty, so " + function(name) + " has nothing to give for it")


def choose_rows(TensorBase by_row not None, rows):
    """`by_row[rows]`, if that picks one row or a sequence of them."""
    if not isinstance(rows, (tuple, str)):
        chosen = by_row[rows]
        if chosen.ndim <= 1:
            return chosen
    raise TypeError("rows are chosen by one integer, a slice, a list of integers or a mask")


cpdef int64_t as_count(object value, str name) except -1:
    """An argument that is an integer, and not negative."""
    cdef int64_t count = as_integer(value, name)
    if count < 0:
        raise ValueError(parameter(name) + f" must not be negative, but it is {count}")
    return count
