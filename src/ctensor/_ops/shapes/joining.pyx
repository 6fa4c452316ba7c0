# cython: wraparound=False, show_performance_hints=False
"""Joins tensors, or any other sources, along an axis."""

from libc.stdint cimport int64_t
from libc.string cimport memcpy

from ctensor._args.numpy_names cimport dim_or_axis
from ctensor._args.shapes cimport narrow_axis
from ctensor._engine.copying cimport copy_elements, deliver
from ctensor._exchange.buffers cimport is_ndarray
from ctensor._kernels.copying.move cimport copy_bytes, move_block
from ctensor._ops.elementwise._narrow_rows cimport copy_rearranged
from ctensor._pack.adapters cimport adapter_for, simplest
from ctensor._pack.sources cimport pack, to_tensor
from ctensor._runtime.dtypes cimport promote
from ctensor._runtime.elements cimport NO_CODE, add_overflows, itemsize
from ctensor._runtime.layout cimport (
    View, as_axis, checked_numel, copy_layout, insert_axis, is_contiguous, may_overlap, numel, shape_of,
)
from ctensor._runtime.slices cimport span, spans
from ctensor._runtime.storage cimport Storage, allocate_storage, has_room
from ctensor._runtime.tensor cimport TensorBase, allocate, output_view, read_view, require_tensor, view_of
from ctensor._runtime.threads cimport run_task

from ctensor._pack.sources import pieces_of, values_and_offsets
from ctensor._runtime.errors import RaggedError, ShapeError
from ctensor._runtime.wording import function, message_of

cdef enum Style:
    CAT
    STACK
    HSTACK
    VSTACK

cdef enum:
    BAND_BYTES = 16384  # of the result, which stay in the cache while the pieces take turns to write
    BAND_ROWS = 64
    WIDE_BYTES = 32  # pieces wider than this are better written in the order of memory
    MOST_STAGED_BYTES = 32 << 20  # more would need fresh pages, which cost more than the staging saves
    ITEM_BYTES = 256  # of a view object

# The result is a matrix whose rows start at the joined axis. A contiguous input is a range of its columns.
cdef struct Piece:
    const char* data
    int64_t start
    int64_t end

cdef struct Join:
    char* target
    int64_t rows
    int64_t width
    int size
    Piece* pieces
    int64_t count


cdef void _copy_columns(
    const Join* join, int64_t row, int64_t rows, int64_t start, int64_t end
) noexcept nogil:
    cdef int64_t low = 0, high = join.count, middle, first, count, width, size = join.size
    cdef const Piece* piece
    cdef char[:, ::1] result = spans(join.target, join.rows, join.width * size, join.width * size)
    cdef char* target
    cdef const char* source
    while low < high and start:
        middle = (low + high) // 2
        if join.pieces[middle].end <= start:
            low = middle + 1
        else:
            high = middle
    while low < join.count and join.pieces[low].start < end:
        piece = &join.pieces[low]
        first, width = max(piece.start, start), piece.end - piece.start
        count = min(piece.end, end) - first
        target = &result[row, first * size]
        source = &spans(piece.data, join.rows, width * size, width * size)[row, (first - piece.start) * size]
        if rows == 1:
            copy_bytes(target, source, count * size)
        elif count == 1:
            move_block(target, join.width * size, 0, source, width * size, 0, rows, 1, size)
        else:
            move_block(target, size, join.width * size, source, size, width * size, count, rows, size)
        low += 1


cdef inline void _copy_forward(char* target, const char* source, int64_t nbytes) noexcept nogil:
    """On rows of these lengths, memcpy takes twice as long to fill a result that outgrows the cache.

    Within the cache it is the faster, so `copy_bytes`, which also serves gathers, keeps it.
    """
    cdef int64_t done
    if not 128 < nbytes <= 4096:
        copy_bytes(target, source, nbytes)
        return
    for done in range(0, nbytes - 32, 32):
        memcpy(target + done, source + done, 32)
    memcpy(target + nbytes - 32, source + nbytes - 32, 32)


cdef void _copy_row_by_row(const Join* join, int64_t row, int64_t rows) noexcept nogil:
    cdef const Piece* pieces = join.pieces
    cdef int64_t size = join.size, count = join.count, each, i, nbytes
    cdef char[:, ::1] result = spans(join.target, join.rows, join.width * size, join.width * size)
    for each in range(row, row + rows):
        for i in range(count):
            nbytes = (pieces[i].end - pieces[i].start) * size
            _copy_forward(&result[each, pieces[i].start * size], pieces[i].data + each * nbytes, nbytes)


cdef void _interleave(const Join* join, int64_t row, int64_t rows) noexcept nogil:
    """Pieces of one column each are lined up in a buffer, from which a vector loop transposes them."""
    cdef int64_t buffer[BAND_BYTES >> 3]
    cdef int64_t size = join.size, first = 0, count, i
    cdef char[::1] lined_up = span(<char*>buffer, BAND_BYTES)
    cdef char[:, ::1] result = spans(join.target, join.rows, join.width * size, join.width * size)
    while first < join.width:
        count = min(BAND_BYTES // (rows * size), join.width - first)
        for i in range(count):
            copy_bytes(&lined_up[i * rows * size], join.pieces[first + i].data + row * size, rows * size)
        move_block(
            &result[row, first * size], size, join.width * size,
            <char*>buffer, rows * size, size, count, rows, size,
        )
        first += count


cdef void _copy_range(int64_t begin, int64_t end, void* context) noexcept nogil:
    """Write a range of the result's elements, so that threads share the work evenly whatever the pieces."""
    cdef const Join* join = <const Join*>context
    cdef int64_t row = begin // join.width, start = begin % join.width, rows, stop
    cdef int64_t band = max(BAND_BYTES // (join.width * join.size), <int64_t>BAND_ROWS)
    while begin < end:
        stop = min(join.width, start + end - begin)
        rows = min(band, (end - begin) // join.width) if stop - start == join.width else 1
        if rows > 1 and join.count == join.width:
            _interleave(join, row, rows)
        elif rows > 1 and join.width * join.size > WIDE_BYTES * join.count:
            _copy_row_by_row(join, row, rows)
        else:
            _copy_columns(join, row, rows, start, stop)
        begin += rows * (stop - start)
        row, start = row + rows, 0


cdef list _as_tensors(object sources):
    if type(sources) is not list and type(sources) is not tuple:
        sources = pieces_of(sources)
        if isinstance(sources, TensorBase) and not has_room(min(len(sources), 1 << 50) * ITEM_BYTES):
            raise MemoryError(f"there is no room for {len(sources)} pieces")
    cdef list tensors = list(sources)
    cdef Py_ssize_t position
    if not tensors:
        raise ShapeError("there is nothing to join: tensors is empty")
    for position in range(len(tensors)):
        if not isinstance(tensors[position], TensorBase):
            try:
                tensors[position] = to_tensor(tensors[position], NO_CODE)
            except (TypeError, ShapeError) as error:
                raise type(error)(f"in tensors[{position}]: " + message_of(error)) from None
    return tensors


cdef inline int _read_piece(TensorBase tensor, Style style, View* view) except -1:
    read_view(tensor, view)
    while view.rank < (1 if style == HSTACK else 2 if style == VSTACK else 0):
        insert_axis(view, 0, 1, 1)
    return 0


cdef inline bint _is_ignored(const View* view, Style style) noexcept:
    """As in PyTorch, shape (0,) joins with any other."""
    return style != STACK and view.rank == 1 and view.sizes[0] == 0


cdef inline bint _matches(const View* view, const View* model, int free_axis) noexcept:
    cdef int axis
    if view.rank != model.rank:
        return False
    for axis in range(view.rank):
        if view.sizes[axis] != model.sizes[axis] and axis != free_axis:
            return False
    return True


cdef int _misfit(
    const View* view, Py_ssize_t position, const View* model, Py_ssize_t model_position, int free_axis
) except -1:
    advice = "use " + function("batch") + " to pad" if free_axis < 0 else f"only axis {free_axis} may differ"
    raise ShapeError(
        f"tensors[{position}] has shape {shape_of(view)}, "
        f"but tensors[{model_position}] has shape {shape_of(model)}; " + advice
    )


cdef inline bint _is_narrow(int64_t rows, int64_t columns, int code) noexcept:
    return rows > 1 and itemsize(code) < 8 and columns < WIDE_BYTES // itemsize(code)


cdef TensorBase _staged(const View* piece, int code):
    cdef View source, target
    copy_layout(&source, piece)
    copy_layout(&target, piece)
    target.code = code
    cdef TensorBase copy = allocate(&target)
    copy_rearranged(&target, &source)
    return copy


cdef int _lay_out(list tensors, Style style, object dim, View* result, Join* join, list others) except -1:
    """Set the result's sizes and code, sort the inputs into `join.pieces` and `others`; return the axis.

    `others` gets a private view and a start on the axis for each input that needs the strided iterator.
    A narrow one is replaced with a contiguous copy instead, as the iterator would write it by the element.
    """
    cdef View model, each
    cdef Py_ssize_t position, model_position = 0
    cdef int code = (<TensorBase>tensors[0]).code
    for tensor in tensors:
        if (<TensorBase>tensor).code != code:
            code = promote(code, (<TensorBase>tensor).code)
    for model_position in range(len(tensors)):
        _read_piece(<TensorBase>tensors[model_position], style, &model)
        if not _is_ignored(&model, style):
            break
    if style == CAT and model.rank == 0:
        raise ShapeError(f"tensors[{model_position}] has no axis to join on; use " + function("stack"))
    cdef int axis = 0 if _is_ignored(&model, style) else as_axis(dim, model.rank + (style == STACK))
    cdef int free_axis = -1 if style == STACK else axis, earlier, later
    cdef int64_t outer = 1, inner = 1, start = 0, length = 1, end
    cdef int64_t room_to_stage = MOST_STAGED_BYTES // itemsize(code)
    for later in range(axis if style == STACK else axis + 1, model.rank):
        inner *= model.sizes[later]
    for earlier in range(axis):
        outer *= model.sizes[earlier]
    join.count = 0
    for position in range(len(tensors)):
        _read_piece(<TensorBase>tensors[position], style, &each)
        if _is_ignored(&each, style):
            continue
        if not _matches(&each, &model, free_axis):
            _misfit(&each, position, &model, model_position, free_axis)
        if style != STACK:
            length = each.sizes[axis]
        if add_overflows(start, length, &end):
            raise ShapeError(f"the size of the joined axis overflows 64 bits at tensors[{position}]")
        if (each.code != code or not is_contiguous(&each)) and _is_narrow(outer, length * inner, code):
            if numel(&each) <= room_to_stage:
                room_to_stage -= numel(&each)
                tensors[position] = _staged(&each, code)
                read_view(<TensorBase>tensors[position], &each)
        if each.code == code and is_contiguous(&each):
            join.pieces[join.count] = Piece(each.data, start * inner, end * inner)
            join.count += length > 0
        else:
            if style == STACK:
                insert_axis(&each, axis, 1, 0)
            others.append((view_of(<TensorBase>tensors[position], &each), start))
        start = end
    copy_layout(result, &model)
    if style == STACK:
        insert_axis(result, axis, 0, 0)
    result.code, result.sizes[axis] = code, start
    join.rows, join.width, join.size = outer, start * inner, itemsize(code)
    checked_numel(result)
    return axis


cdef bint _shares_memory(const View* target, list tensors) except -1:
    cdef View whole
    cdef Storage storage
    for tensor in tensors:
        storage = (<TensorBase>tensor).storage
        whole.data, whole.code, whole.rank = storage.data, target.code, 1
        whole.sizes[0], whole.strides[0] = storage.nbytes // itemsize(target.code) + 1, 1
        if may_overlap(target, &whole):
            return True
    return False


cdef void _write(View* result, int axis, Join* join, list others) noexcept:
    cdef View source, part
    cdef int64_t start
    join.target = result.data
    if join.count:
        run_task(_copy_range, join, numel(result), 2 * join.size, 64)
    for tensor, start in others:
        read_view(<TensorBase>tensor, &source)
        copy_layout(&part, result)
        narrow_axis(&part, axis, start, source.sizes[axis])
        copy_elements(&part, &source)


cdef TensorBase _join(list tensors, Style style, object dim, object out):
    cdef View result, target
    cdef Join join
    cdef list others = []
    cdef Storage table = allocate_storage(len(tensors) * sizeof(Piece))
    join.pieces = <Piece*>table.data
    cdef int axis = _lay_out(tensors, style, dim, &result, &join, others)
    if out is not None and require_tensor(out, "out").code == result.code:
        copy_layout(&target, &result)
        output_view(<TensorBase>out, &target)
        if is_contiguous(&target) and not _shares_memory(&target, tensors):
            _write(&target, axis, &join, others)
            return <TensorBase>out
    cdef TensorBase joined = allocate(&result)
    _write(&result, axis, &join, others)
    return deliver(joined, out)


cdef bint _suits_packer(object sources, object dim) except -1:
    """Whether the sources are small data to be laid end to end, which a packer does with no tensor each."""
    if type(dim) is not int or dim != 0:
        return False
    if type(sources) is list or type(sources) is tuple:
        if not sources or isinstance(sources[0], TensorBase):
            return False
        return not is_ndarray(sources[0]) or sources[0].nbytes < BAND_BYTES
    return adapter_for(sources) is not None


def cat(tensors, dim=0, *, out=None, axis=None):
    """Joins tensors, or any data that `tensor` takes, along an axis that they have. Raggeds give a Ragged."""
    tensors, dim = simplest(tensors), dim_or_axis(dim, axis, 0)
    if _suits_packer(tensors, dim):
        try:
            return deliver(values_and_offsets(tensors, None)[0], out)
        except RaggedError:
            pass  # the general way ignores shape (0,), and names the misfit in terms of `tensors`
    return _join(_as_tensors(tensors), CAT, dim, out)


def stack(tensors, dim=0, *, out=None, axis=None):
    """Joins tensors of one shape, or any data that `tensor` takes, along a new axis."""
    tensors, dim = simplest(tensors), dim_or_axis(dim, axis, 0)
    if _suits_packer(tensors, dim):
        return deliver(pack(tensors, NO_CODE), out)
    return _join(_as_tensors(tensors), STACK, dim, out)


def hstack(tensors, *, out=None):
    """Joins vectors end to end, and other tensors along axis 1."""
    cdef list pieces = _as_tensors(tensors)
    return _join(pieces, HSTACK, 1 if (<TensorBase>pieces[0]).rank > 1 else 0, out)


def vstack(tensors, *, out=None):
    """Joins tensors along axis 0, and takes each vector as a row."""
    return _join(_as_tensors(tensors), VSTACK, 0, out)
