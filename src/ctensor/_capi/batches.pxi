# The entries that make padded batches and ragged rows. A part of table.pyx.

cdef dict SIDES = {c.CT_SIDE_RIGHT: "right", c.CT_SIDE_LEFT: "left"}


cdef object side_of(c.ct_side side, object default):
    if side != c.CT_SIDE_DEFAULT and side not in SIDES:
        raise ValueError(f"{side} is no ct_side")
    return SIDES.get(side, default)


cdef inline object option(const c.ct_value* value, object default):
    return default if value.kind == c.CT_VALUE_NONE else decode(value, 0)


cdef Padding read_padding(const c.ct_padding* given):
    if given.from_python:
        return <Padding?>object_of(given.from_python)
    return Padding(
        option(&given.pad_value, 0),
        option(&given.length, None),
        option(&given.multiple_of, 1),
        side_of(given.side, "right"),
        side_of(given.truncate, None),
        object_of(given.out) if given.out else None,
    )


cdef bint rows_lie_in(TensorBase out, const c.ct_outline* outline) except -1:
    cdef View rows, target
    if out is None:
        return False
    rows.data, rows.code, rows.rank, rows.strides[0] = <char*>outline.rows_from, UINT8, 1, 1
    rows.sizes[0] = <uintptr_t>outline.rows_to - <uintptr_t>outline.rows_from
    read_view(out, &target)
    return may_overlap(&rows, &target)


cdef int give_rows(object whole, object values, object bounds, c.ct_rows* rows) except -1:
    cdef c.ct_value* parts = encode_all((whole, values, bounds), 0)
    rows.whole, rows.values, rows.bounds = parts[0].handle, parts[1].handle, parts[2].handle
    c.ct_scratch_clear()
    return 0


cdef void describe_draft(const View* view, c.ct_draft* draft) noexcept:
    cdef int axis
    draft.handle = draft.pads_left = draft.cuts_left = draft.pad_element = 0
    draft.data, draft.dtype, draft.ndim = view.data, view.code, view.rank
    for axis in range(view.rank):
        draft.shape[axis], draft.lengths[axis] = view.sizes[axis], NULL


cdef c.ct_status open_batch(
    const c.ct_outline* outline, const c.ct_padding* given, c.ct_draft* draft
) noexcept:
    cdef View extents
    cdef Padding padding
    cdef Frame frame
    cdef int code
    try:
        padding = read_padding(given)
        code = code_of_batch(option(&given.dtype, None), padding)
        read_shape(&extents, outline.dtype if code == NO_CODE else code, outline.ndim, outline.extents)
        frame = Frame(
            padding, shape_of(&extents), outline.uneven_axes,
            None if extents.code == NO_CODE else dtype_of(extents.code), outline.longest_row,
            rows_lie_in(padding.out, outline),
        )
        describe_draft(&frame.view, draft)
        for axis, lengths in enumerate(frame.lengths, 1):
            if isinstance(lengths, TensorBase):
                draft.lengths[axis] = <int64_t*>(<TensorBase>lengths).data
        draft.pads_left, draft.cuts_left = padding.pads_left << 1, padding.cuts_left << 1
        draft.pad_element = frame.pad_element
        draft.handle = c.ct_slots_open(frame)
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef c.ct_status finish_batch(c.ct_handle draft, int32_t padded, c.ct_rows* rows) noexcept:
    try:
        batch = (<Frame?>take(draft)).finish(padded)
        give_rows(batch, batch.values, batch.lengths, rows)
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef c.ct_status pad(c.ct_handle source, const c.ct_padding* given, c.ct_rows* rows) noexcept:
    try:
        batch = batch_with(object_of(source), option(&given.dtype, None), read_padding(given))
        give_rows(batch, batch.values, batch.lengths, rows)
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef c.ct_status mask(c.ct_handle batch, int32_t ndim, c.ct_dtype code, c.ct_handle* tensor) noexcept:
    try:
        found = object_of(batch)
        if not isinstance(found, ctensor.Batch):
            raise TypeError("the handle does not name a batch")
        tensor[0] = c.ct_slots_open(found.mask(ndim or 2).to(dtype_of(code)))
        return c.CT_OK
    except BaseException as error:
        return fail(error)


cdef c.ct_status open_ragged(
    const c.ct_outline* outline, c.ct_dtype code, c.ct_draft* draft, c.ct_rows* rows
) noexcept:
    cdef View view, fences
    try:
        read_shape(&view, outline.dtype if code == NO_CODE else code, outline.ndim, outline.extents)
        if view.rank == 0 or view.rank == 1 and view.sizes[0]:
            raise ShapeError(f"ragged rows are rows of numbers, but data has rank {view.rank}")
        fences.rank, fences.code, fences.sizes[0] = 1, INT64, view.sizes[0] + 1
        offsets = allocate(&fences, True)
        if view.rank > 1:
            remove_axis(&view, 0)
        view.code, view.sizes[0] = FLOAT32 if view.code == NO_CODE else view.code, outline.total_length
        values = allocate(&view)
        describe_draft(&view, draft)
        draft.lengths[1] = <int64_t*>fences.data + 1
        ragged = ctensor.Ragged.__new__(ctensor.Ragged)  # its offsets are checked whenever they are used
        ragged._values, ragged._offsets = values, offsets
        give_rows(ragged, values, offsets, rows)
        return c.CT_OK
    except BaseException as error:
        return fail(error)
