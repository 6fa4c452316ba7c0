package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.DTypes;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;

/** One of Java's primitive types, with the inner loops that must be typed to be fast. */
public abstract class Primitive {
    /**
     * Rows for one call of a loop: the JIT makes better code for many calls than for a long one.
     */
    static final int RUN = 256;

    /** The position in {@link Primitives#ALL}. */
    public final int id;

    public final DType dtype;
    public final int sizeBits;
    final Class<?> arrayClass;
    private final Class<?> boxClass;

    Primitive(int id, DType dtype, Class<?> arrayClass, Class<?> boxClass) {
        this.id = id;
        this.dtype = dtype;
        this.sizeBits = Integer.numberOfTrailingZeros(dtype.itemSize());
        this.arrayClass = arrayClass;
        this.boxClass = boxClass;
    }

    /** The element type of a flat primitive array, else null. */
    static Primitive ofArray(Class<?> type) {
        for (Primitive candidate : Primitives.ALL) {
            if (candidate.arrayClass == type) {
                return candidate;
            }
        }
        return null;
    }

    /** The type that a class such as {@code Float} boxes, else null. */
    static Primitive ofBox(Class<?> type) {
        for (Primitive candidate : Primitives.ALL) {
            if (candidate.boxClass == type) {
                return candidate;
            }
        }
        return null;
    }

    public static Primitive ofBuffer(Buffer buffer) {
        return holding(DTypes.ofBuffer(buffer));
    }

    /** The type that holds every element of a dtype; uint8 as its bits, and uint64 in part. */
    static Primitive holding(DType dtype) {
        return switch (dtype) {
            case BOOL -> Primitives.BOOLEAN;
            case UINT8, INT8 -> Primitives.BYTE;
            case INT16 -> Primitives.SHORT;
            case UINT16 -> Primitives.CHAR;
            case INT32 -> Primitives.INT;
            case INT64, UINT32, UINT64 -> Primitives.LONG;
            case FLOAT16, BFLOAT16, FLOAT32 -> Primitives.FLOAT;
            case FLOAT64 -> Primitives.DOUBLE;
        };
    }

    static byte byteOf(boolean value) {
        return (byte) (value ? 1 : 0);
    }

    static void putBooleans(ByteBuffer target, int index, boolean[] array, int from, int count) {
        for (int i = 0; i < count; i++) {
            target.put(index + i, byteOf(array[from + i]));
        }
    }

    static void getBooleans(ByteBuffer source, int index, boolean[] array, int from, int count) {
        for (int i = 0; i < count; i++) {
            array[from + i] = source.get(index + i) != 0;
        }
    }

    abstract Object newArray(int length);

    abstract Object copyOf(Object array);

    /** The first elements of an array, with no copy if a buffer can show them. */
    abstract Object wrap(Object array, int length);

    public abstract Buffer view(ByteBuffer bytes);

    abstract void put(Buffer target, int index, Object array, int from, int count);

    abstract void get(Buffer source, int index, Object array, int from, int count);

    abstract void transfer(Buffer target, int index, Buffer source, int from, int count);

    /** Stores items while they are boxes of this type, and gives the index where it stops. */
    abstract int unbox(Buffer target, int index, Object[] items, int from, int to);

    abstract int unbox(Buffer target, int index, ArrayList<?> items, int from, int to);

    /** As {@link #unbox}, for arrays of this type and of one width above zero. */
    abstract int join(Buffer target, int index, Object[] rows, int from, int to, int width);

    /** As {@link #join}, for {@link ShortRows}. */
    abstract int joinShort(long address, Object[] rows, int from, int to, int width);

    /** Makes new rows of a width above zero. */
    abstract void cut(Buffer source, int index, Object[] rows, int from, int to, int width);

    /** As {@link #cut}, for {@link ShortRows}. */
    abstract void cutShort(long address, Object[] rows, int from, int to, int width);
}
