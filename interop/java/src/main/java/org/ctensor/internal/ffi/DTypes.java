package org.ctensor.internal.ffi;

import org.ctensor.DType;

/** A dtype's code in {@code ctensor.h} is its ordinal. */
public final class DTypes {
    private static final DType[] BY_CODE = DType.values();

    private DTypes() {}

    public static DType ofCode(int code) {
        return BY_CODE[code];
    }

    /** Whether a cast between the two types leaves the bits as they are. */
    public static boolean haveSameBits(DType first, DType second) {
        return first == second
                || (first.itemSize() == second.itemSize() && isInteger(first) && isInteger(second));
    }

    private static boolean isInteger(DType dtype) {
        return dtype != DType.BOOL && !dtype.isFloatingPoint();
    }
}
