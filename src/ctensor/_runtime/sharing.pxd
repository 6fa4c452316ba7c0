# sharing.h. Declarations only: there is no module to import.

cdef extern from "ctensor/_runtime/sharing.h" nogil:
    const bint FREE_THREADED "CT_FREE_THREADED"

    unsigned begin_reading "ct_begin_reading"(const unsigned* count)
    bint was_disturbed "ct_was_disturbed"(const unsigned* count, unsigned at_start)
    void begin_writing "ct_begin_writing"(unsigned* count)
    void end_writing "ct_end_writing"(unsigned* count)
    int load_int "CT_LOAD"(const int* address)
    void store_int "CT_STORE"(int* address, int value)
    void make_immortal "ct_make_immortal"(object target)
