"""`ctensor.cat`, where some of the parts are ragged."""

from libc.stdint cimport int64_t

from ctensor._args.numpy_names cimport dim_or_axis
from ctensor._engine.copying cimport Temporaries, make_contiguous
from ctensor._kernels.rows.joins cimport Join, Piece, join_segments
from ctensor._kernels.rows.segments cimport Bounds
from ctensor._pack.offsets cimport Chunk, join_ragged, ragged_chunk
from ctensor._pack.ragged cimport (
    Offsets, RaggedBase, depth_of, items_of, joined_in, nest, nested_in, new_offsets, new_ragged, read_rows,
    rewrap, total_of,
)
from ctensor._pack.sources cimport to_tensor
from ctensor._rows.ops.axes cimport aligned, deepened, even_offsets, rank_of, require_same_lengths, shape_text
from ctensor._runtime.dtypes cimport promote
from ctensor._runtime.elements cimport NO_CODE, add_overflows, itemsize, multiply_overflows
from ctensor._runtime.layout cimport View, as_axis, numel, remove_axis, same_sizes, shape_of
from ctensor._runtime.storage cimport Storage, allocate_storage
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view

from ctensor._ops.creation.create import arange
from ctensor._ops.shapes import joining as dense
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import type_of


cdef inline int _depth(object part):
    return depth_of((<RaggedBase>part).fences) if isinstance(part, RaggedBase) else 0


cdef int _common_code(list parts) except -1:
    """A part with no items has no say, since empty lists have no dtype of their own."""
    cdef int code = NO_CODE
    for part in [part for part in parts if len(joined_in(part))] or parts[:1]:
        code = joined_in(part).code if code == NO_CODE else promote(code, joined_in(part).code)
    return code


cdef RaggedBase _one_after_another(list parts):
    """A part with no items has no say in the shape of the items either."""
    cdef list chunks = []
    cdef Chunk chunk
    cdef int64_t rows = 0
    cdef int depth = 1
    place = next((place for place, part in enumerate(parts) if len(joined_in(part))), 0)
    leader = parts[place]
    for part in parts:
        depth = max(depth, _depth(part) if rank_of(part) == rank_of(leader) else 0)
    cdef RaggedBase model = deepened(leader, depth)
    for number, part in enumerate(parts):
        if isinstance(part, RaggedBase) and not len(joined_in(part)) and _depth(part) <= depth:
            part = _empty_like((<RaggedBase>part).fences, model)
        if rank_of(part) == rank_of(leader):
            part = deepened(part, depth)
        if rank_of(part) != rank_of(leader) or joined_in(part).shape[1:] != model.joined.shape[1:]:
            raise ShapeError(
                f"tensors[{number}] has shape {shape_text(part)}, but tensors[{place}] has shape "
                f"{shape_text(leader)}"
            )
        chunk = ragged_chunk(part)
        chunk.first_row, rows = rows, rows + chunk.axes[0].longest
        chunks.append(chunk)
    values, offsets = join_ragged(chunks, _common_code(parts))
    return nest(values, offsets)


cdef object _empty_like(Offsets offsets, object model):
    """Lists without items, with the axes and the dtype of a model."""
    if not isinstance(model, RaggedBase):
        return model[:0]
    offsets = new_offsets(0) if offsets is None else offsets
    return rewrap(offsets, _empty_like(offsets.inner, items_of(joined_in(model), (<RaggedBase>model).fences)))


cdef int _read_piece(
    object part, int64_t count, int code, Piece* piece, View* items, Temporaries held
) except -1:
    """A dense part has one row for each row, or one for all."""
    piece.offsets = NULL
    if isinstance(part, RaggedBase):
        piece.offsets = read_rows(part, items).data
    else:
        read_view(part, items)
        if items.rank < 2 or items.sizes[0] != 1 and items.sizes[0] != count:
            raise ShapeError("a part was reshaped while it was joined")
    make_contiguous(items, code, held)
    if piece.offsets == NULL:
        piece.length, piece.step = items.sizes[1], items.sizes[1] if items.sizes[0] > 1 else 0
        items.sizes[1] *= items.sizes[0]
        remove_axis(items, 0)
    piece.data, piece.count = items.data, items.sizes[0]
    items.sizes[0] = 1
    return 0


cdef RaggedBase _end_to_end(list parts, int64_t count):
    """Joins the items of each row. No part has more than one uneven axis."""
    cdef Temporaries held = Temporaries()
    cdef Storage memory = allocate_storage(len(parts) * sizeof(Piece))
    cdef Piece* pieces = <Piece*>memory.data
    cdef View first, items
    cdef int64_t number, row, total = 0, of_piece, even_length = 0
    cdef int code = _common_code(parts)
    for number in range(len(parts)):
        _read_piece(parts[number], count, code, &pieces[number], &items if number else &first, held)
        if number and not same_sizes(&items, &first):
            raise ShapeError(
                f"the items of tensors[{number}] have shape {shape_of(&items)[1:]}, but those of "
                f"tensors[0] have shape {shape_of(&first)[1:]}"
            )
        of_piece = pieces[number].count
        if (
            pieces[number].offsets == NULL and multiply_overflows(count, pieces[number].length, &of_piece)
            or add_overflows(total, of_piece, &total)
        ):
            raise MemoryError("the rows together do not fit in memory")
        even_length += 0 if pieces[number].offsets else pieces[number].length
    cdef int64_t item_bytes = numel(&first) * itemsize(code)
    first.sizes[0] = total
    cdef TensorBase values = allocate(&first)
    cdef Offsets offsets = even_offsets(count, even_length)
    for number in range(len(parts)):
        for row in range(count + 1 if pieces[number].offsets else 0):
            offsets.data[row] += pieces[number].offsets[row]
    cdef Bounds bounds = Bounds(offsets.data, offsets.data + 1, count, total, 1)
    cdef Join job = Join(first.data, item_bytes, pieces, len(parts), &bounds)
    join_segments(&job)
    return new_ragged(values, offsets)


cdef RaggedBase _lists_end_to_end(list parts, int64_t count):
    """As `_end_to_end`, for items that are lists: it joins their numbers, and then chooses the lists."""
    cdef list lists = [], numbers = []
    cdef int64_t first = 0
    cdef RaggedBase rows
    for part in parts:
        rows = deepened(part if len(part) == count else part.expand(count, *part.shape[1:]), 1)
        lists.append(items_of(rows.joined, rows.fences))
        numbers.append(new_ragged(arange(first, first + total_of(rows.fences)), nested_in(rows.fences, None)))
        first += total_of(rows.fences)
    rows = _end_to_end(numbers, count)
    return rewrap(rows.fences, _one_after_another(lists)[rows.joined])


cdef object _side_by_side(list parts, int axis):
    cdef RaggedBase leader = None
    for part in parts:
        leader = part if _depth(part) > _depth(leader) else leader
    if leader is None:
        return dense.cat(parts, axis)
    cdef Offsets outer = nested_in(leader.fences, None)
    cdef int rank = rank_of(leader)
    for number, part in enumerate(parts):
        if rank_of(part) != rank or len(part) != outer.count and (len(part) != 1 or _depth(part)):
            raise ShapeError(
                f"tensors[{number}] has shape {shape_text(part)}, beside rows of shape {shape_text(leader)}. "
                f"A part needs {rank} axes and {outer.count} rows; a tensor may also have one row for all"
            )
    if axis == 1 and _depth(leader) == 1:
        return _end_to_end(parts, outer.count)
    if axis == 1:
        return _lists_end_to_end(parts, outer.count)
    cdef list items = []
    for number, part in enumerate(parts):
        if _depth(part):
            require_same_lengths(outer, (<RaggedBase>part).fences, 1, f"tensors[{number}]")
            items.append(items_of(joined_in(part), (<RaggedBase>part).fences))
        else:
            flat = aligned(part, outer, rank - 2, f"tensors[{number}]", True)
            items.append(flat.expand(total_of(outer), *flat.shape[1:]))
    return rewrap(outer, _side_by_side(items, axis - 1))


def cat(tensors, dim=0, *, out=None, axis=None):
    """Joins rows after rows for `dim` 0, and else within each row, where a part may also be dense."""
    if out is not None or not isinstance(tensors, (list, tuple)):
        raise TypeError("ragged rows are joined as a list of parts, and without out")
    cdef list parts = [part if isinstance(part, RaggedBase) else to_tensor(part, NO_CODE) for part in tensors]
    cdef int along = as_axis(dim_or_axis(dim, axis, 0), max([rank_of(part) for part in parts]))
    for number, part in enumerate(parts):
        if along == 0 and not isinstance(part, RaggedBase):
            kind = type_of(tensors[number])
            raise TypeError(f"along dim 0 all parts are Ragged, but tensors[{number}] is of type " + kind)
    return _side_by_side(parts, along) if along else _one_after_another(parts)
