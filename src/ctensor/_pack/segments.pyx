"""Rows as segments of one tensor's first axis: what ragged, padded and packed rows have in common."""

cimport cython
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t

from ctensor._engine.copying cimport contiguous_as, fill_elements
from ctensor._kernels.rows.best_fit cimport fit_rows
from ctensor._kernels.rows.segment_reductions cimport HIGHEST, LOWEST, MEAN, SUM, Reduction, reduce_segments
from ctensor._kernels.rows.segments cimport copy_segments, measure_segments, new_vector, number_segments
from ctensor._pack.padding cimport Draft, Padding, open_draft
from ctensor._runtime.dtypes cimport dtype_of
from ctensor._runtime.elements cimport (
    FLOAT32, FLOAT64, INT64, UINT8, UINT64, add_overflows, is_float, itemsize,
)
from ctensor._runtime.layout cimport View, as_integer, copy_layout, insert_axis, numel
from ctensor._runtime.storage cimport has_room
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view, view_of

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, parameter

cdef dict REDUCTIONS = {"sum": SUM, "mean": MEAN, "amax": HIGHEST, "amin": LOWEST}


cdef TensorBase _bytes_of(TensorBase contiguous):
    cdef View view
    read_view(contiguous, &view)
    view.sizes[0] = numel(&view) * itemsize(view.code)
    view.rank, view.strides[0], view.code = 1, 1, UINT8
    return view_of(contiguous, &view)


cdef int _refuse_total() except -1:
    raise MemoryError("the rows together do not fit in memory")


@cython.final
cdef class Segments:
    """Row `i` is `values[begins[i]:ends[i]]`. The bounds are checked as they are copied, so that no other
    thread can change them later.
    """

    cdef TensorBase values
    cdef View view
    cdef int64_t width  # the elements of one item
    cdef int64_t[::1] starts, lengths
    cdef int64_t total  # of the lengths

    def __cinit__(self, TensorBase values not None, TensorBase begins not None, TensorBase ends not None):
        cdef const int64_t[::1] given_begins = contiguous_as(begins, INT64)
        cdef const int64_t[::1] given_ends = contiguous_as(ends, INT64)
        cdef int64_t count = given_begins.shape[0], row, size
        cdef int axis
        read_view(values, &self.view)
        if self.view.rank == 0 or given_ends.shape[0] != count:
            raise ShapeError("rows need values with an axis, and as many ends as beginnings")
        self.values, self.width = view_of(values, &self.view), 1
        for axis in range(1, self.view.rank):
            self.width *= self.view.sizes[axis]
        self.starts, self.lengths = new_vector(count, INT64, False), new_vector(count, INT64, False)
        size = self.view.sizes[0]
        row = measure_segments(self.starts, self.lengths, given_begins, given_ends, size, &self.total)
        if row < count:
            raise ValueError(
                f"data[{row}] has the offsets {self.starts[row]} and {self.lengths[row]}, but offsets must "
                f"not decrease, and must lie between 0 and {size}"
            )
        if self.total == INT64_MAX:
            _refuse_total()

    cdef TensorBase _new_items(self, int64_t count, int code):
        cdef View view
        copy_layout(&view, &self.view)
        view.sizes[0], view.code = count, code
        return allocate(&view)

    cdef int _copy(self, TensorBase target, const int64_t[::1] places) except -1:
        source = contiguous_as(self.values, self.view.code)
        size = self.width * itemsize(self.view.code)
        return copy_segments(_bytes_of(target), places, _bytes_of(source), self.starts, self.lengths, size)

    def row_lengths(self):
        return self.lengths.base.clone()

    def gather(self):
        """A copy of the rows end to end, and the offsets between them."""
        cdef int64_t row
        cdef TensorBase values = self._new_items(self.total, self.view.code)
        cdef int64_t[::1] offsets = new_vector(self.lengths.shape[0] + 1, INT64)
        for row in range(self.lengths.shape[0]):
            offsets[row + 1] = offsets[row] + self.lengths[row]
        self._copy(values, offsets)
        return values, offsets.base

    def number(self, bint by_row, int64_t elsewhere):
        """For each item, its position in its row, or the number of that row."""
        cdef View view
        view.rank, view.code, view.sizes[0] = 1, INT64, self.view.sizes[0]
        cdef TensorBase numbers = allocate(&view)
        if self.total != view.sizes[0]:
            fill_elements(&view, <char*>&elsewhere)
        number_segments(numbers, self.starts, self.lengths, by_row)
        return numbers

    def reduce(self, str name, int64_t segments_per_row=1):
        """`name` is that of a method of Batch and Ragged."""
        cdef int64_t count = self.lengths.shape[0], segment
        cdef int code = self.view.code
        if name != "sum" and name != "mean":
            for segment in range(count):
                if self.lengths[segment] == 0:
                    raise empty_row(segment // segments_per_row, name)
        if name == "last":
            ends = self.starts.base + self.lengths.base
            return Segments(self.values, ends - 1, ends).gather()[0]
        cdef Reduction reduction = REDUCTIONS[name]
        cdef int wide = FLOAT64 if code == FLOAT64 else FLOAT32 if is_float(code) else INT64
        if not is_float(code) and reduction == MEAN:
            wide, code = FLOAT64, FLOAT32
        elif not is_float(code) and reduction == SUM:
            code = INT64
        results = self._new_items(count, wide)
        if count and self.width:
            items = contiguous_as(self.values, wide).view(self.view.sizes[0], self.width)
            # With its top bit flipped, a uint64 has the order of an int64.
            items = items ^ INT64_MIN if code == UINT64 else items
            matrix = results.view(count, self.width)
            reduce_segments(matrix, items, wide, self.starts, self.lengths, reduction)
        return (results ^ INT64_MIN if code == UINT64 else results).to(dtype_of(code))

    def windows(self, int64_t length, int64_t overlap):
        """The segments of all windows, and the row of each. The overlap is from 0 to less than the length."""
        cdef int64_t count = 0, window = 0, row, start, end, step = length - overlap
        if not 0 <= overlap < length:
            raise ValueError(f"overlap must be from 0 to less than the length, {length}, but it is {overlap}")
        for row in range(self.lengths.shape[0]):
            if add_overflows(count, max(self.lengths[row] - overlap - 1, 0) // step + 1, &count):
                _refuse_total()
        cdef double items = self.total + <double>overlap * (count - self.lengths.shape[0])
        cdef double nbytes = items * self.width * itemsize(self.view.code) + 48.0 * count
        if nbytes >= <double>INT64_MAX or not has_room(<int64_t>nbytes):
            raise MemoryError(f"{count} windows of length {length} do not fit in memory")
        cdef int64_t[::1] begins = new_vector(count, INT64), ends = new_vector(count, INT64)
        cdef int64_t[::1] sources = new_vector(count, INT64)
        for row in range(self.lengths.shape[0]):
            start, end = self.starts[row], self.starts[row] + self.lengths[row]
            while True:
                begins[window], ends[window], sources[window] = start, start + min(length, end - start), row
                window += 1
                if end - start <= length:
                    break
                start += step
        return Segments(self.values, begins.base, ends.base), sources.base

    def pack(self, length, pad_value):
        """The rows in few bins of this length, and where each begins and ends among all the bins' items."""
        cdef Padding padding = Padding(pad_value, length)
        cdef int64_t capacity = padding.limits[0].length, count = self.lengths.shape[0], row
        cdef View extents
        for row in range(count):
            if self.lengths[row] > capacity:
                raise ShapeError(
                    f"data[{row}] has length {self.lengths[row]}, but the pack has length {capacity}; cut it "
                    "with " + function("windows") + " first"
                )
        if not has_room(min(self.total * <object>self.width * itemsize(self.view.code), INT64_MAX)):
            _refuse_total()
        order = self.lengths.base.argsort(descending=True, stable=True)
        cdef int64_t[::1] bins = new_vector(count, INT64), places = new_vector(count, INT64)
        cdef int64_t[::1] used = new_vector(count, INT64)
        cdef int64_t bin_count = fit_rows(self.lengths, order, min(capacity, self.total), bins, places, used)
        copy_layout(&extents, &self.view)
        extents.sizes[0] = capacity
        insert_axis(&extents, 0, bin_count, 0)
        cdef Draft draft
        try:
            draft = open_draft(padding, &extents, 0, 0, False)
        except MemoryError:
            raise MemoryError(f"{bin_count} rows of length {capacity} do not fit in memory") from None
        for row in range(bin_count):
            draft.lengths[1][row] = used[row]
        for row in range(count):
            places[row] += bins[row] * capacity
        self._copy(draft.values, places)
        return draft.finish().dense, places.base, places.base + self.lengths.base


def padded_segments(TensorBase values not None, TensorBase lengths not None, int64_t size, bint pads_left):
    """Each row has `size` items of `values`, and its length says how many of them are no padding."""
    cdef const int64_t[::1] given = contiguous_as(lengths, INT64)
    cdef int64_t count = given.shape[0], row, length
    cdef int64_t[::1] begins = new_vector(count, INT64, False), ends = new_vector(count, INT64, False)
    for row in range(count):
        length = given[row]  # once, as another thread may change it
        length = min(max(length, 0), size)
        begins[row] = row * size + (size - length if pads_left else 0)
        ends[row] = begins[row] + length
    return Segments(values, begins.base, ends.base)


def empty_row(row, str name):
    return ShapeError(f"row {row} is empty, so " + function(name) + " has nothing to give for it")


def choose_rows(TensorBase by_row not None, rows):
    """`by_row[rows]`, if that picks one row or a sequence of them."""
    if not isinstance(rows, (tuple, str)):
        chosen = by_row[rows]
        if chosen.ndim <= 1:
            return chosen
    raise TypeError("rows are chosen by one integer, a slice, a list of integers or a mask")


def as_count(value, str name):
    """An argument that is an integer, and not negative."""
    cdef int64_t count = as_integer(value, name)
    if count < 0:
        raise ValueError(parameter(name) + f" must not be negative, but it is {count}")
    return count
