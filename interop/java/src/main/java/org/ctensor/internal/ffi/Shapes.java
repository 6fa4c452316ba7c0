package org.ctensor.internal.ffi;

import org.ctensor.ShapeException;

import java.util.Arrays;

/** The few checks of sizes that come before the core sees them. */
public final class Shapes {
    private Shapes() {}

    /** Counts a negative index from the end. */
    public static long position(long index, long size, String what) {
        if (index < -size || index >= size) {
            throw new IndexOutOfBoundsException(
                    "%s %d is out of range for size %d".formatted(what, index, size));
        }
        return index < 0 ? index + size : index;
    }

    /** Refuses a shape that does not hold exactly {@code count} elements. */
    public static void requireElements(long[] shape, long count) {
        if (shape.length > Table.MAX_DIMS) {
            throw new ShapeException(
                    "a tensor has at most 32 axes, but the shape has " + shape.length);
        }
        // In doubles, which are exact for every count that a buffer or an array can have.
        double product = 1;
        for (long size : shape) {
            product *= size < 0 ? Double.NaN : size;
        }
        if (product != count) {
            throw new ShapeException(
                    "shape %s does not fit %d elements".formatted(Arrays.toString(shape), count));
        }
    }
}
