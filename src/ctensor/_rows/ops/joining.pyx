"""`ctensor.cat`, where some of the parts are ragged."""

from libc.stdint cimport int64_t

from ctensor._args.numpy_names cimport dim_or_axis
from ctensor._engine.vectors cimport new_vector
from ctensor._pack.offsets cimport Chunk, join_ragged, ragged_chunk
from ctensor._pack.ragged cimport (
    Offsets, RaggedBase, depth_of, items_of, joined_in, nest, nested_in, new_offsets, new_ragged, rewrap, total_of,
)
from ctensor._pack.sources cimport to_tensor
from ctensor._rows.ops.axes cimport aligned, deepened, rank_of, require_same_lengths, shape_text
from ctensor._rows.segments cimport Segments, new_segments, segments_of
from ctensor._runtime.dtypes cimport dtype_of, promote
from ctensor._runtime.elements cimport INT64, NO_CODE, add_overflows
from ctensor._runtime.layout cimport View, as_axis
from ctensor._runtime.tensor cimport TensorBase, read_view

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
                f"tensors[{number}] has shape {shape_text(part)}, but tensors[{place}] has shape {shape_text(leader)}"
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


cdef Segments _segments(object part, int64_t count):
    """A dense part has one row for each row, or one for all."""
    cdef View view
    cdef int64_t row
    if isinstance(part, RaggedBase):
        return segments_of(part)
    read_view(part, &view)
    cdef int64_t length = view.sizes[1], step = length if view.sizes[0] > 1 else 0
    cdef TensorBase items = part.flatten(0, 1)
    read_view(items, &view)
    cdef Segments rows = new_segments(items, &view, count)
    for row in range(count):
        rows.begins[row], rows.ends[row] = row * step, row * step + length
    rows.measure()
    return rows


cdef RaggedBase _end_to_end(list parts, int64_t count):
    """Joins the items of each row. No part has more than one uneven axis."""
    cdef int code = _common_code(parts)
    cdef list pieces = [_segments(part.to(dtype_of(code)), count) for part in parts]
    cdef Offsets offsets = new_offsets(count)
    cdef TensorBase vector = new_vector(count, INT64).zero_()
    cdef int64_t* places = <int64_t*>vector.data
    cdef Segments piece, model = pieces[0]
    cdef int64_t row, total = 0
    for number, piece in enumerate(pieces):
        if piece.values.shape[1:] != model.values.shape[1:]:
            raise ShapeError(
                f"the items of tensors[{number}] have shape {tuple(piece.values.shape[1:])}, but those of "
                f"tensors[0] have shape {tuple(model.values.shape[1:])}"
            )
        if add_overflows(total, piece.total, &total):
            raise MemoryError("the rows together do not fit in memory")
        for row in range(count):
            places[row] += piece.ends[row] - piece.begins[row]
    for row in range(count):
        offsets.data[row + 1], places[row] = offsets.data[row] + places[row], offsets.data[row]
    cdef TensorBase values = model.new_items(total, code)
    for piece in pieces:
        piece.copy_to(values.data, places, total)
        for row in range(count):
            places[row] += piece.ends[row] - piece.begins[row]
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
                f"tensors[{number}] has shape {shape_text(part)}, beside rows of shape {shape_text(leader)}. A part "
                f"needs {rank} axes and {outer.count} rows; a tensor may also have one row for all"
            )
    if axis == 1:
        return _end_to_end(parts, outer.count) if _depth(leader) == 1 else _lists_end_to_end(parts, outer.count)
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
            raise TypeError(f"along dim 0 all parts are Ragged, but tensors[{number}] is of type " + type_of(tensors[number]))
    return _side_by_side(parts, along) if along else _one_after_another(parts)
