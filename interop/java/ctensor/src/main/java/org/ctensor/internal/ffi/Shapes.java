package org.ctensor.internal.ffi;

import org.ctensor.DType;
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

    /** In a double, which cannot overflow and is exact for all that memory can hold. */
    public static double numel(long[] shape) {
        double product = 1;
        for (long size : shape) {
            product *= size;
        }
        return product;
    }

    /** The index on each axis of a row-major position. */
    public static long[] indexOf(long position, long[] shape) {
        long[] index = new long[shape.length];
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            index[axis] = position % shape[axis];
            position /= shape[axis];
        }
        return index;
    }

    public static long elementsIn(long bytes, DType dtype) {
        if (bytes % dtype.itemSize() != 0) {
            throw new ShapeException(
                    bytes + " bytes are no whole number of " + dtype + " elements");
        }
        return bytes / dtype.itemSize();
    }

    /** Works out a size of -1, and refuses a shape that does not hold exactly that many. */
    public static long[] holding(long count, long[] asked) {
        if (asked.length > Table.MAX_DIMS) {
            throw new ShapeException(
                    "a tensor has at most 32 axes, but the shape has " + asked.length);
        }
        long[] shape = asked.clone();
        int negatives = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            if (shape[axis] == -1 && negatives == 0 && numel(shape) < 0) {
                shape[axis] = (long) (count / -numel(shape));
            }
            negatives += shape[axis] < 0 ? 1 : 0;
        }
        if (negatives > 0 || numel(shape) != count) {
            throw new ShapeException(
                    "shape %s does not fit %d elements".formatted(Arrays.toString(asked), count));
        }
        return shape;
    }
}
