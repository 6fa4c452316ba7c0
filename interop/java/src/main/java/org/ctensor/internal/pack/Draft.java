package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Table;

import java.util.Arrays;

/** The core's room for a batch: a {@code ct_draft}, in the words that {@code table.c} fills. */
final class Draft {
    private static final int HANDLE = 0;
    private static final int ADDRESS = 1;
    private static final int DTYPE = 2;
    private static final int RANK = 3;
    private static final int PADS_LEFT = 4;
    private static final int CUTS_LEFT = 5;
    private static final int LENGTHS = 6;
    private static final int SHAPE = LENGTHS + Table.MAX_DIMS;

    final long[] words = new long[SHAPE + Table.MAX_DIMS];

    long handle() {
        return words[HANDLE];
    }

    long address() {
        return words[ADDRESS];
    }

    DType dtype() {
        return DTypes.ofCode((int) words[DTYPE]);
    }

    long[] shape() {
        return Arrays.copyOfRange(words, SHAPE, SHAPE + (int) words[RANK]);
    }

    boolean padsLeft(int axis) {
        return (words[PADS_LEFT] >>> axis & 1) != 0;
    }

    boolean cutsLeft(int axis) {
        return (words[CUTS_LEFT] >>> axis & 1) != 0;
    }

    /** The address for the lengths of an axis, or 0 if they are not recorded. */
    long lengths(int axis) {
        return words[LENGTHS + axis];
    }
}
