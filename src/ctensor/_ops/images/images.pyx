"""`batch_images`: pictures of any sizes into one normalised batch."""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport int64_t, uint32_t

from ctensor._args.shapes cimport as_sequence, narrow_axis
from ctensor._engine.copying cimport assign_view, contiguous_copy, deliver
from ctensor._engine.resampling cimport CUBIC, LINEAR, Axis, Filter, Repeats, Resizer, TapTable, make_taps
from ctensor._exchange.buffers cimport is_ndarray
from ctensor._kernels.images.alpha cimport Backdrop, blend_onto
from ctensor._kernels.images.resample cimport Picture, Resize, Shading
from ctensor._pack.adapters cimport host_of, simplest
from ctensor._pack.sources cimport pack, share, to_tensor
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport FLOAT32, FLOAT64, INT8, INT64, NO_CODE, UINT8, is_integer
from ctensor._runtime.layout cimport (
    View, as_integer, copy_layout, insert_axis, may_overlap, may_overlap_itself, numel, remove_axis, shape_of,
    swap_axes,
)
from ctensor._runtime.tensor cimport TensorBase, allocate, output_view, read_view, require_tensor, view_of
from ctensor._runtime.threads cimport run_task

import sys

from ctensor._args.choices import check_choice
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import message_of, parameter, setting

cdef enum:
    HELD_BYTES = 4 << 20  # of images that had to be copied, after which they are resized and let go
    COLOURS = 3
    MOST_CHANNELS = 4  # whose meaning is known: grey or RGB, and alpha


cdef TensorBase _as_bytes(const View* view, Py_ssize_t position):
    """Wider integers, which Python's lists become, as uint8."""
    if not is_integer(view.code):
        raise TypeError(f"images[{position}] is {name_of(view.code)}, but must hold integers from 0 to 255")
    cdef const int64_t[::1] levels = contiguous_copy(view, INT64).flatten()
    cdef Py_ssize_t i
    for i in range(levels.shape[0]):
        if not 0 <= levels[i] <= 255:
            raise ValueError(f"images[{position}] holds {levels[i]}, but must hold integers from 0 to 255")
    return contiguous_copy(view, UINT8)


cdef inline bint _has_alpha(TensorBase image) noexcept:
    return image.sizes[2] == 2 or image.sizes[2] == MOST_CHANNELS


cdef void _blend(int64_t begin, int64_t end, void* backdrop) noexcept nogil:
    blend_onto(<Backdrop*>backdrop, begin, end)


cdef TensorBase _blended(TensorBase image, uint32_t background):
    """A copy of an image with alpha, as RGB over the background and a fourth channel that means nothing."""
    cdef View view
    cdef TensorBase pixels = image.clone() if image.sizes[2] == MOST_CHANNELS else image[..., [0, 0, 0, 1]]
    pixels = pixels.contiguous()
    read_view(pixels, &view)
    cdef Backdrop backdrop = Backdrop(<uint32_t*>view.data, background)
    run_task(_blend, &backdrop, view.sizes[0] * view.sizes[1], 2 * MOST_CHANNELS)
    return pixels


cdef bint _is_pillow_image(object source) except -1:
    """A data set may be the first to import Pillow, as it gives an image."""
    return isinstance(source, getattr(sys.modules.get("PIL.Image"), "Image", ()))


cdef bint _is_from_java(object source) except -1:
    """Java has no unsigned byte, so its signed ones stand for the same bits."""
    while isinstance(source, (list, tuple)) and source:
        source = source[0]
    return getattr(host_of(source), "HAS_ONLY_SIGNED_BYTES", False)


@cython.final
cdef class _Reader:
    """Gives the images in groups, as private uint8 views with height, width and channels."""

    cdef object sources
    cdef object input_layout
    cdef uint32_t background
    cdef bint may_share  # not if the next image may be computed into the memory of this one
    cdef Py_ssize_t count
    cdef Py_ssize_t position
    cdef int64_t copied_bytes

    def __cinit__(self, images, Py_ssize_t count, input_layout, uint32_t background):
        self.sources, self.count, self.input_layout = iter(images), count, input_layout
        self.background = background
        self.may_share = type(images) in (list, tuple) or isinstance(images, TensorBase) or is_ndarray(images)

    cdef list read_all(self):
        cdef list images = []
        for source in self.sources:
            images.append(self.read(source))
            self.position += 1
        return images

    cdef list read_group(self):
        """The next images, until enough of them are copies."""
        cdef list group = []
        self.copied_bytes = 0
        while self.position < self.count and self.copied_bytes < HELD_BYTES:
            source = next(self.sources, self)
            if source is self:
                raise ValueError(f"images has length {self.count}, but ends after {self.position}")
            group.append(self.read(source))
            self.position += 1
        return group

    cdef TensorBase read(self, object source):
        cdef View view
        cdef TensorBase image
        cdef bint from_pillow = _is_pillow_image(source), copied = from_pillow
        try:
            if from_pillow:
                from ctensor._ops.images._pillow_colours import is_grey, shown_levels
            data = shown_levels(source) if from_pillow else simplest(source)
            image = share(data) if from_pillow or self.may_share else None
            if image is None:
                image, copied = pack(data, NO_CODE), True
        except (TypeError, ValueError, OverflowError, OSError) as error:
            if len(error.args) == 1:
                error.args = (f"in images[{self.position}]: " + message_of(error),)
            raise
        read_view(image, &view)
        self.order_axes(&view, "HWC" if from_pillow else self.input_layout)
        if view.code != UINT8 and not (view.code == INT8 and _is_from_java(source)):
            image, copied = _as_bytes(&view, self.position), True
            read_view(image, &view)
        view.code = UINT8
        image = view_of(image, &view)
        self.copied_bytes += numel(&view) * (copied or _has_alpha(image))
        if not (from_pillow and _has_alpha(image)):
            return image
        stays_grey = is_grey(source) and self.background == (self.background & 255) * 0x010101
        return _blended(image, self.background)[..., :1 if stays_grey else COLOURS]

    cdef int order_axes(self, View* view, object layout) except -1:
        if not 2 <= view.rank <= 3 or numel(view) == 0:
            axes = "(channels, height, width)" if layout == "CHW" else "(height, width, channels)"
            raise ShapeError(
                f"images[{self.position}] has shape {shape_of(view)}, but must have pixels, "
                f"as {axes} or (height, width)"
            )
        if view.rank == 2:
            insert_axis(view, 2, 1, 1)
        elif layout == "CHW":
            swap_axes(view, 0, 1)
            swap_axes(view, 1, 2)
        elif layout is None and view.sizes[2] > MOST_CHANNELS:
            raise ShapeError(
                f"images[{self.position}] has shape {shape_of(view)}. Give " + setting("input_layout", "CHW")
                + " if its channels come first, or " + setting("input_layout", "HWC")
                + f" if it has {view.sizes[2]} channels"
            )
        return 0


cdef list _per_channel(object given, double default, str what):
    cdef list values = [default] if given is None else to_tensor(given, FLOAT64).flatten().tolist()
    for value in values:
        if not isfinite(value) or (what == "std" and value == 0):
            raise ValueError(parameter(what) + f" cannot hold {value}")
        if what in ("pad_value", "background") and not (0 <= value <= 255 and value % 1 == 0):
            raise ValueError(parameter(what) + f" is a grey level, a whole number 0 to 255, not {value:g}")
    return values


cdef inline int64_t _margin(int64_t extent, int64_t size) noexcept:
    """What lies before a centred image."""
    return max(size - extent, 0) // 2


cdef int _fill_margins(View* canvas, int axis, int64_t extent, TensorBase pad_colour) except -1:
    """Narrow the canvas to the centred extent, and fill what is cut off."""
    cdef View margin, colour
    cdef int64_t size = canvas.sizes[axis], before = _margin(extent, size), start, length
    if extent >= size:
        return 0
    for start, length in (0, before), (before + extent, size - before - extent):
        copy_layout(&margin, canvas)
        narrow_axis(&margin, axis, start, length)
        read_view(pad_colour, &colour)
        assign_view(&margin, &colour)
    narrow_axis(canvas, axis, before, extent)
    return 0


@cython.final
cdef class _Batcher:
    """The options of one call, and the work of resizing images by them."""

    cdef int64_t height
    cdef int64_t width
    cdef bint planar
    cdef str fit
    cdef object resize
    cdef Filter filter
    cdef object input_layout
    cdef object colours  # "RGB", "BGR" or "L"; None while the result keeps the channels of the images
    cdef dict per_channel  # mean, std, pad_value and background
    cdef int64_t channels
    cdef const float[::1] gains
    cdef const float[::1] biases
    cdef TensorBase pad_colour
    cdef uint32_t background  # as an RGBA pixel
    cdef View target  # image, height, width, channel
    cdef dict tables

    cdef bint settle_channels(self, list images, Py_ssize_t first) except -1:
        """True if images that differ have just made it a batch of RGB."""
        cdef TensorBase image
        cdef bint kept = self.colours is None
        cdef int64_t count
        for position, image in enumerate(images, first):
            count = image.sizes[2]
            self.channels = self.channels or count
            if self.colours is None and count == self.channels:
                continue
            if max(count, self.channels) > MOST_CHANNELS:
                wanted = f"images[0] has {self.channels}" if kept else "colours come from at most 4"
                raise ShapeError(f"images[{position}] has {count} channels, but {wanted}")
            if self.colours is None:
                self.colours, self.channels = "RGB", COLOURS
        return kept and self.colours is not None

    cdef int set_normalisation(self) except -1:
        for what, values in self.per_channel.items():
            if len(values) not in (1, self.channels):
                raise ShapeError(
                    parameter(what) + f" has {len(values)} values, but the batch has {self.channels} channels"
                )
        means, spreads, pads, _ = [each * (self.channels // len(each)) for each in self.per_channel.values()]
        self.gains = pack([1 / (255 * spread) for spread in spreads], FLOAT32)
        self.biases = pack([-mean / spread for mean, spread in zip(means, spreads)], FLOAT32)
        self.pad_colour = pack(
            [(pad / 255 - mean) / spread for pad, mean, spread in zip(pads, means, spreads)], FLOAT32
        )
        return 0

    cdef tuple scaled_size(self, object height, object width):
        """Of the whole image, before it is cut or padded. In Python's integers, which cannot overflow."""
        if self.fit == "stretch":
            return self.height, self.width
        if self.resize is not None:
            shorter = min(height, width)
            return self.resize * height // shorter, self.resize * width // shorter
        cdef bint is_taller = height * self.width > width * self.height
        if self.fit == "crop":
            if is_taller:
                return self.width * height // width, self.width
            return self.height, self.height * width // height
        if is_taller:
            return self.height, max(round(self.height * width / height), 1)
        return max(round(self.width * height / width), 1), self.width

    cdef TapTable find_taps(self, int64_t source_size, int64_t extent, int64_t size):
        """For the middle `size` positions of an axis that is scaled to `extent`."""
        cdef double scale = <double>source_size / extent
        cdef Axis axis = Axis(self.filter, source_size, extent, scale, False, True, False)
        cdef int64_t excess = extent - size
        key = source_size, extent, size
        table = self.tables.get(key)
        if table is None:  # torchvision rounds half the excess to even
            table = self.tables[key] = make_taps(&axis, excess // 2 + (excess % 4 == 3), size, FLOAT32, True)
        return table

    cdef Shading shading_of(self, int64_t channels) except *:
        cdef Shading shading = Shading(self.channels, 0, 1, False, &self.gains[0], &self.biases[0])
        if self.colours is not None and channels < COLOURS:
            shading.step = 0
        elif self.colours == "BGR":
            shading.first, shading.step = COLOURS - 1, -1
        elif self.colours == "L":
            shading.to_luma = True
        return shading

    cdef int add(self, Resizer resizer, TensorBase image, int64_t position) except -1:
        cdef View canvas
        cdef Resize resize
        cdef int64_t height, width, channel, size = sizeof(float)
        height, width = self.scaled_size(image.sizes[0], image.sizes[1])
        copy_layout(&canvas, &self.target)
        narrow_axis(&canvas, 0, position, 1)
        remove_axis(&canvas, 0)
        _fill_margins(&canvas, 0, height, self.pad_colour)
        _fill_margins(&canvas, 1, width, self.pad_colour)
        cdef TapTable rows = self.find_taps(image.sizes[0], height, canvas.sizes[0])
        cdef TapTable columns = self.find_taps(image.sizes[1], width, canvas.sizes[1])
        cdef const int64_t* steps = canvas.strides
        resize.source = Picture(image.data, UINT8, image.strides[0], image.strides[1], image.strides[2])
        resize.target = Picture(canvas.data, FLOAT32, steps[0] * size, steps[1] * size, steps[2] * size)
        resize.channels = image.sizes[2]
        cdef Shading shading = self.shading_of(resize.channels)
        if resize.channels > 1 and image.strides[1] == 1 and not shading.to_luma:
            resize.channels = 1  # planes are resized one by one, as they lie
            for channel in range(shading.channels):
                resize.source.data = image.data + (shading.first + channel * shading.step) * image.strides[2]
                resize.target.data = canvas.data + channel * resize.target.channel_step
                resize.shading = Shading(1, 0, 0, False, &self.gains[channel], &self.biases[channel])
                resizer.add(resize, rows, columns)
            return 0
        if image.strides[2] < 0:  # as in `bgr[..., ::-1]`, whose pixels are then read as they lie
            resize.source.data += (resize.channels - 1) * image.strides[2]
            resize.source.channel_step = -image.strides[2]
            shading.first, shading.step = resize.channels - 1 - shading.first, -shading.step
        resize.shading = shading
        return resizer.add(resize, rows, columns)

    cdef int write(self, list images, Py_ssize_t first) except -1:
        cdef Resizer resizer = Resizer(len(images) * self.channels)
        self.tables = {}
        if self.colours is not None:
            images = [_blended(image, self.background) if _has_alpha(image) else image for image in images]
        for position, image in enumerate(images, first):
            self.add(resizer, image, position)
        return resizer.run(Repeats(1, 1, 0, 0, 0))

    cdef TensorBase choose_target(self, Py_ssize_t count, list images, object out):
        cdef View* target = &self.target
        cdef TensorBase batch = None
        target.code, target.rank, target.sizes[0] = FLOAT32, 4, count
        target.sizes[1 + self.planar], target.sizes[2 + self.planar] = self.height, self.width
        target.sizes[1 if self.planar else 3] = self.channels
        # While images are unread, one of them may still be refused, and `out` must then be as it was.
        if out is not None and len(images) == count:
            output_view(require_tensor(out, "out"), target)
            if _can_write_directly(target, images):
                batch = <TensorBase>out
        if batch is None:
            target.code = FLOAT32
            batch = allocate(target)
        if self.planar:
            swap_axes(target, 1, 2)
            swap_axes(target, 2, 3)
        return batch

    cdef TensorBase run(self, object images, object out):
        cdef Py_ssize_t count = len(images), done = 0
        cdef _Reader reader = _Reader(images, count, self.input_layout, self.background)
        cdef list group = reader.read_group()
        self.settle_channels(group, 0)
        self.channels = self.channels or max(map(len, self.per_channel.values()))
        self.set_normalisation()
        cdef TensorBase batch = self.choose_target(count, group, out)
        while group:
            self.write(group, done)
            done += len(group)
            group.clear()
            group = reader.read_group()
            if self.settle_channels(group, done):
                batch = group = None
                return self.run(images, out)
        return batch if batch is out else deliver(batch, out)


cdef bint _can_write_directly(const View* target, list images) except -1:
    cdef View image
    for each in images:
        read_view(<TensorBase>each, &image)
        if may_overlap(&image, target):
            return False
    return target.code == FLOAT32 and not may_overlap_itself(target)


cdef int64_t _positive(object value, str what) except -1:
    cdef int64_t number = as_integer(value, what)
    if number <= 0:
        raise ShapeError(f"{what} must be positive, not {number}")
    return number


cdef uint32_t _as_pixel(list background, object colours) except? 0:
    if len(background) not in (1, COLOURS):
        raise ShapeError(f"background has {len(background)} values, but a colour has 1 or 3")
    levels = bytes(map(int, background * (COLOURS // len(background))))
    return int.from_bytes(levels, "big" if colours == "BGR" else "little")


cdef int _refuse_single_image(object images, object input_layout) except -1:
    """Its rows or its planes would pass for so many grey images."""
    shape = tuple(getattr(images, "shape", ()))
    if len(shape) == 3 and 0 < shape[0 if input_layout == "CHW" else 2] <= MOST_CHANNELS:
        raise ShapeError(f"images has shape {shape}, which is one image; pass a list of it")
    if _is_pillow_image(images):
        raise TypeError("images is one image; pass a list of it")
    return 0


def batch_images(
    images, size, *, mean=None, std=None, layout="NCHW", out=None, fit="stretch", resize=None,
    interpolation="bilinear", input_layout=None, channels=None, pad_value=0, background=255,
):
    """Resizes images of any sizes into one float batch, scaled to 0..1, less `mean`, over `std`.

    An image is uint8 (height, width, channels), (height, width), or as `input_layout` says. `fit` stretches
    it to `size`, crops its centre once the shorter side is `resize`, or pads it with the grey level
    `pad_value`. Grey, colour and alpha images together give RGB, unless `channels` asks for others. Where
    the result has no alpha, what is transparent shows `background`.

    >>> import ctensor as ct
    >>> photos = [ct.zeros(480, 640, 3, dtype=ct.uint8), ct.full((90, 60), 255, dtype=ct.uint8)]
    >>> batch = ct.batch_images(photos, 224, fit="crop", resize=256, mean=0.5, std=0.5)
    >>> tuple(batch.shape), batch.mean((1, 2, 3))
    ((2, 3, 224, 224), tensor([-1.,  1.]))
    """
    cdef _Batcher batcher = _Batcher()
    sides = size if as_sequence(size) is size else (size, size)
    if len(sides) != 2:
        raise ShapeError(f"size must be one number or (height, width), not {len(sides)} numbers")
    batcher.height, batcher.width = _positive(sides[0], "the height"), _positive(sides[1], "the width")
    batcher.planar = check_choice(layout, "layout", ("NCHW", "NHWC")) == "NCHW"
    batcher.fit = check_choice(fit, "fit", ("stretch", "crop", "pad"))
    if resize is not None:
        batcher.resize = _positive(resize, "resize")
        if fit != "crop":
            raise ValueError("resize needs " + setting("fit", "crop"))
    check_choice(interpolation, "interpolation", ("bilinear", "bicubic"))
    batcher.filter = CUBIC if interpolation == "bicubic" else LINEAR
    batcher.input_layout = check_choice(input_layout, "input_layout", ("HWC", "CHW", None))
    batcher.colours = check_choice(channels, "channels", ("RGB", "BGR", "L", None))
    batcher.per_channel = {
        "mean": _per_channel(mean, 0, "mean"),
        "std": _per_channel(std, 1, "std"),
        "pad_value": _per_channel(pad_value, 0, "pad_value"),
        "background": _per_channel(background, 255, "background"),
    }
    batcher.background = _as_pixel(batcher.per_channel["background"], channels)
    _refuse_single_image(images, input_layout)
    if not (hasattr(images, "__getitem__") and hasattr(images, "__len__")):
        images = _Reader(images, 0, input_layout, batcher.background).read_all()
        batcher.input_layout = "HWC"
    lengths = set(map(len, batcher.per_channel.values()))
    # So that a batch which happens to hold only grey images is like the others.
    if channels is None and (COLOURS in lengths or (len(images) == 0 and mean is None and std is None)):
        batcher.colours = "RGB"
    if batcher.colours is not None:
        batcher.channels = len(batcher.colours)
    return batcher.run(images, out)
