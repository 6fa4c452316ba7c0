"""The rules of `batch` and `ragged`, for the packers of all languages.

A packer measures its data and opens a Draft, which checks the options and allocates. The packer
writes the real elements and their lengths, and `finish` pads around them.
"""

cimport cython
from libc.math cimport fabs, floor, isfinite, isnan

from ctensor._engine.copying cimport deliver
from ctensor._engine.scalars cimport as_double, fits, load_scalar, python_number, require_scalar
from ctensor._kernels.copying.cast cimport convert
from ctensor._pack.batch cimport Dims, allocate_lengths, measure_rows, new_batch
from ctensor._pack.fill cimport fill_gaps, longest_in_row
from ctensor._runtime.dtypes cimport code_of, dtype_of, name_of
from ctensor._runtime.elements cimport (
    BOOL, FLOAT32, FLOAT64, INT64, NO_CODE, add_overflows, is_float, is_integer, itemsize,
)
from ctensor._runtime.layout cimport (
    as_integer, checked_numel, copy_layout, insert_axis, is_contiguous, listed, read_sizes, remove_axis,
    same_sizes, set_contiguous_strides, shape_of,
)
from ctensor._runtime.storage cimport has_room
from ctensor._runtime.tensor cimport allocate, read_view, require_tensor, writable_view

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import Phrase, function, parameter, setting

cdef double WHOLE_NUMBERS_END = 2.0**53  # from here on, a float is itself a rounded number

cdef object EITHER_SIDE = Phrase("'right' or 'left'", "Side.RIGHT or Side.LEFT", "Side.Right or Side.Left")


cdef int64_t _option_for(Padding padding, int place, object option, str name) except? -1:
    if isinstance(option, (tuple, list)):
        if len(option) != padding.dim_count:
            raise ValueError(parameter(name) + f" has {len(option)} items, but dim has {padding.dim_count}")
        option = option[place]
    return NOT_GIVEN if option is None else max(as_integer(option, name), NOT_GIVEN + 1)


cdef int read_sizes_by_dim(Padding padding, dim, length, max_length, multiple_of) except -1:
    cdef int place
    padding.dim_is_given = dim is not None
    dim = 1 if dim is None else dim
    padding.dim_is_tuple = isinstance(dim, (tuple, list))
    cdef Py_ssize_t count = len(dim) if padding.dim_is_tuple else 1
    if not 0 < count < MAX_DIMS:
        raise ValueError(f"dim must name from 1 to {MAX_DIMS - 1} axes, not {count}")
    padding.dim_count = count
    for place in range(count):
        padding.limits[place].dim = as_integer(dim[place] if padding.dim_is_tuple else dim, "dim")
        padding.limits[place].length = _option_for(padding, place, length, "length")
        padding.limits[place].max_length = _option_for(padding, place, max_length, "max_length")
        padding.limits[place].multiple_of = _option_for(padding, place, multiple_of, "multiple_of")
    return 0


@cython.final
@cython.no_gc
cdef class Padding:
    def __init__(
        self, pad_value=0, length=None, max_length=None, multiple_of=1, side="right", truncate=None,
        dim=None, out=None, allocator=None, item_shape=None,
    ):
        require_scalar(pad_value, &self.pad_value, "pad_value")
        if side != "right" and side != "left":
            raise ValueError(f"side must be 'right' or 'left', not {side!r}")
        if truncate is not None and truncate != "right" and truncate != "left":
            raise ValueError(f"truncate must be 'right', 'left' or None, not {truncate!r}")
        self.pads_left, self.cuts_left = side == "left", truncate == "left"
        self.truncates = truncate is not None
        read_sizes_by_dim(self, dim, length, max_length, multiple_of)
        self.out = None if out is None else require_tensor(out, "out")
        self.allocator = allocator
        check_options(self)
        if item_shape is not None:
            self.item_shape = as_item_shape(item_shape)
            _check_item_shape(self)


cdef tuple as_item_shape(object sizes):
    cdef View view
    if sizes is None:
        return None
    view.code = BOOL
    read_sizes(listed((sizes,), None), &view)
    checked_numel(&view)
    if view.rank > MAX_DIMS - 2:
        raise ShapeError(parameter("item_shape") + f" has {view.rank} axes, and may have {MAX_DIMS - 2}")
    return shape_of(&view)


cdef int _check_item_shape(Padding padding) except -1:
    cdef int place
    for place in range(padding.dim_count):
        if _axis_of(&padding.limits[place], 2 + len(padding.item_shape)) > 1:
            raise ValueError(
                parameter("item_shape") + " fixes the axes after 1, so dim cannot name one of them"
            )
    if padding.out is not None and padding.out.shape[2:] != padding.item_shape:
        raise ShapeError(
            f"out has shape {tuple(padding.out.shape)}, but " + parameter("item_shape")
            + f" is {padding.item_shape}"
        )
    return 0


cdef inline int64_t _bound(const Limits* limits) noexcept:
    return limits.max_length if limits.length == NOT_GIVEN else limits.length


cdef inline object _name_of_bound(const Limits* limits):
    return parameter("max_length" if limits.length == NOT_GIVEN else "length")


cdef inline int _axis_of(const Limits* limits, int rank) noexcept:
    """0 unless `dim` names an axis after the first."""
    if not -rank < limits.dim < rank:
        return 0
    return limits.dim + rank if limits.dim < 0 else limits.dim


cdef int check_options(Padding padding) except -1:
    """All that can be known without the data. Completes `limits` and `shortest_cut`."""
    cdef Limits* limits
    cdef View out
    cdef int64_t bound
    cdef int place
    out.rank, padding.shortest_cut = 0, -1
    if padding.out is not None:
        read_view(padding.out, &out)
    for place in range(padding.dim_count):
        limits = &padding.limits[place]
        bound = _bound(limits)
        if limits.multiple_of == NOT_GIVEN:
            limits.multiple_of = 1
        if limits.multiple_of < 1:
            raise ValueError(
                parameter("multiple_of") + f" must be at least 1, but it is {limits.multiple_of}"
            )
        if limits.length != NOT_GIVEN and limits.max_length != NOT_GIVEN:
            raise ValueError("give length or " + parameter("max_length") + ", not both")
        if NOT_GIVEN < bound < 0:
            raise ValueError(_name_of_bound(limits) + f" must not be negative, but it is {bound}")
        if padding.truncates and bound > 0 and bound % limits.multiple_of:
            raise ValueError(f"rows cut to length {bound} cannot be a multiple of {limits.multiple_of} long")
        if _axis_of(limits, out.rank):
            bound = out.sizes[_axis_of(limits, out.rank)]
        if padding.truncates and bound >= 0 and not 0 <= padding.shortest_cut < bound:
            padding.shortest_cut = bound
    return 0


cdef int code_for_out(int code, Padding padding) except -1:
    """The dtype that was asked for, or that of `out`. NO_CODE if it is left to the data."""
    if padding.out is None:
        return code
    if code != NO_CODE and code != padding.out.code:
        raise TypeError(f"dtype is {name_of(code)}, but out is {name_of(padding.out.code)}")
    return padding.out.code


cdef int code_of_batch(object dtype, Padding padding) except -1:
    return code_for_out(code_of(dtype, NO_CODE), padding)


cdef void cut_extents(Padding padding, View* extents) noexcept:
    """Shrink the extents of data that is still being measured to what the batch will at least have."""
    cdef View out
    cdef int place, axis
    out.rank = 0
    if padding.out is not None:
        read_view(padding.out, &out)
    for place in range(padding.dim_count):
        axis = _axis_of(&padding.limits[place], extents.rank)
        if axis and _bound(&padding.limits[place]) >= 0:
            extents.sizes[axis] = min(extents.sizes[axis], _bound(&padding.limits[place]))
        if 0 < axis < out.rank:
            extents.sizes[axis] = min(extents.sizes[axis], out.sizes[axis])


cdef bint _is_kept(const Scalar* value, const char* element, int code) noexcept:
    """Only a fraction may be rounded, to a float that is not zero."""
    cdef Scalar stored
    cdef int64_t back = value.value.integer
    cdef double real = as_double(value)
    if is_integer(code):
        return real == floor(real)
    load_scalar(element, code, &stored)
    cdef double kept = as_double(&stored)
    if value.code != FLOAT64:
        if fabs(real) >= WHOLE_NUMBERS_END:
            convert(<char*>&back, value.code, element, code, 1)
        return kept == real and back == value.value.integer and fits(&stored, value.code)
    if kept == real or code == BOOL:
        return kept == real
    if isnan(real) or real != floor(real):
        return kept != 0
    return isfinite(kept) and fabs(real) >= WHOLE_NUMBERS_END and not value.huge


cdef int store_exactly(const Scalar* value, char* element, int code, str what) except -1:
    cdef double real = as_double(value)
    cdef bint in_range = fits(value, code) and (code != BOOL or 0 <= real <= 1)
    if in_range:
        convert(element, code, <char*>&value.value, value.code, 1)
        if _is_kept(value, element, code):
            return 0
    given = parameter(what) + f" {python_number(<char*>&value.value, value.code)}"
    if not in_range:
        raise OverflowError(given + f" does not fit {name_of(code)}")
    if is_float(code):
        raise ValueError(given + f" would become {python_number(element, code)} in {name_of(code)}")
    raise ValueError(given + f" is no whole number, and the dtype is {name_of(code)}; pass a float dtype")


cdef object _too_long(int64_t row, int axis, int64_t length, int64_t limit):
    where = "" if axis == 1 else f" on axis {axis}"
    place = "a row" if row < 0 else f"data[{row}]"
    return ShapeError(
        f"{place} has length {length}{where}, but the batch has length {limit}; pass "
        + setting("truncate", EITHER_SIDE) + " to cut it"
    )


cdef object no_room_for_batch(const View* view, int64_t longest_row, int64_t length):
    return MemoryError(
        f"a batch of shape {shape_of(view)} does not fit in memory; the longest row is data[{longest_row}], "
        f"of length {length}: pass " + parameter("max_length") + " and truncate to cut it"
    )


cdef object _not_rows(str name, int rank):
    return ShapeError(
        function(name) + f" takes rows of numbers, but data has rank {rank}; use " + function("tensor")
    )


cdef TensorBase open_offsets(View* extents):
    """Zeros for the offsets of ragged rows. The extents lose the axis that counts the rows."""
    cdef View fences
    if extents.rank == 0 or extents.rank == 1 and extents.sizes[0]:
        raise _not_rows("ragged", extents.rank)
    fences.rank, fences.code, fences.sizes[0] = 1, INT64, extents.sizes[0] + 1
    if extents.rank > 1:
        remove_axis(extents, 0)
    return allocate(&fences, True)


cdef int _complete_rank(Padding padding, View* data, int out_rank) except -1:
    """Empty lists do not say how many axes they stand for."""
    cdef int64_t rank = max(out_rank, 2), dim
    cdef int place
    if padding.for_a_part and data.rank:
        return 0
    for place in range(padding.dim_count):
        dim = padding.limits[place].dim
        rank = max(rank, 1 + max(dim, -dim) if -MAX_DIMS < dim < MAX_DIMS else 0)
    while 0 < data.rank < rank and data.sizes[data.rank - 1] == 0:
        insert_axis(data, data.rank, 0, 0)
    if data.rank < 2:
        raise _not_rows("batch", data.rank)
    return 0


cdef int64_t _find_dims(Padding padding, int rank, Dims* dims) except -1:
    """Returns a bit for each of them."""
    cdef int64_t named = 0
    cdef int place, axis
    dims.count, dims.is_tuple = padding.dim_count, padding.dim_is_tuple
    for place in range(dims.count):
        axis = dims.axes[place] = _axis_of(&padding.limits[place], rank)
        if axis == 0:
            raise IndexError(
                f"dim {padding.limits[place].dim} is out of range: axis 0 counts the rows, so it must be "
                f"from 1 to {rank - 1}, or from {1 - rank} to -1"
            )
        if named >> axis & 1:
            raise ShapeError(f"dim {axis} is named twice")
        named |= <int64_t>1 << axis
    return named


cdef int _require_dim(Padding padding, const View* data, int64_t uneven_axes) except -1:
    """A tokenizer gives rows of shape (1, n). Options on axis 1 would leave those uncut, or pad the 1."""
    cdef const Limits* limits = &padding.limits[0]
    cdef int axis = 2
    if padding.dim_is_given or data.sizes[1] != 1 or uneven_axes & 2 or not uneven_axes >> 2:
        return 0
    if not (padding.pads_left or padding.truncates or _bound(limits) != NOT_GIVEN or limits.multiple_of > 1):
        return 0
    while not uneven_axes >> axis & 1:
        axis += 1
    raise ShapeError(
        f"every row has size 1 on axis 1, and the rows differ on axis {axis}; say which axis the options "
        "concern, as in " + setting("dim", axis)
    )


cdef int _require_fit(const View* data, const View* out, int64_t named) except -1:
    cdef int axis
    cdef bint room = out.rank == data.rank and out.sizes[0] == data.sizes[0]
    for axis in range(1, data.rank if room else 0):
        room &= named >> axis & 1 or out.sizes[axis] >= data.sizes[axis]
    if not room:
        raise ShapeError(f"data of shape {shape_of(data)} does not fit out, which has shape {shape_of(out)}")
    return 0


cdef int64_t _choose_size(const Limits* limits, int64_t longest, int64_t size_of_out) except -1:
    """The size of an axis that `dim` names."""
    cdef int64_t length = limits.length, multiple = limits.multiple_of, size
    if length == NOT_GIVEN:
        length = longest if size_of_out < 0 else size_of_out
    if limits.max_length != NOT_GIVEN:
        length = min(length, limits.max_length)
    if multiple == 1:
        size = length
    elif add_overflows(length, (multiple - length % multiple) % multiple, &size):
        raise ShapeError(f"length {length}, rounded up to a multiple of {multiple}, overflows 64 bits")
    if longest <= limits.max_length < size:
        raise ShapeError(
            f"length {length}, rounded up to a multiple of {multiple}, is more than "
            + parameter("max_length") + f", which is {limits.max_length}"
        )
    return size


cdef int _choose_sizes(
    Draft draft, Padding padding, const View* data, const View* out, int64_t row
) except -1:
    """`out` has rank 0 if there is none. `row` is the longest on axis 1."""
    cdef const Limits* limits
    cdef int64_t size, limit
    cdef int place, axis
    for place in range(padding.dim_count):
        limits, axis = &padding.limits[place], draft.batch.dims.axes[place]
        size = _choose_size(limits, data.sizes[axis], out.sizes[axis] if out.rank else -1)
        draft.view.sizes[axis] = size
        limit = size if _bound(limits) < 0 else min(size, _bound(limits))
        if out.rank and size != out.sizes[axis]:
            raise ShapeError(f"the options ask for length {size}, but out has shape {shape_of(out)}")
        if data.sizes[axis] > limit and not padding.truncates:
            if axis == 1:
                raise _too_long(row, 1, data.sizes[1], limit)
            draft.overlong_axis, draft.overlong_limit = axis, limit
    return 0


cdef TensorBase _allocated_by(object allocator, View* view):
    cdef View given
    if not has_room(checked_numel(view) * itemsize(view.code)):
        raise MemoryError()
    cdef TensorBase values = require_tensor(allocator(shape_of(view), dtype_of(view.code)), "the memory")
    writable_view(values, &given)
    if given.code != view.code or not same_sizes(&given, view) or not is_contiguous(&given):
        raise ShapeError(f"the allocator did not give contiguous memory of shape {shape_of(view)}")
    view.data = given.data
    return values


cdef int _allocate(
    Draft draft, Padding padding, const View* data, int64_t uneven_axes, bint in_out
) except -1:
    cdef BatchBase batch = draft.batch
    cdef int axis
    cdef bint has_nodes = True
    if in_out:
        draft.values = padding.out
    elif padding.allocator is not None and padding.out is None and checked_numel(&draft.view):
        draft.values = _allocated_by(padding.allocator, &draft.view)
    else:
        draft.values = allocate(&draft.view)
    set_contiguous_strides(&draft.view)
    batch.real.rank, batch.real.pads_left, draft.lengths = data.rank, draft.pads_left, batch.real.by_node
    for axis in range(data.rank):
        batch.real.sizes[axis] = draft.view.sizes[axis]
        batch.real.common[axis] = min(data.sizes[axis], draft.view.sizes[axis])
        if axis == 1 or axis and has_nodes and uneven_axes >> axis & 1:
            allocate_lengths(batch, axis)
        has_nodes &= draft.view.sizes[axis] > 0
    return 0


cdef Draft open_draft(
    Padding padding, const View* extents, int64_t uneven_axes, int64_t longest_row, bint staged
):
    """`extents` has the dtype and the longest length on each axis, and `uneven_axes` a bit for each axis on
    which lengths differ. If `staged`, the rows reach `out` only in `finish`.
    """
    cdef Draft draft = Draft.__new__(Draft)
    cdef View data, out
    cdef int64_t named = 0
    draft.batch, draft.out, out.rank = new_batch(), padding.out, 0
    if padding.out is not None:
        writable_view(padding.out, &out)
    copy_layout(&data, extents)
    data.code = out.code if padding.out is not None else FLOAT32 if data.code == NO_CODE else data.code
    _complete_rank(padding, &data, out.rank)
    copy_layout(&draft.view, &data)
    if data.rank > 1:
        _require_dim(padding, &data, uneven_axes)
        named = _find_dims(padding, data.rank, &draft.batch.dims)
        if padding.out is not None:
            _require_fit(&data, &out, named)
            copy_layout(&draft.view, &out)
        _choose_sizes(draft, padding, &data, &out, longest_row)
    draft.pads_left, draft.cuts_left = named * padding.pads_left, named * padding.cuts_left
    store_exactly(&padding.pad_value, <char*>&draft.pad_element, data.code, "pad_value")
    if draft.overlong_axis:  # only the rows can tell which of them it is, so `finish` refuses it
        copy_layout(&draft.view, &data)
        staged = True
    try:
        _allocate(draft, padding, &data, uneven_axes, out.rank > 0 and not staged and is_contiguous(&out))
    except MemoryError:
        if draft.overlong_axis:
            raise _too_long(-1, draft.overlong_axis, data.sizes[draft.overlong_axis], draft.overlong_limit)
        if data.rank == 1:
            raise
        raise no_room_for_batch(&draft.view, longest_row, data.sizes[1]) from None
    return draft


cdef int _refuse_overlong_row(Draft draft) except -1:
    cdef int axis = draft.overlong_axis
    cdef int64_t row, length
    for row in range(draft.view.sizes[0]):
        length = longest_in_row(&draft.batch.real, axis, row)
        if length > draft.overlong_limit:
            raise _too_long(row, axis, length, draft.overlong_limit)
    raise _too_long(-1, axis, draft.view.sizes[axis], draft.overlong_limit)


@cython.final
@cython.no_gc
cdef class Draft:
    cdef BatchBase finish(self, bint filled=False):
        """`filled` says that the packer wrote the padding too, which is faster while a row is at hand."""
        if self.overlong_axis:
            _refuse_overlong_row(self)
        if self.view.rank > 1:
            if not filled:
                fill_gaps(&self.view, &self.batch.real, <char*>&self.pad_element)
            measure_rows(self.batch)
        self.batch.dense = self.values if self.values is self.out else deliver(self.values, self.out)
        return self.batch
