from ctensor._engine.selection cimport Plan
from ctensor._runtime.tensor cimport TensorBase


cdef list plan_index(TensorBase tensor, object index, Plan* plan)
