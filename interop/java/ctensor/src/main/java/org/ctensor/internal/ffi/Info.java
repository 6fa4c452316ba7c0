package org.ctensor.internal.ffi;

import org.ctensor.DType;

import java.util.Arrays;

/** A tensor's description at one moment. Reading it does not wait for the GIL. */
public final class Info implements AutoCloseable {
    // The address; the dtype, rank and flags; the count and bounds of rows; each size and stride.
    private static final int FIELDS = 4;
    private static final int USUAL_RANK = 4;

    private final long[] words;
    private final long pinned;

    private Info(long[] words, long pinned) {
        this.words = words;
        this.pinned = pinned;
    }

    public static Info of(long tensor) {
        return describe(tensor, false, USUAL_RANK);
    }

    /** Keeps the memory valid until {@link #close}, even if another thread closes the tensor. */
    public static Info pin(long tensor) {
        return describe(tensor, true, USUAL_RANK);
    }

    private static Info describe(long tensor, boolean pin, int mostAxes) {
        Info info = new Info(new long[FIELDS + 2 * mostAxes], pin ? tensor : 0);
        Table.describe(tensor, pin, info.words, info.words.length);
        if (info.rank() <= mostAxes) {
            return info;
        }
        info.close();
        return describe(tensor, pin, Table.MAX_DIMS);
    }

    /**
     * Pins the values of rows that have one uneven axis, and gives null for any others. Only the
     * first two axes are described.
     */
    public static Info pinRows(long rows) {
        long[] words = new long[FIELDS + 2 * 2];
        return Table.tryPinRows(rows, words, words.length) ? new Info(words, rows) : null;
    }

    public long address() {
        return words[0];
    }

    public DType dtype() {
        return DTypes.ofCode((byte) words[1]);
    }

    public int rank() {
        return (byte) (words[1] >> 8);
    }

    public boolean isReadOnly() {
        return (words[1] & 1 << 16) != 0;
    }

    public boolean isContiguous() {
        return (words[1] & 1 << 17) != 0;
    }

    /** Of pinned rows: whether their bounds are lengths, and not offsets. */
    public boolean isPadded() {
        return words[1] >> 18 != 0;
    }

    public boolean padsLeft() {
        return words[1] >> 18 == 2;
    }

    public long rowCount() {
        return words[2];
    }

    public long boundsAddress() {
        return words[3];
    }

    public long[] shape() {
        return everyOther(FIELDS);
    }

    public long[] strides() {
        return everyOther(FIELDS + 1);
    }

    private long[] everyOther(int first) {
        long[] numbers = new long[rank()];
        for (int axis = 0; axis < numbers.length; axis++) {
            numbers[axis] = words[first + 2 * axis];
        }
        return numbers;
    }

    public long size(int axis) {
        return words[FIELDS + 2 * axis];
    }

    public long stride(int axis) {
        return words[FIELDS + 2 * axis + 1];
    }

    public long numel() {
        long count = 1;
        for (int axis = 0; axis < rank(); axis++) {
            count *= size(axis);
        }
        return count;
    }

    /** Takes one index per axis, or none for a tensor of one element. */
    public long addressOf(long[] index) {
        if (index.length != rank() && (index.length != 0 || numel() != 1)) {
            throw new IndexOutOfBoundsException(
                    "an element of shape %s needs %d indices, but got %d"
                            .formatted(Arrays.toString(shape()), rank(), index.length));
        }
        long offset = 0;
        for (int axis = 0; axis < index.length; axis++) {
            offset += Shapes.position(index[axis], size(axis), "index") * stride(axis);
        }
        return address() + offset * dtype().itemSize();
    }

    @Override
    public void close() {
        if (pinned != 0) {
            Table.unpin(pinned);
        }
    }
}
