"""The strided iterator: orders and merges axes, splits them across threads, and feeds the loops.

All views of a walk have the sizes of the first, which is the one written. Overlap is the caller's matter.
"""

from libc.stdlib cimport llabs

from ctensor._runtime.elements cimport MAX_DIMS, MAX_OPERANDS, Block, itemsize
from ctensor._runtime.layout cimport may_overlap_itself
from ctensor._runtime.threads cimport PARALLEL_WORK, run_alone, run_task

cdef enum:
    SMALL_BLOCK = 32  # elements, too few to pay for a call of the loop
    BAND_ROWS = 64  # that one thread takes, so that a transpose has whole tiles

# Axes are held fastest first, with steps in bytes.
cdef struct Walk:
    BlockLoop loop
    void* context
    int count
    int rank
    char* data[MAX_OPERANDS]
    int64_t sizes[MAX_DIMS]
    int64_t steps[MAX_DIMS][MAX_OPERANDS]


cdef inline void _swap(Walk* plan, int first, int second) noexcept nogil:
    cdef int operand
    plan.sizes[first], plan.sizes[second] = plan.sizes[second], plan.sizes[first]
    for operand in range(plan.count):
        plan.steps[first][operand], plan.steps[second][operand] = (
            plan.steps[second][operand], plan.steps[first][operand]
        )


cdef inline int64_t _collect_axes(Walk* plan, View** views, int count) noexcept nogil:
    """Returns the element count."""
    cdef int64_t total = 1
    cdef int axis, operand
    plan.count, plan.rank = count, 0
    for operand in range(count):
        plan.data[operand] = views[operand].data
    for axis in range(views[0].rank - 1, -1, -1):
        if views[0].sizes[axis] != 1:
            total *= views[0].sizes[axis]
            plan.sizes[plan.rank] = views[0].sizes[axis]
            for operand in range(count):
                plan.steps[plan.rank][operand] = views[operand].strides[axis] * itemsize(views[operand].code)
            plan.rank += 1
    return total


cdef inline void _sort_axes(Walk* plan) noexcept nogil:
    cdef int placed, axis
    for placed in range(1, plan.rank):
        for axis in range(placed, 0, -1):
            if llabs(plan.steps[axis - 1][0]) <= llabs(plan.steps[axis][0]):
                break
            _swap(plan, axis - 1, axis)


cdef inline void _merge_axes(Walk* plan) noexcept nogil:
    """Leaves at least the two axes of a block."""
    cdef int kept = 0, axis, operand
    cdef bint continues
    for axis in range(1, plan.rank):
        continues = True
        for operand in range(plan.count):
            continues &= plan.steps[axis][operand] == plan.steps[kept][operand] * plan.sizes[kept]
        if continues:
            plan.sizes[kept] *= plan.sizes[axis]
        else:
            kept += 1
            _swap(plan, kept, axis)
    plan.rank = min(plan.rank, kept + 1)
    while plan.rank < 2:
        plan.sizes[plan.rank] = 1
        for operand in range(MAX_OPERANDS):  # a fixed count saves a call of memset
            plan.steps[plan.rank][operand] = 0
        plan.rank += 1


cdef inline void _choose_row_axis(Walk* plan) noexcept nogil:
    """Put an input's fastest axis into the block, so that a transpose can go by tiles."""
    cdef int operand, axis, fastest
    if plan.sizes[0] * plan.sizes[1] < SMALL_BLOCK and plan.sizes[2] > 4 * plan.sizes[1]:
        _swap(plan, 1, 2)
        return
    for operand in range(1, plan.count):
        fastest = 0
        for axis in range(1, plan.rank):
            if 0 < llabs(plan.steps[axis][operand]) < llabs(plan.steps[fastest][operand]):
                fastest = axis
        if fastest > 0:
            for axis in range(fastest, 1, -1):
                _swap(plan, axis - 1, axis)
            return


cdef inline int64_t _walk_whole_blocks(
    const Walk* plan, Block* block, int64_t* position, int64_t most
) noexcept nogil:
    """Go on along the third axis, which costs less than placing each block. Returns the elements visited."""
    cdef int64_t each = block.rows * block.width, visited = 0
    cdef int operand
    while position[0] + 1 < plan.sizes[2] and visited + each <= most:
        for operand in range(plan.count):
            block.data[operand] += plan.steps[2][operand]
        plan.loop(block, plan.context)
        position[0] += 1
        visited += each
    return visited


cdef void _walk_range(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Walk* plan = <const Walk*>context
    cdef Block block
    cdef int64_t position[MAX_DIMS]
    cdef int64_t rest = begin
    cdef int axis, operand
    for axis in range(plan.rank):
        position[axis] = 0
        if rest:
            position[axis], rest = rest % plan.sizes[axis], rest // plan.sizes[axis]
    for operand in range(plan.count):
        block.step[operand], block.row_step[operand] = plan.steps[0][operand], plan.steps[1][operand]
    while begin < end:
        for operand in range(plan.count):
            block.data[operand] = plan.data[operand]
            for axis in range(plan.rank):
                block.data[operand] += position[axis] * plan.steps[axis][operand]
        block.width, block.rows = min(plan.sizes[0] - position[0], end - begin), 1
        if block.width == plan.sizes[0]:
            block.rows = plan.sizes[1] - position[1]
            if block.rows * block.width > end - begin:
                block.rows = (end - begin) // block.width
        plan.loop(&block, plan.context)
        begin += block.rows * block.width
        if plan.rank > 2 and block.rows == plan.sizes[1] and block.width == plan.sizes[0]:
            begin += _walk_whole_blocks(plan, &block, &position[2], end - begin)
        position[0] = 0
        position[1] += block.rows
        for axis in range(1, plan.rank - 1):
            if position[axis] < plan.sizes[axis]:
                break
            position[axis] = 0
            position[axis + 1] += 1


cdef void walk(BlockLoop loop, void* context, View** views, int count, int64_t work_each) noexcept:
    """Visit each position once, in any order and on any thread."""
    cdef Walk plan
    cdef int64_t total = _collect_axes(&plan, views, count), band
    if total == 0:
        return
    plan.loop, plan.context = loop, context
    _sort_axes(&plan)
    _merge_axes(&plan)
    if plan.rank > 2:
        _choose_row_axis(&plan)
    if <double>total * work_each < <double>PARALLEL_WORK or may_overlap_itself(views[0]):
        run_alone(_walk_range, &plan, total, work_each)
        return
    band = plan.sizes[0] * min(plan.sizes[1], <int64_t>BAND_ROWS)
    run_task(_walk_range, &plan, total, work_each, band if band <= total // 8 else 64 if total > 1024 else 1)


cdef void walk_in_order(BlockLoop loop, void* context, View** views, int count, int64_t work_each) noexcept:
    """Visit the positions in row-major order, on this thread."""
    cdef Walk plan
    cdef int64_t total = _collect_axes(&plan, views, count)
    plan.loop, plan.context = loop, context
    _merge_axes(&plan)
    run_alone(_walk_range, &plan, total, work_each)
