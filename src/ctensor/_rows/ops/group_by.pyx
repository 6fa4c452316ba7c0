# cython: wraparound=False, show_performance_hints=False
"""`ctensor.group_by`: the rows of a table become ragged rows."""

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ctensor._engine.copying cimport Temporaries, contiguous_as, make_contiguous
from ctensor._engine.vectors cimport new_vector
from ctensor._kernels.rows.groups cimport Part, deal_parts, label_parts
from ctensor._pack.ragged cimport Offsets, RaggedBase, new_offsets, new_ragged, rewrap
from ctensor._pack.sources cimport to_tensor
from ctensor._runtime.dtypes cimport dtype_of
from ctensor._runtime.elements cimport FLOAT64, INT64, NO_CODE, UINT64, is_float, itemsize
from ctensor._runtime.layout cimport View, copy_layout, numel, shape_of
from ctensor._runtime.slices cimport span
from ctensor._runtime.storage cimport Storage, allocate_storage
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view, view_of
from ctensor._runtime.threads cimport run_task

import ctensor._rows.ragged  # no-cython-lint: gives the result its class
from ctensor._ops.creation.create import arange
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.threads import get_num_threads

cdef enum:
    MOST_PARTS = 8  # each may hold every key, and their keys are then merged by one thread
    KEYS_PER_PART = 32768  # at least
    FIRST_BITS = 10
    MOST_BITS = 32
    WORK_PER_KEY = 64

# Python's hash of text differs from run to run, so no fixed set of keys can collide in every table.
cdef uint64_t MULTIPLIER = (0x9E3779B97F4A7C15 ^ hash("group_by") & 0x00FFFFFFFFFFFFFE) | 1


cdef TensorBase _as_words(TensorBase keys):
    """int64 that are equal just where the keys are. All NaN count as one key, and so do both zeros."""
    if not is_float(keys.code):
        return contiguous_as(keys, INT64)
    keys = keys.double().add(0.0).nan_to_num_(float("nan"), float("inf"), -float("inf"))
    return _viewed_as(contiguous_as(keys, FLOAT64), INT64)


cdef TensorBase _viewed_as(TensorBase words, int code):
    cdef View view
    read_view(words, &view)
    view.code = code
    return view_of(words, &view)


cdef Storage _grow(Part* part):
    """A larger table, whose labels the kernel enters again."""
    cdef int bits = part.bits + 2 if part.bits else FIRST_BITS
    if bits > MOST_BITS:
        raise ShapeError(f"cannot group by more than {part.found} distinct keys")
    cdef Storage memory = allocate_storage(<int64_t>12 << bits, True)
    if part.found:
        memcpy(memory.data, part.entries, 16 * part.found)
    part.entries, part.bits = <int64_t*>memory.data, bits
    part.slots = <uint32_t*>(memory.data + (<int64_t>8 << bits))
    return memory


cdef list _label(Part* parts, int count):
    """Returns the owners of the tables."""
    cdef list tables = [None] * count
    cdef int number, unfinished = count
    while unfinished:
        unfinished = 0
        for number in range(count):
            if parts[number].done < parts[number].count:
                tables[number], unfinished = _grow(&parts[number]), unfinished + 1
        run_task(label_parts, parts, count, WORK_PER_KEY * parts[0].count + 1)
    return tables


cdef tuple _merge(Part* parts, int count, int code):
    """The distinct keys in order, and their offsets. Each label's count becomes where its items go."""
    cdef int64_t found = 0, place = 0, groups = 0, i, label, items
    cdef int number
    for number in range(count):
        found += parts[number].found
    cdef TensorBase words = new_vector(found, INT64), addresses = new_vector(found, INT64)
    cdef int64_t[::1] keys = span(<int64_t*>words.data, found)
    cdef int64_t** counts = <int64_t**>addresses.data
    for number in range(count):
        for label in range(parts[number].found):
            keys[place] = parts[number].entries[2 * label]
            counts[place] = &parts[number].entries[2 * label + 1]
            place += 1
    code = FLOAT64 if is_float(code) else UINT64 if code == UINT64 else INT64
    cdef TensorBase ordered, positions
    ordered, positions = _viewed_as(words, code).sort()  # stable, so a key's parts stay in their order
    cdef const int64_t[::1] order = span(<int64_t*>positions.data, found)
    cdef int64_t[::1] distinct = span(<int64_t*>ordered.data, found)
    cdef Offsets offsets = new_offsets(found)
    place = 0
    for i in range(found):
        if i == 0 or distinct[i] != distinct[groups - 1]:
            distinct[groups] = distinct[i]
            groups += 1
        items, counts[order[i]][0] = counts[order[i]][0], place
        place += items
        offsets.data[groups] = place
    offsets.count = groups
    return ordered[:groups], offsets


def group_by(keys, values):
    """The distinct keys in order, and a Ragged whose rows are the values of each, in the order that they had.

    `keys` is a vector. `values` has an item, or a row if it is a Ragged, for each key.

    >>> users, items = ct.group_by([20, 10, 20], [7, 8, 9])
    >>> users.tolist(), items.tolist()
    ([10, 20], [[8], [7, 9]])
    """
    cdef View view, source, target
    cdef Part parts[MOST_PARTS]
    cdef TensorBase given = to_tensor(keys, NO_CODE)
    read_view(given, &view)
    if view.rank != 1:
        raise ShapeError(f"keys must have one axis, not shape {shape_of(&view)}")
    if isinstance(values, RaggedBase):
        distinct, numbers = group_by(given, arange(len(values)))
        return distinct, rewrap((<RaggedBase>numbers).fences, values[(<RaggedBase>numbers).joined])
    cdef TensorBase items = to_tensor(values, NO_CODE)
    read_view(items, &source)
    cdef int64_t total = view.sizes[0], first
    if source.rank == 0 or source.sizes[0] != total:
        raise ShapeError(f"there are {total} keys, but values has shape {shape_of(&source)}")
    cdef TensorBase words = _as_words(view_of(given, &view))
    cdef Temporaries held = Temporaries()
    make_contiguous(&source, source.code, held)
    copy_layout(&target, &source)
    cdef TensorBase grouped = allocate(&target)
    cdef Storage labels = allocate_storage(total * sizeof(uint32_t))
    cdef int64_t width = numel(&source) // max(total, 1), item_bytes = width * itemsize(source.code)
    cdef int count = max(min(total // KEYS_PER_PART, get_num_threads(), <int>MOST_PARTS), 1), number
    for number in range(count):
        first = total // count * number
        parts[number] = Part(
            <const int64_t*>words.data + first, <uint32_t*>labels.data + first,
            total // count if number + 1 < count else total - first, 0, MULTIPLIER, 0, NULL, NULL, 0,
            source.data + first * item_bytes, target.data, total, width, item_bytes,
        )
    held.keep(_label(parts, count))
    distinct, offsets = _merge(parts, count, view.code)
    if width:
        run_task(deal_parts, parts, count, (WORK_PER_KEY + 2 * item_bytes) * parts[0].count)
    return distinct.to(dtype_of(view.code), copy=True), new_ragged(grouped, offsets)
