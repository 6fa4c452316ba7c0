"""Short sorts, radix sorts, top-k by a heap, and the steps around a sort of plain 64-bit words.

Every element has an unsigned key that rises in the order wanted, with NaN as the highest value. A word is
a key above its element's index, so that any sort of the words is a stable sort of the elements.
"""

from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint32_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from ctensor._kernels.loops cimport find_loop
from ctensor._kernels.reductions.reducer cimport ABOVE, BELOW, find, ordered_code, ordered_t
from ctensor._runtime.elements cimport CODE_COUNT, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT64


cdef extern from * nogil:
    int leading_zeros "__builtin_clzll"(uint64_t value)
    int trailing_zeros "__builtin_ctzll"(uint64_t value)
    const uint64_t TOP_BIT "(1ULL << 63)"

cdef enum Step:
    RANK, SELECT, MEASURE, RADIX_SORT, PACK, UNPACK

cdef enum:
    RANKED_LANES = 32
    DIGIT_BITS = 11  # at most

cdef struct Entry:
    uint64_t key
    int64_t index


cdef inline uint64_t _key(ordered_t value, bint descending) noexcept nogil:
    """A float's magnitude is added to or taken from the middle key: zeros tie, and low bits stay idle."""
    cdef uint64_t key, wide_sign
    cdef uint32_t bits, sign
    if ordered_t is float:
        memcpy(&bits, &value, 4)
        sign = <int32_t>bits >> 31
        bits = (bits ^ (sign | <uint32_t>1 << 31)) - sign
        key = (bits if value == value else ~<uint32_t>0) ^ <uint32_t>-descending
        return key
    elif ordered_t is double:
        memcpy(&key, &value, 8)
        wide_sign = <int64_t>key >> 63
        key = (key ^ (wide_sign | TOP_BIT)) - wide_sign
        return (key if value == value else ~<uint64_t>0) ^ <uint64_t>-descending
    elif ordered_t is uint64_t:
        return value ^ <uint64_t>-descending
    elif ordered_t is int64_t:
        return <uint64_t>value ^ TOP_BIT ^ <uint64_t>-descending
    else:
        bits = <uint32_t><int32_t>value ^ <uint32_t>1 << 31 ^ <uint32_t>-descending
        return bits


cdef inline bint _precedes(Entry first, Entry second) noexcept nogil:
    return (first.key < second.key) | ((first.key == second.key) & (first.index < second.index))


cdef inline void _sink(Entry* heap, int64_t count, int64_t hole, Entry entry) noexcept nogil:
    """The top of the heap is the entry that comes last."""
    cdef int64_t child = 2 * hole + 1
    while child < count:
        child += _precedes(heap[child], heap[min(child + 1, count - 1)])
        if not _precedes(entry, heap[child]):
            break
        heap[hole] = heap[child]
        hole, child = child, 2 * child + 1
    heap[hole] = entry


cdef inline void _select(const ordered_t* lane, int64_t* indices, const Ordering* job) noexcept nogil:
    """Vectors skip the elements that cannot displace the last of those kept so far."""
    cdef Entry heap[MOST_SELECTED]
    cdef int64_t kept = job.kept, i
    cdef uint64_t key
    cdef ordered_t bound
    for i in range(kept - 1, -1, -1):
        _sink(heap, kept, i, Entry(_key[ordered_t](lane[i], job.descending), i))
    i = kept
    while True:
        bound = lane[heap[0].index]
        if job.descending:
            i += find(lane + i, job.length - i, &bound, ABOVE)
        else:
            i += find(lane + i, job.length - i, &bound, BELOW)
        if i == job.length:
            break
        key = _key[ordered_t](lane[i], job.descending)
        if key < heap[0].key:
            _sink(heap, kept, 0, Entry(key, i))
        i += 1
    for i in range(kept - 1, -1, -1):
        indices[i] = heap[0].index
        _sink(heap, i, 0, heap[i])


cdef void _count_places(int64_t* places, int64_t* keys, int64_t length, int64_t lanes) noexcept nogil:
    """An element's place is the count of those that go before it. Each row holds one element of each lane."""
    cdef int64_t i, other, lane, swapped
    for i in range(length):
        for lane in range(lanes):
            places[i * RANKED_LANES + lane] = i
        for other in range(i):
            for lane in range(lanes):
                swapped = keys[i * RANKED_LANES + lane] < keys[other * RANKED_LANES + lane]
                places[i * RANKED_LANES + lane] -= swapped
                places[other * RANKED_LANES + lane] += swapped


cdef void _rank(const ordered_t* source, const Ordering* job, int64_t first, int64_t lanes) noexcept nogil:
    """Sort short lanes side by side, without a branch on their values."""
    cdef int64_t keys[SHORT_LANE * RANKED_LANES]
    cdef int64_t places[SHORT_LANE * RANKED_LANES]
    cdef int64_t length = job.length, kept = job.kept, lane, i, place
    cdef int64_t* indices = job.indices + first * kept
    cdef ordered_t* values = <ordered_t*>job.values
    cdef uint64_t key
    source += first * length
    for i in range(length):
        for lane in range(lanes):
            key = _key[ordered_t](source[lane * length + i], job.descending)
            keys[i * RANKED_LANES + lane] = key ^ TOP_BIT  # vectors compare with a sign
    _count_places(places, keys, length, lanes)
    for i in range(length):
        for lane in range(lanes):
            place = places[i * RANKED_LANES + lane]
            if place < kept:
                indices[lane * kept + place] = i
                if values != NULL:
                    values[(first + lane) * kept + place] = source[lane * length + i]


cdef inline int _bit_length(uint64_t value) noexcept nogil:
    return 64 - leading_zeros(value) if value else 0


cdef inline void _measure(const ordered_t* source, int64_t count, Ordering* job) noexcept nogil:
    cdef bint descending = job.descending
    cdef uint64_t first = _key[ordered_t](source[0], descending), varying = 0, key
    cdef int64_t lowest = first ^ TOP_BIT, highest = lowest, i  # vectors compare with a sign
    for i in range(count):
        key = _key[ordered_t](source[i], descending)
        varying |= key ^ first
        lowest, highest = min(lowest, <int64_t>(key ^ TOP_BIT)), max(highest, <int64_t>(key ^ TOP_BIT))
    job.lowest_key, job.idle_bits = lowest ^ TOP_BIT, trailing_zeros(varying) if varying else 0
    job.key_bits = _bit_length(<uint64_t>highest - <uint64_t>lowest >> job.idle_bits)


cdef inline int _radix_passes(const Ordering* job) noexcept nogil:
    """A digit has at most about as many values as a lane has elements."""
    return max(job.key_bits - 1, 0) // min(_bit_length(job.length), <int>DIGIT_BITS) + 1


cdef bint suits_radix_sort(const Ordering* job) noexcept nogil:
    """Each pass costs what some levels of a comparing sort do."""
    return (
        _radix_passes(job) <= min(_bit_length(job.length) // 4, 3)
        and _bit_length(job.length) <= 32 and job.key_bits + _bit_length(job.length - 1) <= 64
    )


cdef void _sort_by_digit(
    uint64_t* target, const uint64_t* words, int64_t length, int shift, int bits, uint64_t kept_bits
) noexcept nogil:
    cdef uint32_t places[1 << DIGIT_BITS]
    cdef uint64_t mask = (1 << bits) - 1, word, digit
    cdef uint32_t total = 0, place
    cdef int64_t i
    memset(places, 0, sizeof(uint32_t) << bits)
    for i in range(length):
        places[words[i] >> shift & mask] += 1
    for i in range(1 << bits):
        places[i], total = total, total + places[i]
    for i in range(length):
        word = words[i]
        digit = word >> shift & mask
        place = places[digit]
        target[place], places[digit] = word & kept_bits, place + 1


cdef inline void _radix_sort(
    const ordered_t* lane, uint64_t* spare, int64_t* indices, const Ordering* job
) noexcept nogil:
    """The words move between two arrays, and the last pass leaves only their indices."""
    cdef int index_bits = _bit_length(job.length - 1), passes = _radix_passes(job), idle_bits = job.idle_bits
    cdef int digit_bits = (job.key_bits + passes - 1) // passes, done
    cdef uint64_t* words = spare if passes % 2 else <uint64_t*>indices
    cdef uint64_t* others = <uint64_t*>indices if passes % 2 else spare
    cdef uint64_t lowest = job.lowest_key, kept_bits
    cdef int64_t length = job.length, i
    cdef bint descending = job.descending
    for i in range(length):
        words[i] = _key[ordered_t](lane[i], descending) - lowest >> idle_bits << index_bits | <uint64_t>i
    for done in range(passes):
        kept_bits = ~<uint64_t>0 if done < passes - 1 else (<uint64_t>1 << index_bits) - 1
        _sort_by_digit(others, words, length, index_bits + done * digit_bits, digit_bits, kept_bits)
        words, others = others, words


cdef inline void _pack(const ordered_t* lane, uint64_t* words, const Ordering* job) noexcept nogil:
    """A 64-bit key counts from the lowest of its lane, and loses the low bits for which there is no room."""
    cdef int index_bits = _bit_length(job.length - 1), dropped
    cdef int64_t length = job.length, i
    cdef bint descending = job.descending
    cdef uint64_t key, lowest = ~<uint64_t>0, highest = 0
    if sizeof(ordered_t) < 8:
        for i in range(length):
            words[i] = _key[ordered_t](lane[i], descending) << index_bits | <uint64_t>i
        return
    for i in range(length):
        key = words[i] = _key[ordered_t](lane[i], descending)
        lowest, highest = min(lowest, key), max(highest, key)
    dropped = max(_bit_length(highest - lowest) + index_bits - 64, 0)
    for i in range(length):
        words[i] = (words[i] - lowest) >> dropped << index_bits | <uint64_t>i


cdef int _compare_words(const void* first, const void* second) noexcept nogil:
    cdef uint64_t a = (<const uint64_t*>first)[0], b = (<const uint64_t*>second)[0]
    return <int>(a > b) - <int>(a < b)


cdef inline void _sort_tie(
    const ordered_t* lane, uint64_t* words, int64_t count, int index_bits, bint descending
) noexcept nogil:
    """Order words whose keys look equal by the bits that those lost, which are no more than an index has."""
    cdef uint64_t mask = (<uint64_t>1 << index_bits) - 1, lowest = ~<uint64_t>0, index
    cdef bint in_order = True
    cdef int64_t i
    for i in range(count):
        lowest = min(lowest, _key[ordered_t](lane[words[i] & mask], descending))
    for i in range(count):
        index = words[i] & mask
        words[i] = (_key[ordered_t](lane[index], descending) - lowest) << index_bits | index
        in_order &= i == 0 or words[i - 1] < words[i]
    if not in_order:
        qsort(words, count, sizeof(uint64_t), _compare_words)


cdef inline void _sort_ties(const ordered_t* lane, uint64_t* words, const Ordering* job) noexcept nogil:
    cdef int index_bits = _bit_length(job.length - 1)
    cdef int64_t end = job.kept, start = 0, i
    for i in range(job.kept, job.length):  # those left out may tie with the last one kept
        if words[i] >> index_bits == words[job.kept - 1] >> index_bits:
            words[end] = words[i]
            end += 1
    for i in range(1, end + 1):
        if i == end or words[i] >> index_bits != words[start] >> index_bits:
            if i - start > 1:
                _sort_tie(lane, words + start, i - start, index_bits, job.descending)
            start = i


cdef inline void _unpack(
    const ordered_t* lane, uint64_t* words, int64_t* indices, const Ordering* job
) noexcept nogil:
    cdef uint64_t mask = (<uint64_t>1 << _bit_length(job.length - 1)) - 1
    cdef int64_t i
    if sizeof(ordered_t) == 8 and job.idle_bits + job.key_bits + _bit_length(job.length - 1) > 64:
        _sort_ties(lane, words, job)
    for i in range(job.kept):
        indices[i] = words[i] & mask


cdef void _run(
    const ordered_t* source, const Ordering* job, int64_t begin, int64_t end, Step step
) noexcept nogil:
    cdef const ordered_t* lane
    cdef int64_t* indices
    cdef int64_t number, i
    if step == MEASURE:
        _measure(source + begin * job.length, (end - begin) * job.length, <Ordering*>job)
        return
    while step == RANK and begin < end:
        _rank(source, job, begin, min(<int64_t>RANKED_LANES, end - begin))
        begin += RANKED_LANES
    for number in range(begin, end):
        lane, indices = source + number * job.length, job.indices + number * job.kept
        if step == PACK:
            _pack(lane, job.words + number * job.length, job)
            continue
        if step == SELECT:
            _select(lane, indices, job)
        elif step == RADIX_SORT:
            _radix_sort(lane, job.words + begin * job.length, indices, job)
        else:
            _unpack(lane, job.words + number * job.length, indices, job)
        for i in range(job.kept if job.values != NULL else 0):
            (<ordered_t*>job.values)[number * job.kept + i] = lane[indices[i]]


ctypedef void (*Run)(
    const char* source, const Ordering* job, int64_t begin, int64_t end, Step step
) noexcept nogil

cdef void* LOOPS[CODE_COUNT]
LOOPS[UINT8] = <void*>_run[uint8_t]
LOOPS[INT8] = <void*>_run[int8_t]
LOOPS[INT16] = <void*>_run[int16_t]
LOOPS[INT32] = <void*>_run[int32_t]
LOOPS[INT64] = <void*>_run[int64_t]
LOOPS[FLOAT32] = <void*>_run[float]
LOOPS[FLOAT64] = <void*>_run[double]
LOOPS[UINT64] = <void*>_run[uint64_t]


cdef int sort_code(int code) except -1:
    """The dtype in which a job sorts this one."""
    find_loop(LOOPS, ordered_code(code), "sorting")
    return ordered_code(code)


cdef void _run_step(const Ordering* job, int64_t begin, int64_t end, Step step) noexcept nogil:
    (<Run>LOOPS[job.code])(job.source, job, begin, end, step)


cdef void rank_lanes(int64_t begin, int64_t end, void* ordering) noexcept nogil:
    """The whole job, for lanes of up to SHORT_LANE. It needs no words."""
    _run_step(<const Ordering*>ordering, begin, end, RANK)


cdef void select_lanes(int64_t begin, int64_t end, void* ordering) noexcept nogil:
    """The whole job, for up to MOST_SELECTED kept. It needs no words."""
    _run_step(<const Ordering*>ordering, begin, end, SELECT)


cdef void measure_keys(int64_t begin, int64_t end, void* ordering) noexcept nogil:
    """For all lanes in one call."""
    _run_step(<const Ordering*>ordering, begin, end, MEASURE)


cdef void radix_sort_lanes(int64_t begin, int64_t end, void* ordering) noexcept nogil:
    """The whole job, for measured keys that suit it, and that are all kept."""
    _run_step(<const Ordering*>ordering, begin, end, RADIX_SORT)


cdef void pack_lanes(int64_t begin, int64_t end, void* ordering) noexcept nogil:
    _run_step(<const Ordering*>ordering, begin, end, PACK)


cdef void unpack_lanes(int64_t begin, int64_t end, void* ordering) noexcept nogil:
    """For lanes whose lowest `kept` words come first, in order."""
    _run_step(<const Ordering*>ordering, begin, end, UNPACK)
