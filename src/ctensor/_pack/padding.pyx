"""The rules of `batch`, for the packers of all languages.

A packer measures its data and opens a Frame, which checks the options and allocates. The packer
writes the real elements and their lengths, and `finish` pads around them.
"""

cimport cython
from libc.math cimport floor

from ctensor._engine.copying cimport deliver
from ctensor._engine.scalars cimport as_double, fits, python_number, require_scalar, store_scalar
from ctensor._pack.fill cimport fill_gaps
from ctensor._runtime.dtypes cimport code_of, dtype_of, name_of
from ctensor._runtime.elements cimport FLOAT32, INT64, NO_CODE, add_overflows, is_integer
from ctensor._runtime.layout cimport (
    as_integer, copy_layout, insert_axis, is_contiguous, read_sizes, set_contiguous_strides, shape_of,
)
from ctensor._runtime.tensor cimport allocate, require_tensor, writable_view

from ctensor._pack.batch import Batch
from ctensor._runtime.errors import ShapeError


@cython.final
cdef class Padding:
    def __cinit__(self, pad_value=0, length=None, multiple_of=1, side="right", truncate=None, out=None):
        require_scalar(pad_value, &self.pad_value, "pad_value")
        self.length = -1 if length is None else as_integer(length, "length")
        self.multiple_of = as_integer(multiple_of, "multiple_of")
        if length is not None and self.length < 0:
            raise ValueError(f"length must not be negative, but it is {length}")
        if self.multiple_of < 1:
            raise ValueError(f"multiple_of must be at least 1, but it is {multiple_of}")
        if side != "right" and side != "left":
            raise ValueError(f"side must be 'right' or 'left', not {side!r}")
        if truncate is not None and truncate != "right" and truncate != "left":
            raise ValueError(f"truncate must be 'right', 'left' or None, not {truncate!r}")
        self.pads_left, self.cuts_left = side == "left", truncate == "left"
        self.truncates = truncate is not None
        if self.truncates and length is not None and self.length % self.multiple_of:
            raise ValueError(f"rows cut to length {length} cannot be a multiple of {multiple_of} long")
        self.out = None if out is None else require_tensor(out, "out")
        self.shortest_cut = self.length


cdef int code_of_batch(object dtype, Padding padding) except -1:
    """NO_CODE if it is left to the data."""
    cdef int code = code_of(dtype, NO_CODE if padding.out is None else padding.out.code)
    if padding.out is not None and code != padding.out.code:
        raise TypeError(f"dtype is {name_of(code)}, but out is {name_of(padding.out.code)}")
    return code


cdef int _choose_width(Padding padding, View* view, int64_t limit, int64_t longest_row) except -1:
    cdef int64_t width = view.sizes[1] if limit < 0 else limit
    if view.sizes[1] > width and not padding.truncates:
        raise ShapeError(
            f"data[{longest_row}] has length {view.sizes[1]}, but the batch has length {width}; "
            "pass truncate='right' or 'left' to cut it"
        )
    if add_overflows(
        width, (padding.multiple_of - width % padding.multiple_of) % padding.multiple_of, &view.sizes[1]
    ):
        raise ShapeError(
            f"length {width}, rounded up to a multiple of {padding.multiple_of}, overflows 64 bits"
        )
    return 0


cdef int _fit_into_out(Padding padding, View* view, const View* out, int64_t longest_row) except -1:
    cdef int axis
    cdef bint room = out.rank == view.rank and out.sizes[0] == view.sizes[0]
    for axis in range(2, view.rank if room else 0):
        room &= out.sizes[axis] >= view.sizes[axis]
    if not room:
        raise ShapeError(f"data of shape {shape_of(view)} does not fit out, which has shape {shape_of(out)}")
    _choose_width(padding, view, out.sizes[1] if padding.length < 0 else padding.length, longest_row)
    if view.sizes[1] != out.sizes[1]:
        raise ShapeError(f"the options ask for length {view.sizes[1]}, but out has shape {shape_of(out)}")
    copy_layout(view, out)
    return 0


cdef int store_exactly(const Scalar* value, char* element, int code, str what) except -1:
    cdef double real = as_double(value)
    if not fits(value, code):
        raise OverflowError(
            f"{what} {python_number(<char*>&value.value, value.code)} does not fit {name_of(code)}"
        )
    if is_integer(code) and real != floor(real):
        raise ValueError(
            f"{what} {real} is no whole number, and the batch is {name_of(code)}; pass a float dtype"
        )
    return store_scalar(value, <char*>element, code)


@cython.final
cdef class Frame:
    """`extents` is the longest length on each axis; `uneven_axes` has a bit for each where they differ."""

    def __cinit__(
        self, Padding padding not None, extents, int64_t uneven_axes, dtype, int64_t longest_row,
        bint rows_lie_in_out=False,
    ):
        cdef View data, out
        cdef View* view = &self.view
        self.padding = padding
        read_sizes(extents, &data)
        data.code = code_of(dtype, FLOAT32)
        # Empty lists do not say how many axes they stand for.
        cdef int rank = 1 if padding.for_a_part else 2 if padding.out is None else max(padding.out.rank, 2)
        while 0 < data.rank < rank and data.sizes[data.rank - 1] == 0:
            insert_axis(&data, data.rank, 0, 0)
        if data.rank < min(rank, 2):
            raise ShapeError(f"batch() takes rows of numbers, but data has rank {data.rank}; use tensor()")
        view[0] = data
        if padding.out is not None:
            writable_view(padding.out, &out)
            _fit_into_out(padding, view, &out, longest_row)
        elif view.rank > 1:
            _choose_width(padding, view, padding.length, longest_row)
        store_exactly(&padding.pad_value, <char*>&self.pad_element, view.code, "pad_value")
        cdef bint in_place = padding.out is not None and is_contiguous(view) and not rows_lie_in_out
        try:
            self.values = padding.out if in_place else allocate(view)
            self.lengths = _allocate_lengths(view, &data, uneven_axes)
        except MemoryError:
            if data.rank == 1:
                raise
            raise no_room_for_batch(view, longest_row, data.sizes[1]) from None
        set_contiguous_strides(view)

    def parts(self):
        """The values, then the lengths of axis 1 and of each later axis that is uneven."""
        return (self.values, *[lengths for lengths in self.lengths if isinstance(lengths, TensorBase)])

    def pad_bits(self):
        """An integer whose first bytes in memory are one element of padding."""
        return self.pad_element

    def finish(self, bint filled=False):
        """`filled` says that the packer wrote the padding too, which is faster while a row is at hand."""
        if self.view.rank == 1:
            return Batch._of(self.values, None, (), False)
        if not filled:
            fill_gaps(&self.view, self.lengths, self.padding.pads_left, <char*>&self.pad_element)
        values = deliver(self.values, self.padding.out)
        return Batch._of(values, self.lengths[0], self.lengths[1:], self.padding.pads_left)


cdef tuple _allocate_lengths(const View* values, const View* data, int64_t uneven_axes):
    cdef View before
    cdef list lengths = []
    cdef int axis
    copy_layout(&before, values)
    before.code = INT64
    for axis in range(1, values.rank):
        before.rank = axis
        lengths.append(allocate(&before, True) if axis == 1 or uneven_axes >> axis & 1 else data.sizes[axis])
    return tuple(lengths)


cdef object no_room_for_batch(const View* view, int64_t longest_row, int64_t length):
    return MemoryError(
        f"a batch of shape {shape_of(view)} does not fit in memory; the longest row is data[{longest_row}], "
        f"of length {length}: pass length= and truncate= to cut it"
    )


cdef class Draft:
    cdef object finish(self, bint filled):
        return self.frame.finish(filled)


cdef Draft open_draft(Padding padding, const View* extents, int64_t uneven_axes, int64_t longest_row, bint staged):
    cdef Draft draft = Draft()
    draft.frame = Frame(padding, shape_of(extents), uneven_axes, dtype_of(extents.code), longest_row, staged)
    draft.view, draft.pad_element = draft.frame.view, draft.frame.pad_element
    draft.pads_left, draft.cuts_left = 2 * padding.pads_left, 2 * padding.cuts_left
    for axis in range(1, draft.view.rank):
        lengths = draft.frame.lengths[axis - 1]
        if isinstance(lengths, TensorBase) and (<TensorBase>lengths).storage.nbytes:
            draft.lengths[axis] = <int64_t*>(<TensorBase>lengths).data
    return draft


cdef void cut_extents(Padding padding, View* view) noexcept:
    if view.rank > 1 and padding.length >= 0:
        view.sizes[1] = padding.length
