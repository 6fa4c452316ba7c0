from ctensor._exchange.dlpack_abi cimport DLPackDLTensorFromPyObjectNoSync
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase

ctypedef DLPackDLTensorFromPyObjectNoSync Describe


cdef Describe describer_of(object kind) except? NULL
cdef bint peek_dlpack(Describe describe, object source, View* view) except -1
cdef TensorBase import_dlpack(object source)
