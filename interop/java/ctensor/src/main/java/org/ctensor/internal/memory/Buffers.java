package org.ctensor.internal.memory;

import org.ctensor.DType;
import org.ctensor.ShapeException;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Shapes;
import org.ctensor.internal.ffi.Table;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Shares memory between NIO buffers and tensors, in both directions. */
public final class Buffers {
    private Buffers() {}

    /** A tensor's memory as a buffer. The lease ends at the latest with the buffer's last view. */
    public record Exposed(ByteBuffer buffer, Lease lease) {}

    /** Gives the handle of a tensor on the bytes from position to limit. No shape means flat. */
    public static long wrap(Buffer shared, DType asked, long[] shape) {
        Collector.admit();
        DType dtype = asked == null ? DTypes.ofBuffer(shared) : asked;
        String obstacle = obstacleToSharing(shared, dtype);
        if (obstacle != null) {
            throw new IllegalArgumentException(
                    "the buffer cannot be shared, since " + obstacle + "; Tensor.of() copies it");
        }
        // A slice has bounds that no other thread can move.
        Buffer buffer = shared.slice();
        return wrap(
                buffer,
                Table.addressOf(buffer),
                bytesOf(buffer),
                buffer.isReadOnly(),
                dtype,
                shape);
    }

    /** As above, for any native memory. The tensor keeps the owner reachable. */
    static long wrap(
            Object owner, long address, long bytes, boolean readOnly, DType dtype, long[] shape) {
        if (address % dtype.itemSize() != 0) {
            throw new IllegalArgumentException("the memory is not aligned for " + dtype);
        }
        long count = Shapes.elementsIn(bytes, dtype);
        long[] sizes = shape.length == 0 ? new long[] {count} : Shapes.holding(count, shape);
        return Table.wrap(owner, address, dtype.ordinal(), sizes, readOnly);
    }

    /** Whether {@link #wrap} takes a buffer with its own element type. */
    public static boolean canWrap(Buffer buffer) {
        DType dtype = DTypes.ofBuffer(buffer);
        return obstacleToSharing(buffer, dtype) == null
                && Table.addressOf(buffer) % dtype.itemSize() == 0;
    }

    /** The size of the whole buffer, whatever its position and limit. */
    public static long bytesOf(Buffer buffer) {
        return (long) buffer.capacity() * DTypes.ofBuffer(buffer).itemSize();
    }

    private static String obstacleToSharing(Buffer buffer, DType dtype) {
        if (!buffer.isDirect()) {
            return "it is not direct";
        }
        boolean orderMatters = dtype.itemSize() > 1 || !(buffer instanceof ByteBuffer);
        return orderMatters && orderOf(buffer) != ByteOrder.nativeOrder()
                ? "its byte order is not ByteOrder.nativeOrder()"
                : null;
    }

    private static ByteOrder orderOf(Buffer buffer) {
        // The buffer classes share no interface with this method.
        return switch (DTypes.ofBuffer(buffer)) {
            case INT8 -> ((ByteBuffer) buffer).order();
            case INT16 -> ((ShortBuffer) buffer).order();
            case UINT16 -> ((CharBuffer) buffer).order();
            case INT32 -> ((IntBuffer) buffer).order();
            case INT64 -> ((LongBuffer) buffer).order();
            case FLOAT32 -> ((FloatBuffer) buffer).order();
            default -> ((DoubleBuffer) buffer).order();
        };
    }

    /** The keeper is whatever promises to end the lease, or null. */
    public static Exposed expose(long tensor, Object keeper) {
        Collector.admit();
        Info pinned = Info.pin(tensor);
        try {
            ByteBuffer buffer = bufferOn(pinned);
            ByteBuffer shown = pinned.isReadOnly() ? buffer.asReadOnlyBuffer() : buffer;
            return new Exposed(
                    shown.order(ByteOrder.nativeOrder()),
                    new Lease(buffer, tensor, true, Table.storageBytes(tensor), keeper));
        } catch (Throwable failure) {
            pinned.close();
            throw failure;
        }
    }

    private static ByteBuffer bufferOn(Info tensor) {
        if (!tensor.isContiguous()) {
            throw new IllegalArgumentException(
                    "a buffer needs a contiguous tensor; call contiguous() first");
        }
        long bytes = tensor.numel() * tensor.dtype().itemSize();
        if (bytes > Integer.MAX_VALUE) {
            throw new ShapeException(
                    "a buffer holds under 2 GiB, but the tensor has %d bytes; split it first"
                            .formatted(bytes));
        }
        return bytes == 0
                ? ByteBuffer.allocateDirect(0)
                : Table.newBuffer(tensor.address(), (int) bytes);
    }
}
