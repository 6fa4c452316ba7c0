"""Cuts a reduction into tiles, and chooses the direction of its vectors.

The cuts depend only on the layout, so a result is the same on any number of threads.
"""

from libc.stdlib cimport llabs

from ctensor._kernels.reductions.reducer cimport MOST_LANES
from ctensor._runtime.elements cimport LINE_BYTES, itemsize
from ctensor._runtime.threads cimport PIECE_WORK

cdef enum:
    TILE_BYTES = 262144  # of lanes that are read where they lie
    SHORT_RUN = 24  # fewer elements are too few to go along, unless they fill a cache line (indices: two)
    COPIED_RUN_BYTES = 2048  # fewer are copied sooner than a loop is called for one lane
    FEW_LANES = 16  # fewer are too few to go across, unless they fill a vector where they lie
    VECTOR_LANES = 4  # of four bytes or more
    FOLDED_RUNS = 128  # enough to repay merging their columns one by one
    STAGED_ROWS = 16
    STAGED_ROW_BYTES = 512  # at least, of the source: memory is slow to deliver shorter pieces
    ENOUGH_PIECES = 64


cdef inline bint _is_closer(int64_t step, int64_t other) noexcept nogil:
    """An axis that does not move counts as the slowest."""
    return step != 0 and (other == 0 or llabs(step) < llabs(other))


cdef inline void _insert(Axes* group, Axis axis, bint by_step) noexcept nogil:
    cdef int place = group.rank
    while by_step and place > 0 and _is_closer(axis.step, group.axes[place - 1].step):
        group.axes[place] = group.axes[place - 1]
        place -= 1
    group.axes[place] = axis
    group.rank += 1
    group.count *= axis.size


cdef inline void _merge_axes(Axes* group) noexcept nogil:
    cdef int last = 0, i
    cdef Axis* axes = group.axes
    for i in range(1, group.rank):
        if (
            axes[i].step == axes[last].step * axes[last].size
            and axes[i].result_step == axes[last].result_step * axes[last].size
        ):
            axes[last].size *= axes[i].size
        else:
            last += 1
            axes[last] = axes[i]
    group.rank = min(group.rank, last + 1)
    axes[group.rank] = axes[group.rank + 1] = Axis(1, 0, 0)


cdef inline void _collect_axes(Plan* plan, const View* source, int64_t axes) noexcept nogil:
    """Indices count in row-major order. Without them, lanes are read as they lie in memory."""
    cdef const View* result = plan.values if plan.values != NULL else plan.indices
    cdef bint any_order = plan.indices == NULL
    cdef Axis axis
    cdef int i
    plan.data, plan.folds_lanes = source.data, False
    plan.kept.rank = plan.reduced.rank = 0
    plan.kept.count = plan.reduced.count = 1
    for i in range(source.rank - 1, -1, -1):
        axis = Axis(source.sizes[i], source.strides[i] * itemsize(source.code), 0)
        if axis.size == 1:
            continue
        if axes >> i & 1:
            if any_order and axis.step < 0:
                plan.data += (axis.size - 1) * axis.step
                axis.step = -axis.step
            _insert(&plan.reduced, axis, any_order)
        else:
            axis.result_step = result.strides[i]
            _insert(&plan.kept, axis, True)
    _merge_axes(&plan.kept)
    _merge_axes(&plan.reduced)


cdef inline void _choose_direction(Plan* plan) noexcept nogil:
    """Vectors follow the axis that is fastest in memory, if it is long enough to fill them."""
    cdef Axis run = plan.reduced.axes[0], lane = plan.kept.axes[0]
    cdef int size = itemsize(plan.reducer.input_code), i
    plan.lane_axis, plan.joined_rows = 0, 1
    if plan.reduced.rank == 1 and lane.step != 0 and run.size * lane.size >= 8 * WIDE_ROW:
        plan.pitch = run.step // lane.step
        if run.step % lane.step == 0 and lane.size <= plan.pitch <= min(2 * lane.size, WIDE_ROW // 8):
            plan.across, plan.joined_rows = True, WIDE_ROW // plan.pitch // 8 * 8
            return
    cdef bint fills_vector = (
        plan.indices == NULL and plan.code == plan.reducer.input_code and lane.step == size
        and lane.size >= VECTOR_LANES and size >= 4
    )
    if lane.size >= FEW_LANES or (fills_vector and plan.reduced.count >= 2 * SHORT_RUN):
        plan.across = _is_closer(lane.step, run.step) or (
            run.size < SHORT_RUN and run.size * size < LINE_BYTES * (1 + (plan.indices != NULL))
        )
        return
    if plan.reduced.count < 2 * SHORT_RUN:
        for i in range(1, plan.kept.rank):
            if plan.kept.axes[plan.lane_axis].size < min(plan.kept.axes[i].size, FEW_LANES):
                plan.lane_axis = i
    plan.across = plan.kept.axes[plan.lane_axis].size > plan.reduced.count


cdef inline void _choose_tiles(Plan* plan) noexcept nogil:
    cdef Axis run = plan.reduced.axes[0], lane = plan.kept.axes[plan.lane_axis]
    cdef int size = itemsize(plan.reducer.input_code), widest = max(size, itemsize(plan.code))
    cdef int64_t capacity = STAGE_BYTES // widest, length = run.size, lanes
    plan.joins_runs = not plan.across and plan.reduced.rank > 1 and (
        run.size < 2 * SHORT_RUN or (lane.size == 1 and run.size * itemsize(plan.code) < COPIED_RUN_BYTES)
    )
    plan.direct = (
        plan.code == plan.reducer.input_code and not plan.joins_runs and plan.prelude == NULL
        and (lane.step if plan.across else run.step) == size
    )
    if plan.direct:
        lanes = MOST_LANES if plan.across else TILE_BYTES // size // length
    elif plan.across and length < SHORT_RUN:
        lanes = capacity // length
    elif plan.across:
        lanes = max(capacity // STAGED_ROWS, STAGED_ROW_BYTES // itemsize(plan.code))
    elif plan.joins_runs or (lane.size < FEW_LANES and _is_closer(lane.step, run.step)):
        lanes = FEW_LANES
    else:
        lanes = capacity // length
    lanes = max(1, min(lanes, <int64_t>MOST_LANES))
    if lanes >= 64:
        lanes -= lanes % 32  # whole vectors
    plan.tile_lanes = min(lanes, lane.size)
    plan.tile_length = length if plan.direct else capacity // plan.tile_lanes
    plan.tiles = plan.kept.count // lane.size * count_pieces(lane.size, plan.tile_lanes)


cdef void _try_folding(Plan* plan, const View* source, int64_t axes) noexcept nogil:
    """Many short runs need no copy if their columns are reduced first."""
    cdef Axis run = plan.reduced.axes[0]
    cdef int i
    for i in range(plan.reduced.rank):
        plan.reduced.axes[i] = plan.reduced.axes[i + 1]
    plan.reduced.rank, plan.reduced.count = plan.reduced.rank - 1, plan.reduced.count // run.size
    _insert(&plan.kept, run, True)
    _merge_axes(&plan.kept)
    _choose_direction(plan)
    _choose_tiles(plan)
    plan.folds_lanes = (
        plan.across and plan.direct and plan.kept.axes[plan.lane_axis].result_step == 0
        and plan.tile_lanes == run.size
    )
    if not plan.folds_lanes:
        _collect_axes(plan, source, axes)
        _choose_direction(plan)
        _choose_tiles(plan)


cdef int64_t make_plan(
    Plan* plan, const Reducer* reducer, const View* source, int64_t axes, const View* values,
    const View* indices,
) noexcept nogil:
    """The caller has set the prelude. Returns the work of one tile."""
    plan.reducer, plan.code = reducer, source.code
    plan.values, plan.indices = values, indices
    _collect_axes(plan, source, axes)
    _choose_direction(plan)
    _choose_tiles(plan)
    if (
        plan.joins_runs and plan.reduced.axes[1].size >= FOLDED_RUNS
        and indices == NULL and reducer.is_settled == NULL
    ):
        _try_folding(plan, source, axes)
    cdef int64_t element_work = itemsize(source.code) + reducer.extra_work + 4 * (not plan.direct)
    cdef int64_t row_work = (plan.kept.count // plan.tiles) * element_work
    cdef int64_t tile_work = <int64_t>min(<double>row_work * (plan.reduced.count + 4), 1e15)
    plan.segments = 1
    if tile_work >= 2 * PIECE_WORK:
        plan.segments = min(
            ENOUGH_PIECES // plan.tiles, tile_work // PIECE_WORK, plan.reduced.count // SHORTEST_SEGMENT
        )
    if plan.segments >= 2:
        plan.segment_length = count_pieces(count_pieces(plan.reduced.count, plan.segments), 64) * 64
        plan.segments = count_pieces(plan.reduced.count, plan.segment_length)
    return tile_work
