package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Table;

import java.util.Arrays;

/** The core's room for a batch: a {@code ct_draft}, in the words that {@code table.c} fills. */
final class Draft {
    private static final int HANDLE = 0;
    private static final int ROWS = 1;
    private static final int ADDRESS = 2;
    private static final int DTYPE = 3;
    private static final int RANK = 4;
    private static final int PADS_LEFT = 5;
    private static final int CUTS_LEFT = 6;

    /** Each axis has two words: its size, and the address for its lengths. */
    private static final int AXES = 7;

    final long[] words;

    Draft(int mostAxes) {
        words = new long[AXES + 2 * mostAxes];
    }

    /** Gives the handle of the result, once the rows are written. */
    long finish() {
        return words[HANDLE] == 0 ? words[ROWS] : Table.finishBatch(words[HANDLE]);
    }

    long[] handles() {
        return Arrays.copyOf(words, ADDRESS);
    }

    long address() {
        return words[ADDRESS];
    }

    DType dtype() {
        return DTypes.ofCode((int) words[DTYPE]);
    }

    long size(int axis) {
        return words[AXES + 2 * axis];
    }

    long[] shape() {
        long[] shape = new long[(int) words[RANK]];
        for (int axis = 0; axis < shape.length; axis++) {
            shape[axis] = size(axis);
        }
        return shape;
    }

    boolean padsLeft(int axis) {
        return (words[PADS_LEFT] >>> axis & 1) != 0;
    }

    boolean cutsLeft(int axis) {
        return (words[CUTS_LEFT] >>> axis & 1) != 0;
    }

    /** The address for the lengths of an axis, or 0 if they are not recorded. */
    long lengths(int axis) {
        return words[AXES + 2 * axis + 1];
    }
}
