from ctensor._kernels.elementwise.formula cimport Formula
from ctensor._ops.elementwise._elementwise cimport Operand, Recipe
from ctensor._runtime.tensor cimport TensorBase


cdef TensorBase evaluate_as(
    int code, Formula* formula, Operand* inputs, int count, object out, bint in_place
)
cdef TensorBase evaluate(Formula* formula, Operand* inputs, int count, object out, bint in_place)
cdef TensorBase unary(int operation, TensorBase input, object out)
cdef TensorBase binary(int operation, object input, object other, object out)
cdef object operate(int operation, object left, object right, object out=*)
cdef bint holds_everywhere(Formula* formula, Operand* inputs) except -1
cdef bint contains(TensorBase tensor, object element) except -1
cdef int require_same_dtype(str name, int first, int second) except -1
cdef bint plain_recipe(Recipe* recipe, Formula* formula, int code) except -1
