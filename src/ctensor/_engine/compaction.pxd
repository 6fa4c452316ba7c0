from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


cdef TensorBase masked_elements(View* source, View* mask)
cdef TensorBase true_positions(View* mask)
cdef TensorBase true_coordinates(View* mask)
