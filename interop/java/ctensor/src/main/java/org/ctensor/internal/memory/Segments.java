package org.ctensor.internal.memory;

import org.ctensor.DType;
import org.ctensor.internal.ffi.Reflection;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reaches a {@code MemorySegment}, which Java 17 lacks, by reflection. A segment is raw bytes. */
public final class Segments {
    private static final String SEGMENT = "java.lang.foreign.MemorySegment";

    private Segments() {}

    public static boolean isSegment(Object candidate) {
        return candidate != null && isSegmentType(candidate.getClass());
    }

    public static boolean isSegmentType(Class<?> type) {
        return Reflection.is(type, SEGMENT);
    }

    /** Gives the handle of a tensor that shares a native segment. */
    public static long wrap(Object segment, DType dtype, long[] shape) {
        Collector.admit();
        if (!(Boolean) get(segment, "isNative")) {
            throw new IllegalArgumentException(
                    "a segment on the heap cannot be shared; Tensor.fromBlob() copies it");
        }
        if (!(Boolean) Reflection.get(get(segment, "scope"), SEGMENT + "$Scope", "isAlive")) {
            throw new IllegalStateException("the segment's arena is closed");
        }
        long address = (Long) get(segment, "address");
        boolean readOnly = (Boolean) get(segment, "isReadOnly");
        return Buffers.wrap(segment, address, sizeOf(segment), readOnly, dtype, shape);
    }

    /** The bytes of a segment under 2 GiB. The JVM checks each access to them. */
    public static ByteBuffer bytesOf(Object segment) {
        if (sizeOf(segment) > Integer.MAX_VALUE - 8) {
            throw new IllegalArgumentException(
                    "a segment of 2 GiB cannot be copied at once; use Tensor.wrap(...).clone()");
        }
        try {
            return ((ByteBuffer) get(segment, "asByteBuffer")).order(ByteOrder.nativeOrder());
        } catch (UnsupportedOperationException onAnotherArray) {
            throw new IllegalArgumentException(
                    "a segment on the heap must lie in a byte[]; pass its own array instead");
        }
    }

    private static long sizeOf(Object segment) {
        return (Long) get(segment, "byteSize");
    }

    private static Object get(Object segment, String method) {
        return Reflection.get(segment, SEGMENT, method);
    }
}
