"""Turns random bits into numbers, a block at a time, with the same results on every instruction set."""

from libc.math cimport M_LN2, M_PI_4, sqrtf
from libc.stdint cimport int32_t

from ctensor._kernels.copying.cast cimport convert
from ctensor._runtime.elements cimport FLOAT32, FLOAT64, INT64, itemsize, prefetch, traits_of


cdef extern from *:
    ctypedef unsigned long long uint128_t "unsigned __int128"

cdef enum:
    BLOCK = 256
    SMALL_SPAN = 1 << 28  # for which 32 bits seldom need a second draw
    ROOT_OF_HALF = 0x3F3504F3  # as the bits of a float32

cdef union Float:
    float value
    int32_t bits


cdef inline void _draw_words(Bits* bits, uint32_t* words, int64_t count) noexcept nogil:
    """Fills up to an even count."""
    cdef int64_t i
    cdef uint64_t pair
    for i in range(0, count, 2):
        pair = bits.next_uint64(bits.state)
        words[i], words[i + 1] = <uint32_t>pair, pair >> 32


cdef inline void _store(
    const Draw* draw, int64_t start, const void* block, int code, int64_t count
) noexcept nogil:
    convert(draw.target + start * itemsize(draw.code), draw.code, <const char*>block, code, count)


cdef void draw_uniform(int64_t begin, int64_t end, void* context) noexcept nogil:
    """Takes only as many bits as the dtype holds, since rounding could reach 1."""
    cdef const Draw* draw = <const Draw*>context
    cdef uint32_t words[BLOCK]
    cdef float block[BLOCK]
    cdef int digits = min(traits_of(draw.code).digits, 24)
    cdef float unit = 1.0 / (1 << digits)
    cdef int64_t i, count
    if draw.code == FLOAT64:
        for i in range(end):
            (<double*>draw.target)[i] = draw.bits.next_double(draw.bits.state)
        return
    while begin < end:
        count = min(end - begin, <int64_t>BLOCK)
        _draw_words(draw.bits, words, count)
        for i in range(count):
            block[i] = <int32_t>(words[i] >> (32 - digits)) * unit
        _store(draw, begin, block, FLOAT32, count)
        begin += count


cdef inline float _radius(uint32_t word) noexcept nogil:
    """The root of -2 log u, for a uniform u in (0, 1]. The logarithm is the series of 2 atanh."""
    cdef Float u
    u.value = <float><int32_t>(word >> 1) + <float>0.5
    cdef int32_t exponent = (u.bits - ROOT_OF_HALF) >> 23
    u.bits -= exponent << 23
    cdef float one = 1, s = (u.value - one) / (u.value + one), z = s * s
    cdef float series = one + z * (one / 3 + z * (one / 5 + z * (one / 7 + z * (one / 9))))
    return sqrtf(<float>(31 - exponent) * <float>(2 * M_LN2) - <float>4 * s * series)


cdef inline void _box_muller(float* pairs, const uint32_t* words, int64_t count) noexcept nogil:
    """The angle lies in the first eighth of the circle; three more bits mirror it into any of the eight."""
    cdef int64_t i
    cdef uint32_t word
    cdef float radius, angle, z, sine, cosine, one = 1
    for i in range(count):
        radius, word = _radius(words[2 * i]), words[2 * i + 1]
        angle = (<float><int32_t>(word >> 8) + <float>0.5) * <float>(M_PI_4 / (1 << 24))
        z = angle * angle
        sine = angle * (one - z * (one / 6 - z * (one / 120 - z * (one / 5040 - z * (one / 362880)))))
        cosine = sqrtf(one - sine * sine)
        pairs[2 * i] = (-radius if word & 2 else radius) * (sine if word & 1 else cosine)
        pairs[2 * i + 1] = (-radius if word & 4 else radius) * (cosine if word & 1 else sine)


cdef void draw_normal(int64_t begin, int64_t end, void* context) noexcept nogil:
    """With the precision of float32."""
    cdef const Draw* draw = <const Draw*>context
    cdef uint32_t words[BLOCK]
    cdef float block[BLOCK]
    cdef int64_t count
    while begin < end:
        count = min(end - begin, <int64_t>BLOCK)
        _draw_words(draw.bits, words, count)
        _box_muller(block, words, (count + 1) // 2)
        _store(draw, begin, block, FLOAT32, count)
        begin += count


cdef inline uint64_t _below(Bits* bits, uint64_t span) noexcept nogil:
    """Lemire's method: the top of a wide product, drawn again in the rare cases that would bias it."""
    cdef uint128_t product = <uint128_t>bits.next_uint64(bits.state) * span
    while <uint64_t>product < span and <uint64_t>product < -span % span:
        product = <uint128_t>bits.next_uint64(bits.state) * span
    return <uint64_t>(product >> 64)


cdef void draw_integers(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Draw* draw = <const Draw*>context
    cdef int64_t block[BLOCK]
    cdef uint32_t words[BLOCK]
    cdef uint64_t product, number, biased = (<uint64_t>1 << 32) % draw.span
    cdef int64_t i, count
    while begin < end:
        count = min(end - begin, <int64_t>BLOCK)
        if draw.span < SMALL_SPAN:
            _draw_words(draw.bits, words, count)
            for i in range(count):
                product = words[i] * draw.span
                number = product >> 32 if <uint32_t>product >= biased else _below(draw.bits, draw.span)
                block[i] = draw.low + number
        else:
            for i in range(count):
                block[i] = draw.low + _below(draw.bits, draw.span)
        _store(draw, begin, block, INT64, count)
        begin += count


cdef void draw_permutation(int64_t begin, int64_t end, void* context) noexcept nogil:
    """An int64 shuffle that grows from the front. Places are drawn ahead, to be prefetched."""
    cdef const Draw* draw = <const Draw*>context
    cdef int64_t* target = <int64_t*>draw.target
    cdef int64_t places[BLOCK]
    cdef int64_t i, count
    while begin < end:
        count = min(end - begin, <int64_t>BLOCK)
        for i in range(count):
            places[i] = _below(draw.bits, begin + i + 1)
            prefetch(target + places[i])
        for i in range(count):
            target[begin + i] = target[places[i]]
            target[places[i]] = begin + i
        begin += count
