package org.ctensor.internal.ffi;

import org.ctensor.DType;

/** A dtype's code in {@code ctensor.h} is its ordinal. */
public final class DTypes {
    private static final int NO_DTYPE = -2;
    private static final DType[] BY_CODE = DType.values();

    private DTypes() {}

    /** Null stands for no dtype, here and in {@link #codeOf}. */
    public static DType ofCode(int code) {
        return code < 0 ? null : BY_CODE[code];
    }

    public static int codeOf(DType dtype) {
        return dtype == null ? NO_DTYPE : dtype.ordinal();
    }

    /** Whether a Java type holds the bits of a dtype as they are. A byte also stands for uint8. */
    public static boolean hasBitsOf(DType ofJava, DType dtype) {
        return ofJava == dtype || (ofJava == DType.INT8 && dtype == DType.UINT8);
    }
}
