"""The `dtype=` and `out=` of reductions, scans and sorts."""

from ctensor._engine.copying cimport deliver
from ctensor._runtime.dtypes cimport code_of, name_of
from ctensor._runtime.elements cimport FLOAT32, FLOAT64, INT64, category, is_float, is_integer
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport output_view, read_view, require_tensor, view_of

from ctensor._args.values_indices import ValuesIndices


cdef int code_of_result(object dtype, object out, int default) except -1:
    """As in PyTorch, the dtype of `out` stands in for a missing `dtype`."""
    if dtype is None and out is not None:
        if category(require_tensor(out, "out").code) >= category(default):
            return (<TensorBase>out).code
    return code_of(dtype, default)


cdef int accumulator_code(int code) noexcept:
    """The dtype in which the loops compute a result of this one."""
    return FLOAT64 if code == FLOAT64 else FLOAT32 if is_float(code) else INT64


cdef bint casts_on_the_way(int stored, int asked, int computed) noexcept:
    """Whether the input's cast to the dtype asked for can be skipped. Integers wrap alike before or after."""
    return asked == stored or asked == computed or (is_integer(asked) and not is_float(stored))


cdef int _check_indices(object out) except -1:
    if require_tensor(out, "out").code != INT64:
        raise TypeError(f"out must be int64 to take indices, not {name_of((<TensorBase>out).code)}")
    return 0


cdef TensorBase deliver_indices(TensorBase indices, object out):
    if out is not None:
        _check_indices(out)
    return deliver(indices, out)


cdef int _check_out(TensorBase result, TensorBase out) except -1:
    """On a view of `out`, which takes the resizing in its place."""
    cdef View view
    read_view(out, &view)
    cdef TensorBase stand_in = view_of(out, &view)
    read_view(result, &view)
    return output_view(stand_in, &view)


cdef object deliver_pair(TensorBase values, TensorBase indices, object out):
    """Both tensors of `out` are checked before either is written or resized."""
    if out is not None:
        if not isinstance(out, (tuple, list)) or len(out) != 2:
            raise TypeError("out must be a pair of tensors, for the values and the indices")
        values_out, indices_out = out
        _check_indices(indices_out)
        _check_out(values, require_tensor(values_out, "out"))
        _check_out(indices, indices_out)
        values, indices = deliver(values, values_out), deliver(indices, indices_out)
    return ValuesIndices((values, indices))
