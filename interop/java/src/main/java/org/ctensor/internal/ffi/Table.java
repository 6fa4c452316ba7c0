package org.ctensor.internal.ffi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The entries of {@code ctensor.h}. {@link Interpreter#require} comes before the first of them. */
public final class Table {
    public static final int MAX_DIMS = 32;

    private Table() {}

    public static native long lookup(String name, String keywords);

    /** Gives the handle that the function returns, or 0 for any other result. */
    public static native long callForHandle(long function, long[] words, int size, int count);

    public static native long[] callForValue(long function, long[] words, int size, int count);

    public static native long empty(int dtype, long[] shape, long[] dataOut);

    public static native void release(long handle);

    public static native void releaseAll(long[] handles, int count);

    /** Gives the words that {@link Info} reads. */
    public static native long[] describe(long tensor, boolean pin);

    public static native void unpin(long tensor);

    public static native void convert(
            long target, int targetDtype, long source, int sourceDtype, long count);

    /** Gives the bits of one element after a cast to {@code dtype}. */
    public static native long readElement(long source, int sourceDtype, int dtype);

    public static native int promote(int first, int second);

    public static native long liveHandles();

    public static native long liveBytes();

    public static native ByteBuffer newBuffer(long address, int capacity);

    public static native long addressOf(Buffer buffer);

    public static native long wrap(
            Buffer owner, long address, int dtype, long[] shape, boolean readOnly);

    /** Lets go of the wrapped buffers that no tensor uses any more. */
    public static native void dropReturnedBuffers();

    /** The native side calls this for the exception that it throws. */
    public static Throwable error(int status, byte[] message) {
        return Errors.of(status, new String(message, StandardCharsets.UTF_8));
    }
}
