/* Floats to integers, by x86's rule on every processor: NaN and what is out of range give the lowest integer. */
#include <math.h>
#include <stdint.h>

#ifdef __x86_64__
#define CT_TRUNCATE(bits, x) ((int##bits##_t)(x))
#else
#define CT_MAGNITUDE(x) _Generic(x, float: fabsf, default: fabs)(x)
#define CT_TRUNCATE(bits, x) \
    (CT_MAGNITUDE(x) < -(float)INT##bits##_MIN ? (int##bits##_t)(x) : INT##bits##_MIN)
#endif

#define ct_to_int32(x) CT_TRUNCATE(32, x)
#define ct_to_int64(x) CT_TRUNCATE(64, x)
