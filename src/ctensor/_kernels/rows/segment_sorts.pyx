"""Sorts each segment by the steps of the dense sort, with a merge sort of its words in the middle."""

from libc.stdint cimport INT64_MAX

from ctensor._kernels.reductions.sort cimport (
    MOST_SELECTED, Ordering, measure_keys, pack_lanes, radix_sort_lanes, select_lanes, suits_radix_sort,
    unpack_lanes,
)
from ctensor._kernels.rows.segments cimport run_segments
from ctensor._runtime.elements cimport itemsize
from ctensor._runtime.slices cimport span


cdef extern from *:
    """
    /* For each of eight keys, how many of `count` are below it. */
    static inline void ct_count_below(int64_t *places, const int64_t *eight, const int64_t *keys, int64_t count) {
        typedef int64_t four __attribute__((vector_size(32), aligned(8)));
        const four low = ((const four *)eight)[0], high = ((const four *)eight)[1];
        four below_low = {0}, below_high = {0};
        for (int64_t i = 0; i < count; i++) below_low -= keys[i] < low, below_high -= keys[i] < high;
        ((four *)places)[0] = below_low, ((four *)places)[1] = below_high;
    }
    """
    void count_below "ct_count_below"(int64_t*, const int64_t*, const int64_t*, int64_t) nogil
    const uint64_t TOP_BIT "(1ULL << 63)"

cdef enum:
    MOST_RANKED = 48
    HEAP_SHARE = 8  # a heap pays where it keeps at most one element in so many


cdef inline void _rank(uint64_t[::1] target, const uint64_t[::1] words) noexcept nogil:
    """No two words are equal, so a word's place is the count of lower ones. It may be done in place."""
    cdef int64_t keys[MOST_RANKED + 8]
    cdef int64_t places[MOST_RANKED + 8]
    cdef int64_t count = words.shape[0], i
    for i in range(count):
        keys[i] = words[i] ^ TOP_BIT  # vectors compare with a sign
    for i in range(8):
        keys[count + i] = INT64_MAX
    for i in range(0, count, 8):
        count_below(places + i, keys + i, keys, count)
    for i in range(count):
        target[places[i]] = keys[i] ^ TOP_BIT


cdef inline void _merge(uint64_t[::1] target, const uint64_t[::1] words) noexcept nogil:
    """Of two sorted halves, from both ends at once: neither end can run out, so no branch asks."""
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


cdef void _sort_words(uint64_t* words, uint64_t* spare, int64_t count, bint into_spare) noexcept nogil:
    cdef uint64_t* target = spare if into_spare else words
    if count <= MOST_RANKED:
        _rank(span(target, count), span(words, count))
        return
    _sort_words(words, spare, count // 2, not into_spare)
    _sort_words(words + count // 2, spare + count // 2, count - count // 2, not into_spare)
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
    _sort_words(lane.words, lane.words + lane.length, lane.length, False)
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
