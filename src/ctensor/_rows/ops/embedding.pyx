"""`embedding` and `embedding_bag`, of `nn.functional`."""

from libc.stdint cimport int64_t

from ctensor._args.outputs cimport accumulator_code
from ctensor._engine.copying cimport Temporaries, contiguous_as, make_contiguous
from ctensor._kernels.rows.bags cimport MAX, MEAN, SUM, Bags, pool_bags
from ctensor._kernels.rows.segments cimport Bounds
from ctensor._pack.ragged cimport (
    Offsets, RaggedBase, checked_offsets, depth_of, innermost, new_ragged, read_rows,
)
from ctensor._pack.sources cimport to_tensor
from ctensor._rows.ops.axes cimport aligned, deepened, outer_offsets, shape_text, under
from ctensor._rows.segments cimport segments_between
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport INT32, INT64, NO_CODE, is_float, is_integer, itemsize
from ctensor._runtime.layout cimport View, as_integer, numel, shape_of
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view, view_of

import ctensor._rows.ragged  # no-cython-lint: gives the results their class
from ctensor._args.choices import check_choice
from ctensor._ops.shapes.joining import cat
from ctensor._rows.ops.indexing import require_ids
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, parameter, setting

cdef dict POOLINGS = {"sum": SUM, "mean": MEAN, "max": MAX}


cdef TensorBase _read_table(object weight, View* table):
    cdef TensorBase given = to_tensor(weight, NO_CODE)
    read_view(given, table)
    if table.rank != 2:
        raise ShapeError(f"weight must have two axes, not shape {shape_of(table)}")
    return view_of(given, table)


cdef int _require_integers(const View* ids) except -1:
    if not is_integer(ids.code) and numel(ids):
        raise TypeError(f"ids must be integers, not {name_of(ids.code)}")
    return 0


cdef int64_t _skipped_id(object padding_idx, int64_t count) except -2:
    if padding_idx is None:
        return -1
    cdef int64_t skipped = as_integer(padding_idx, "padding_idx")
    if not -count <= skipped < count:
        raise IndexError(parameter("padding_idx") + f" is {skipped}, but the table has {count} rows")
    return skipped + count if skipped < 0 else skipped


def embedding(input, weight, padding_idx=None):
    """The row of `weight` for each id in `input`, which is a tensor or a Ragged.

    As in PyTorch, `padding_idx` changes no result.
    """
    cdef View table, view
    cdef TensorBase rows = _read_table(weight, &table)
    _skipped_id(padding_idx, table.sizes[0])
    cdef Offsets offsets = read_rows(input, &view) if isinstance(input, RaggedBase) else None
    cdef TensorBase ids = to_tensor(input, NO_CODE) if offsets is None else (<RaggedBase>input).joined
    read_view(ids, &view)
    _require_integers(&view)
    try:
        found = rows.index_select(0, ids.flatten().long()).view(*shape_of(&view), table.sizes[1])
    except IndexError:
        if offsets is not None:
            require_ids(input, 0, table.sizes[0])
        raise
    return found if offsets is None else new_ragged(found, offsets)


cdef RaggedBase _as_bags(object input, object offsets, bint include_last_offset):
    """PyTorch's two forms: a matrix, or a vector with the start of each bag."""
    if not isinstance(input, RaggedBase):
        input = to_tensor(input, NO_CODE)
    cdef bint is_flat = isinstance(input, TensorBase) and (<TensorBase>input).rank == 1
    if is_flat != (offsets is not None):
        raise ValueError("offsets go with an input of one axis, and with no other")
    if not is_flat:
        return deepened(input, 1)
    cdef TensorBase starts = to_tensor(offsets, NO_CODE)
    if not include_last_offset:
        starts = cat([starts if len(starts) else starts.long(), [len(input)]])
    return new_ragged(input, checked_offsets(input, starts, False))


def embedding_bag(
    input, weight, offsets=None, *, mode="mean", per_sample_weights=None, bint include_last_offset=False,
    padding_idx=None,
):
    """For each row of ids, the sum, mean or max of those rows of `weight`; zeros for an empty one.

    `input` is a Ragged, a matrix, or a vector with `offsets`. `per_sample_weights` has its shape, and
    `padding_idx` is left out. No gathered copy is made.
    """
    cdef View table, ids, results
    cdef Bags job
    cdef Temporaries held = Temporaries()
    held.keep(_read_table(weight, &table))
    cdef RaggedBase bags = _as_bags(input, offsets, include_last_offset)
    cdef Offsets lists = read_rows(bags, &ids)
    if mode not in POOLINGS:
        check_choice(mode, "mode", tuple(POOLINGS))
    if ids.rank != 1:
        raise ShapeError(f"input must be rows of single ids, not of shape {shape_text(bags)}")
    if not is_float(table.code):
        raise TypeError(function("embedding_bag") + f" needs a weight of floats, not {name_of(table.code)}")
    _require_integers(&ids)
    job.weights = NULL
    if per_sample_weights is not None:
        if mode != "sum":
            raise ValueError(parameter("per_sample_weights") + " needs " + setting("mode", "sum"))
        factors = per_sample_weights
        if not isinstance(factors, RaggedBase):
            factors = to_tensor(factors, NO_CODE)
        if offsets is None:
            factors = aligned(factors, lists, 0, "per_sample_weights", True)
        factors = contiguous_as(factors.expand(ids.sizes[0]), accumulator_code(table.code))
        job.weights = (<TensorBase>factors).data
    make_contiguous(&ids, INT32 if ids.code == INT32 else INT64, held)
    if table.strides[1] != 1 and table.sizes[1] > 1:
        make_contiguous(&table, table.code, held)
    segments = segments_between(bags.joined, &ids, innermost(lists))
    cdef Bounds bounds = segments.for_kernel()
    results.rank, results.code = 2, table.code
    results.sizes[0], results.sizes[1] = bounds.count, table.sizes[1]
    cdef TensorBase pooled = allocate(&results)
    job.ids, job.id_size = ids.data, itemsize(ids.code)
    job.skipped_id = _skipped_id(padding_idx, table.sizes[0])
    job.table, job.code, job.table_rows, job.width = table.data, table.code, table.sizes[0], table.sizes[1]
    job.row_step, job.pooling = table.strides[0] * itemsize(table.code), POOLINGS[mode]
    job.results, job.has_stray_id, job.bounds = results.data, False, &bounds
    pool_bags(&job)
    if job.has_stray_id:
        require_ids(bags, 0, table.sizes[0])
        raise IndexError("an id changed while it was read")
    return under(outer_offsets(lists, depth_of(lists) - 1), pooled)
