"""Translucent pixels over an opaque colour."""

from ctensor._runtime.slices cimport span

cdef enum:
    EVERY_OTHER_BYTE = 0x00FF00FF
    HALVES = 0x00800080


cdef inline uint32_t _mix(uint32_t front, uint32_t back, uint32_t alpha) noexcept nogil:
    """Two channels at once, each in 16 bits. The shifts divide by 255 and round."""
    cdef uint32_t lanes = EVERY_OTHER_BYTE
    cdef uint32_t sums = (front & lanes) * alpha + (back & lanes) * (255 - alpha) + <uint32_t>HALVES
    return (sums + (sums >> 8 & lanes)) >> 8 & lanes


cdef void blend_onto(Backdrop* backdrop, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    """In place. The fourth byte of each pixel is left meaningless."""
    cdef uint32_t[::1] pixels = span(backdrop.pixels + begin, end - begin)
    cdef uint32_t pixel, colour = backdrop.colour
    cdef Py_ssize_t i
    for i in range(pixels.shape[0]):
        pixel = pixels[i]
        pixels[i] = _mix(pixel, colour, pixel >> 24) | _mix(pixel >> 8, colour >> 8, pixel >> 24) << 8
