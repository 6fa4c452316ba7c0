# A flag that threads share. Declarations only: there is no module to import.

cdef extern from *:
    """
    #define CT_IS_RAISED(flag) __atomic_load_n(flag, __ATOMIC_RELAXED)
    #define CT_RAISE_FLAG(flag) __atomic_store_n(flag, 1, __ATOMIC_RELAXED)
    """
    bint is_raised "CT_IS_RAISED"(const bint* flag) nogil
    void raise_flag "CT_RAISE_FLAG"(bint* flag) nogil
