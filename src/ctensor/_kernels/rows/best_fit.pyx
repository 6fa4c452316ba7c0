"""Bin packing: each row goes into the fullest bin that has room for it, in O(log capacity) steps."""

cimport cython
from libc.stdint cimport uint8_t

from ctensor._runtime.elements cimport INT64, UINT8
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport allocate


cdef object _zeros(int64_t count, int code):
    cdef View view
    view.rank, view.code, view.sizes[0] = 1, code, count
    return allocate(&view, True)


@cython.final
cdef class _OpenBins:
    """A queue of bins for each amount of room, and a binary tree that says which queues hold any."""

    cdef int64_t[::1] first, last  # by room
    cdef int64_t[::1] following  # by bin
    cdef uint8_t[::1] tree  # node n has the children 2n and 2n + 1
    cdef int64_t leaves

    def __cinit__(self, int64_t capacity, int64_t most_bins):
        self.first, self.last = _zeros(capacity + 1, INT64), _zeros(capacity + 1, INT64)
        self.following, self.leaves = _zeros(most_bins, INT64), 1
        while self.leaves <= capacity:
            self.leaves *= 2
        self.tree = _zeros(2 * self.leaves, UINT8)

    cdef inline void add(self, int64_t bin, int64_t room) noexcept nogil:
        cdef int64_t node = self.leaves + room
        if self.tree[node]:
            self.following[self.last[room]] = bin
        else:
            self.first[room] = bin
        self.last[room] = bin
        while node and not self.tree[node]:
            self.tree[node] = True
            node >>= 1

    cdef inline int64_t take(self, int64_t needed) noexcept nogil:
        """Remove the oldest of the bins with the least room that is enough. -1 if there is none."""
        cdef int64_t node = self.leaves + needed
        while not self.tree[node]:
            while node & 1:
                node >>= 1
            if node == 0:
                return -1
            node += 1
        while node < self.leaves:
            node = 2 * node + (not self.tree[2 * node])
        cdef int64_t room = node - self.leaves, bin = self.first[room]
        self.first[room] = self.following[bin]
        if bin == self.last[room]:
            self.tree[node] = False
            while node > 1 and not self.tree[node ^ 1]:
                node >>= 1
                self.tree[node] = False
        return bin


cdef int64_t fit_rows(
    const int64_t[::1] lengths, const int64_t[::1] order, int64_t capacity, int64_t[::1] bins,
    int64_t[::1] places, int64_t[::1] used,
) except -1:
    """Give each row that is not empty a bin and a place in it, in this order. Returns the count of bins.

    No row is longer than `capacity`. `used` starts as zeros, one for each row, and ends as each bin's load.
    """
    cdef _OpenBins open_bins = _OpenBins(capacity, lengths.shape[0])
    cdef int64_t count = 0, turn, row, bin
    with nogil:
        for turn in range(order.shape[0]):
            row = order[turn]
            if lengths[row] == 0:
                continue
            bin = open_bins.take(lengths[row])
            if bin < 0:
                bin, count = count, count + 1
            bins[row], places[row] = bin, used[bin]
            used[bin] += lengths[row]
            if used[bin] < capacity:
                open_bins.add(bin, capacity - used[bin])
    return count
