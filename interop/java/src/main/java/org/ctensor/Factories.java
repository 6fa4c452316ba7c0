package org.ctensor;

import org.ctensor.internal.ffi.Core;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Interpreter;
import org.ctensor.internal.ffi.Shapes;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.Buffers;
import org.ctensor.internal.pack.Packer;
import org.ctensor.internal.pack.Rows;

import java.nio.Buffer;
import java.nio.ByteBuffer;

/**
 * The static methods of {@link Tensor} that are written by hand. The generator forwards to each.
 */
final class Factories {
    private Factories() {}

    /**
     * Copies nested data of even shape, and keeps the type of its elements.
     *
     * @param data a number, or any nesting of arrays, lists, deques, NIO buffers and tensors
     * @throws RaggedException if the rows are uneven; {@link Batch#of} pads them
     * @throws IllegalArgumentException if an item is null or no number
     * @throws java.util.ConcurrentModificationException if the data changes shape meanwhile
     */
    public static Tensor of(Object data) {
        return of(data, null);
    }

    /** As {@link #of(Object)}, with a cast on the way. Bytes keep their bits as {@code UINT8}. */
    public static Tensor of(Object data, DType dtype) {
        return new Tensor(Packer.dense(data, dtype));
    }

    /** Copies a flat primitive array or a buffer into a shape that it must fill exactly. */
    public static Tensor fromBlob(Object blob, long... shape) {
        return fromBlob(blob, null, shape);
    }

    /** As {@link #fromBlob(Object, long...)}, with a cast on the way. */
    public static Tensor fromBlob(Object blob, DType dtype, long... shape) {
        if (Rows.flatTypeOf(blob) == null) {
            throw new IllegalArgumentException("a blob is a flat primitive array or an NIO buffer");
        }
        Shapes.requireElements(shape, Rows.flatLengthOf(blob));
        try (Handle flat = new Handle(Packer.dense(blob, dtype))) {
            return new Tensor(Core.handle("Tensor.view", flat, shape));
        }
    }

    /**
     * Shares a direct buffer in native byte order, from its position to its limit, and keeps it
     * alive. With no shape the tensor is flat. A read-only buffer gives a read-only tensor.
     */
    public static Tensor wrap(Buffer buffer, long... shape) {
        return new Tensor(Buffers.wrap(buffer, null, shape));
    }

    /** As {@link #wrap(Buffer, long...)}, and reads the bytes as elements of {@code dtype}. */
    public static Tensor wrap(ByteBuffer bytes, DType dtype, long... shape) {
        return new Tensor(Buffers.wrap(bytes, dtype, shape));
    }

    /** How many tensors, batches and generators are open in this process. */
    public static long liveCount() {
        Interpreter.require();
        return Table.liveHandles();
    }

    /** The bytes that ctensor has allocated for tensors that are still in use. */
    public static long liveBytes() {
        Interpreter.require();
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
