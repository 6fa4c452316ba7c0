"""Rows as segments of one tensor's first axis: what ragged, padded and packed rows have in common."""

cimport cython
from libc.stdint cimport INT64_MAX

from ctensor._engine.copying cimport copy_elements, fill_elements
from ctensor._engine.vectors cimport new_vector
from ctensor._kernels.rows.segments cimport (
    NUMBER_OF_SEGMENT, PLACE_IN_BUFFER, PLACE_IN_SEGMENT, Items, copy_segments, number_segments,
)
from ctensor._pack.ragged cimport depth_of, new_offsets, new_ragged, read_rows, total_of
from ctensor._runtime.elements cimport INT64, add_overflows, itemsize
from ctensor._runtime.layout cimport as_integer, copy_layout, set_contiguous_strides
from ctensor._runtime.storage cimport allocate_storage
from ctensor._runtime.tensor cimport allocate, read_view

from ctensor._runtime.errors import RaggedError
from ctensor._runtime.wording import parameter


cdef int _refuse_total() except -1:
    raise MemoryError("the rows together do not fit in memory")


cdef Segments _over(TensorBase values, const View* view):
    cdef Segments rows = Segments.__new__(Segments)
    cdef int axis
    copy_layout(&rows.view, view)
    rows.values, rows.width, rows.step = values, 1, 1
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

    cdef Bounds for_kernel(self) noexcept:
        return Bounds(self.begins, self.ends, self.count, self.total, self.step)

    cdef TensorBase new_items(self, int64_t count, int code):
        cdef View view
        copy_layout(&view, &self.view)
        view.sizes[0], view.code = count, code
        return allocate(&view)

    cdef int copy_to(self, char* target, const int64_t* places, int64_t room=-1) except -1:
        """Row `i` goes to item `places[i]` of contiguous memory for `room` items, if that is known."""
        cdef Bounds bounds = self.for_kernel()
        cdef Items dense, items
        cdef View whole, part, row_view
        cdef int64_t row
        copy_layout(&whole, &self.view)
        set_contiguous_strides(&whole)
        whole.data = target
        if _as_items(&self.view, &items):
            _as_items(&whole, &dense)
            dense.count = room if room >= 0 else INT64_MAX // max(dense.item_step, 1)
            copy_segments(&dense, places, &items, &bounds)
            return 0
        for row in range(self.count):
            _narrow(&part, &whole, places[row], self.ends[row] - self.begins[row])
            _narrow(&row_view, &self.view, self.begins[row], part.sizes[0])
            row_view.strides[0] *= self.step if part.sizes[0] > 1 else 1
            copy_elements(&part, &row_view)
        return 0

    cdef Offsets offsets(self):
        """Those that the rows would have, end to end. Sets `total`."""
        cdef Offsets offsets = new_offsets(self.count)
        cdef int64_t row, total = 0
        for row in range(self.count):
            if add_overflows(total, self.ends[row] - self.begins[row], &total):
                _refuse_total()
            offsets.data[row + 1] = total
        self.total = total
        return offsets

    cdef TensorBase locate(self, Offsets offsets):
        """The position in `values` of each item of the rows, which have these offsets."""
        cdef Bounds bounds = self.for_kernel()
        cdef TensorBase positions = new_vector(self.total, INT64)
        number_segments(<int64_t*>positions.data, self.total, offsets.data, &bounds, PLACE_IN_BUFFER)
        return positions

    cpdef RaggedBase gather(self):
        """A copy of the rows, end to end."""
        cdef Offsets offsets = self.offsets()
        cdef TensorBase values = self.new_items(self.total, self.view.code)
        self.copy_to(values.data, offsets.data, self.total)
        return new_ragged(values, offsets)

    cpdef TensorBase number(self, bint by_row, int64_t elsewhere):
        """For each item, its position in its row, or the number of that row."""
        cdef Bounds bounds = self.for_kernel()
        cdef View view
        view.rank, view.code, view.sizes[0] = 1, INT64, self.view.sizes[0]
        cdef TensorBase numbers = allocate(&view)
        if self.total != view.sizes[0]:
            fill_elements(&view, <char*>&elsewhere)
        number_segments(
            <int64_t*>view.data, view.sizes[0], self.begins, &bounds,
            NUMBER_OF_SEGMENT if by_row else PLACE_IN_SEGMENT,
        )
        return numbers


cdef TensorBase spread(TensorBase by_row, Offsets offsets):
    """Each row's one item, as often as the row is long."""
    cdef View view
    cdef int64_t row
    read_view(by_row, &view)
    cdef Segments repeats = new_segments(by_row, &view, offsets.count)
    for row in range(offsets.count):
        repeats.begins[row], repeats.ends[row] = row, row + offsets.data[row + 1] - offsets.data[row]
    repeats.step, repeats.total = 0, total_of(offsets)
    cdef TensorBase items = repeats.new_items(repeats.total, view.code)
    repeats.copy_to(items.data, offsets.data, repeats.total)
    return items


cpdef int64_t as_count(object value, str name) except -1:
    """An argument that is an integer, and not negative."""
    cdef int64_t count = as_integer(value, name)
    if count < 0:
        raise ValueError(parameter(name) + f" must not be negative, but it is {count}")
    return count
