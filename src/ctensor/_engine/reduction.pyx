"""Runs a reducer on any strides and dtypes: stages the tiles of a plan, and shares them between threads."""

from libc.string cimport memcpy, memset

from ctensor._engine.copying cimport copy_elements
from ctensor._engine.reduction_plan cimport (
    SHORTEST_SEGMENT, STAGE_BYTES, WIDE_ROW, Axis, Plan, count_pieces, make_plan,
)
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.copying.move cimport move_block
from ctensor._kernels.reductions.reducer cimport MOST_LANES, CacheLine, State, Tile
from ctensor._runtime.elements cimport INT64, LINE_BYTES, MAX_DIMS, itemsize, prefetch
from ctensor._runtime.layout cimport copy_layout, numel
from ctensor._runtime.storage cimport Storage, allocate_storage
from ctensor._runtime.threads cimport run_task

cdef enum:
    FEW_ELEMENTS = 128  # reduced again sooner than the results of expanded lanes are copied
    LINES_AHEAD = 64  # of the next tile, which arrive while this one is reduced

cdef struct Place:
    const char* data
    int64_t result_offset
    int64_t lanes


cdef inline Place _locate(const Plan* plan, int64_t tile) noexcept nogil:
    cdef Place place = Place(plan.data, 0, plan.tile_lanes)
    cdef Axis axis
    cdef int64_t count, position
    cdef int i
    for i in range(plan.kept.rank if tile else 0):
        axis = plan.kept.axes[i]
        count = count_pieces(axis.size, plan.tile_lanes) if i == plan.lane_axis else axis.size
        position, tile = tile % count, tile // count
        if i == plan.lane_axis:
            position *= plan.tile_lanes
            place.lanes = min(plan.tile_lanes, axis.size - position)
        place.data += position * axis.step
        place.result_offset += position * axis.result_step
    return place


cdef inline void _map(const Plan* plan, char* target, const char* source, int64_t count) noexcept nogil:
    cdef char* operands[2]
    operands[0], operands[1] = target, <char*>source
    if plan.code != plan.reducer.input_code:
        convert(target, plan.reducer.input_code, source, plan.code, count)
        operands[1] = target
    if plan.prelude != NULL:
        plan.prelude.kernel(operands, count, plan.prelude.context)


cdef void _stage(
    const Plan* plan, const char* data, State state, Tile tile, int64_t runs, int64_t joined_rows
) noexcept nogil:
    """Reduce a tile through a packed copy in the reducer's dtype. Its length is that of `runs` runs."""
    cdef CacheLine packed[STAGE_BYTES >> 6]
    cdef CacheLine converted[STAGE_BYTES >> 6]
    cdef int code = plan.reducer.input_code, size = itemsize(plan.code)
    cdef int64_t width = tile.length, rows = tile.lanes, row, line
    cdef int64_t step = plan.reduced.axes[0].step, row_step = plan.kept.axes[plan.lane_axis].step
    cdef bint is_mapped = code != plan.code or plan.prelude != NULL
    if plan.across:
        width, rows, step, row_step = rows, width, row_step, step * joined_rows
    if runs > 1:
        for row in range(rows):
            move_block(
                <char*>packed + row * width * size, size, width // runs * size,
                data + row * row_step, step, plan.reduced.axes[1].step, width // runs, runs, size,
            )
        data, row_step = <char*>packed, width * size
    elif step != size or (width < 64 and row_step != width * size) or not is_mapped:
        move_block(<char*>packed, size, width * size, data, step, row_step, width, rows, size)
        data, row_step = <char*>packed, width * size
    if is_mapped:
        if row_step == width * size:
            _map(plan, <char*>converted, data, width * rows)
            for line in range(LINES_AHEAD if width * rows * size >= STAGE_BYTES // 2 else 0):
                prefetch(data + width * rows * size + line * LINE_BYTES)
        else:
            for row in range(rows):
                _map(plan, <char*>converted + row * width * itemsize(code), data + row * row_step, width)
        data = <char*>converted
    tile.step = width
    (plan.reducer.across if plan.across else plan.reducer.along)(data, state, tile)


cdef void _take_wide_rows(const Plan* plan, const char* data, State state, Tile tile) noexcept nogil:
    """`data` is the first of all wide rows, also of those that have been seen."""
    cdef int64_t row_bytes = plan.reduced.axes[0].step * plan.joined_rows, end = tile.seen + tile.length
    cdef int64_t most = tile.length if plan.direct else plan.tile_length * plan.tile_lanes // tile.step
    while tile.seen < end:
        tile.length = min(most, end - tile.seen)
        if plan.direct:
            plan.reducer.across(data + tile.seen * row_bytes, state, tile)
        else:
            _stage(plan, data + tile.seen * row_bytes, state, tile, 1, plan.joined_rows)
        tile.seen += tile.length


cdef inline State _from_lane(const Reducer* reducer, State state, int64_t lane) noexcept nogil:
    return State(
        <char*>state.values + lane * itemsize(reducer.values_code),
        <char*>state.extras + lane * itemsize(reducer.extras_code),
    )


cdef void _accumulate_joined(const Plan* plan, const char* data, State state, int64_t length) noexcept nogil:
    """Reduce wide rows, the last only up to its last element, and then merge their parts but for the gaps."""
    cdef CacheLine values[WIDE_ROW >> 3]
    cdef CacheLine extras[WIDE_ROW >> 3]
    cdef const Reducer* reducer = plan.reducer
    cdef State wide = State(&values[0], &extras[0])
    cdef int64_t* indices = <int64_t*>extras
    cdef int64_t lanes = plan.tile_lanes, pitch = plan.pitch, width = pitch * plan.joined_rows, part, lane
    cdef int64_t rows = (length - 1) // plan.joined_rows, rest = length - rows * plan.joined_rows
    cdef Tile tile = Tile(0, lanes, rows + 1, 0)
    memset(extras, 0, sizeof(extras))
    _take_wide_rows(plan, data, wide, Tile(width, width, rows, 0))
    _take_wide_rows(plan, data, wide, Tile(width, (rest - 1) * pitch + lanes, 1, rows))
    for part in range(plan.joined_rows if plan.indices != NULL else 0):
        for lane in range(part * pitch, part * pitch + lanes):
            indices[lane] = indices[lane] * plan.joined_rows + part
    for part in range(1, plan.joined_rows):
        if plan.indices == NULL:  # indices count from the first row already
            tile.seen, tile.length = tile.seen + tile.length, rows + (rest > part)
        reducer.merge(wide.values, wide.extras, _from_lane(reducer, wide, part * pitch), tile)
    memcpy(state.values, values, lanes * itemsize(reducer.values_code))
    memcpy(state.extras, extras, lanes * itemsize(reducer.extras_code))


cdef void _accumulate(const Plan* plan, Place place, State state, int64_t begin, int64_t end) noexcept nogil:
    """Reduce the positions [begin, end) of a tile's lanes."""
    cdef const Axis* axes = &plan.reduced.axes[0]
    cdef int64_t position[MAX_DIMS + 2]
    cdef int64_t rest = begin, runs
    cdef int64_t step = axes[0].step if plan.across else plan.kept.axes[plan.lane_axis].step
    cdef Tile tile = Tile(step // itemsize(plan.code), place.lanes, 0, 0)
    cdef const char* data
    cdef int i
    if plan.joined_rows > 1 and end - begin > plan.joined_rows:
        _accumulate_joined(plan, place.data + begin * axes[0].step, state, end - begin)
        return
    for i in range(plan.reduced.rank + 2):
        position[i] = 0
        if rest:
            position[i], rest = rest % axes[i].size, rest // axes[i].size
    while begin + tile.seen < end:
        data, runs = place.data, 1
        for i in range(plan.reduced.rank):
            data += position[i] * axes[i].step
        rest = min(end - begin - tile.seen, plan.tile_length)
        tile.length = min(axes[0].size - position[0], rest)
        if plan.joins_runs and tile.length == axes[0].size:
            runs = min(axes[1].size - position[1], rest // tile.length)
        position[0] += tile.length
        position[1] += runs - 1
        tile.length *= runs
        if plan.direct:
            (plan.reducer.across if plan.across else plan.reducer.along)(data, state, tile)
        else:
            _stage(plan, data, state, tile, runs, 1)
        tile.seen += tile.length
        if plan.reducer.is_settled != NULL and plan.reducer.is_settled(state, tile.lanes):
            return
        for i in range(plan.reduced.rank):
            if position[i] < axes[i].size:
                break
            position[i] = 0
            position[i + 1] += 1


cdef inline void* _home(
    const Plan* plan, Place place, const View* result, void* spare, int code
) noexcept nogil:
    """Where a tile keeps one array of its state: in the result itself, if that has the same form."""
    if result == NULL or result.code != code or plan.folds_lanes:
        return spare
    if plan.kept.axes[plan.lane_axis].result_step > 1:
        return spare
    return result.data + place.result_offset * itemsize(code)


cdef inline void _store(
    const Plan* plan, Place place, const View* result, void* source, int code
) noexcept nogil:
    cdef int64_t converted[MOST_LANES]
    cdef int64_t step = plan.kept.axes[plan.lane_axis].result_step
    cdef int size = itemsize(result.code)
    cdef char* target = result.data + place.result_offset * size
    if target == source:
        return
    if step == 1 or place.lanes == 1:
        convert(target, result.code, <char*>source, code, place.lanes)
    else:
        convert(<char*>converted, result.code, <char*>source, code, place.lanes)
        move_block(target, step * size, 0, <char*>converted, size, 0, place.lanes, 1, size)


cdef void _finish(const Plan* plan, Place place, State state) noexcept nogil:
    cdef int64_t lane, length = plan.reduced.count
    if plan.folds_lanes:
        for lane in range(1, place.lanes):
            plan.reducer.merge(
                state.values, state.extras, _from_lane(plan.reducer, state, lane),
                Tile(0, 1, length, lane * length),
            )
        place.lanes = 1
    if plan.reducer.finish != NULL:
        plan.reducer.finish(state, place.lanes, plan.reducer.divisor)
    if plan.values != NULL:
        _store(plan, place, plan.values, state.values, plan.reducer.values_code)
    if plan.indices != NULL:
        _store(plan, place, plan.indices, state.extras, INT64)


cdef void _reduce_tiles(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Plan* plan = <const Plan*>context
    cdef CacheLine values[MOST_LANES >> 3]
    cdef CacheLine extras[MOST_LANES >> 3]
    cdef State state
    cdef int64_t tile
    cdef Place place
    if plan.folds_lanes:  # merging reads them
        memset(extras, 0, 8 * plan.tile_lanes)
    for tile in range(begin, end):
        place = _locate(plan, tile)
        state.values = _home(plan, place, plan.values, values, plan.reducer.values_code)
        state.extras = _home(plan, place, plan.indices, extras, INT64)
        _accumulate(plan, place, state, 0, plan.reduced.count)
        _finish(plan, place, state)


cdef inline int64_t _partial_size(const Plan* plan) noexcept nogil:
    """Whole cache lines, so that threads share none."""
    return (plan.tile_lanes + 7) // 8 * 8


cdef inline State _partial(const Plan* plan, int64_t piece) noexcept nogil:
    cdef int64_t* start = plan.partials + 2 * piece * _partial_size(plan)
    return State(start, start + _partial_size(plan))


cdef void _reduce_segments(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Plan* plan = <const Plan*>context
    cdef int64_t piece, start
    for piece in range(begin, end):
        start = piece // plan.tiles * plan.segment_length
        _accumulate(
            plan, _locate(plan, piece % plan.tiles), _partial(plan, piece),
            start, min(start + plan.segment_length, plan.reduced.count),
        )


cdef void _merge_segments(const Plan* plan) noexcept nogil:
    cdef int64_t tile, segment, seen
    cdef Place place
    cdef State state
    for tile in range(plan.tiles):
        place, state = _locate(plan, tile), _partial(plan, tile)
        for segment in range(1, plan.segments):
            seen = segment * plan.segment_length
            plan.reducer.merge(
                state.values, state.extras, _partial(plan, segment * plan.tiles + tile),
                Tile(0, place.lanes, min(plan.segment_length, plan.reduced.count - seen), seen),
            )
        _finish(plan, place, state)


cdef bint _settles_at_once(const Plan* plan) noexcept nogil:
    """The first few elements often decide `any` or `all`, before other threads would be awake."""
    cdef Place place = _locate(plan, 0)
    cdef State state = _partial(plan, 0)
    _accumulate(plan, place, state, 0, SHORTEST_SEGMENT)
    if not plan.reducer.is_settled(state, place.lanes):
        return False
    _finish(plan, place, state)
    return True


cdef void _repeat_first(const View* result, const View* source, int axis) noexcept:
    """Copy the results at position 0 of an axis to its other positions."""
    cdef View first, others
    cdef int i
    if result == NULL:
        return
    copy_layout(&others, result)
    for i in range(others.rank):
        others.sizes[i] = min(others.sizes[i], source.sizes[i]) - (i == axis)
    copy_layout(&first, &others)
    first.strides[axis] = 0
    others.data += others.strides[axis] * itemsize(others.code)
    copy_elements(&others, &first)


cdef int reduce_axes(
    const Reducer* reducer, const View* source, int64_t axes, const View* values, const View* indices,
    const Prelude* prelude=NULL,
) except -1:
    """Reduce the axes whose bits are set, of a source that is not empty.

    The results have the rank of the source and the same strides. One of them may be NULL.
    """
    cdef View distinct
    cdef int axis
    for axis in range(source.rank if numel(source) > FEW_ELEMENTS else 0):
        if source.strides[axis] == 0 and source.sizes[axis] > 1 and not axes >> axis & 1:
            copy_layout(&distinct, source)
            distinct.sizes[axis] = 1
            reduce_axes(reducer, &distinct, axes, values, indices, prelude)
            _repeat_first(values, source, axis)
            _repeat_first(indices, source, axis)
            return 0
    return _reduce_distinct_lanes(reducer, source, axes, values, indices, prelude)


cdef int _reduce_distinct_lanes(
    const Reducer* reducer, const View* source, int64_t axes, const View* values, const View* indices,
    const Prelude* prelude,
) except -1:
    cdef Plan plan
    plan.prelude = prelude
    cdef int64_t tile_work = make_plan(&plan, reducer, source, axes, values, indices)
    if plan.segments < 2:
        run_task(_reduce_tiles, &plan, plan.tiles, tile_work)
        return 0
    cdef Storage partials = allocate_storage(plan.tiles * plan.segments * _partial_size(&plan) * 16, True)
    plan.partials = <int64_t*>partials.data
    if reducer.is_settled == NULL or plan.tiles > 1 or not _settles_at_once(&plan):
        run_task(_reduce_segments, &plan, plan.tiles * plan.segments, tile_work // plan.segments)
        _merge_segments(&plan)
    return 0
