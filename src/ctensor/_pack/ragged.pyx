"""The fields of ragged rows. Packers and operations know only these; `ctensor.Ragged` adds the methods."""

cimport cython

from ctensor._engine.copying cimport contiguous_copy
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport INT64, MAX_DIMS, is_integer
from ctensor._runtime.layout cimport is_contiguous, shape_of
from ctensor._runtime.sharing cimport make_immortal
from ctensor._runtime.storage cimport allocate_storage, disown, disown_new
from ctensor._runtime.tensor cimport read_view

from ctensor._runtime.errors import ShapeError

cdef type public_type = RaggedBase


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Offsets:
    pass


@cython.no_gc
cdef class RaggedBase:
    pass


def set_public_type(type subclass not None):
    """Name the class of all new rows."""
    global public_type
    public_type = subclass
    make_immortal(subclass)


cdef Offsets _offsets_in(Storage memory, char* data, int64_t count, bint is_checked):
    cdef Offsets offsets = Offsets.__new__(Offsets)
    disown_new(offsets)  # whichever thread closes a host's rows then frees them
    offsets.memory, offsets.data, offsets.count = memory, <int64_t*>data, count
    offsets.is_checked = is_checked
    return offsets


cdef Offsets new_offsets(int64_t count):
    """For `count` lists. The first is 0, and the caller writes the others."""
    if count >> 59:
        raise MemoryError(f"there is no room for {count} rows")
    cdef Storage memory = allocate_storage((count + 1) * sizeof(int64_t))
    (<int64_t*>memory.data)[0] = 0
    return _offsets_in(memory, memory.data, count, True)


cdef Offsets offsets_on(TensorBase private):
    """On a contiguous int64 vector, which is checked when it is first used."""
    return _offsets_in(private.storage, private.data, private.sizes[0] - 1, False)


cdef Offsets nested_in(Offsets outer, Offsets inner):
    """The lists of `outer`, with other items: those of `inner`, or for None a tensor's."""
    if outer.inner is inner:
        return outer
    cdef Offsets offsets = _offsets_in(outer.memory, <char*>outer.data, outer.count, outer.is_checked)
    offsets.inner, offsets.copies = inner, copies_of(outer)
    return offsets


cdef dict copies_of(Offsets offsets):
    with cython.critical_section(offsets):
        if offsets.copies is None:
            offsets.copies = {}
            disown(offsets.copies)
        return offsets.copies


cdef RaggedBase new_ragged(TensorBase joined, Offsets offsets):
    cdef RaggedBase rows = <RaggedBase>public_type.__new__(public_type)
    rows.joined, rows.fences = joined, offsets
    return rows


cdef RaggedBase rewrap(Offsets outer, object items):
    """The lists of one axis over other items, as many as they had: a tensor's, or the rows of a Ragged."""
    inner = (<RaggedBase>items).fences if isinstance(items, RaggedBase) else None
    return new_ragged(joined_in(items), nested_in(outer, inner))


cdef int _check(Offsets offsets, int64_t size) except -1:
    cdef const int64_t* data = offsets.data
    cdef int64_t row
    if data[0] != 0 or total_of(offsets) != size:
        raise ShapeError(
            f"offsets go from {data[0]} to {total_of(offsets)}, not from 0 to len(values), {size}"
        )
    for row in range(offsets.count):
        if not data[row] <= data[row + 1] <= size:
            raise ValueError(
                f"data[{row}] has the offsets {data[row]} and {data[row + 1]}, but offsets must not "
                f"decrease, and must lie between 0 and {size}"
            )
    offsets.is_checked = True
    return 0


cdef Offsets checked_offsets(object values, TensorBase offsets, bint is_private):
    """Into a tensor or ragged rows. They are copied, unless nothing will ever write to their memory."""
    cdef View view, items
    cdef Offsets inner = None
    if not is_integer(offsets.code):
        raise TypeError(f"offsets must be integers, not {name_of(offsets.code)}")
    read_view(offsets, &view)
    if view.rank != 1 or view.sizes[0] == 0:
        raise ShapeError(f"offsets must have shape (rows + 1,), not {shape_of(&view)}")
    if isinstance(values, RaggedBase):
        inner = read_rows(<RaggedBase>values, &items)
        items.sizes[0], items.rank = inner.count, items.rank + depth_of(inner)
    else:
        read_view(<TensorBase?>values, &items)
    if items.rank == 0:
        raise ShapeError("values must have an axis for the offsets to point into, but has rank 0")
    if items.rank >= MAX_DIMS:
        raise ShapeError(f"data is nested more than {<int>MAX_DIMS} deep, the most axes a tensor has")
    if not (is_private and view.code == INT64 and is_contiguous(&view)):
        offsets = contiguous_copy(&view, INT64)
    cdef Offsets checked = offsets_on(offsets)
    checked.inner = inner
    _check(checked, items.sizes[0])
    return checked


cdef RaggedBase nest(object values, TensorBase private_offsets):
    """Rows over a tensor, or over other rows."""
    offsets = checked_offsets(values, private_offsets, True)
    return new_ragged(joined_in(values), offsets)


cdef Offsets read_rows(RaggedBase rows, View* view):
    """The way to offsets that can be trusted, and to a view of `joined` that fits them."""
    cdef Offsets offsets = rows.fences
    if offsets is None:
        raise TypeError("this Ragged was never given its values and offsets")
    read_view(rows.joined, view)
    if view.rank and not offsets.is_checked:
        _check(offsets, view.sizes[0])
    cdef int64_t total = total_of(innermost(offsets))
    if view.rank == 0 or view.sizes[0] != total:
        raise ShapeError(f"the values of rows with {total} items were reshaped to {shape_of(view)}")
    return offsets
