package org.ctensor.internal.ffi;

import org.ctensor.DType;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** A dtype's code in {@code ctensor.h} is its ordinal. */
public final class DTypes {
    private static final int NO_DTYPE = -2;
    private static final DType[] BY_CODE = DType.values();

    private DTypes() {}

    /** Null stands for no dtype, here and in {@link #codeOf}. */
    public static DType ofCode(int code) {
        return code < 0 ? null : BY_CODE[code];
    }

    public static int codeOf(DType dtype) {
        return dtype == null ? NO_DTYPE : dtype.ordinal();
    }

    public static DType ofBuffer(Buffer buffer) {
        if (buffer instanceof FloatBuffer || buffer instanceof DoubleBuffer) {
            return buffer instanceof FloatBuffer ? DType.FLOAT32 : DType.FLOAT64;
        } else if (buffer instanceof IntBuffer || buffer instanceof LongBuffer) {
            return buffer instanceof IntBuffer ? DType.INT32 : DType.INT64;
        } else if (buffer instanceof ByteBuffer) {
            return DType.INT8;
        }
        return buffer instanceof ShortBuffer ? DType.INT16 : DType.UINT16;
    }

    /** Whether a Java type holds the bits of a dtype as they are. A byte also stands for uint8. */
    public static boolean hasBitsOf(DType ofJava, DType dtype) {
        return ofJava == dtype || (ofJava == DType.INT8 && dtype == DType.UINT8);
    }
}
