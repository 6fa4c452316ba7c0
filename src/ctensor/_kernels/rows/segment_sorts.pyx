"""Sorts each segment by the steps of the dense sort, with a merge sort of its words in the middle."""

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from ctensor._kernels.reductions.sort cimport (
    MOST_SELECTED, Ordering, measure_keys, pack_lanes, radix_sort_lanes, select_lanes, suits_radix_sort,
    unpack_lanes,
)
from ctensor._kernels.rows.segments cimport run_segments
from ctensor._runtime.elements cimport itemsize
from ctensor._runtime.slices cimport span


cdef extern from "ctensor/_kernels/rows/ranks.h" nogil:
    void count_below "ct_count_below"(void* places, const void* keys, int64_t count)
    int leading_zeros "__builtin_clzll"(uint64_t value)

cdef enum:
    RANKED_BYTES = 320  # of the keys that are ranked at once
    HEAP_SHARE = 8  # a heap pays where it keeps at most one element in so many

ctypedef fused key_t:
    int32_t
    int64_t


cdef inline void _rank(uint64_t* ordered, const uint64_t* given, int64_t count, key_t shift) noexcept nogil:
    """A word's place is the count of lower keys, and of equal ones before it. `ordered` may be `given`."""
    cdef uint64_t[::1] target = span(ordered, count)
    cdef uint64_t words[RANKED_BYTES >> 2]
    cdef key_t keys[(RANKED_BYTES + 64) >> 2]
    cdef key_t places[(RANKED_BYTES + 64) >> 2]
    cdef uint8_t ties[RANKED_BYTES >> 2]
    cdef key_t below = 0
    cdef int64_t i
    memset(keys + count, 0, 64)
    for i in range(count):
        words[i] = given[i]
        keys[i] = <key_t>(given[i] >> shift ^ <uint64_t>1 << (8 * sizeof(key_t) - 1))  # vectors have a sign
    count_below(places, keys, count)
    for i in range(count):
        below += places[i]
    if below == count * (count - 1) // 2:  # no keys are equal
        for i in range(count):
            target[places[i]] = words[i]
        return
    memset(ties, 0, sizeof(ties))
    for i in range(count):
        target[places[i] + ties[places[i]]] = words[i]
        ties[places[i]] += 1


cdef inline void _merge(uint64_t[::1] target, const uint64_t[::1] words) noexcept nogil:
    """Of two sorted halves, from both ends at once. No words are equal, so neither end can run out."""
    cdef int64_t count = words.shape[0], half = count // 2, i
    cdef int64_t left = 0, right = half, left_end = half - 1, right_end = count - 1
    cdef uint64_t a, b
    for i in range(half):
        a, b = words[left], words[right]
        target[i] = min(a, b)
        left, right = left + (a < b), right + (a > b)
        a, b = words[left_end], words[right_end]
        target[count - 1 - i] = max(a, b)
        left_end, right_end = left_end - (a > b), right_end - (a < b)
    if count % 2:
        target[half] = words[left if left <= left_end else right]


cdef void _sort_words(
    uint64_t* words, uint64_t* spare, int64_t count, key_t shift, bint into_spare
) noexcept nogil:
    """Above `shift` bits, a word has a key that fits `key_t`."""
    cdef uint64_t* target = spare if into_spare else words
    cdef int64_t half = count // 2
    if count * sizeof(key_t) <= RANKED_BYTES:
        _rank[key_t](target, words, count, shift)
        return
    _sort_words[key_t](words, spare, half, shift, not into_spare)
    _sort_words[key_t](words + half, spare + half, count - half, shift, not into_spare)
    _merge(span(target, count), span(words if into_spare else spare, count))


cdef inline void _order(Ordering* lane) noexcept nogil:
    if lane.kept <= min(lane.length // HEAP_SHARE, <int64_t>MOST_SELECTED):
        select_lanes(0, 1, lane)
        return
    lane.lowest_key, lane.idle_bits, lane.key_bits = 0, 0, 64
    if lane.kept == lane.length > LONGEST_ON_STACK:
        measure_keys(0, 1, lane)
        if suits_radix_sort(lane):
            radix_sort_lanes(0, 1, lane)
            return
    pack_lanes(0, 1, lane)
    cdef int index_bits = 64 - leading_zeros(lane.length - 1) if lane.length > 1 else 0
    if itemsize(lane.code) <= 4:
        _sort_words[int32_t](lane.words, lane.words + lane.length, lane.length, index_bits, False)
    else:
        _sort_words[int64_t](lane.words, lane.words + lane.length, lane.length, 0, False)
    unpack_lanes(0, 1, lane)


cdef void _sort(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Sorting* job = <const Sorting*>context
    cdef const int64_t[::1] offsets = span(job.bounds.begins, end + 1), places = span(job.places, end + 1)
    cdef uint64_t on_stack[2 * LONGEST_ON_STACK]
    cdef int64_t segment, size = itemsize(job.code)
    cdef Ordering lane
    lane.code, lane.descending, lane.values = job.code, job.descending, NULL
    for segment in range(begin, end):
        lane.length = offsets[segment + 1] - offsets[segment]
        lane.kept = places[segment + 1] - places[segment]
        lane.source, lane.indices = job.source + offsets[segment] * size, job.indices + places[segment]
        if job.values != NULL:
            lane.values = job.values + places[segment] * size
        # All segments of a range share its scratch, of which few pages are then ever touched.
        lane.words = &on_stack[0] if lane.length <= LONGEST_ON_STACK else job.scratch + 2 * offsets[begin]
        if lane.kept:
            _order(&lane)


cdef void sort_segments(const Sorting* job) noexcept:
    run_segments(_sort, <void*>job, job.bounds, 64)
