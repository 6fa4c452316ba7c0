"""Resamples a picture along both axes, a row at a time, so that what lies between stays in the cache."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.copying.move cimport copy_bytes, move_block
from ctensor._runtime.elements cimport FLOAT32, FLOAT64, LINE_BYTES, UINT8, itemsize, real_t, word_t


cdef extern from "ctensor/_kernels/images/blend.h" nogil:
    int64_t ct_blend_bytes(
        float* target, const uint8_t** rows, const float* weights, int taps, bint adds, int64_t count
    )

cdef extern from "ctensor/_kernels/images/taps.h" nogil:
    int64_t ct_resample_plane(float* target, const float* source, const Taps* taps)
    int64_t ct_resample_pixels(
        float* target, const float* source, const Taps* taps, int64_t channels, bint finite
    )

cdef extern from "ctensor/_kernels/images/levels.h" nogil:
    bint ct_can_resample_levels(const Taps* taps, int64_t channels)
    int64_t ct_resample_levels(float* target, const uint8_t* source, const Taps* taps, int channels)
    int64_t ct_round_to_bytes(uint8_t* target, const float* source, int64_t count)

ctypedef fused sample_t:
    uint8_t
    float
    double

cdef enum:
    GROUP = 4  # rows that one pass blends

# Rows of scratch memory. Those of the source's width come first.
cdef struct Buffers:
    char* staged[GROUP]
    char* packed
    char* wide
    char* narrow
    char* converted
    char* ring  # rows whose columns are done: source row r is at r modulo the width of the row taps
    int64_t ring_step


cdef double scratch_bytes(const Resize* resize) noexcept nogil:
    """A double, as it may not fit 64 bits."""
    cdef double pixel = <double>resize.channels * sizeof(double)
    cdef double narrow_rows = 2 + (resize.rows.width if resize.columns_first else 0)
    return (
        (<int>GROUP + 2) * (resize.columns.source_size * pixel + <int>LINE_BYTES)
        + narrow_rows * (resize.columns.size * pixel + <int>LINE_BYTES)
    )


cdef inline int64_t _row_bytes(const Resize* resize, int64_t pixels, int code) noexcept nogil:
    return (pixels * resize.channels * max(itemsize(code), itemsize(resize.real_code)) | (LINE_BYTES - 1)) + 1


cdef void _divide_scratch(const Resize* resize, char* scratch, Buffers* buffers) noexcept nogil:
    cdef int64_t wide = _row_bytes(resize, resize.columns.source_size, resize.source.code)
    cdef int i
    for i in range(GROUP):
        buffers.staged[i] = scratch + i * wide
    buffers.packed = scratch + GROUP * wide
    buffers.wide = buffers.packed + wide
    buffers.narrow = buffers.wide + wide
    buffers.ring_step = _row_bytes(resize, resize.columns.size, resize.target.code)
    buffers.converted = buffers.narrow + buffers.ring_step
    buffers.ring = buffers.converted + buffers.ring_step


cdef inline bint _has_packed_rows(const Picture* picture, int64_t channels) noexcept nogil:
    cdef int size = itemsize(picture.code)
    return picture.pixel_step == channels * size and (channels == 1 or picture.channel_step == size)


cdef void _move_row(
    char* target, int64_t target_pixel_step, int64_t target_channel_step,
    const char* source, int64_t source_pixel_step, int64_t source_channel_step,
    int64_t pixels, int64_t channels, int size,
) noexcept nogil:
    if channels > 1 and target_channel_step == size:
        move_block(
            target, size, target_pixel_step,
            source, source_channel_step, source_pixel_step, channels, pixels, size,
        )
    else:
        move_block(
            target, target_pixel_step, target_channel_step,
            source, source_pixel_step, source_channel_step, pixels, channels, size,
        )


cdef const char* _load_row(
    const Resize* resize, int64_t row, int code, char* buffer, char* packed
) noexcept nogil:
    """A source row as adjacent elements of `code`: where it lies, or else in `buffer`."""
    cdef const Picture* source = &resize.source
    cdef const char* data = source.data + row * source.row_step
    cdef int64_t pixels = resize.columns.source_size, channels = resize.channels
    cdef int size = itemsize(source.code)
    if not _has_packed_rows(source, channels):
        if source.code == code:
            packed = buffer
        _move_row(
            packed, channels * size, size,
            data, source.pixel_step, source.channel_step, pixels, channels, size,
        )
        data = packed
    if source.code == code:
        return data
    convert(buffer, code, data, source.code, pixels * channels)
    return buffer


cdef inline void _blend_fixed(
    real_t* target, const sample_t** rows, const real_t* weights, int taps, bint adds, int64_t count
) noexcept nogil:
    cdef const sample_t* a = rows[0]
    cdef const sample_t* b = rows[min(1, taps - 1)]
    cdef const sample_t* c = rows[min(2, taps - 1)]
    cdef const sample_t* d = rows[taps - 1]
    cdef real_t wa = weights[0], wb = weights[min(1, taps - 1)], wc = weights[min(2, taps - 1)]
    cdef real_t wd = weights[taps - 1], total
    cdef int64_t done = 0, i
    if real_t is float and sample_t is uint8_t:
        done = ct_blend_bytes(target, rows, weights, taps, adds, count)
    for i in range(done, count):
        total = wa * <real_t>a[i]
        if taps > 1:
            total += wb * <real_t>b[i]
        if taps > 2:
            total += wc * <real_t>c[i]
        if taps > 3:
            total += wd * <real_t>d[i]
        target[i] = target[i] + total if adds else total


cdef inline void _blend(
    real_t* target, const sample_t** rows, const real_t* weights, int taps, bint adds, int64_t count
) noexcept nogil:
    """The weighted sum of up to four rows. Each constant count gets a loop of its own."""
    if taps == 1:
        _blend_fixed(target, rows, weights, 1, adds, count)
    elif taps == 2:
        _blend_fixed(target, rows, weights, 2, adds, count)
    elif taps == 3:
        _blend_fixed(target, rows, weights, 3, adds, count)
    else:
        _blend_fixed(target, rows, weights, 4, adds, count)


cdef void _resample_rows(
    real_t* target, const Resize* resize, int64_t row, const Buffers* buffers
) noexcept nogil:
    """Blend rows of the ring if the columns went first, else of the source."""
    cdef const char* rows[GROUP]
    cdef const real_t* weights = <const real_t*>resize.rows.weights + row * resize.rows.width
    cdef int64_t start = resize.rows.starts[row], done = 0
    cdef int64_t pixels = resize.columns.size if resize.columns_first else resize.columns.source_size
    cdef int64_t count = pixels * resize.channels
    cdef int code = UINT8 if resize.source.code == UINT8 and not resize.columns_first else resize.real_code
    cdef int taps, i
    while done < resize.rows.counts[row]:
        taps = min(resize.rows.counts[row] - done, <int64_t>GROUP)
        for i in range(taps):
            if resize.columns_first:
                rows[i] = buffers.ring + (start + done + i) % resize.rows.width * buffers.ring_step
            else:
                rows[i] = _load_row(resize, start + done + i, code, buffers.staged[i], buffers.packed)
        if real_t is float and code == UINT8:
            _blend(target, <const uint8_t**>rows, weights + done, taps, done > 0, count)
        else:
            _blend(target, <const real_t**>rows, weights + done, taps, done > 0, count)
        done += taps


cdef inline void _resample_singly(
    real_t* target, const sample_t* source, const Resize* resize, int64_t done
) noexcept nogil:
    """The general form, for the positions after those that are done."""
    cdef const Taps* taps = &resize.columns
    cdef int64_t channels = resize.channels, i, channel, tap
    cdef const real_t* weights
    cdef const sample_t* first
    cdef real_t total
    for i in range(done, taps.size):
        weights = <const real_t*>taps.weights + i * taps.width
        for channel in range(channels):
            first = source + taps.starts[i] * channels + channel
            total = <real_t>first[0] * weights[0]
            for tap in range(1, taps.counts[i]):
                total += <real_t>first[tap * channels] * weights[tap]
            target[i * channels + channel] = total


cdef void _resample_columns(real_t* target, const real_t* source, const Resize* resize) noexcept nogil:
    cdef const Taps* taps = &resize.columns
    cdef int64_t channels = resize.channels, done = 0
    if taps.width == 1 and taps.size == taps.source_size:
        memcpy(target, source, taps.size * channels * sizeof(real_t))
        return
    if real_t is float:
        if channels == 1:
            done = ct_resample_plane(target, source, taps)
        else:
            done = ct_resample_pixels(target, source, taps, channels, resize.source.code == UINT8)
    _resample_singly[real_t, real_t](target, source, resize, done)


cdef inline int _grey_level(float value) noexcept nogil:
    return min(max(<int>(value + <float>0.5), 0), 255)


cdef void _store_row(const Resize* resize, char* target, real_t* row, char* converted) noexcept nogil:
    cdef const Picture* picture = &resize.target
    cdef int64_t channels = resize.channels, count = resize.columns.size * channels, i
    cdef bint packed = _has_packed_rows(picture, channels)
    cdef int size = itemsize(picture.code)
    if packed:
        converted = target
    if picture.code == resize.real_code:
        converted = <char*>row
    elif real_t is float and picture.code == UINT8:
        for i in range(ct_round_to_bytes(<uint8_t*>converted, row, count), count):
            (<uint8_t*>converted)[i] = _grey_level(row[i])
    else:
        convert(converted, picture.code, <char*>row, resize.real_code, count)
    if not packed:
        _move_row(
            target, picture.pixel_step, picture.channel_step,
            converted, channels * size, size, resize.columns.size, channels, size,
        )


cdef inline void _shade_channel(
    float* target, int64_t target_step, const float* row, int64_t step, int64_t count, float gain, float bias
) noexcept nogil:
    cdef int64_t i
    for i in range(count):
        target[i * target_step] = row[i * step] * gain + bias


cdef inline void _shade_triples(
    float* target, const float* row, int64_t count, const Shading* shading
) noexcept nogil:
    cdef float gains[3]
    cdef float biases[3]
    cdef int64_t i, channel
    memcpy(gains, shading.gains, sizeof(gains))
    memcpy(biases, shading.biases, sizeof(biases))
    for i in range(count):
        for channel in range(3):
            target[3 * i + channel] = row[3 * i + channel] * gains[channel] + biases[channel]


cdef void _mix_luma(float* red, int64_t channel_step, int64_t step, int64_t count) noexcept nogil:
    """In place of the red, by the weights of ITU-R BT.601."""
    cdef int64_t i
    for i in range(count):
        red[i * step] = (
            <float>0.299 * red[i * step]
            + <float>0.587 * red[i * step + channel_step]
            + <float>0.114 * red[i * step + 2 * channel_step]
        )


cdef void _shade_row(const Resize* resize, char* target, float* row) noexcept nogil:
    """Constant steps get loops of their own, which the compiler turns into shuffles."""
    cdef const Shading* shading = &resize.shading
    cdef int64_t step = resize.channels, count = resize.columns.size, channel, i
    cdef int64_t target_step = resize.target.pixel_step // <int>sizeof(float)
    cdef float* line
    cdef const float* levels
    cdef float gain, bias
    if resize.rounds_between:  # cubic weights overshoot
        for i in range(count * step):
            row[i] = min(max(row[i], <float>0), <float>255)
    if step == shading.channels == 3 and shading.step == 1 and _has_packed_rows(&resize.target, 3):
        _shade_triples(<float*>target, row, count, shading)
        return
    if shading.to_luma:
        _mix_luma(row + shading.first, shading.step, step, count)
    for channel in range(shading.channels):
        line = <float*>(target + channel * resize.target.channel_step)
        levels = row + shading.first + channel * shading.step
        gain, bias = shading.gains[channel], shading.biases[channel]
        if target_step == 1 and step == 1:
            _shade_channel(line, 1, levels, 1, count, gain, bias)
        elif target_step == 1 and step == 3:
            _shade_channel(line, 1, levels, 3, count, gain, bias)
        elif target_step == 1 and step == 4:
            _shade_channel(line, 1, levels, 4, count, gain, bias)
        else:
            _shade_channel(line, target_step, levels, step, count, gain, bias)


cdef inline bint _has_room_after(const Resize* resize, int64_t row) noexcept nogil:
    """Whether later rows of a source of bytes hold all that `ct_resample_levels` reads past this one."""
    cdef int64_t pixels = resize.columns.source_size
    return (
        resize.source.row_step == pixels * resize.channels
        and (resize.rows.source_size - 1 - row) * pixels >= resize.columns.largest_count + 5
    )


cdef void _fill_ring(
    real_t* target, const Resize* resize, int64_t row, const Buffers* buffers
) noexcept nogil:
    cdef bint in_integers = ct_can_resample_levels(&resize.columns, resize.channels)
    cdef int code = UINT8 if in_integers else resize.real_code
    cdef const char* source = _load_row(resize, row, code, buffers.wide, buffers.packed)
    cdef int64_t done = 0, i
    if real_t is float and in_integers:
        if source != buffers.wide and not _has_room_after(resize, row):
            memcpy(buffers.wide, source, resize.columns.source_size * resize.channels)
            source = buffers.wide  # sized for floats, so it has
        done = ct_resample_levels(target, <const uint8_t*>source, &resize.columns, resize.channels)
        _resample_singly(target, <const uint8_t*>source, resize, done)
    else:
        _resample_columns(target, <const real_t*>source, resize)
    if resize.rounds_between:
        for i in range(done * resize.channels, resize.columns.size * resize.channels):
            target[i] = _grey_level(target[i])


cdef void _resize_rows(
    const Resize* resize, int64_t begin, int64_t end, const Buffers* buffers, real_t* result
) noexcept nogil:
    cdef bint direct = _has_packed_rows(&resize.target, resize.channels)
    direct &= resize.target.code == resize.real_code and not resize.shading.channels
    cdef int64_t row, source_row, start, stop, ring_end = 0
    cdef char* target
    for row in range(begin, end):
        target = resize.target.data + row * resize.target.row_step
        if direct:
            result = <real_t*>target
        if resize.columns_first:
            start = resize.rows.starts[row]
            stop = start + resize.rows.counts[row]
            for source_row in range(max(start, ring_end), stop):
                _fill_ring(
                    <real_t*>(buffers.ring + source_row % resize.rows.width * buffers.ring_step),
                    resize, source_row, buffers,
                )
            ring_end = max(ring_end, stop)
            _resample_rows(result, resize, row, buffers)
        else:
            _resample_rows(<real_t*>buffers.wide, resize, row, buffers)
            _resample_columns(result, <const real_t*>buffers.wide, resize)
        if real_t is float and resize.shading.channels:
            _shade_row(resize, target, result)
        else:
            _store_row(resize, target, result, buffers.converted)


cdef void resize_rows(const Resize* resize, int64_t begin, int64_t end, char* scratch) noexcept nogil:
    """Write the target's rows from `begin` to `end`. The starts of the taps never decrease."""
    cdef Buffers buffers
    _divide_scratch(resize, scratch, &buffers)
    if resize.real_code == FLOAT32:
        _resize_rows(resize, begin, end, &buffers, <float*>buffers.narrow)
    elif resize.real_code == FLOAT64:
        _resize_rows(resize, begin, end, &buffers, <double*>buffers.narrow)


cdef inline void _pick_words(
    word_t* target, const char* source, const int64_t* offsets, int64_t count
) noexcept nogil:
    cdef int64_t i
    for i in range(count):
        memcpy(target + i, source + offsets[i], sizeof(word_t))


cdef void pick_items(
    char* target, const char* source, const int64_t* offsets, int64_t count, int64_t item_bytes
) noexcept nogil:
    """Gather items from byte offsets."""
    cdef int64_t i
    if item_bytes == 1:
        _pick_words(<uint8_t*>target, source, offsets, count)
    elif item_bytes == 2:
        _pick_words(<uint16_t*>target, source, offsets, count)
    elif item_bytes == 4:
        _pick_words(<uint32_t*>target, source, offsets, count)
    elif item_bytes == 8:
        _pick_words(<uint64_t*>target, source, offsets, count)
    else:
        for i in range(count):
            copy_bytes(target + i * item_bytes, source + offsets[i], item_bytes)
