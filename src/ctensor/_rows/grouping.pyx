"""Cuts rows into groups of similar lengths, for `buckets`.

The random numbers are made here, so that a seed gives the same groups in every process and release.
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from ctensor._engine.vectors cimport new_vector
from ctensor._runtime.elements cimport INT64
from ctensor._runtime.slices cimport span
from ctensor._runtime.storage cimport disown
from ctensor._runtime.tensor cimport TensorBase

cdef enum:
    REACH = 2  # when shuffled, a row may join a group so many places shorter than its own
    MANY_GROUPS = 8  # from here on, one group more costs little


cdef inline uint64_t _next(uint64_t* state) noexcept:
    """SplitMix64."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t mixed = (state[0] ^ state[0] >> 30) * 0xBF58476D1CE4E5B9ULL
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBULL
    return mixed ^ mixed >> 31


cdef inline int64_t _below(uint64_t* state, int64_t end) noexcept:
    return _next(state) % <uint64_t>end


cdef int _shuffle(int64_t[::1] items, int64_t begin, int64_t end, uint64_t* state) except -1:
    cdef int64_t place, other
    for place in range(end - 1, begin, -1):
        other = begin + _below(state, place - begin + 1)
        items[place], items[other] = items[other], items[place]
    return 0


@cython.final
@cython.no_gc
cdef class Grouping:
    """Rows in order of decreasing length. A group is a run of them, until `shuffled` mixes neighbours."""

    cdef TensorBase sorted_lengths, sorted_rows
    cdef const int64_t[::1] lengths, order
    cdef int64_t rows, max_elements, max_rows, multiple_of

    def __cinit__(self, lengths, int64_t max_elements, int64_t max_rows, int64_t multiple_of):
        """No row is longer than `max_elements`, even when rounded up."""
        self.sorted_lengths, self.sorted_rows = lengths.sort(descending=True, stable=True)
        disown(self.sorted_lengths)  # whichever thread closes a host's buckets then frees their memory
        disown(self.sorted_rows)
        disown(self)
        self.rows, self.max_elements = len(lengths), max_elements
        self.lengths = span(<int64_t*>self.sorted_lengths.data, self.rows)
        self.order = span(<int64_t*>self.sorted_rows.data, self.rows)
        self.max_rows, self.multiple_of = max_rows, multiple_of

    def __reduce__(self):
        lengths = new_vector(self.rows, INT64)
        lengths[self.sorted_rows] = self.sorted_lengths
        return Grouping, (lengths, self.max_elements, self.max_rows, self.multiple_of)

    cdef inline int64_t _room(self, int64_t first) except -1:
        """How many rows a group can hold whose longest is this one."""
        cdef int64_t multiples = (max(self.lengths[first], 1) - 1) // self.multiple_of + 1
        return max(min(self.max_elements // self.multiple_of // multiples, self.max_rows), 1)

    def fingerprint(self):
        """Differs, but for a rare chance, if the rows or the limits do."""
        cdef uint64_t state = 0
        cdef int64_t place
        for limit in (self.max_elements, self.max_rows, self.multiple_of):
            state = _next(&state) ^ <int64_t>limit
        for place in range(self.rows):
            state = _next(&state) ^ self.lengths[place]
            state = _next(&state) ^ self.order[place]
        return _next(&state) >> 11  # exact in JSON

    def count_groups(self, bint shuffles):
        """The fewest; or one more, if shuffled rows need that freedom to meet others."""
        cdef int64_t count = 0, stuck = 0, first = 0, size
        while first < self.rows:
            size = self._room(first)
            first, count = first + size, count + 1
            stuck += first < self.rows and self._room(first - 1) < min(self._room(first), self.rows - first)
        return count + (shuffles and MANY_GROUPS <= count < self.rows and 8 * stuck > count)

    cdef object _earliest_starts(self, int64_t count):
        """For each group, the first row from which it and the later groups can hold all the rest."""
        cdef int64_t[::1] earliest = new_vector(count + 1, INT64)
        cdef int64_t group, start = self.rows
        earliest[count] = start
        for group in range(count - 1, -1, -1):
            while start and start - 1 + self._room(start - 1) >= earliest[group + 1]:
                start -= 1
            earliest[group] = start
        return earliest.base

    cdef object _cut(self, int64_t count, uint64_t* state):
        """Where each of `count` groups starts. With a state, the spare room is spent at random."""
        cdef const int64_t[::1] earliest = self._earliest_starts(count)
        cdef int64_t[::1] starts = new_vector(count + 1, INT64)
        cdef bint spreads = count > self.count_groups(False)
        cdef int64_t group, left, least, most
        starts[0] = 0
        for group in range(count):
            left = self.rows - starts[group]
            least = max(earliest[group + 1] - starts[group], 1)
            most = min(self._room(starts[group]), left - (count - group - 1))
            if spreads:  # else the last groups would be tiny
                most = min(most, max(least, (left - 1) // (count - group) + 1))
            if state:
                most -= _below(state, most - max(least, (most + 1) // 2) + 1)
            starts[group + 1] = starts[group] + most
        return starts.base

    def sorted(self, int64_t count):
        """The rows group by group, where each group starts among them, and the order of the groups."""
        return self.sorted_rows, self._cut(count, NULL), range(count)

    def shuffled(self, int64_t count, uint64_t seed, uint64_t epoch):
        """As `sorted`, at random."""
        cdef uint64_t state = _next(&seed) ^ epoch
        state = _next(&state)
        starts = self._cut(count, &state)
        cdef int64_t[::1] turns = new_vector(count, INT64)
        cdef int64_t group
        for group in range(count):
            turns[group] = group
        _shuffle(turns, 0, count, &state)
        return self._deal(starts, &state), starts, turns.base.tolist()

    cdef object _deal(self, const int64_t[::1] starts, uint64_t* state):
        """The longest row first, each takes a random free seat in a group that has room for its length."""
        cdef int64_t[::1] rows = self.sorted_rows.clone(), dealt = new_vector(self.rows, INT64)
        cdef int64_t[::1] filled = starts.base.clone()  # by group
        cdef int64_t[::1] seats = new_vector(self.rows, INT64)  # their groups; free from `place` to `opened`
        cdef int64_t groups = starts.shape[0] - 1, group = 0, opened = 0, first = 0, place, choice
        for place in range(1, self.rows + 1):
            if place == self.rows or self.lengths[place] != self.lengths[first]:
                _shuffle(rows, first, place, state)
                first = place
        for place in range(self.rows):
            while (
                group < groups
                and place >= starts[max(group - <int64_t>REACH, 0)]
                and self._room(place) >= starts[group + 1] - starts[group]
            ):
                while opened < starts[group + 1]:
                    seats[opened] = group
                    opened += 1
                group += 1
            choice = place + _below(state, opened - place)
            dealt[filled[seats[choice]]] = rows[place]
            filled[seats[choice]] += 1
            seats[choice] = seats[place]
        return dealt.base
