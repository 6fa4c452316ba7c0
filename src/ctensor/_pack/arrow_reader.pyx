"""Reads one Arrow array into a chunk: plain offsets over plain elements, with no nulls.

All that the structs say is checked against each other. They do not give the sizes of their buffers, so
those are the producer's word. The items in use are mostly one run. Where list views, nulls or a permutation
scatter them, NumPy works out their positions.
"""

cimport cython
from libc.stdint cimport uintptr_t
from libc.string cimport memcpy

from ctensor._engine.copying cimport fill_elements
from ctensor._exchange.arrow_types cimport (
    BITS, DECIMALS, FIXED_LIST, LIST, LIST_VIEW, NULLS, STRUCT, VARIABLE_TENSOR, require,
)
from ctensor._exchange.buffers cimport borrow, bytes_at, import_buffer
from ctensor._kernels.copying.bits cimport unpack_bits
from ctensor._pack.columns cimport first_true, missing_error, side_by_side
from ctensor._pack.decimals cimport Decimals, read_decimals
from ctensor._pack.offsets cimport add_axis, add_even_axis, new_chunk, place_of
from ctensor._runtime.elements cimport BOOL, INT32, itemsize
from ctensor._runtime.layout cimport View
from ctensor._runtime.storage cimport has_room
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view, view_of

cdef int64_t MOST_ITEMS = <int64_t>1 << 56  # so that no position, counted in bytes, overflows


cdef inline void _set_vector(View* view, int code, int64_t length) noexcept:
    view.code, view.rank, view.sizes[0], view.strides[0] = code, 1, length, 1


cdef TensorBase _new_vector(int code, int64_t length):
    cdef View view
    _set_vector(&view, code, length)
    return allocate(&view)


cdef object _numpy(int64_t positions=0):
    """The module, if there is room to work out so many positions."""
    import numpy
    if positions > MOST_ITEMS or not has_room(32 * positions):
        raise MemoryError(f"the {positions} items of the Arrow data do not fit in memory")
    return numpy


cdef const ArrowArray* _child(const ArrowArray* array, int64_t index) except NULL:
    require(array.children != NULL and array.children[index] != NULL, "an array lacks a child")
    require(0 <= array.children[index].length <= MOST_ITEMS, "an array's length is negative or too large")
    return array.children[index]


@cython.final
cdef class _Reader:
    """Goes down from an array to its children, and adds an axis to the chunk for each list."""

    cdef object owner
    cdef Chunk chunk
    cdef Request request
    cdef object null_value
    # The items in use of the array at hand: all `span` from `first` on, or those at `positions` among them.
    cdef int64_t first
    cdef int64_t span
    cdef object positions

    cdef object all_positions(self):
        return _numpy(self.span).arange(self.span) if self.positions is None else self.positions

    cdef TensorBase in_use(self, TensorBase spanned):
        cdef View view
        if self.positions is None:
            return spanned
        words = _numpy().frombuffer(
            bytes_at(spanned.data, self.span * itemsize(spanned.code)), f"u{itemsize(spanned.code)}"
        )
        cdef TensorBase taken = import_buffer(words[self.positions], True)
        read_view(taken, &view)
        view.code = spanned.code
        return view_of(taken, &view)

    cdef TensorBase numbers(self, const void* buffer, int code, int64_t shift=0):
        cdef View view
        _set_vector(&view, code, self.span)
        view.data = <char*>buffer + (self.first + shift) * itemsize(code) if self.span else NULL
        if <uintptr_t>view.data % itemsize(code) == 0:
            return self.in_use(borrow(&view, True, self.owner))
        cdef TensorBase aligned = _new_vector(code, self.span)
        memcpy(aligned.data, view.data, self.span * itemsize(code))
        return self.in_use(aligned)

    cdef TensorBase bits(self, const void* buffer, bint wanted):
        cdef TensorBase bools = _new_vector(BOOL, self.span)
        if self.span:
            unpack_bits(bytes_at(buffer, (self.first + self.span + 7) // 8), self.first, wanted, bools)
        return self.in_use(bools)

    cdef TensorBase enter(self, const ArrowArray* array, int buffers, int64_t children):
        """Checks an array, and counts from its offset on. Returns which items are null, or None."""
        cdef int index
        require(0 <= array.offset <= MOST_ITEMS, "an array's offset is negative or too large")
        require(self.span <= array.length - self.first, "an array is shorter than its lists need")
        require(array.n_buffers == buffers and array.buffers != NULL, "an array has the wrong buffers")
        require(array.n_children == children, "an array has the wrong children")
        for index in range(1, buffers):
            require(self.span == 0 or array.buffers[index] != NULL, "an array lacks its data")
        self.first += array.offset
        if array.null_count == 0 or array.buffers[0] == NULL:
            require(array.null_count <= 0 or self.span == 0, "an array has nulls, but no bitmap of them")
            return None
        cdef TensorBase missing = self.bits(array.buffers[0], False)
        return missing if first_true(missing) >= 0 else None

    cdef object present_rows(self, TensorBase missing):
        """The opposite of `missing`, as an ndarray, if rows may be missing."""
        if self.null_value is None or not self.request.takes_missing_rows:
            place = place_of(self.chunk, self.chunk.rank, first_true(missing))
            raise missing_error(place, "null", self.null_value is not None)
        return ~_numpy().asarray(missing)

    cdef int add_lengths(self, object lengths) except -1:
        numpy = _numpy(len(lengths))
        require(lengths.sum(dtype=float) <= MOST_ITEMS, "its lists have too many items")
        ends = numpy.concatenate(([0], lengths), dtype="int64").cumsum()
        add_axis(self.chunk, import_buffer(ends, True), ends[-1])
        return 0

    cdef int add_blocks(self, list shape, TensorBase missing) except -1:
        """Each item has this shape. A missing one is an empty row, and no longer in use."""
        if missing is not None:
            present = self.present_rows(missing)
            self.add_lengths(present * (shape[0] if shape else 0))
            self.positions, shape = self.all_positions()[present], shape[1:]
        for size in shape:
            add_even_axis(self.chunk, size)
        return 0

    cdef object enter_lists(self, ArrowType kind, const ArrowArray* array, object present):
        """Makes the content of the present lists the items in use. Returns the length of each list."""
        numpy = _numpy(self.span)
        starts = numpy.asarray(self.numbers(array.buffers[1], kind.code), "int64")
        if kind.layout == LIST_VIEW:
            lengths = numpy.asarray(self.numbers(array.buffers[2], kind.code), "int64")
        else:
            lengths = numpy.asarray(self.numbers(array.buffers[1], kind.code, 1), "int64") - starts
        lengths = lengths * present
        starts, sizes = starts[lengths != 0], lengths[lengths != 0]
        require(
            ((starts >= 0) & (sizes > 0) & (sizes <= _child(array, 0).length - starts)).all(),
            "a list lies outside its values",
        )
        ends = starts + sizes
        self.first = starts.min() if len(sizes) else 0
        self.span, self.positions = ends.max(initial=0) - self.first, None
        if (starts[1:] != ends[:-1]).any():
            count = int(min(sizes.sum(dtype=float), 2 * MOST_ITEMS))
            self.positions = _numpy(count).arange(count) + (ends - self.first - sizes.cumsum()).repeat(sizes)
        return lengths

    cdef int read_lists(self, ArrowType kind, const ArrowArray* array) except -1:
        missing = self.enter(array, 3 if kind.layout == LIST_VIEW else 2, 1)
        if kind.layout == LIST and missing is None and self.positions is None:
            self.span += self.span > 0  # the end of the last list; with no lists there may be no buffer
            offsets = self.numbers(array.buffers[1], kind.code)
            self.first = add_axis(self.chunk, offsets, _child(array, 0).length)
            self.span = self.chunk.item_count
        else:
            present = True if missing is None else self.present_rows(missing)
            self.add_lengths(self.enter_lists(kind, array, present))
        return self.read(kind.children[0], _child(array, 0))

    cdef int read_fixed_lists(self, ArrowType kind, const ArrowArray* array) except -1:
        cdef int64_t size = kind.size
        order = kind.permutation
        missing = self.enter(array, 1, 1)
        self.add_blocks(kind.shape if order is None else [kind.shape[axis] for axis in order], missing)
        require(
            size == 0 or self.span == 0 or self.first + self.span <= _child(array, 0).length // size,
            "an array is shorter than its lists need",
        )
        if self.positions is not None or order is not None:
            block = _numpy(max(self.chunk.item_count, size)).arange(size).reshape(kind.shape).transpose(order)
            self.positions = (self.all_positions()[:, None] * size + block.ravel()).ravel()
        self.first, self.span = self.first * size if self.span else 0, self.span * size
        return self.read(kind.children[0], _child(array, 0))

    cdef object read_shapes(self, ArrowType kind, const ArrowArray* array, int64_t count):
        cdef _Reader reader = _Reader.__new__(_Reader)
        reader.owner, reader.chunk, reader.request = self.owner, new_chunk(0, count), Request(INT32, False)
        reader.first, reader.span, reader.positions = self.first, self.span, self.positions
        reader.read(kind, array)
        return _numpy().array(reader.chunk.elements, "int64").reshape(count, kind.size)

    cdef int read_variable_tensors(self, ArrowType kind, const ArrowArray* array) except -1:
        cdef ArrowType data = kind.children[0]
        cdef const ArrowArray* lists = _child(array, 0)
        missing = self.enter(array, 1, 2)
        numpy = _numpy(self.chunk.item_count)
        present = numpy.ones(self.chunk.item_count, bool) if missing is None else self.present_rows(missing)
        self.positions = self.all_positions()[present]
        stored = self.read_shapes(kind.children[1], _child(array, 1), len(self.positions))
        require(self.enter(lists, 2, 1) is None, "a tensor lacks its data")
        lengths = self.enter_lists(data, lists, True)
        require((stored >= 0).all() and (stored.prod(1, float) == lengths).all(), "a tensor's shape is wrong")
        shapes = numpy.zeros((len(present), stored.shape[1]), "int64")
        shapes[present] = stored[:, kind.permutation or slice(None)]
        for axis in range(shapes.shape[1]):
            _numpy(self.chunk.item_count)
            self.add_lengths(shapes[:, axis].repeat(shapes[:, :axis].prod(1)))
        if kind.permutation is not None and len(lengths):
            blocks = zip(numpy.split(self.all_positions(), lengths.cumsum()[:-1]), stored)
            self.positions = numpy.concatenate(
                [block.reshape(shape).transpose(kind.permutation).ravel() for block, shape in blocks]
            )
        return self.read(data.children[0], _child(lists, 0))

    cdef TensorBase decimals(self, ArrowType kind, const void* buffer, TensorBase missing, object place):
        cdef Decimals column = Decimals(<const char*>buffer + self.first * kind.size, kind.size, kind.scale)
        positions = self.all_positions().astype("int64", copy=False)
        return read_decimals(column, positions, missing, self.request.code, place)

    cdef tuple column(
        self, ArrowType kind, const ArrowArray* array, int64_t count, int64_t number=0, int64_t columns=1
    ):
        """The values, and which of them are missing. In a table, it has this number among so many columns."""
        cdef Chunk chunk = self.chunk
        cdef View view
        cdef int64_t first = self.first
        if kind.layout == NULLS:
            # Without a null_value, the first is enough for the error.
            _set_vector(&view, BOOL, 1 if self.null_value is None else count)
            values, missing = None, allocate(&view)
            fill_elements(&view, "\1")
        else:
            missing = self.enter(array, 2, 0)
            if kind.layout == BITS:
                values = self.bits(array.buffers[1], True)
            elif kind.layout == DECIMALS:
                values = self.decimals(
                    kind, array.buffers[1], missing,
                    lambda row: place_of(chunk, chunk.rank, row * columns + number),
                )
            else:
                values = self.numbers(array.buffers[1], kind.code)
        self.first = first
        return values, missing

    cdef TensorBase join(self, list columns, int64_t count):
        cdef Chunk chunk = self.chunk
        return side_by_side(
            columns, count, self.request.code, self.null_value,
            lambda position: place_of(chunk, chunk.rank, position),
        )

    cdef int read(self, ArrowType kind, const ArrowArray* array) except -1:
        cdef int64_t count = self.chunk.item_count, i
        if kind.layout == LIST or kind.layout == LIST_VIEW:
            return self.read_lists(kind, array)
        if kind.layout == FIXED_LIST:
            return self.read_fixed_lists(kind, array)
        if kind.layout == VARIABLE_TENSOR:
            return self.read_variable_tensors(kind, array)
        if kind.layout == STRUCT:
            self.add_blocks(kind.shape, self.enter(array, 1, len(kind.children)))
            count = count if self.positions is None else len(self.positions)
            width = kind.shape[0]
            columns = [self.column(kind.children[i], _child(array, i), count, i, width) for i in range(width)]
            self.chunk.elements = self.join(columns, count)
        elif count == 0:
            self.chunk.elements = _new_vector(self.request.code, 0)
        else:
            values, missing = self.column(kind, array, count)
            self.chunk.elements = values if missing is None else self.join([(values, missing)], count)
        return 0


cdef Chunk read_chunk(
    object owner, const ArrowArray* array, ArrowType kind, int64_t first_row, Request request,
    object null_value,
):
    """The chunk's elements are of the column's own dtype, or of the one requested."""
    require(array.release != NULL, "its array was released")
    require(0 <= array.length <= MOST_ITEMS, "an array's length is negative or too large")
    require(first_row <= MOST_ITEMS, "its stream has too many rows")
    cdef _Reader reader = _Reader.__new__(_Reader)
    reader.owner, reader.request, reader.null_value = owner, request, null_value
    reader.chunk, reader.span = new_chunk(first_row, array.length), array.length
    if kind.layout == NULLS and request.takes_missing_rows and null_value is not None:
        add_even_axis(reader.chunk, 0)
    reader.read(kind, array)
    return reader.chunk


cdef Chunk no_rows(ArrowType kind, int code):
    cdef Chunk chunk = new_chunk(0, 0)
    while kind.children:
        if kind.layout == VARIABLE_TENSOR:  # the list of its data adds the last axis
            sizes = [0] * ((<ArrowType>kind.children[1]).size - 1)
        elif kind.permutation is not None:
            sizes = [kind.shape[axis] for axis in kind.permutation]
        else:
            sizes = [0] if kind.shape is None else kind.shape
        for size in sizes:
            add_even_axis(chunk, size)
        kind = kind.children[0]
    chunk.elements = _new_vector(code, 0)
    return chunk
