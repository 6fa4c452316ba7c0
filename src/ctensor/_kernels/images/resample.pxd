from libc.stdint cimport int16_t, int64_t


cdef extern from "ctensor/_kernels/images/taps.h" nogil:
    ctypedef struct Taps "ct_taps":
        int64_t* starts
        int64_t* counts
        void* weights
        int64_t width
        int64_t largest_count
        int64_t source_size
        int64_t size
        int16_t* fixed_weights
        int fraction_bits

# Steps are in bytes.
cdef struct Picture:
    char* data
    int code
    int64_t row_step
    int64_t pixel_step
    int64_t channel_step

# Makes float32 channels from grey levels. Channel c is that of the source at `first + c * step`, or else the
# luma of three such, times its gain, plus its bias.
cdef struct Shading:
    int64_t channels  # 0 for none: the target then has the channels and the values of the source
    int64_t first
    int64_t step
    bint to_luma
    const float* gains
    const float* biases

cdef struct Resize:
    Picture source
    Picture target
    int64_t channels  # of the source
    Taps rows
    Taps columns
    int real_code  # of the weights and the arithmetic: FLOAT32 or FLOAT64
    bint columns_first
    bint rounds_between  # to 0..255 after the columns, as PyTorch does for uint8
    Shading shading


cdef double scratch_bytes(const Resize* resize) noexcept nogil
cdef void resize_rows(const Resize* resize, int64_t begin, int64_t end, char* scratch) noexcept nogil
cdef void pick_items(
    char* target, const char* source, const int64_t* offsets, int64_t count, int64_t item_bytes
) noexcept nogil
