package org.ctensor;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Interpreter;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.Buffers;
import org.ctensor.internal.memory.Collector;
import org.ctensor.internal.memory.Segments;
import org.ctensor.internal.pack.Dialect;
import org.ctensor.internal.pack.Packer;
import org.ctensor.internal.pack.SourceTable;
import org.ctensor.internal.pack.Sources;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.function.Function;

/**
 * The static methods of {@link Tensor} that are written by hand. The generator forwards to each.
 */
final class Factories {
    private Factories() {}

    /**
     * Copies nested data of even shape, and keeps the type of its elements.
     *
     * @param data a number, or any nesting of arrays, ordered collections, streams, Scala and
     *     Kotlin sequences, NIO buffers, images and tensors
     * @throws RaggedException if the rows are uneven; {@link Batch#of} pads them
     * @throws IllegalArgumentException if an item is null or no number
     * @throws java.util.ConcurrentModificationException if the data changes shape meanwhile
     */
    public static Tensor of(Object data) {
        return of(data, null, null);
    }

    /**
     * As {@link #of(Object)}, with a cast on the way. A value outside the range of an integer dtype
     * is refused, but bytes keep their bits as {@code UINT8}.
     */
    public static Tensor of(Object data, DType dtype) {
        return of(data, dtype, null);
    }

    /** As {@link #of(Object, DType)}, whose dtype may be null, with a value for null elements. */
    public static Tensor of(Object data, DType dtype, Number nullValue) {
        try (Sources sources = new Sources(nullValue, Dialect.JAVA)) {
            return new Tensor(Packer.dense(data, dtype, sources, null));
        }
    }

    /**
     * Lets every call that takes data read objects of a type. The latest registration wins.
     *
     * @param function gives any data that is read already, or null for a missing value
     */
    public static <T> void registerSource(Class<T> type, Function<? super T, ?> function) {
        SourceTable.register(type, function);
    }

    /**
     * Copies a flat primitive array, a buffer or a {@code MemorySegment} into a shape that it must
     * fill exactly. One size may be -1.
     */
    public static Tensor fromBlob(Object blob, long... shape) {
        return fromBlob(blob, null, shape);
    }

    /**
     * As {@link #fromBlob(Object, long...)}, and reads raw bytes, in native order, as elements of
     * {@code dtype}. It never casts: a blob of another type than bytes must have that dtype.
     */
    public static Tensor fromBlob(Object blob, DType dtype, long... shape) {
        return new Tensor(Packer.blob(blob, dtype, shape));
    }

    /**
     * Shares a direct buffer in native byte order, from its position to its limit, and keeps it
     * alive. With no shape the tensor is flat, and one size may be -1. A read-only buffer gives a
     * read-only tensor.
     */
    public static Tensor wrap(Buffer buffer, long... shape) {
        return new Tensor(Buffers.wrap(buffer, null, shape));
    }

    /**
     * As {@link #wrap(Buffer, long...)}, and reads the bytes as elements of {@code dtype}.
     *
     * @param bytes a {@code ByteBuffer}, or a {@code MemorySegment} whose arena outlives the tensor
     */
    public static Tensor wrap(Object bytes, DType dtype, long... shape) {
        if (bytes instanceof ByteBuffer buffer) {
            return new Tensor(Buffers.wrap(buffer, dtype, shape));
        } else if (Segments.isSegment(bytes)) {
            return new Tensor(Segments.wrap(bytes, dtype, shape));
        }
        throw new IllegalArgumentException("raw bytes are a ByteBuffer or a MemorySegment");
    }

    /**
     * Resizes images of any sizes into one float batch of squares. {@link Images} has the options.
     *
     * @param images any sequence of image files, {@code BufferedImage}s or uint8 tensors
     */
    public static Tensor batchImages(Object images, long size) {
        return Images.ofSize(size).batch(images);
    }

    /** As {@link #batchImages(Object, long)}, to a height and a width. */
    public static Tensor batchImages(Object images, long height, long width) {
        return Images.ofSize(height, width).batch(images);
    }

    /** As {@link #batchImages(Object, long)}, to the height and the width in an array. */
    public static Tensor batchImages(Object images, long[] size) {
        return new Images(size.clone()).batch(images);
    }

    /** How many tensors, batches and generators are open in this process. */
    public static long liveCount() {
        Interpreter.require();
        Collector.endForgotten();
        return Table.liveHandles();
    }

    /** The bytes of all tensors that are still in use: made, loaded or wrapped. */
    public static long liveBytes() {
        Interpreter.require();
        Collector.endForgotten();
        return Table.liveBytes();
    }

    /** The most threads that one large operation uses. */
    public static int getNumThreads() {
        return ((Long) Core.value("get_num_threads")).intValue();
    }

    /** Sets that count for the whole process. Results do not depend on it. */
    public static void setNumThreads(int count) {
        Core.run("set_num_threads", count);
    }

    /** The smallest dtype that holds both. */
    public static DType promoteTypes(DType type1, DType type2) {
        return (DType) Core.value("promote_types", type1, type2);
    }

    /** The dtype of arithmetic on two tensors. */
    public static DType resultType(Tensor tensor1, Tensor tensor2) {
        return (DType) Core.value("result_type", tensor1, tensor2);
    }

    /** Whether a result of one dtype may be stored in place in the other. */
    public static boolean canCast(DType from, DType to) {
        return (Boolean) Core.value("can_cast", from, to);
    }
}
