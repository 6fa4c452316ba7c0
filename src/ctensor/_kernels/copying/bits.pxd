from libc.stdint cimport int64_t, uint8_t


cdef void pack_bits(const uint8_t[::1] bools, uint8_t[::1] bits) noexcept nogil
cdef void unpack_bits(const uint8_t[::1] bits, int64_t first, bint wanted, uint8_t[::1] bools) noexcept nogil
cdef void swap_bytes(uint8_t[::1] elements, int size) noexcept nogil
