"""Turns the items of an index into the items of `values` that they choose, at a cost only for those."""

cimport cython
from cpython.slice cimport PySlice_AdjustIndices, PySlice_Unpack

from ctensor._engine.compaction cimport true_positions
from ctensor._engine.copying cimport contiguous_copy
from ctensor._engine.vectors cimport new_vector
from ctensor._ops.indexing.indexing cimport get_item
from ctensor._pack.ragged cimport depth_of, innermost, nested_in, read_rows, rewrap
from ctensor._pack.sources cimport to_tensor
from ctensor._rows.ops.axes cimport even_offsets, name_of_list, require_same_lengths, shape_text
from ctensor._rows.ops.reduction cimport count_true
from ctensor._rows.segments cimport new_segments, segments_between
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport BOOL, INT64, NO_CODE, UINT8, UINT64, is_float
from ctensor._runtime.layout cimport insert_axis, numel, shape_of
from ctensor._runtime.slices cimport span
from ctensor._runtime.tensor cimport read_view, view_of

from ctensor._ops.creation.create import arange


cdef inline bint _is_mask(int code) noexcept:
    return code == BOOL or code == UINT8  # as in PyTorch


cdef TensorBase _own_indices(const View* view):
    """As int64 in memory of their own, where no other thread can change them once they are checked."""
    if is_float(view.code) and numel(view):
        raise IndexError(f"an index must hold integers or bools, not {name_of(view.code)}")
    cdef TensorBase indices = contiguous_copy(view, INT64)
    if view.code == UINT64 and (indices < 0).any():
        raise IndexError("an index is out of range: it is 2**63 or more")
    return indices


cdef int64_t row_number(object index, int64_t count) except -1:
    if not -count <= index < count:
        raise IndexError(f"row {index} is out of range for {count} rows")
    return index + count if index < 0 else index


cdef TensorBase _listed_numbers(list index):
    """The usual list, of plain integers, needs no packer. None for any other."""
    cdef TensorBase numbers = new_vector(len(index), INT64)
    cdef int64_t[::1] places = span(<int64_t*>numbers.data, numbers.sizes[0])
    cdef int64_t i
    for i in range(places.shape[0]):
        item = index[i]
        if type(item) is not int:
            return None
        try:
            places[i] = item
        except OverflowError:
            raise IndexError(f"row {item} is out of range") from None
    return numbers


cdef object row_numbers(object index, int64_t count):
    """The int of one row, or a new int64 vector of several. They are checked, and count from the front."""
    cdef View view
    cdef int64_t i
    cdef TensorBase given, numbers = _listed_numbers(index) if type(index) is list else None
    if isinstance(index, slice):
        start, stop, step = index.indices(count)
        return arange(len(range(start, stop, step))).mul_(max(min(step, count), -count)).add_(start)
    if numbers is None:
        view.rank = -1
        if not (index is None or index is Ellipsis or isinstance(index, str)):
            given = to_tensor(index, NO_CODE)
            read_view(given, &view)
        if not 0 <= view.rank <= 1 or view.rank == 0 and view.code == BOOL:
            raise TypeError("rows are chosen by one integer, a slice, a list of integers or a mask")
        if view.rank == 0:
            return row_number(_own_indices(&view).item(), count)
        if _is_mask(view.code) and view.sizes[0] != count:
            raise IndexError(f"the mask has size {view.sizes[0]}, but there are {count} rows")
        if _is_mask(view.code):
            view.code = BOOL
            return true_positions(&view)
        numbers = _own_indices(&view)
    cdef int64_t[::1] rows = span(<int64_t*>numbers.data, numbers.sizes[0])
    for i in range(rows.shape[0]):
        if not 0 <= rows[i] < count:
            rows[i] = row_number(rows[i], count)
    return numbers


cdef Selection new_selection(RaggedBase rows, TensorBase numbers, int64_t first_row):
    """`numbers` are from `row_numbers`, or None for all rows."""
    cdef Selection selection = Selection.__new__(Selection)
    selection.root = selection.offsets = read_rows(rows, &selection.view)
    selection.joined, selection.chosen, selection.first_row = rows.joined, numbers, first_row
    selection.axes = []
    return selection


@cython.final
@cython.no_gc
cdef class Selection:
    cdef Segments lists(self):
        """The bounds of the chosen lists of the next uneven axis. They may be changed."""
        cdef int64_t count = self.offsets.count if self.chosen is None else self.chosen.sizes[0], i, number
        cdef Segments lists = new_segments(self.joined, &self.view, count)
        cdef const int64_t[::1] offsets = span(self.offsets.data, self.offsets.count + 1)
        cdef int64_t* numbers = NULL if self.chosen is None else <int64_t*>self.chosen.data
        for i in range(count):
            number = i if numbers == NULL else numbers[i]
            lists.begins[i], lists.ends[i] = offsets[number], offsets[number + 1]
        return lists

    cdef str name_of_chosen(self, int64_t number):
        """For messages: one of the chosen lists."""
        if self.chosen is not None:
            number = (<int64_t*>self.chosen.data)[number]
        return name_of_list(self.root, self.level, number, self.first_row)

    cdef Offsets kept_axes(self, Offsets last):
        """The offsets that the result has so far, with `last` inside them. Even axes count as uneven."""
        for axis in reversed(self.axes):
            last = nested_in(axis if isinstance(axis, Offsets) else even_offsets(axis[0], axis[1]), last)
        return last

    cdef int locate(self, Segments lists, TensorBase indices, Offsets by_list, bint wraps) except -1:
        """Turns own indices within the lists into positions among all their items, and chooses those."""
        cdef View view
        read_view(indices, &view)
        cdef int64_t[::1] places = span(<int64_t*>view.data, numel(&view))
        cdef int64_t width = places.shape[0] // max(view.sizes[0], 1), row, i, index, length
        for row in range(lists.count):
            length = lists.ends[row] - lists.begins[row]
            for i in range(by_list.data[row] * width, by_list.data[row + 1] * width):
                index = places[i] + length if wraps and places[i] < 0 else places[i]
                if not 0 <= index < length:
                    raise IndexError(
                        f"index {places[i]} is out of range for {self.name_of_chosen(row)}, which has "
                        f"length {length}"
                    )
                places[i] = lists.begins[row] + index
        self.chosen = indices
        return 0

    cdef int take_slice(self, slice part) except -1:
        cdef Py_ssize_t start, stop, step, first, end
        cdef int64_t row, length
        PySlice_Unpack(part, &start, &stop, &step)
        if self.chosen is None and part.start is None and part.stop is None and step == 1:
            self.axes.append(self.offsets)
            return 0
        cdef Segments runs = self.lists()
        for row in range(runs.count):
            first, end, length = start, stop, runs.ends[row] - runs.begins[row]
            if step == 1:
                first = min(first, length) if first >= 0 else max(first + length, 0)
                end = min(end, length) if end >= 0 else max(end + length, 0)
                length = max(end - first, 0)
            else:
                length = PySlice_AdjustIndices(length, &first, &end, step)
            runs.begins[row] += first if length else 0
            runs.ends[row] = runs.begins[row] + length
        cdef Offsets kept = runs.offsets()
        runs.step = step
        self.axes.append(kept)
        if self.offsets.inner is None:
            self.runs, self.chosen = runs, None
        else:
            self.chosen = runs.locate(kept)
        return 0

    cdef int take_numbers(self, object item, bint in_pairs) except -1:
        """One integer, or the same few, from each list; or, `in_pairs`, one from each."""
        cdef Segments lists = self.lists()
        cdef View view
        try:
            given = to_tensor(item, NO_CODE)
        except OverflowError:
            raise IndexError(f"index {item} is out of range") from None
        read_view(given, &view)
        if view.rank > 1 or view.code == BOOL or view.rank and view.code == UINT8:
            raise IndexError(
                "an uneven axis takes an integer, a slice, a list of integers or a Ragged"
            )
        cdef int64_t each = 1 if view.rank == 0 or in_pairs else view.sizes[0]
        if view.rank and in_pairs and view.sizes[0] != 1:
            if view.sizes[0] != lists.count:
                raise IndexError(f"the index pairs {lists.count} rows with {view.sizes[0]} positions")
        else:
            if view.rank and not in_pairs:
                self.axes.append((lists.count, each))
            insert_axis(&view, 0, lists.count, 0)
        return self.locate(lists, _own_indices(&view).view(-1), even_offsets(lists.count, each), True)

    cdef int take_rows(self, RaggedBase index, bint wraps) except -1:
        """A mask, or integers, for each list."""
        cdef View view
        cdef Offsets given = read_rows(index, &view), by_list = innermost(given)
        cdef bint is_mask = wraps and _is_mask(view.code)
        cdef int depth = depth_of(given)
        self.flattens = is_mask and view.rank > 1
        if depth != len(self.axes) + 1 or wraps and view.rank > 1 and not is_mask:
            raise IndexError(f"an index of shape {shape_text(index)} does not fit axis {self.level + 1}")
        if self.flattens and (
            self.offsets.inner is not None or shape_of(&view)[1:] != shape_of(&self.view)[1 : view.rank]
        ):
            raise IndexError(f"a mask of shape {shape_text(index)} does not fit the features")
        cdef Segments lists
        if self.chosen is None:
            lists = segments_between(self.joined, &self.view, self.offsets)
        else:
            lists = self.lists()
        cdef Offsets lengths = self.offsets if self.chosen is None else lists.offsets()
        require_same_lengths(self.kept_axes(lengths), given, depth - (not is_mask), "the index")
        if not is_mask:
            self.locate(lists, _own_indices(&view), by_list, wraps)
            self.axes.append(by_list)
            return 0
        view.code = BOOL
        cdef TensorBase mask = view_of(index.joined, &view)
        if self.chosen is not None and self.flattens:
            raise IndexError("choose the rows first, and then apply a mask that covers their features")
        if self.chosen is not None:
            self.chosen = get_item(lists.locate(lengths), mask)
        else:
            self.chosen = mask if self.offsets.inner is None else true_positions(&view)
        self.axes.append(count_true(mask, by_list))
        return 0

    cdef int take(self, object item, bint in_pairs) except -1:
        """The item of an index for the next uneven axis."""
        if isinstance(item, slice):
            self.take_slice(item)
        elif isinstance(item, RaggedBase):
            self.take_rows(item, True)
        elif item is None:
            raise IndexError("a new axis can only come after the uneven ones")
        else:
            self.take_numbers(item, in_pairs)
        self.offsets, self.level = self.offsets.inner, self.level + 1
        return 0

    cdef object shaped(self, object items):
        """Gives a tensor, which has an item for each one chosen, the axes of the result."""
        for axis in reversed(self.axes):
            if isinstance(axis, Offsets):
                items = rewrap(axis, items)
            elif isinstance(items, TensorBase):
                items = items.unflatten(0, axis)
            else:
                items = rewrap(even_offsets(axis[0], axis[1]), items)
        return items
