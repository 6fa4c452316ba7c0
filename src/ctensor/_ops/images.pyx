"""`batch_images`: pictures of any sizes into one normalised batch."""

from libc.math cimport isfinite
from libc.stdint cimport int64_t

from ctensor._args.shapes cimport as_sequence
from ctensor._engine.copying cimport Temporaries, contiguous_as, contiguous_copy, deliver, make_contiguous
from ctensor._engine.resampling cimport LINEAR, Axis, Pictures, choose_order, make_taps, resize_all
from ctensor._kernels.resample cimport Picture, Resize, Taps
from ctensor._pack.sources cimport pack, share, to_tensor
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport FLOAT32, FLOAT64, INT8, INT64, NO_CODE, UINT8, is_integer, itemsize
from ctensor._runtime.layout cimport (
    View, as_integer, copy_layout, insert_axis, may_overlap, may_overlap_itself, numel, shape_of, swap_axes,
)
from ctensor._runtime.storage cimport Storage, allocate_storage
from ctensor._runtime.tensor cimport TensorBase, allocate, output_view, read_view, require_tensor, view_of

from ctensor._runtime.errors import ShapeError

cdef enum:
    HELD_BYTES = 4 << 20  # of images that had to be copied, after which they are resized and let go
    COLOUR_CHANNELS = 3


cdef TensorBase _as_bytes(TensorBase image, View* view, Py_ssize_t position):
    """Wider integers, which Python's lists become, as uint8."""
    cdef int64_t i, level
    if not is_integer(view.code):
        raise TypeError(f"images[{position}] is {name_of(view.code)}, but must hold integers from 0 to 255")
    cdef Temporaries held = Temporaries()
    make_contiguous(view, INT64, held)
    for i in range(numel(view)):
        level = (<const int64_t*>view.data)[i]
        if not 0 <= level <= 255:
            raise ValueError(f"images[{position}] holds {level}, but must hold integers from 0 to 255")
    image = contiguous_copy(view, UINT8)
    read_view(image, view)
    return image


cdef TensorBase _read_image(object source, Py_ssize_t position, int64_t* copied_bytes):
    """A private uint8 view with height, width and channels."""
    cdef View view
    cdef TensorBase image
    cdef bint copied
    try:
        image = share(source)
        copied = image is None
        if copied:
            image = pack(source, NO_CODE)
    except (TypeError, ShapeError) as error:
        raise type(error)(f"in images[{position}]: {error}") from None
    read_view(image, &view)
    if view.code != UINT8 and view.code != INT8:  # Java's bytes are signed, and mean the same bits
        image, copied = _as_bytes(image, &view, position), True
    if not 2 <= view.rank <= 3 or numel(&view) == 0:
        raise ShapeError(
            f"images[{position}] has shape {shape_of(&view)}, but must have pixels, "
            "as (height, width, channels) or (height, width)"
        )
    if view.rank == 2:
        insert_axis(&view, 2, 1, 1)
    view.code = UINT8
    copied_bytes[0] += numel(&view) * copied
    return view_of(image, &view)


cdef list _per_channel(object given, double default, str what):
    cdef View view
    if given is None:
        return [default]
    given = contiguous_as(to_tensor(given, FLOAT64), FLOAT64)
    read_view(given, &view)
    cdef list values = [(<const double*>view.data)[i] for i in range(numel(&view))]
    for value in values:
        if not isfinite(value) or (what == "std" and value == 0):
            raise ValueError(f"{what} cannot hold {value}")
    return values


cdef inline void _reverse_channels(Picture* picture, int64_t channels) noexcept:
    picture.data += (channels - 1) * picture.channel_step
    picture.channel_step = -picture.channel_step


cdef class _Batcher:
    """Resizes images into a target whose axes are image, height, width and channel."""

    cdef View target
    cdef Storage factors  # a row of gains and one of biases; then both again, for channels in reverse
    cdef dict tables  # by source size and size: where the Taps are, and their memory

    cdef int set_normalisation(self, list mean, list std) except -1:
        cdef int64_t channels = self.target.sizes[3], count = self.target.sizes[2] * channels, channel, i
        cdef double centre, spread
        self.factors = allocate_storage(4 * count * sizeof(float))
        cdef float* gains = <float*>self.factors.data
        for channel in range(channels):
            centre, spread = mean[channel % len(mean)], std[channel % len(std)]
            for i in range(self.target.sizes[2]):
                gains[i * channels + channel] = 1 / (255 * spread)
                gains[count + i * channels + channel] = -centre / spread
        for i in range(count):
            gains[2 * count + i], gains[3 * count + i] = gains[count - 1 - i], gains[2 * count - 1 - i]
        return 0

    cdef int find_taps(self, int64_t source_size, int64_t size, Taps* taps) except -1:
        cdef Axis axis = Axis(LINEAR, source_size, size, <double>source_size / size, False, True, False)
        known = self.tables.get((source_size, size))
        if known is None:
            memory = make_taps(&axis, FLOAT32, taps)
            self.tables[source_size, size] = (<char*>taps)[:sizeof(Taps)], memory
        else:
            taps[0] = (<Taps*><char*>known[0])[0]
        return 0

    cdef int write(self, list images, int64_t first) except -1:
        cdef Storage memory = allocate_storage(len(images) * sizeof(Resize))
        cdef Resize* resize = <Resize*>memory.data
        cdef Pictures pictures = Pictures(resize, len(images), False, 1, 0, 0, 0)
        cdef const int64_t* strides = self.target.strides
        cdef int64_t size = itemsize(self.target.code)
        cdef int64_t row_length = self.target.sizes[2] * self.target.sizes[3]
        cdef TensorBase image
        self.tables = {}
        for image in images:
            resize.source = Picture(image.data, UINT8, image.strides[0], image.strides[1], image.strides[2])
            resize.target = Picture(
                self.target.data + first * strides[0] * size, self.target.code,
                strides[1] * size, strides[2] * size, strides[3] * size,
            )
            resize.channels, resize.real_code, resize.rounds_between = self.target.sizes[3], FLOAT32, False
            resize.gains = <float*>self.factors.data
            if image.strides[2] < 0:  # as in `bgr[..., ::-1]`, whose rows are then read as they lie
                _reverse_channels(&resize.source, resize.channels)
                _reverse_channels(&resize.target, resize.channels)
                resize.gains += 2 * row_length
            resize.biases = resize.gains + row_length
            self.find_taps(image.sizes[0], self.target.sizes[1], &resize.rows)
            self.find_taps(image.sizes[1], self.target.sizes[2], &resize.columns)
            choose_order(resize)
            resize += 1
            first += 1
        return resize_all(&pictures)


cdef list _read_group(object images, Py_ssize_t first, Py_ssize_t count, int64_t channels):
    """The images from `first` on, until enough of them are copies. `channels` is 0 while it is unknown."""
    cdef list group = []
    cdef int64_t copied_bytes = 0
    cdef TensorBase image
    cdef Py_ssize_t position
    for position in range(first, count):
        image = _read_image(images[position], position, &copied_bytes)
        channels = channels or image.sizes[2]
        if image.sizes[2] != channels:
            raise ShapeError(
                f"images[{position}] has {image.sizes[2]} channels, but images[0] has {channels}"
            )
        group.append(image)
        if copied_bytes >= HELD_BYTES:
            break
    return group


cdef bint _can_write_directly(const View* target, list images) except -1:
    cdef View image
    for each in images:
        read_view(<TensorBase>each, &image)
        if may_overlap(&image, target):
            return False
    return not may_overlap_itself(target)


cdef void _set_result_sizes(
    View* result, int64_t count, int64_t height, int64_t width, int64_t channels, bint planar
) noexcept:
    result.code, result.rank, result.sizes[0] = FLOAT32, 4, count
    result.sizes[1 + planar], result.sizes[2 + planar] = height, width
    result.sizes[1 if planar else 3] = channels


def batch_images(images, size, *, mean=None, std=None, str layout not None="NCHW", out=None):
    """Resizes uint8 images (height, width, channels; or grey) of any sizes into one float batch.

    The filter is bilinear and antialiased. Values are scaled to 0..1, less `mean`, over `std`.
    """
    cdef View result, target
    if layout != "NCHW" and layout != "NHWC":
        raise ValueError(f"layout must be 'NCHW' or 'NHWC', not {layout!r}")
    sides = size if as_sequence(size) is size else (size, size)
    if len(sides) != 2:
        raise ShapeError(f"size must be one number or (height, width), not {len(sides)} numbers")
    cdef int64_t height = as_integer(sides[0], "the height"), width = as_integer(sides[1], "the width")
    if height <= 0 or width <= 0:
        raise ShapeError(f"size must be positive, not ({height}, {width})")
    cdef list centres = _per_channel(mean, 0, "mean"), spreads = _per_channel(std, 1, "std")
    if not (hasattr(images, "__getitem__") and hasattr(images, "__len__")):
        images = list(images)
    cdef Py_ssize_t count = len(images), done = 0
    cdef list group = _read_group(images, 0, count, 0)
    cdef int64_t channels = COLOUR_CHANNELS
    if count:
        channels = (<TensorBase>group[0]).sizes[2]
    elif mean is not None or std is not None:
        channels = max(len(centres), len(spreads))
    for what, values in ("mean", centres), ("std", spreads):
        if len(values) not in (1, channels):
            raise ShapeError(f"{what} has {len(values)} values, but the images have {channels} channels")
    _set_result_sizes(&result, count, height, width, channels, layout == "NCHW")
    cdef TensorBase batch = None
    # While images are unread, one of them may still be refused, and `out` must then be as it was.
    if out is not None and len(group) == count:
        copy_layout(&target, &result)
        output_view(require_tensor(out, "out"), &target)
        if _can_write_directly(&target, group):
            batch = <TensorBase>out
            copy_layout(&result, &target)
    if batch is None:
        batch = allocate(&result)
    if count == 0:
        return batch
    cdef _Batcher batcher = _Batcher()
    copy_layout(&batcher.target, &result)
    if layout == "NCHW":
        swap_axes(&batcher.target, 1, 2)
        swap_axes(&batcher.target, 2, 3)
    batcher.set_normalisation(centres, spreads)
    while group:
        batcher.write(group, done)
        done += len(group)
        group.clear()
        group = _read_group(images, done, count, channels)
    return batch if batch is out else deliver(batch, out)
