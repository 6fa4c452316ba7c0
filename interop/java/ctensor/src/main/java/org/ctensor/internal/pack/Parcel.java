package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.Table;

import java.nio.LongBuffer;

/** The struct of {@code ctensor/interop/_java.pyx}, in which even data goes back to Python. */
public final class Parcel {
    // The fields, counted in words.
    private static final int CAPACITY = 0;
    private static final int DTYPE = 1;
    private static final int HANDLE = 2;
    private static final int RANK = 3;
    private static final int SIZES = 4;
    private static final int ELEMENTS = SIZES + Table.MAX_DIMS;

    private final long address;
    private final LongBuffer words;
    private final int first;

    public Parcel(long address) {
        this.address = address;
        Window window = Window.at(address);
        words = (LongBuffer) window.view(Primitives.LONG);
        first = window.indexOf(address, Primitives.LONG);
    }

    public int dtypeCode() {
        return (int) words.get(first + DTYPE);
    }

    public void putHandle(long handle) {
        words.put(first + HANDLE, handle);
    }

    /** Gives the address for the elements of such a tensor, or 0 if they do not fit. */
    public long reserve(DType dtype, long[] shape) {
        double bytes = dtype.itemSize();
        for (int axis = 0; axis < shape.length; axis++) {
            bytes *= Math.max(shape[axis], 1);
            words.put(first + SIZES + axis, shape[axis]);
        }
        words.put(first + DTYPE, dtype.ordinal()).put(first + RANK, shape.length);
        return bytes > words.get(first + CAPACITY) ? 0 : address + ELEMENTS * Long.BYTES;
    }
}
