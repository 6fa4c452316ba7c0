package org.ctensor.internal.ffi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * The entries of {@code ctensor.h}. {@link Interpreter#require} comes before the first of them.
 *
 * <p>{@code words}, {@code size} and {@code count} are those of a {@code Values}.
 */
public final class Table {
    public static final int MAX_DIMS = 32;

    /** What {@link #tryRead} gives where it declines: bits that few elements have. */
    public static final long DECLINED = 0x8000_0000_5EE0_0001L;

    private Table() {}

    /** The UTF-8 message of this thread's last failure in the core. */
    static native byte[] lastError(boolean inPython);

    public static native long lookup(String name, String keywords);

    /** Gives the handle that the function returns, or 0 for any other result. */
    public static native long callForHandle(long function, long[] words, int size, int count);

    public static native long[] callForValue(long function, long[] words, int size, int count);

    /** The first value is the tensor, and the others are the items of its index. */
    public static native long index(long[] words, int size, int count);

    /** As {@link #index}, with the value to assign at the end. */
    public static native void assign(long[] words, int size, int count);

    public static native long empty(int dtype, long[] shape, long[] dataOut);

    /** The words of a padding are those of its ten fields, or here null. */
    public static native void openBatch(long[] outline, long[] words, int size, long[] draft);

    /** As {@link #openBatch}, for uneven rows of numbers. All the words are in use. */
    public static native void openRows(
            int dtype, int rows, int longest, int longestRow, long[] words, long[] draft);

    public static native long finishBatch(long draft);

    public static native long pad(long data, long[] words, int size);

    public static native long values(long batch);

    public static native long mask(long batch, int ndim, int dtype);

    public static native void openRagged(long[] outline, int dtype, long[] draft);

    public static native void release(long handle);

    public static native void releaseAll(long[] handles, int count);

    /** Takes arrays of pairs: a handle, or 0, and whether it is pinned rather than owned. */
    public static native void endAtUnload(long[][] leases);

    /** Writes the words that {@link Info} reads, as far as there is room. */
    static native void describe(long tensor, boolean pin, long[] words, int room);

    static native boolean tryPinRows(long rows, long[] words, int room);

    public static native boolean isTensor(long handle);

    public static native void unpin(long tensor);

    /** Gives the position of a value that does not fit, or -1. */
    static native long convertChecked(
            long target, int targetDtype, long source, int sourceDtype, long count);

    /** As {@link #convertChecked}, for one element. Gives whether it fits. */
    static native boolean readElement(long source, int sourceDtype, int dtype, long[] bits);

    /** The index is the first {@code count} of the four positions. */
    public static native long tryRead(
            long tensor, int dtype, int count, long first, long second, long third, long fourth);

    public static native boolean tryWrite(
            long tensor,
            int dtype,
            long bits,
            int count,
            long first,
            long second,
            long third,
            long fourth);

    /** The row is a primitive array of that dtype and length. */
    public static native boolean tryWriteRow(
            long tensor,
            int dtype,
            Object row,
            int length,
            int count,
            long first,
            long second,
            long third,
            long fourth);

    public static native int promote(int first, int second);

    /** Of the table itself. */
    public static native long address();

    public static native long liveHandles();

    public static native long liveBytes();

    public static native long storageBytes(long tensor);

    public static native boolean collectionIsDue(long looseBytes, long allowance, long limit);

    public static native void collected(long looseBytes);

    public static native long allocate(long bytes);

    public static native void free(long address);

    public static native ByteBuffer newBuffer(long address, int capacity);

    public static native long addressOf(Buffer buffer);

    public static native long wrap(
            Object owner, long address, int dtype, long[] shape, boolean readOnly);

    /** The native side calls this for the exception that it throws. */
    static Throwable error(int status, byte[] message) {
        return Errors.of(status, new String(message, StandardCharsets.UTF_8));
    }
}
