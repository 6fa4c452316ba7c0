package org.ctensor.internal.ffi;

import org.ctensor.DType;

import java.util.Arrays;

/** A tensor's description at one moment. Reading it does not wait for the GIL. */
public final class Info implements AutoCloseable {
    private static final int FIELDS = 4;

    private final long[] words;
    private final long pinned;

    private Info(long[] words, long pinned) {
        this.words = words;
        this.pinned = pinned;
    }

    public static Info of(long tensor) {
        return new Info(Table.describe(tensor, false), 0);
    }

    /** Keeps the memory valid until {@link #close}, even if another thread closes the tensor. */
    public static Info pin(long tensor) {
        return new Info(Table.describe(tensor, true), tensor);
    }

    public long address() {
        return words[0];
    }

    public DType dtype() {
        return DTypes.ofCode((int) words[1]);
    }

    public boolean isReadOnly() {
        return words[2] != 0;
    }

    public boolean isContiguous() {
        return words[3] != 0;
    }

    public int rank() {
        return (words.length - FIELDS) / 2;
    }

    public long[] shape() {
        return Arrays.copyOfRange(words, FIELDS, FIELDS + rank());
    }

    public long[] strides() {
        return Arrays.copyOfRange(words, FIELDS + rank(), words.length);
    }

    public long size(int axis) {
        return words[FIELDS + axis];
    }

    public long stride(int axis) {
        return words[FIELDS + rank() + axis];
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
