# What an elementwise kernel is asked to compute. Declarations only: there is no module to import.

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

# The context of every kernel.
cdef struct Formula:
    int operation  # of operations.pxd
    int input_count  # with the numbers
    int code  # of the inputs
    double reals[3]  # the operation's constants
    int64_t integers[2]  # the same, for integer inputs
    bint has_numbers  # the last inputs are single values, and not among the kernel's operands
    int64_t numbers[2]  # those values, each as an element of `code`

ctypedef fused ordered_t:
    uint8_t
    int8_t
    int16_t
    int32_t
    int64_t
    float
    double
    uint16_t
    uint32_t
    uint64_t


cdef inline ordered_t element_or(const ordered_t* input, int64_t i, ordered_t number) noexcept nogil:
    """An input is NULL where a number stands for it. The compiler makes a loop for each case."""
    return number if input == NULL else input[i]


# Each of these computes in the type of its argument, float or double.
cdef extern from "ctensor/_kernels/elementwise/elementary.h" nogil:
    const bint HAS_FMA "CT_HAS_FMA"
    const double LARGEST_REDUCED_ANGLE "CT_LARGEST_REDUCED_ANGLE"
    double multiply_add "ct_multiply_add"(double a, double b, double c)
    double fabs "ct_fabs"(double x)
    double copysign "ct_copysign"(double magnitude, double sign)
    double sqrt "ct_sqrt"(double x)
    double floor "ct_floor"(double x)
    double ceil "ct_ceil"(double x)
    double trunc "ct_trunc"(double x)
    double rint "ct_rint"(double x)
    double fmod "ct_fmod"(double x, double y)
    double pow "ct_pow"(double x, double y)
    double exp "ct_exp"(double x)
    double log "ct_log"(double x)
    double log2 "ct_log2"(double x)
    double log10 "ct_log10"(double x)
    double log1p "ct_log1p"(double x)
    double tanh "ct_tanh"(double x)
    double sigmoid "ct_sigmoid"(double x)
    double shifted_sine "ct_shifted_sine"(double x, int quarter_turns)
