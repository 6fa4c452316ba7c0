package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Table;

import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;

/**
 * The form of nested data.
 *
 * @param extents the greatest length on each axis
 * @param unevenAxes has bit k set if the lengths on axis k differ
 * @param dtypes has a bit set for the code of each element type that occurs
 * @param longestRow the index of the first row that has the greatest length on axis 1
 * @param totalLength the sum of the lengths on axis 1
 */
record Outline(long[] extents, int unevenAxes, int dtypes, long longestRow, long totalLength) {
    /**
     * Reads only the first item on each axis, which is enough for data that turns out even and of
     * one type. Gives null where that path leads to no number.
     */
    static Outline guess(Object data) {
        long[] extents = new long[4];
        int rank = 0;
        Object node = data;
        Primitive type;
        while (true) {
            type = Rows.flatTypeOf(node);
            long length;
            if (type != null) {
                length = Rows.flatLengthOf(node);
            } else if (node instanceof Object[] items) {
                length = items.length;
                node = length > 0 ? items[0] : null;
            } else if (Rows.isOrdered(node)) {
                length = ((Collection<?>) node).size();
                Iterator<?> items = ((Collection<?>) node).iterator();
                node = items.hasNext() ? items.next() : null;
            } else {
                type = Rows.boxTypeOf(node);
                break;
            }
            if (length == 0 || rank == Table.MAX_DIMS) {
                return null;
            }
            if (rank == extents.length) {
                extents = Arrays.copyOf(extents, Table.MAX_DIMS);
            }
            extents[rank++] = length;
            if (type != null) {
                break;
            }
        }
        return type == null
                ? null
                : new Outline(Arrays.copyOf(extents, rank), 0, bitOf(type.dtype), 0, 0);
    }

    /** It is no method of {@link Misfit}, since the JIT inlines none of an exception's. */
    static void expect(boolean fits) {
        if (!fits) {
            throw new Misfit();
        }
    }

    static int bitOf(DType dtype) {
        return 1 << dtype.ordinal();
    }

    /** The dtype that was asked for, else the one that holds all elements. */
    DType dtype(DType asked) {
        if (asked != null) {
            return asked;
        }
        if (dtypes == 0) {
            return DType.FLOAT32;
        }
        int code = Integer.numberOfTrailingZeros(dtypes);
        for (int rest = dtypes & (dtypes - 1); rest != 0; rest &= rest - 1) {
            code = Table.promote(code, Integer.numberOfTrailingZeros(rest));
        }
        return DTypes.ofCode(code);
    }
}
