"""The axes of ragged rows: (rows, uneven axes..., features...), and how an operand lines up with them."""

from libc.string cimport memcmp

from ctensor._pack.ragged cimport (
    depth_of, items_of, joined_in, nested_in, new_offsets, read_rows, rewrap,
)
from ctensor._rows.segments cimport spread
from ctensor._runtime.elements cimport multiply_overflows
from ctensor._runtime.layout cimport View, insert_axis, remove_axis, shape_of
from ctensor._runtime.tensor cimport read_view, view_of

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function_name, parameter


cdef int rank_of(object items) except -1:
    """Of ragged rows or of a tensor."""
    cdef View view
    if not isinstance(items, RaggedBase):
        return (<TensorBase>items).rank
    cdef Offsets offsets = read_rows(<RaggedBase>items, &view)
    return depth_of(offsets) + view.rank


cdef str _shape_text(Offsets offsets, tuple features):
    return f"({', '.join(map(str, (offsets.count, *'*' * depth_of(offsets), *features)))})"


cdef str shape_text(object items):
    """A star stands for an uneven axis."""
    cdef View view
    if not isinstance(items, RaggedBase):
        return str(tuple(items.shape))
    cdef Offsets offsets = read_rows(<RaggedBase>items, &view)
    return _shape_text(offsets, shape_of(&view)[1:])


cdef Offsets even_offsets(int64_t count, int64_t length):
    cdef int64_t row
    if multiply_overflows(count, length, &row):
        raise ShapeError("the size of the data overflows 64 bits")
    cdef Offsets offsets = new_offsets(count)
    for row in range(count + 1):
        offsets.data[row] = row * length
    return offsets


cdef Offsets flat_offsets(Offsets offsets):
    """Where each list begins among the items of the innermost uneven axis."""
    cdef int64_t row
    if offsets.inner is None:
        return offsets
    cdef Offsets inner = flat_offsets(offsets.inner), flat = new_offsets(offsets.count)
    for row in range(offsets.count + 1):
        flat.data[row] = inner.data[offsets.data[row]]
    return flat


cdef Offsets outer_offsets(Offsets offsets, int depth):
    """Those of the first `depth` uneven axes alone; None for none."""
    return nested_in(offsets, outer_offsets(offsets.inner, depth - 1)) if depth else None


cdef object under(Offsets outer, object items):
    """A tensor or rows, as the items of all the axes of `outer`, which may be None."""
    return items if outer is None else rewrap(outer, under(outer.inner, items))


cdef RaggedBase deepened(object items, int depth):
    """Rows or a tensor, with its first axes of features taken as uneven ones, up to `depth` of those."""
    cdef View view
    cdef Offsets offsets
    if isinstance(items, RaggedBase):
        offsets = read_rows(<RaggedBase>items, &view)
        if depth_of(offsets) >= depth:
            return <RaggedBase>items
        items = items_of((<RaggedBase>items).joined, offsets)
    else:
        read_view(<TensorBase>items, &view)
        if view.rank < 2:
            raise ShapeError("there is no axis left that could be uneven")
        offsets = even_offsets(view.sizes[0], view.sizes[1])
        items = view_of(<TensorBase>items, &view).flatten(0, 1)
    return rewrap(offsets, items if depth == 1 else deepened(items, depth - 1))


cdef str name_of_list(Offsets root, int level, int64_t number, int64_t first_row=0):
    """For messages: a list of the uneven axis `level`, which is 0 for a row, by its number among all."""
    cdef Offsets outer = root
    cdef int64_t parent = 0
    if level == 0:
        return f"row {first_row + number}"
    for _ in range(level - 1):
        outer = outer.inner
    while outer.data[parent + 1] <= number:
        parent += 1
    return f"list {number - outer.data[parent]} of {name_of_list(root, level - 1, parent, first_row)}"


cdef bint have_same_lengths(Offsets first, Offsets second) noexcept:
    """On one axis."""
    return first.count == second.count and (
        first.data == second.data or memcmp(first.data, second.data, (first.count + 1) * sizeof(int64_t)) == 0
    )


cdef int require_same_lengths(Offsets offsets, Offsets given, int depth, str what) except -1:
    """On the first `depth` uneven axes, which both have."""
    cdef Offsets root = offsets
    cdef int64_t row = 0
    cdef int level
    if offsets.count != given.count:
        raise ShapeError(f"there are {offsets.count} rows, but " + parameter(what) + f" has {given.count}")
    for level in range(depth):
        if not have_same_lengths(offsets, given):
            while offsets.data[row + 1] == given.data[row + 1]:
                row += 1
            raise ShapeError(
                f"{name_of_list(root, level, row)} has length {offsets.data[row + 1] - offsets.data[row]}, "
                "but in " + parameter(what) + f" it has length {given.data[row + 1] - given.data[row]}"
            )
        offsets, given = offsets.inner, given.inner
    return 0


cdef int _refuse_shape(object operand, Offsets offsets, int features, str what) except -1:
    fitting = ", ".join([str(offsets.count), *"1" * depth_of(offsets), *["..."] * (features > 0)])
    raise ShapeError(
        parameter(what) + f" has shape {shape_text(operand)}, which does not line up with rows of shape "
        f"{_shape_text(offsets, ('...',) * (features > 0))} and rank {1 + depth_of(offsets) + features}. "
        f"Give rows of that rank, or a tensor that broadcasts to ({fitting}); " + function_name("unsqueeze")
        + "(-1) adds an axis"
    )


cdef TensorBase aligned(object operand, Offsets offsets, int features, str what, bint may_be_even=False):
    """A tensor or rows, as a tensor that broadcasts against the values of rows with so many feature axes.

    If `may_be_even`, a tensor may also have the length that all the rows have.
    """
    cdef View view
    cdef Offsets rest = offsets, given
    cdef int rank = 1 + depth_of(offsets) + features, own = 0
    if isinstance(operand, RaggedBase):
        given = read_rows(<RaggedBase>operand, &view)
        own = depth_of(given)
        if own + view.rank != rank or own > depth_of(offsets):
            _refuse_shape(operand, offsets, features, what)
        require_same_lengths(offsets, given, own, what)
        for _ in range(own):
            rest = rest.inner
        if rest is None:
            return (<RaggedBase>operand).joined
    else:
        read_view(<TensorBase>operand, &view)
        if view.rank <= features:
            return <TensorBase>operand
        while view.rank < rank:
            insert_axis(&view, 0, 1, 0)
    if view.rank + own != rank or view.sizes[0] != 1 and view.sizes[0] != rest.count:
        _refuse_shape(operand, offsets, features, what)
    if may_be_even and own == 0 and view.sizes[1] != 1:
        view.strides[0], view.sizes[0] = view.strides[0] if view.sizes[0] > 1 else 0, rest.count
        return aligned(deepened(view_of(<TensorBase>operand, &view), 1), offsets, features, what)
    for _ in range(depth_of(rest)):
        if view.sizes[1] != 1:
            _refuse_shape(operand, offsets, features, what)
        remove_axis(&view, 1)
    cdef TensorBase by_list = view_of(joined_in(operand), &view)
    return by_list if view.sizes[0] == 1 else spread(by_list, flat_offsets(rest))
