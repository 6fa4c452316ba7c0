"""Bin packing: each row goes into the fullest bin that has room for it, in O(log capacity) steps."""

from libc.stdint cimport uint8_t
from libc.string cimport memset

from ctensor._runtime.slices cimport span
from ctensor._runtime.storage cimport Storage, allocate_storage

# A queue of open bins for each amount of room, and a binary tree that says which queues hold any.
cdef struct OpenBins:
    int64_t* first  # by room
    int64_t* last
    int64_t* following  # by bin
    uint8_t* tree  # node n has the children 2n and 2n + 1
    int64_t rooms
    int64_t most_bins
    int64_t leaves


cdef inline void _add(OpenBins* bins, int64_t bin, int64_t room) noexcept nogil:
    cdef int64_t[::1] first = span(bins.first, bins.rooms), last = span(bins.last, bins.rooms)
    cdef int64_t[::1] following = span(bins.following, bins.most_bins)
    cdef uint8_t[::1] tree = span(bins.tree, 2 * bins.leaves)
    cdef int64_t node = bins.leaves + room
    if tree[node]:
        following[last[room]] = bin
    else:
        first[room] = bin
    last[room] = bin
    while node and not tree[node]:
        tree[node] = True
        node >>= 1


cdef inline int64_t _take(OpenBins* bins, int64_t needed) noexcept nogil:
    """Remove the oldest of the bins with the least room that is enough. -1 if there is none."""
    cdef int64_t[::1] first = span(bins.first, bins.rooms), last = span(bins.last, bins.rooms)
    cdef int64_t[::1] following = span(bins.following, bins.most_bins)
    cdef uint8_t[::1] tree = span(bins.tree, 2 * bins.leaves)
    cdef int64_t node = bins.leaves + needed
    while not tree[node]:
        while node & 1:
            node >>= 1
        if node == 0:
            return -1
        node += 1
    while node < bins.leaves:
        node = 2 * node + (not tree[2 * node])
    cdef int64_t room = node - bins.leaves, bin = first[room]
    if bin != last[room]:
        first[room] = following[bin]
        return bin
    tree[node] = False
    while node > 1 and not tree[node ^ 1]:
        node >>= 1
        tree[node] = False
    return bin


cdef inline int64_t _fit(
    OpenBins* open_bins, const int64_t[::1] lengths, const int64_t[::1] order, int64_t[::1] bins,
    int64_t[::1] places, int64_t[::1] used,
) noexcept nogil:
    cdef int64_t capacity = open_bins.rooms - 1, count = 0, turn, row, bin
    for turn in range(order.shape[0]):
        row = order[turn]
        if lengths[row] == 0:
            bins[row] = places[row] = 0
            continue
        bin = _take(open_bins, lengths[row])
        if bin < 0:
            bin, count = count, count + 1
            used[bin] = 0
        bins[row], places[row] = bin, used[bin]
        used[bin] += lengths[row]
        if used[bin] < capacity:
            _add(open_bins, bin, capacity - used[bin])
    return count


cdef int64_t fit_rows(
    const int64_t* lengths, const int64_t* order, int64_t count, int64_t capacity, int64_t* bins,
    int64_t* places, int64_t* used,
) except -1:
    """Give each of `count` rows a bin and a place in it, in this order. Returns the count of bins.

    No row is longer than `capacity`. `used` has room for a bin for each row, and ends as each bin's load.
    """
    cdef OpenBins open_bins
    cdef int64_t bin_count
    if capacity >> 56:
        raise MemoryError()
    open_bins.rooms, open_bins.most_bins, open_bins.leaves = capacity + 1, count, 1
    while open_bins.leaves <= capacity:
        open_bins.leaves *= 2
    cdef Storage scratch = allocate_storage((2 * open_bins.rooms + count) * 8 + 2 * open_bins.leaves)
    open_bins.first = <int64_t*>scratch.data
    open_bins.last = open_bins.first + open_bins.rooms
    open_bins.following = open_bins.last + open_bins.rooms
    open_bins.tree = <uint8_t*>(open_bins.following + count)
    memset(open_bins.tree, 0, 2 * open_bins.leaves)
    with nogil:
        bin_count = _fit(
            &open_bins, span(lengths, count), span(order, count), span(bins, count), span(places, count),
            span(used, count),
        )
    return bin_count
