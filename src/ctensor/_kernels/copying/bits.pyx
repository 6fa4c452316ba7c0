"""Elements as other formats store them: bools as bits, lowest first, and numbers in the other byte order."""


cdef void pack_bits(const uint8_t[::1] bools, uint8_t[::1] bits) noexcept nogil:
    """The bits start as zeros."""
    cdef int64_t i
    for i in range(bools.shape[0]):
        bits[i >> 3] |= (bools[i] != 0) << (i & 7)


cdef void unpack_bits(const uint8_t[::1] bits, int64_t first, bint wanted, uint8_t[::1] bools) noexcept nogil:
    """Say of each bit from `first` on whether it is the wanted one."""
    cdef int64_t i
    for i in range(bools.shape[0]):
        bools[i] = (bits[(first + i) >> 3] >> ((first + i) & 7) & 1) == wanted


cdef void swap_bytes(uint8_t[::1] elements, int size) noexcept nogil:
    cdef int64_t i, low, high
    for i in range(elements.shape[0] // size):
        low, high = i * size, (i + 1) * size - 1
        while low < high:
            elements[low], elements[high] = elements[high], elements[low]
            low, high = low + 1, high - 1
