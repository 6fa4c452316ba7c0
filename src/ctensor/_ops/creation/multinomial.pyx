"""`multinomial`: draws indices by weight."""

from libc.stdint cimport int64_t

from ctensor._args.shapes cimport narrow_axis
from ctensor._engine.copying cimport copy_elements, deliver
from ctensor._engine.vectors cimport as_vector, new_vector
from ctensor._kernels.creation.random cimport Draw, draw_uniform
from ctensor._kernels.creation.sum_trees cimport build_trees, draw_leaves
from ctensor._ops.creation._generator cimport run_draw, stream_of
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport FLOAT64, INT64, is_float
from ctensor._runtime.layout cimport View, as_integer, copy_layout, insert_axis, shape_of
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import parameter

cdef enum:
    BLOCK = 1 << 18  # weights that are held as trees at a time


cdef double[:, ::1] _trees_of(View* weights, int64_t first_row, int64_t needed):
    cdef View leaves
    cdef int64_t width = weights.sizes[1], row, positive
    copy_layout(&leaves, weights)
    leaves.code, leaves.sizes[1] = FLOAT64, 2 * width
    cdef double[:, ::1] trees = allocate(&leaves)
    narrow_axis(&leaves, 1, width, width)
    copy_elements(&leaves, weights)
    build_trees(trees)
    for row in range(trees.shape[0]):
        positive = <int64_t>trees[row, 0]
        if positive < 0:
            raise ShapeError(
                f"the weights of row {first_row + row} must not be negative, and need a finite sum"
            )
        if positive < needed:
            raise ShapeError(
                f"row {first_row + row} has {positive} weights above 0, but needs at least {needed}"
            )
    return trees


cdef double[::1] _uniform(object stream, int64_t count):
    cdef double[::1] numbers = new_vector(count, FLOAT64)
    cdef Draw draw = Draw(NULL, <char*>&numbers[0], FLOAT64, 0, 0)
    run_draw(stream, draw_uniform, &draw, count)
    return numbers


def multinomial(TensorBase input not None, num_samples, bint replacement=False, *, generator=None, out=None):
    """Draws `num_samples` indices from each row of weights, which need not add up to 1."""
    cdef View weights, result, block
    cdef int64_t samples = as_integer(num_samples, "num_samples"), row = 0, end
    read_view(input, &weights)
    if not is_float(weights.code):
        raise TypeError(f"the weights must be floats, not {name_of(weights.code)}")
    if not 1 <= weights.rank <= 2 or weights.sizes[weights.rank - 1] == 0:
        raise ShapeError(f"the weights must be one row or a matrix of rows, not shape {shape_of(&weights)}")
    cdef int64_t width = weights.sizes[weights.rank - 1]
    if samples <= 0:
        raise ShapeError(parameter("num_samples") + f" must be positive, not {samples}")
    if samples > width and not replacement:
        raise ShapeError(f"cannot draw {samples} of {width} indices without replacement")
    stream = stream_of(generator)
    copy_layout(&result, &weights)
    result.code, result.sizes[result.rank - 1] = INT64, samples
    cdef TensorBase indices = allocate(&result)
    cdef int64_t[::1] drawn = as_vector(indices)
    if weights.rank == 1:
        insert_axis(&weights, 0, 1, 0)
    while row < weights.sizes[0]:
        copy_layout(&block, &weights)
        narrow_axis(&block, 0, row, min(max(BLOCK // max(width, samples), 1), weights.sizes[0] - row))
        trees, end = _trees_of(&block, row, 1 if replacement else samples), row + block.sizes[0]
        uniform = _uniform(stream, (end - row) * samples)
        draw_leaves(trees, uniform, drawn[row * samples:end * samples], replacement)
        row = end
    return deliver(indices, out)
