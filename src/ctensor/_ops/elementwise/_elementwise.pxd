from libc.stdint cimport int64_t

from ctensor._engine.copying cimport Temporaries
from ctensor._engine.scalars cimport Scalar
from ctensor._runtime.elements cimport MAX_OPERANDS, Kernel
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase

# In promotion a lower tier counts only where its category (bool, integer, float) is higher.
cdef enum:
    NUMBER_TIER = 0
    ZERO_DIM_TIER = 1
    TENSOR_TIER = 2

# A number is a view of rank 0 on its own `number` field, so an Operand must not be copied.
cdef struct Operand:
    View view
    int tier
    Scalar number

# `codes` are the dtypes that the kernel writes ([0]) and reads; `result_code` is that of a new result.
cdef struct Recipe:
    Kernel kernel
    Kernel for_one_value  # NULL, or as `map_elements` takes it
    void* context
    int codes[MAX_OPERANDS]
    int result_code
    int64_t extra_work


cdef bint is_operand(object value) except -1
cdef TensorBase array_as_tensor(object value)
cdef void read_tensor(TensorBase tensor, Operand* operand) noexcept
cdef bint read_plain(object value, Operand* operand, str what) except -1
cdef int read_operand(object value, Operand* operand, str what, Temporaries held) except -1
cdef int result_code(const Operand* operands, int count) except -1
cdef TensorBase apply(const Recipe* recipe, Operand* inputs, int count, object out, bint in_place)
cdef bint is_true_everywhere(const Recipe* recipe, Operand* inputs, int count) except -1
