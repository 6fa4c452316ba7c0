from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


cdef bint peek_dlpack(object source, View* view) except -1
cdef TensorBase import_dlpack(object source)
