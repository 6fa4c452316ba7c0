# Declarations only: there is no module to import.

cdef extern from *:
    """
    #define CT_KEEP_ROLLED() __asm__ volatile("" : :)
    """
    # Keeps the compiler from vectorising across the turns of a loop.
    void keep_rolled "CT_KEEP_ROLLED"() nogil
