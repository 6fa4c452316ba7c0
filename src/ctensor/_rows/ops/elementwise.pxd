cdef object operate(int operation, object left, object right, object out=*)
cdef object unary(int operation, object rows, object out)
cpdef object over_values(object function, tuple arguments, dict options)
