package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Daemons;
import org.ctensor.internal.ffi.Shapes;

import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Copies a large array of arrays on several threads, as Python's large operations run. A Java
 * program has threads of its own, and so copies on the one that calls.
 */
final class SharedCopy {
    /** A row of any length costs about as much as this many bytes. */
    private static final int BYTES_PER_ROW = 64;

    private static final int BYTES_PER_PIECE = 256 << 10;
    private static final int FEWEST_PIECES = 8;

    private static final Executor HELPERS =
            Executors.newCachedThreadPool(work -> Daemons.newThread(work, "ctensor-copier"));

    private final Object[] rows;
    private final Outline outline;
    private final long address;
    private final DType dtype;
    private final int pieces;
    private final AtomicInteger taken = new AtomicInteger();
    private final Semaphore finished = new Semaphore(0);
    private volatile Throwable failure;

    SharedCopy(Object[] rows, Outline outline, long address, DType dtype) {
        this.rows = rows;
        this.outline = outline;
        this.address = address;
        this.dtype = dtype;
        this.pieces = pieces(outline.extents, dtype);
    }

    /** Lists run their own code when read, which must stay on the caller's thread. */
    static boolean suits(Object data, long[] shape, DType dtype) {
        if (shape.length < 2 || Shapes.numel(shape) == 0 || pieces(shape, dtype) < FEWEST_PIECES) {
            return false;
        }
        Class<?> type = data.getClass();
        while (type.isArray()) {
            type = type.getComponentType();
        }
        return type.isPrimitive();
    }

    /** Returns or throws only when no thread writes any more. */
    void run() {
        int threads = (int) Math.min((Long) Core.value("get_num_threads"), pieces);
        try {
            for (int helper = 1; helper < threads; helper++) {
                HELPERS.execute(this::takePieces);
            }
        } finally {
            takePieces();
            finished.acquireUninterruptibly(pieces);
        }
        if (failure instanceof Error error) {
            throw error;
        } else if (failure != null) {
            throw (RuntimeException) failure;
        }
    }

    private static int pieces(long[] shape, DType dtype) {
        double bytes = (double) shape[shape.length - 1] * dtype.itemSize() + BYTES_PER_ROW;
        for (int axis = 0; axis < shape.length - 1; axis++) {
            bytes *= shape[axis];
        }
        return (int) Math.min(bytes / BYTES_PER_PIECE, Math.min(shape[0], Short.MAX_VALUE));
    }

    private void takePieces() {
        for (long piece; (piece = taken.getAndIncrement()) < pieces; finished.release()) {
            try {
                if (failure == null) {
                    int from = (int) (rows.length * piece / pieces);
                    int to = (int) (rows.length * (piece + 1) / pieces);
                    new DenseWriter(outline, new Sources(), address, dtype)
                            .writePart(rows, from, to);
                }
            } catch (RuntimeException | Error thrown) {
                failure = thrown;
            }
        }
    }
}
