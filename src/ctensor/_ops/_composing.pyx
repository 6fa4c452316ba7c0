"""The rules for arguments and `out=`, for the operations that are written in Python."""

cimport ctensor._engine.copying as copying
from ctensor._args.numpy_names cimport dim_or_axis
from ctensor._args.outputs cimport code_of_result
from ctensor._runtime.dtypes cimport code_of, dtype_of, name_of
from ctensor._runtime.elements cimport BFLOAT16, BOOL, FLOAT32, FLOAT64, INT64, is_float, is_short_float
from ctensor._runtime.layout cimport View, as_axis, as_integer
from ctensor._runtime.tensor cimport TensorBase, read_view, require_tensor, view_of

from ctensor._runtime.wording import function, parameter

boolean, int64, float32, float64 = dtype_of(BOOL), dtype_of(INT64), dtype_of(FLOAT32), dtype_of(FLOAT64)


def read_tensor(value, str name):
    """A view of its own, whose shape no other thread can change."""
    cdef View view
    cdef TensorBase tensor = require_tensor(value, name)
    read_view(tensor, &view)
    return view_of(tensor, &view)


def read_floats(value, str name, str operation):
    """As `read_tensor`, for a floating-point tensor."""
    cdef TensorBase tensor = read_tensor(value, name)
    if not is_float(tensor.code):
        raise TypeError(
            function(operation) + " needs floating-point numbers, but " + parameter(name)
            + f" is {name_of(tensor.code)}"
        )
    return tensor


def read_axis(dim, int rank):
    return as_axis(dim, rank)


def read_dim(dim, axis):
    return dim_or_axis(dim, axis, None)


def read_integer(value, str name):
    return as_integer(value, name)


def result_dtype(dtype, out, default):
    return dtype_of(code_of_result(dtype, out, code_of(default, FLOAT32)))


def widened(TensorBase tensor not None):
    """Floats of 16 bits as float32, in which their sums and squares do not overflow."""
    return tensor.float() if is_short_float(tensor.code) else tensor


def array_of(TensorBase tensor not None):
    """The same values in NumPy, which has no bfloat16."""
    return (widened(tensor) if tensor.code == BFLOAT16 else tensor).numpy()


def deliver(TensorBase result not None, out):
    return copying.deliver(result, out)
