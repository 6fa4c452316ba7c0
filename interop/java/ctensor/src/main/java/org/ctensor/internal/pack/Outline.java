package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Table;

import java.util.Arrays;
import java.util.Collection;

/** What was measured of nested data: a {@code ct_outline}, and what the second pass checks. */
final class Outline {
    /** The greatest length on each axis. */
    long[] extents;

    /** Has bit k set if the lengths on axis k differ. */
    int unevenAxes;

    /** Has a bit set for the code of each element type that occurs. */
    int dtypes;

    /** The first row that has the greatest length on axis 1. */
    long longestRow;

    /** The sum of the lengths on each axis, at most {@link Long#MAX_VALUE}. */
    long[] totals;

    // The span of addresses that holds every row in native memory.
    long rowsFrom;
    long rowsTo;

    boolean hasBoxes;
    boolean hasNullElements;

    /** Whether some row of boxes was judged by its first, so that the writer may find otherwise. */
    boolean isHasty;

    /**
     * Reads only the first item on each axis, which is enough for data that turns out even and of
     * one type. Gives null where that path leads to no number.
     */
    static Outline guess(Object data, Sources sources) {
        long[] extents = new long[4];
        int rank = 0;
        Object node = data;
        Primitive type;
        while (true) {
            type = Nodes.flatTypeOf(node);
            long length;
            if (type != null) {
                length = Nodes.flatLengthOf(node);
            } else if (node instanceof Object[] items) {
                length = items.length;
                node = length > 0 ? items[0] : null;
            } else if (!Nodes.isPlain(node)) {
                type = Nodes.boxesIn(node);
                if (type == null) {
                    node = sources.plain(node);
                    continue;
                }
                length = ((Collection<?>) node).size();
            } else {
                type = Nodes.boxTypeOf(node);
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
        if (type == null) {
            return null;
        }
        Outline outline = new Outline();
        outline.extents = Arrays.copyOf(extents, rank);
        outline.dtypes = bitOf(type.dtype);
        return outline;
    }

    /** As {@link #words}, for flat rows outside native memory. */
    static long[] ofRows(DType dtype, boolean isUneven, long rows, long longest, long total) {
        return new long[] {
            2, dtype.ordinal(), isUneven ? 1 << 1 : 0, 0, total, 0, 0, rows, longest
        };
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

    /** The dtype that holds all elements, or null if nothing tells. */
    DType dtype() {
        if (dtypes == 0) {
            return null;
        }
        int code = Integer.numberOfTrailingZeros(dtypes);
        for (int rest = dtypes & (dtypes - 1); rest != 0; rest &= rest - 1) {
            code = Table.promote(code, Integer.numberOfTrailingZeros(rest));
        }
        return DTypes.ofCode(code);
    }

    /** The fields in the order of the struct. Mixed elements need no common dtype for a cast. */
    long[] words(boolean isCast) {
        return words(isCast, 1);
    }

    /** As above, with all the rows on one axis as the data. */
    long[] words(boolean isCast, int axis) {
        int rank = extents.length - (axis - 1);
        boolean isMixed = Integer.bitCount(dtypes) > 1;
        int dtype = DTypes.codeOf(isCast && isMixed ? DType.FLOAT64 : dtype());
        long[] fields = {
            rank, dtype, unevenAxes >>> (axis - 1) & ~1, longestRow, totals[axis], rowsFrom, rowsTo
        };
        long[] words = Arrays.copyOf(fields, fields.length + rank);
        System.arraycopy(extents, axis - 1, words, fields.length, rank);
        if (axis > 1) {
            words[fields.length] = totals[axis - 1];
        }
        return words;
    }
}
