from libc.stdint cimport int64_t, uint32_t, uint64_t

# One thread's share of the keys. Its distinct keys are labelled in the order in which they turn up.
cdef struct Part:
    const int64_t* keys
    uint32_t* labels  # one for each key
    int64_t count
    int64_t done
    uint64_t multiplier  # of the hash; odd
    int bits  # the table has 2**bits slots, and room for half as many labels
    uint32_t* slots  # a label plus 1, or 0
    int64_t* entries  # for each label, its key and its count. The count becomes where its next item goes
    int64_t found
    const char* source
    char* target
    int64_t target_count
    int64_t width
    int64_t item_bytes


cdef void label_parts(int64_t begin, int64_t end, void* parts) noexcept nogil
cdef void deal_parts(int64_t begin, int64_t end, void* parts) noexcept nogil
