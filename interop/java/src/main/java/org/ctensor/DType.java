package org.ctensor;

import java.util.Locale;

/** The type of a tensor's elements. */
public enum DType {
    // In the order of ct_dtype.
    /** True or false, in one byte. */
    BOOL(1),
    /** An unsigned byte. It travels in a Java {@code byte} of the same bits. */
    UINT8(1),
    /** Java's {@code byte}. */
    INT8(1),
    /** Java's {@code short}. */
    INT16(2),
    /** Java's {@code int}. */
    INT32(4),
    /** Java's {@code long}. */
    INT64(8),
    /** IEEE half precision. */
    FLOAT16(2),
    /** The range of {@code float} with 8 bits of precision. */
    BFLOAT16(2),
    /** Java's {@code float}. */
    FLOAT32(4),
    /** Java's {@code double}. */
    FLOAT64(8),
    /** Java's {@code char}. It can be stored, cast, indexed and compared. */
    UINT16(2),
    /** It can be stored, cast, indexed and compared. */
    UINT32(4),
    /** It can be stored, cast, indexed and compared. */
    UINT64(8);

    private final int itemSize;

    DType(int itemSize) {
        this.itemSize = itemSize;
    }

    /** The bytes of one element. */
    public int itemSize() {
        return itemSize;
    }

    /** Whether this is one of the four floating-point types. */
    public boolean isFloatingPoint() {
        return this == FLOAT16 || this == BFLOAT16 || this == FLOAT32 || this == FLOAT64;
    }

    /** The name that PyTorch uses, such as {@code float32}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
