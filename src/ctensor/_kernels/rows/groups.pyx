"""The two passes of `group_by`: a hash table labels and counts the keys, then each item goes to its group."""

from libc.stdint cimport uint8_t, uint16_t

from ctensor._kernels.copying.move cimport copy_bytes
from ctensor._runtime.elements cimport prefetch, word_t
from ctensor._runtime.slices cimport span, spans

cdef enum:
    KEY = 0
    COUNT = 1
    AHEAD = 16  # items whose memory is asked for early


cdef inline uint64_t _slot(int64_t key, uint64_t multiplier, int bits) noexcept nogil:
    cdef uint64_t mixed = <uint64_t>key * multiplier
    return (mixed ^ mixed >> 32) * multiplier >> (64 - bits)


cdef void _label(Part* part) noexcept nogil:
    """Starts with an empty table, and stops where that is half full."""
    cdef int bits = part.bits
    cdef uint64_t multiplier = part.multiplier, mask = (<uint64_t>1 << bits) - 1, slot
    cdef int64_t room = <int64_t>1 << (bits - 1), found = part.found, i = part.done, count = part.count
    cdef const int64_t[::1] keys = span(part.keys, count)
    cdef uint32_t[::1] labels = span(part.labels, count), slots = span(part.slots, 2 * room)
    cdef int64_t[:, ::1] entries = spans(part.entries, room, 16, 2)
    cdef int64_t key, label
    for label in range(found):
        slot = _slot(entries[label, KEY], multiplier, bits)
        while slots[slot]:
            slot = (slot + 1) & mask
        slots[slot] = label + 1
    while i < count and found < room:
        if i + 2 * AHEAD < count:
            prefetch(&slots[_slot(keys[i + 2 * AHEAD], multiplier, bits)])
            prefetch(part.entries + 2 * <int64_t>slots[_slot(keys[i + AHEAD], multiplier, bits)] - 2)
        key = keys[i]
        slot = _slot(key, multiplier, bits)
        while slots[slot] and entries[slots[slot] - 1, KEY] != key:
            slot = (slot + 1) & mask
        if slots[slot] == 0:
            entries[found, KEY], entries[found, COUNT] = key, 0
            found += 1
            slots[slot] = found
        labels[i] = label = slots[slot] - 1
        entries[label, COUNT] += 1
        i += 1
    part.done, part.found = i, found


cdef void label_parts(int64_t begin, int64_t end, void* parts) noexcept nogil:
    cdef int64_t number
    for number in range(begin, end):
        if (<Part*>parts)[number].done < (<Part*>parts)[number].count:
            _label(<Part*>parts + number)


cdef inline void _deal(word_t* first, const Part* part, int64_t width) noexcept nogil:
    cdef word_t[:, ::1] target = spans(first, part.target_count, part.item_bytes, width)
    cdef const word_t[:, ::1] source = spans(<const word_t*>part.source, part.count, part.item_bytes, width)
    cdef const uint32_t[::1] labels = span(part.labels, part.count)
    cdef int64_t[:, ::1] entries = spans(part.entries, part.found, 16, 2)
    cdef int64_t i, place
    for i in range(labels.shape[0]):
        if i + 2 * AHEAD < labels.shape[0]:
            prefetch(&entries[labels[i + 2 * AHEAD], COUNT])
            prefetch(&target[entries[labels[i + AHEAD], COUNT], 0])
        place = entries[labels[i], COUNT]
        entries[labels[i], COUNT] = place + 1
        if width == 1:
            target[place, 0] = source[i, 0]
        else:
            copy_bytes(<char*>&target[place, 0], <const char*>&source[i, 0], part.item_bytes)


cdef void deal_parts(int64_t begin, int64_t end, void* parts) noexcept nogil:
    """Items are aligned for their own dtype, so only those of one element are moved as words."""
    cdef const Part* part
    cdef int64_t number
    for number in range(begin, end):
        part = <const Part*>parts + number
        if part.width > 1 or part.item_bytes == 1:
            _deal(<uint8_t*>part.target, part, part.item_bytes)
        elif part.item_bytes == 2:
            _deal(<uint16_t*>part.target, part, 1)
        elif part.item_bytes == 4:
            _deal(<uint32_t*>part.target, part, 1)
        else:
            _deal(<uint64_t*>part.target, part, 1)
