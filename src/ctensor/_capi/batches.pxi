# The entries that make padded batches and ragged rows. A part of table.pyx.

from ctensor._engine.scalars cimport require_scalar
from ctensor._kernels.copying.ranges cimport can_misfit
from ctensor._pack.padding cimport (
    NOT_GIVEN, Draft, Limits, Padding, check_options, code_for_out, code_of_batch, open_draft,
    open_offsets, read_sizes_by_dim,
)
from ctensor._pack.sources cimport pad as pad_rows
from ctensor._rows.batch cimport mask_of


cdef inline bint is_plain(const c.ct_value* value) noexcept:
    return value.kind == c.CT_VALUE_NONE or value.kind == c.CT_VALUE_INT and value.integer != NOT_GIVEN


cdef inline int64_t integer_or(const c.ct_value* value, int64_t default) noexcept:
    return default if value.kind == c.CT_VALUE_NONE else value.integer


cdef inline object option(const c.ct_value* value, object default):
    return default if value.kind == c.CT_VALUE_NONE else decode(value, 0)


cdef inline bint is_left(c.ct_side side) except -1:
    if not c.CT_SIDE_DEFAULT <= side <= c.CT_SIDE_LEFT:
        raise ValueError(f"{side} is no ct_side")
    return side == c.CT_SIDE_LEFT


cdef int read_limits(Padding padding, const c.ct_padding* given) except -1:
    """The usual options make no Python objects."""
    cdef bint plain_lengths = is_plain(&given.length) and is_plain(&given.max_length)
    if plain_lengths and is_plain(&given.dim) and is_plain(&given.multiple_of):
        padding.dim_count, padding.dim_is_given = 1, given.dim.kind != c.CT_VALUE_NONE
        padding.limits[0] = Limits(
            integer_or(&given.dim, 1), integer_or(&given.length, NOT_GIVEN),
            integer_or(&given.max_length, NOT_GIVEN), integer_or(&given.multiple_of, 1),
        )
        return 0
    return read_sizes_by_dim(
        padding, option(&given.dim, None), option(&given.length, None), option(&given.max_length, None),
        option(&given.multiple_of, 1),
    )


cdef Padding read_padding(const c.ct_padding* given):
    if given.from_python:
        return <Padding?>object_of(given.from_python)
    cdef Padding padding = Padding.__new__(Padding)
    padding.pads_left, padding.cuts_left = is_left(given.side), is_left(given.truncate)
    padding.truncates = given.truncate != c.CT_SIDE_DEFAULT
    if is_plain(&given.pad_value):
        padding.pad_value.code, padding.pad_value.value.integer = INT64, integer_or(&given.pad_value, 0)
    else:
        require_scalar(decode(&given.pad_value, 0), &padding.pad_value, "pad_value")
    read_limits(padding, given)
    if given.out:
        padding.out = require_tensor(object_of(given.out), "out")
    check_options(padding)
    return padding


cdef int read_code(const c.ct_padding* given, Padding padding) except -1:
    """NO_CODE if it is left to the data."""
    if given.dtype.kind == c.CT_VALUE_DTYPE and 0 <= given.dtype.integer < CODE_COUNT:
        return code_for_out(given.dtype.integer, padding)
    return code_of_batch(option(&given.dtype, None), padding)


cdef bint needs_staging(TensorBase out, const c.ct_outline* outline) except -1:
    """Whether writing straight to `out` could change the rows, or stop at a value that does not fit."""
    cdef View rows, target
    rows.data, rows.code, rows.rank, rows.strides[0] = <char*>outline.rows_from, UINT8, 1, 1
    rows.sizes[0] = <uintptr_t>outline.rows_to - <uintptr_t>outline.rows_from
    read_view(out, &target)
    if may_overlap(&rows, &target):
        return True
    return can_misfit(target.code, FLOAT32 if outline.dtype == NO_CODE else outline.dtype)


cdef void describe_draft(const View* view, c.ct_draft* draft) noexcept:
    cdef int axis
    draft.handle = draft.rows = draft.pads_left = draft.cuts_left = draft.pad_element = 0
    draft.data, draft.dtype, draft.ndim = view.data, view.code, view.rank
    for axis in range(view.rank):
        draft.shape[axis], draft.lengths[axis] = view.sizes[axis], NULL


cdef c.ct_status open_batch(
    const c.ct_outline* outline, const c.ct_padding* given, c.ct_draft* draft
) noexcept:
    cdef View extents
    cdef Padding padding
    cdef Draft opened
    cdef int code, axis
    cdef bint staged
    try:
        padding = read_padding(given)
        code = read_code(given, padding)
        read_shape(&extents, outline.dtype if code == NO_CODE else code, outline.ndim, outline.extents)
        staged = padding.out is not None and needs_staging(padding.out, outline)
        opened = open_draft(padding, &extents, outline.uneven_axes, outline.longest_row, staged)
        describe_draft(&opened.view, draft)
        for axis in range(opened.view.rank):
            draft.lengths[axis] = opened.lengths[axis]
        draft.pads_left, draft.cuts_left = opened.pads_left, opened.cuts_left
        draft.pad_element = opened.pad_element
        draft.handle = c.ct_slots_open(opened)
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef c.ct_status finish_batch(c.ct_draft* draft, int32_t padded) noexcept:
    cdef bint sweeps = False
    try:
        found = object_of(draft.handle)
        sweeps, draft.handle = c.ct_slots_close(draft.handle), 0
        if type(found) is not Draft:
            raise TypeError("the handle does not name a draft")
        draft.rows = handle_for((<Draft>found).finish(padded))
        return c.CT_OK
    except BaseException as error:
        return fail(error)
    finally:
        if sweeps:
            c.ct_slots_sweep()


cdef c.ct_status pad(c.ct_handle source, const c.ct_padding* given, c.ct_handle* batch) noexcept:
    try:
        padding = read_padding(given)
        batch[0] = handle_for(pad_rows(object_of(source), read_code(given, padding), padding, None))
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef Batch batch_of(c.ct_handle handle):
    found = object_of(handle)
    if type(found) is not Batch:
        raise TypeError("the handle does not name a batch")
    return <Batch>found


cdef c.ct_status values_of_batch(c.ct_handle batch, c.ct_handle* tensor) noexcept:
    try:
        tensor[0] = c.ct_slots_open(batch_of(batch).dense)
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef c.ct_status mask(c.ct_handle batch, int32_t ndim, c.ct_dtype code, c.ct_handle* tensor) noexcept:
    try:
        tensor[0] = c.ct_slots_open(mask_of(batch_of(batch), ndim, code))
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef c.ct_status open_ragged(const c.ct_outline* outline, c.ct_dtype code, c.ct_draft* draft) noexcept:
    cdef View view
    try:
        read_shape(&view, outline.dtype if code == NO_CODE else code, outline.ndim, outline.extents)
        offsets = open_offsets(&view)
        view.code, view.sizes[0] = FLOAT32 if view.code == NO_CODE else view.code, outline.total_length
        values = allocate(&view)
        describe_draft(&view, draft)
        draft.lengths[1] = <int64_t*>offsets.data + 1
        draft.rows = handle_for(new_ragged(values, offsets_on(offsets)))
        return c.CT_OK
    except BaseException as error:
        return fail(error)
