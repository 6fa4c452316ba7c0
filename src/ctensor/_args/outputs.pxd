from ctensor._runtime.tensor cimport TensorBase


cdef int code_of_result(object dtype, object out, int default) except -1
cdef object deliver_pair(TensorBase values, TensorBase indices, object out)
cdef TensorBase deliver_indices(TensorBase indices, object out)
cdef bint casts_on_the_way(int stored, int asked, int computed) noexcept
cdef int accumulator_code(int code) noexcept
