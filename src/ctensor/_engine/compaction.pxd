from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


cdef TensorBase masked_elements(const View* source, const View* mask)
cdef TensorBase true_positions(const View* mask)
cdef TensorBase true_coordinates(const View* mask)
