"""`rows[index]` and `rows[index] = value`, and the named operations that follow indices."""

from cpython.slice cimport PySlice_AdjustIndices, PySlice_Unpack
from libc.stdint cimport int64_t

from ctensor._engine.scalars cimport Scalar, read_scalar
from ctensor._ops.indexing.indexing cimport get_item, set_item
from ctensor._pack.ragged cimport (
    Offsets, depth_of, innermost, joined_in, new_offsets, new_ragged, read_rows, rewrap, total_of,
)
from ctensor._pack.sources cimport to_tensor
from ctensor._rows.ops.axes cimport aligned, deepened, name_of_list, rank_of, require_same_lengths, shape_text
from ctensor._rows.segments cimport Segments, new_segments
from ctensor._rows.ops.selection cimport Selection, new_selection, row_number, row_numbers
from ctensor._runtime.dtypes cimport dtype_of, name_of
from ctensor._runtime.elements cimport BOOL, NO_CODE, is_integer, itemsize
from ctensor._runtime.layout cimport View, as_axis, axis_set, listed
from ctensor._runtime.tensor cimport TensorBase, view_of

from ctensor._pack.sources import ragged_rows
from ctensor._runtime.errors import RaggedError, ShapeError
from ctensor._runtime.wording import function

cdef slice WHOLE = slice(None)


cdef object _between(TensorBase joined, View* view, Offsets offsets, int64_t first, int64_t end):
    """A view of some lists of an axis, or for None of some items of `joined`. Changes `view`."""
    cdef int64_t i
    if offsets is None:
        view.data += first * view.strides[0] * itemsize(view.code) if end > first else 0
        view.sizes[0] = end - first
        return view_of(joined, view)
    if end - first == offsets.count:
        return new_ragged(view_of(joined, view), offsets)
    cdef Offsets part = new_offsets(end - first)
    for i in range(part.count + 1):
        part.data[i] = offsets.data[first + i] - offsets.data[first]
    return rewrap(part, _between(joined, view, offsets.inner, offsets.data[first], offsets.data[end]))


cdef object _row(RaggedBase rows, object index):
    cdef View view
    cdef Offsets offsets = read_rows(rows, &view)
    cdef int64_t row = row_number(index, offsets.count)
    return _between(rows.joined, &view, offsets.inner, offsets.data[row], offsets.data[row + 1])


cdef int _axes_taken(object item) except -1:
    if item is None or item is Ellipsis:
        return 0
    if isinstance(item, RaggedBase):
        return rank_of(item) - depth_of((<RaggedBase>item).fences)
    return (<TensorBase>item).rank if isinstance(item, TensorBase) and (<TensorBase>item).code == BOOL else 1


cdef list _spelled_out(object index, int depth, int rank):
    """With an item for the rows and one for each uneven axis, before those for the features."""
    cdef list items = list(index) if type(index) is tuple else [index]
    cdef int64_t taken = 0, place
    if items and isinstance(items[0], RaggedBase):  # it stands for the axes before its own, too
        items[:0] = [WHOLE] * (rank_of(items[0]) - joined_in(items[0]).rank)
    for item in items:
        taken += _axes_taken(item)
    if taken > rank:
        raise IndexError(f"the index takes {taken} axes, but the rows have {rank}")
    for place in range(min(len(items), depth + 1)):
        if items[place] is Ellipsis:
            items[place : place + 1] = [WHOLE] * (rank - taken)
            break
    while len(items) <= depth:
        items.append(WHOLE)
    return items


cdef inline bint _is_basic(object item) noexcept:
    return type(item) is int or type(item) is slice or item is None or item is Ellipsis


cdef Selection _select(RaggedBase rows, object first, list items):
    """`first` is a slice, or what `row_numbers` gave for several rows."""
    cdef View view
    cdef Offsets offsets = read_rows(rows, &view)
    cdef Py_ssize_t start = 0, stop, step, count
    cdef int level
    if isinstance(first, slice):
        PySlice_Unpack(first, &start, &stop, &step)
        count = PySlice_AdjustIndices(offsets.count, &start, &stop, step)
        if step == 1:
            rows = _between(rows.joined, &view, offsets, start, start + count)
        first, start = (None, start) if step == 1 else (row_numbers(first, offsets.count), 0)
    cdef Selection selection = new_selection(rows, first, start)
    cdef bint in_pairs = not isinstance(items[0], slice)  # as for a tensor
    for level in range(1, depth_of(offsets) + 1):
        selection.take(items[level], in_pairs and not selection.axes)
    return selection


cdef tuple _feature_index(Selection selection, list items):
    """For the chosen items of `values`; None if it takes them whole."""
    cdef list features = items[selection.level + 1 :]
    if not features:
        return None
    index = (WHOLE, *features)
    if selection.flattens:
        raise IndexError("nothing can follow a mask that covers the features")
    for item in features:
        if not _is_basic(item) and len(_no_items(selection, index)):
            raise IndexError("lists of features must stand side by side in the index of a Ragged")
    return index


cdef TensorBase _no_items(Selection selection, tuple index):
    """It shows the axes that an index of the features gives."""
    cdef TensorBase nothing = get_item(selection.joined, slice(0))
    return nothing if index is None else get_item(nothing, index)


cdef object _chosen_rows(RaggedBase rows, const View* view, Offsets offsets, TensorBase numbers):
    """Whole rows of one uneven axis: what a data loader and the hosts ask for most."""
    cdef const int64_t* chosen = <const int64_t*>numbers.data
    cdef Segments lists = new_segments(rows.joined, view, numbers.sizes[0])
    cdef int64_t i
    for i in range(lists.count):
        lists.begins[i], lists.ends[i] = offsets.data[chosen[i]], offsets.data[chosen[i] + 1]
    return lists.gather()


cdef object get_rows(RaggedBase rows, object index):
    cdef View view
    if type(index) is tuple and len(<tuple>index) == 1:
        index = (<tuple>index)[0]
        index = list(index) if type(index) is tuple else index  # the numbers of rows, as hosts pass them
    if type(index) is int:
        return _row(rows, index)
    cdef Offsets offsets = read_rows(rows, &view)
    cdef int depth = depth_of(offsets)
    if depth == 1 and (type(index) is list or isinstance(index, TensorBase)):
        first = row_numbers(index, offsets.count)
        return _row(rows, first) if type(first) is int else _chosen_rows(rows, &view, offsets, first)
    cdef list items = _spelled_out(index, depth, depth + view.rank)
    first = items[0] if isinstance(items[0], slice) else row_numbers(items[0], offsets.count)
    if type(first) is int:
        return _within_row(rows, first, items)[tuple(items[1:])]
    cdef Selection selection = _select(rows, first, items)
    cdef tuple features = _feature_index(selection, items)
    cdef TensorBase values = selection.joined
    if selection.runs is not None:
        values = selection.runs.new_items(selection.runs.total, values.code)
        selection.runs.copy_to(values.data, (<Offsets>selection.axes[-1]).data, selection.runs.total)
    elif selection.chosen is not None:
        values = get_item(values, selection.chosen)
    return selection.shaped(values if features is None else get_item(values, features))


cdef object _within_row(RaggedBase rows, int64_t number, list items):
    row = _row(rows, number)
    if type(items[1]) is int and not -len(row) <= items[1] < len(row):
        raise IndexError(f"index {items[1]} is out of range for row {number}, which has length {len(row)}")
    return row


cdef object _as_data(object value, int code):
    """A number, a tensor or rows. Lists are read straight into the dtype of their target."""
    cdef Scalar unused
    if isinstance(value, (TensorBase, RaggedBase)) or read_scalar(value, &unused):
        return value
    code = code if isinstance(value, (list, tuple)) else NO_CODE
    try:
        return to_tensor(value, code)
    except RaggedError:
        return ragged_rows(value, None if code == NO_CODE else dtype_of(code))


cdef int set_rows(RaggedBase rows, object index, object value, bint accumulate) except -1:
    cdef View view
    cdef Offsets offsets = read_rows(rows, &view)
    cdef list items = _spelled_out(index, depth_of(offsets), depth_of(offsets) + view.rank)
    first = items[0] if isinstance(items[0], slice) else row_numbers(items[0], offsets.count)
    value = _as_data(value, view.code)
    if type(first) is int:
        row = _within_row(rows, first, items)
        if isinstance(row, RaggedBase):
            return set_rows(row, tuple(items[1:]), value, accumulate)
        try:
            return set_item(row, tuple(items[1:]), value, accumulate)
        except ShapeError as error:
            raise ShapeError(f"in row {first}, which has length {len(row)}: {error}") from None
    cdef Selection selection = _select(rows, first, items)
    cdef tuple features = _feature_index(selection, items)
    cdef TensorBase target = selection.joined, chosen = selection.chosen
    cdef int feature_axes = _no_items(selection, features).rank - (chosen.rank if selection.flattens else 1)
    if selection.runs is not None:
        chosen = selection.runs.locate(selection.axes[-1])
    while selection.axes and not isinstance(selection.axes[-1], Offsets):
        chosen = chosen.unflatten(0, selection.axes.pop())
        feature_axes += 1
    if selection.axes and isinstance(value, (TensorBase, RaggedBase)):
        value = aligned(value, selection.kept_axes(None), feature_axes, "the value", True)
    if chosen is None:
        return set_item(target, features or WHOLE, value, accumulate)
    if features is None:
        return set_item(target, (chosen,), value, accumulate)
    if all([_is_basic(item) for item in features]):
        return set_item(get_item(target, features), (chosen,), value, accumulate)
    # In one index, a tensor would pair the lists of features with the chosen items.
    cdef TensorBase part = get_item(target, (chosen,))
    set_item(part, (WHOLE,) * (part.rank - target.rank) + features, value, accumulate)
    return set_item(target, (chosen,), part, False)


def index_put_(RaggedBase input not None, indices, values, bint accumulate=False):
    """As `input[indices] = values`; with `accumulate` the values are added, duplicates too."""
    set_rows(input, tuple(indices) if isinstance(indices, list) else indices, values, accumulate)
    return input


def index_put(RaggedBase input not None, indices, values, bint accumulate=False):
    """A copy with `values` written, or with `accumulate` added, at `indices`."""
    return index_put_(input.clone(), indices, values, accumulate)


def flip(RaggedBase input not None, *dimensions, dims=None):
    """A copy with the order reversed along these axes; by default within each row."""
    cdef int rank = rank_of(input), axis
    cdef int64_t axes = axis_set(listed(dimensions, dims) if dimensions or dims is not None else 1, rank)
    index = [slice(None, None, -1) if axes >> axis & 1 else WHOLE for axis in range(rank)]
    flipped = get_rows(input, tuple(index))
    return flipped if axes & ((<int64_t>2 << depth_of(input.fences)) - 1) else flipped.clone()


cdef int _feature_axis(RaggedBase rows, object dim, int rank, str name) except -1:
    """Its number in `joined`."""
    cdef int axis = as_axis(dim, rank) - depth_of(rows.fences)
    if axis < 1:
        raise IndexError(function(name) + f" takes only a dim after the uneven ones of {shape_text(rows)}")
    return axis


def unsqueeze(RaggedBase input not None, dim):
    """A view with a new axis of size 1, which comes after the uneven ones."""
    cdef int axis = _feature_axis(input, dim, rank_of(input) + 1, "unsqueeze")
    return new_ragged(input.joined.unsqueeze(axis), input.fences)


def squeeze(RaggedBase input not None, dim):
    """A view without an axis of features, if that has size 1."""
    cdef int axis = _feature_axis(input, dim, rank_of(input), "squeeze")
    return new_ragged(input.joined.squeeze(axis), input.fences)


cdef tuple _follow(RaggedBase rows, object dim, object index, str name):
    """The axis and the index that do the same to `joined`, and the index as rows."""
    cdef int rank = rank_of(rows), depth = depth_of(rows.fences), axis = as_axis(dim, rank) - depth
    if not isinstance(index, RaggedBase):
        index = to_tensor(index, NO_CODE)
    if axis < 0:
        raise IndexError(function(name) + f" takes a dim from {depth} on for shape {shape_text(rows)}")
    if rank_of(index) != rank or depth_of(deepened(index, depth).fences) != depth:
        raise ShapeError(f"index has shape {shape_text(index)}, but the rows have shape {shape_text(rows)}")
    cdef RaggedBase by_row = deepened(index, depth)
    if not is_integer(by_row.joined.code) and total_of(innermost(by_row.fences)):
        raise TypeError(function(name) + f" needs an index of integers, not {name_of(by_row.joined.code)}")
    if axis:
        require_same_lengths(rows.fences, by_row.fences, depth, "index")
        return axis, by_row.joined, by_row
    cdef Selection selection = new_selection(rows, None, 0)
    for _ in range(depth - 1):
        selection.take(WHOLE, False)
    selection.take_rows(by_row, False)
    return 0, selection.chosen, by_row


def gather(RaggedBase input not None, dim, index):
    """For each row, its items at that row of `index`. A tensor as the index gives a tensor."""
    axis, places, by_row = _follow(input, dim, index, "gather")
    found = input.joined.gather(axis, places)
    if isinstance(index, RaggedBase):
        return new_ragged(found, (<RaggedBase>by_row).fences)
    return found.view(to_tensor(index, NO_CODE).shape)


def scatter_(RaggedBase input not None, dim, index, src, *, reduce=None):
    """In each row, write `src` at that row of `index`. It is a number, or lines up with `index`."""
    cdef RaggedBase by_row
    axis, places, by_row = _follow(input, dim, index, "scatter_")
    src = _as_data(src, input.joined.code)
    if isinstance(src, (TensorBase, RaggedBase)):
        src = aligned(src, by_row.fences, by_row.joined.rank - 1, "src", True).expand(places.shape)
    input.joined.scatter_(axis, places, src, reduce=reduce)
    return input


def scatter(RaggedBase input not None, dim, index, src, *, reduce=None):
    """A copy with `src` written, in each row, at that row of `index`."""
    return scatter_(input.clone(), dim, index, src, reduce=reduce)


def look_up(TensorBase table not None, RaggedBase ids not None):
    """`table[ids]`: the same rows, with each id replaced by that row of the table."""
    cdef View view
    cdef Offsets offsets = _read_ids(ids, &view)
    try:
        return new_ragged(get_item(table, (view_of(ids.joined, &view).long(),)), offsets)
    except IndexError:
        if table.rank:
            require_ids(ids, -len(table), len(table))
        raise


def store(TensorBase table not None, RaggedBase ids not None, value):
    """`table[ids] = value`."""
    cdef View view
    cdef Offsets offsets = _read_ids(ids, &view)
    value = _as_data(value, table.code)
    if isinstance(value, (TensorBase, RaggedBase)):
        value = aligned(value, offsets, view.rank + table.rank - 2, "the value", True)
    set_item(table, (view_of(ids.joined, &view).long(),), value, False)


cdef Offsets _read_ids(RaggedBase ids, View* view):
    cdef Offsets offsets = read_rows(ids, view)
    if not is_integer(view.code) and view.sizes[0]:
        raise IndexError(f"the rows of a tensor are looked up by integers, not {name_of(view.code)}")
    return offsets


def require_ids(RaggedBase ids not None, lowest, count):
    """Names the first that is no row of a table."""
    values = ids.joined.long().flatten()
    stray = ((values < lowest) | (values >= count)).nonzero()
    if len(stray):
        first = stray[0].item()
        place = name_of_item(ids.fences, first // (len(values) // len(ids.joined)))
        stray = values[first].item()
        raise IndexError(f"{place} holds the id {stray}, but the table has {count} rows") from None


cdef str name_of_item(Offsets offsets, int64_t item):
    """That of the innermost list which holds it."""
    return name_of_list(offsets, depth_of(offsets), item).partition(" of ")[2]
