from libc.stdint cimport uint32_t

# Adjacent RGBA pixels, and the colour behind them in the same form.
cdef struct Backdrop:
    uint32_t* pixels
    uint32_t colour


cdef void blend_onto(Backdrop* backdrop, Py_ssize_t begin, Py_ssize_t end) noexcept nogil
