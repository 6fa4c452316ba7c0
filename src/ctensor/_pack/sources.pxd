from ctensor._pack.padding cimport Padding
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


cdef TensorBase share(object data)
cdef TensorBase pack(object data, int code, object null_value=*)
cdef TensorBase copy_of(object data, int code)
cdef TensorBase to_tensor(object data, int code, object null_value=*)
cdef TensorBase shared_or_packed(object data, int code, double most)
cdef object pad(object rows, int code, Padding padding, object null_value)
