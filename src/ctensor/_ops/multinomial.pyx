"""`multinomial`: draws indices by weight, from a binary tree of sums for each row."""

from libc.float cimport DBL_MAX
from libc.stdint cimport int64_t

from ctensor._args.shapes cimport narrow_axis
from ctensor._engine.copying cimport Temporaries, copy_elements, deliver
from ctensor._kernels.random cimport Draw, draw_uniform
from ctensor._ops._generator cimport run_draw, stream_of
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport FLOAT64, INT64, is_float
from ctensor._runtime.layout cimport View, as_integer, copy_layout, insert_axis, numel, shape_of
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view
from ctensor._runtime.threads cimport run_task

from ctensor._runtime.errors import ShapeError

cdef enum:
    BLOCK = 1 << 18  # weights that are held as trees at a time
    SEARCH_WORK = 512

# A tree has the weights at `width` to `2 * width`, and at each lower node n the sum of nodes 2n and 2n + 1.
# Node 0 is spare, and takes the number of weights above 0, or -1 if one is invalid.
cdef struct Forest:
    double* nodes
    const double* uniform
    int64_t* indices
    int64_t width
    int64_t samples
    bint replacement


cdef inline void _add_up(double* tree, int64_t width) noexcept nogil:
    cdef int64_t node, first, end = width
    while end > 1:
        first = (end + 1) // 2
        for node in range(first, end):
            tree[node] = tree[2 * node] + tree[2 * node + 1]
        end = first


cdef void _build_trees(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Forest* forest = <const Forest*>context
    cdef int64_t row, node, positive, valid, width = forest.width
    cdef double* tree
    for row in range(begin, end):
        tree, positive, valid = forest.nodes + 2 * width * row, 0, 0
        for node in range(width, 2 * width):
            valid += tree[node] >= 0
            positive += tree[node] > 0
        _add_up(tree, width)
        tree[0] = positive if valid == width and tree[1] <= DBL_MAX else -1


cdef inline int64_t _find_leaf(const double* tree, int64_t width, double uniform) noexcept nogil:
    """Never enters a branch of weight 0, however the sums are rounded."""
    cdef int64_t node = 1
    cdef double rest = uniform * tree[1], left
    cdef int right
    while node < width:
        left = tree[2 * node]
        right = (rest >= left) & (tree[2 * node + 1] > 0)
        rest -= right * left
        node = 2 * node + right
    return node


cdef void _draw(int64_t begin, int64_t end, void* context) noexcept nogil:
    """Without replacement, a range must be of whole rows."""
    cdef const Forest* forest = <const Forest*>context
    cdef int64_t i, node
    cdef double* tree
    for i in range(begin, end):
        tree = forest.nodes + 2 * forest.width * (i // forest.samples)
        node = _find_leaf(tree, forest.width, forest.uniform[i])
        forest.indices[i] = node - forest.width
        if not forest.replacement:
            tree[node] = 0
            while node > 1:
                node //= 2
                tree[node] = tree[2 * node] + tree[2 * node + 1]


cdef int _draw_block(Forest* forest, View* weights, int64_t first_row, object stream) except -1:
    cdef View trees, numbers
    cdef int64_t rows = weights.sizes[0], needed = 1 if forest.replacement else forest.samples, row, positive
    copy_layout(&trees, weights)
    trees.code, trees.sizes[1] = FLOAT64, 2 * forest.width
    cdef Temporaries held = Temporaries()
    held.keep(allocate(&trees))
    forest.nodes = <double*>trees.data
    narrow_axis(&trees, 1, forest.width, forest.width)
    copy_elements(&trees, weights)
    run_task(_build_trees, forest, rows, 32 * forest.width)
    for row in range(rows):
        positive = <int64_t>forest.nodes[2 * forest.width * row]
        if positive < 0:
            raise ShapeError(
                f"the weights of row {first_row + row} must not be negative, and need a finite sum"
            )
        if positive < needed:
            raise ShapeError(
                f"row {first_row + row} has {positive} weights above 0, but needs at least {needed}"
            )
    numbers.code, numbers.rank, numbers.sizes[0] = FLOAT64, 1, rows * forest.samples
    held.keep(allocate(&numbers))
    cdef Draw draw = Draw(NULL, numbers.data, FLOAT64, 0, 0)
    run_draw(stream, draw_uniform, &draw, numel(&numbers))
    forest.uniform = <double*>numbers.data
    run_task(_draw, forest, numel(&numbers), SEARCH_WORK, needed)
    return 0


def multinomial(TensorBase input not None, num_samples, bint replacement=False, *, generator=None, out=None):
    """Draws `num_samples` indices from each row of weights, which need not add up to 1."""
    cdef View weights, result, block
    cdef int64_t samples = as_integer(num_samples, "num_samples"), row = 0
    read_view(input, &weights)
    if not is_float(weights.code):
        raise TypeError(f"the weights must be floats, not {name_of(weights.code)}")
    if not 1 <= weights.rank <= 2 or weights.sizes[weights.rank - 1] == 0:
        raise ShapeError(f"the weights must be one row or a matrix of rows, not shape {shape_of(&weights)}")
    cdef int64_t width = weights.sizes[weights.rank - 1]
    if samples <= 0:
        raise ShapeError(f"num_samples must be positive, not {samples}")
    if samples > width and not replacement:
        raise ShapeError(f"cannot draw {samples} of {width} indices without replacement")
    stream = stream_of(generator)
    copy_layout(&result, &weights)
    result.code, result.sizes[result.rank - 1] = INT64, samples
    cdef TensorBase indices = allocate(&result)
    cdef Forest forest = Forest(NULL, NULL, NULL, width, samples, replacement)
    if weights.rank == 1:
        insert_axis(&weights, 0, 1, 0)
    while row < weights.sizes[0]:
        copy_layout(&block, &weights)
        narrow_axis(&block, 0, row, min(max(BLOCK // max(width, samples), 1), weights.sizes[0] - row))
        forest.indices = <int64_t*>result.data + row * samples
        _draw_block(&forest, &block, row, stream)
        row += block.sizes[0]
    return deliver(indices, out)
