# A register of floats, and 16-bit floats into and out of it. Declarations only: there is no module to import.

from ctensor._runtime.elements cimport bfloat_t, half_t


cdef extern from "ctensor/_kernels/copying/floats.h" nogil:
    enum:
        LANES "CT_LANES"

    ctypedef float Floats "ct_floats"

    Floats ct_load_halves(const half_t* source)
    Floats ct_load_bfloats(const bfloat_t* source)
    void ct_store_halves(half_t* target, Floats values)
    void ct_store_bfloats(bfloat_t* target, Floats values)
    Floats ct_spread(float value)
    Floats ct_roots(Floats a)
    Floats ct_floors(Floats a)
    Floats ct_ceilings(Floats a)
    Floats ct_truncated(Floats a)
    Floats ct_rounded(Floats a)
    Floats ct_greater_or_second(Floats a, Floats b)
    Floats ct_less_or_second(Floats a, Floats b)
    Floats ct_keep_nan(Floats a, Floats other)

ctypedef fused short_t:
    half_t
    bfloat_t


cdef inline Floats load_floats(const short_t* source) noexcept nogil:
    if short_t is half_t:
        return ct_load_halves(source)
    else:
        return ct_load_bfloats(source)


cdef inline void store_floats(short_t* target, Floats values) noexcept nogil:
    if short_t is half_t:
        ct_store_halves(target, values)
    else:
        ct_store_bfloats(target, values)
