package org.ctensor.internal.ffi;

import org.ctensor.DType;

/** Casts between Java and tensors, which refuse a value outside the range of an integer type. */
public final class Casts {
    private Casts() {}

    /** Whoever catches this knows the place that the position stands for. */
    public static final class OutOfRange extends RuntimeException {
        private static final long serialVersionUID = 1;

        public final long position;

        private OutOfRange(long position, String value) {
            super(value, null, false, false);
            this.position = position;
        }

        /** The error for the user. */
        public IllegalArgumentException at(String place, Object type) {
            return Errors.overflow(place + " is " + getMessage() + ", which does not fit " + type);
        }
    }

    /** Casts adjacent elements. A misfit's position counts from {@code first}. */
    public static void cast(
            long target, DType dtype, long source, DType sourceDtype, long count, long first) {
        long misfit =
                Table.convertChecked(target, dtype.ordinal(), source, sourceDtype.ordinal(), count);
        if (misfit >= 0) {
            long address = source + misfit * sourceDtype.itemSize();
            throw new OutOfRange(first + misfit, text(address, sourceDtype));
        }
    }

    /** Gives the bits of one element after a cast. */
    public static long read(long source, DType sourceDtype, DType dtype) {
        long[] bits = new long[1];
        if (!Table.readElement(source, sourceDtype.ordinal(), dtype.ordinal(), bits)) {
            throw new OutOfRange(0, text(source, sourceDtype));
        }
        return bits[0];
    }

    private static String text(long address, DType dtype) {
        if (dtype.isFloatingPoint()) {
            return String.valueOf(Double.longBitsToDouble(read(address, dtype, DType.FLOAT64)));
        }
        return dtype == DType.UINT64
                ? Long.toUnsignedString(read(address, dtype, dtype))
                : String.valueOf(read(address, dtype, DType.INT64));
    }
}
