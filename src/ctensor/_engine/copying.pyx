"""Copy, cast and fill between views."""

cimport cython
from libc.stdint cimport int64_t
from libc.stdlib cimport llabs
from libc.string cimport memmove

from ctensor._engine.iterator cimport walk
from ctensor._engine.scalars cimport store_scalar
from ctensor._engine.tiling cimport map_elements
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.copying.channels cimport widen_channels
from ctensor._kernels.copying.move cimport copy_bytes, move_block
from ctensor._runtime.elements cimport FLOAT32, UINT8, Block, itemsize
from ctensor._runtime.layout cimport (
    copy_layout, expand_to, is_contiguous, may_overlap, may_overlap_itself, numel, same_sizes,
)
from ctensor._runtime.tensor cimport allocate, allocate_like, output_view, read_view, require_tensor, view_of
from ctensor._runtime.threads cimport RELEASE_GIL_WORK

cdef enum:
    FEWEST_PIXELS = 64  # in a row that is worth a loop of vectors


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Temporaries:
    """Owns the memory that a function's Views point at, until that function returns."""

    cdef int keep(self, object owner) except -1:
        if self.first is None:
            self.first = owner
        elif self.others is None:
            self.others = [owner]
        else:
            self.others.append(owner)
        return 0


cdef void _move(const Block* block, void* size) noexcept nogil:
    move_block(
        block.data[0], block.step[0], block.row_step[0],
        block.data[1], block.step[1], block.row_step[1], block.width, block.rows, (<int*>size)[0],
    )


cdef void _cast(char** data, int64_t count, void* codes) noexcept nogil:
    convert(data[0], (<int*>codes)[0], data[1], (<int*>codes)[1], count)


cdef inline bint _splits_channels(const View* target, const View* source) noexcept:
    """Whether the bytes of an RGB or RGBA image become planes of floats."""
    cdef int axis
    for axis in range(target.rank if source.code == UINT8 and target.code == FLOAT32 else 0):
        if target.strides[axis] == 1 and target.sizes[axis] >= FEWEST_PIXELS:
            return 3 <= source.strides[axis] <= 4 and not may_overlap_itself(target)
    return False


cdef void copy_elements(View* target, View* source) noexcept:
    """Copy and cast between views of the same sizes that do not overlap."""
    cdef View* views[2]
    cdef int codes[2]
    cdef int size = itemsize(target.code)
    views[0], views[1], codes[0], codes[1] = target, source, target.code, source.code
    if target.code == source.code:
        walk(_move, &size, views, 2, 2 * size)
    elif _splits_channels(target, source):
        walk(widen_channels, NULL, views, 2, 1 + size)
    else:
        map_elements(_cast, codes, views, codes, 2, 0)


cdef void fill_elements(View* target, const char* element) noexcept:
    """Fill with one element of the target's dtype, which lies outside it."""
    cdef View source
    cdef int axis
    source.data, source.code, source.rank = <char*>element, target.code, target.rank
    for axis in range(target.rank):
        source.sizes[axis], source.strides[axis] = target.sizes[axis], 0
    copy_elements(target, &source)


cdef int fill_scalar(View* target, const Scalar* value) except -1:
    cdef int64_t element
    if target.rank == 0:
        return store_scalar(value, target.data, target.code)
    store_scalar(value, <char*>&element, target.code)
    fill_elements(target, <char*>&element)
    return 0


cdef TensorBase contiguous_copy(const View* view, int code):
    cdef View source, target
    copy_layout(&source, view)
    copy_layout(&target, view)
    target.code = code
    cdef TensorBase copy = allocate(&target)
    copy_elements(&target, &source)
    return copy


cdef TensorBase copy_like(const View* view, int code):
    """A dense copy that keeps the order of the axes in memory."""
    cdef View source, target
    copy_layout(&source, view)
    copy_layout(&target, view)
    target.code = code
    cdef TensorBase copy = allocate_like(&target, &source)
    copy_elements(&target, &source)
    return copy


cdef TensorBase contiguous_as(TensorBase tensor, int code):
    """A view whose shape no other thread can change; a copy, if that is not contiguous and of the dtype."""
    cdef View view
    read_view(tensor, &view)
    if view.code == code and is_contiguous(&view):
        return view_of(tensor, &view)
    return contiguous_copy(&view, code)


cdef int move_to_copy(View* view, int code, Temporaries held) except -1:
    """Point the view at a contiguous copy of its elements as `code`."""
    cdef TensorBase copy = contiguous_copy(view, code)
    read_view(copy, view)
    return held.keep(copy)


cdef int make_contiguous(View* view, int code, Temporaries held) except -1:
    """As `move_to_copy`, unless the view is contiguous and of that dtype already."""
    return 0 if view.code == code and is_contiguous(view) else move_to_copy(view, code, held)


cdef inline bint _same_elements(const View* first, const View* second) noexcept:
    cdef int axis
    if first.data != second.data or itemsize(first.code) != itemsize(second.code):
        return False
    if not same_sizes(first, second):
        return False
    for axis in range(first.rank):
        if first.sizes[axis] > 1 and first.strides[axis] != second.strides[axis]:
            return False
    return True


cdef int set_aside(View* source, const View* target, Temporaries held) except -1:
    """If writing `target` position by position could change `source` before it is read, move it to a copy."""
    if not may_overlap(source, target):
        return 0
    if source.code == target.code and _same_elements(source, target) and not may_overlap_itself(target):
        return 0
    return move_to_copy(source, source.code, held)


cdef int assign_view(View* target, View* source) except -1:
    """Broadcast and cast `source` into `target`, as if all were read first. Changes `source`."""
    cdef View checked
    cdef int64_t nbytes
    if source.code == target.code and same_sizes(source, target):
        nbytes = numel(target) * itemsize(target.code)
        if nbytes < RELEASE_GIL_WORK and is_contiguous(source) and is_contiguous(target):
            if llabs(<int64_t>target.data - <int64_t>source.data) >= nbytes:
                copy_bytes(target.data, source.data, nbytes)
            else:
                memmove(target.data, source.data, nbytes)
            return 0
        if _same_elements(source, target):
            return 0
    copy_layout(&checked, source)
    expand_to(&checked, target)
    if may_overlap(source, target):
        held = Temporaries()
        move_to_copy(source, source.code, held)
    expand_to(source, target)
    copy_elements(target, source)
    return 0


cdef TensorBase deliver(TensorBase result, object out):
    """The result, or `out` with the result copied in, for an operation that cannot write there itself."""
    cdef View source, target
    if out is None:
        return result
    read_view(result, &source)
    read_view(result, &target)
    output_view(require_tensor(out, "out"), &target)
    assign_view(&target, &source)
    return <TensorBase>out
