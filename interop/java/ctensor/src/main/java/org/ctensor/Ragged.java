package org.ctensor;

import com.fasterxml.jackson.annotation.JsonCreator;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.pack.Dialect;
import org.ctensor.internal.pack.Operands;
import org.ctensor.internal.pack.Packer;
import org.ctensor.internal.pack.Sources;

/**
 * Uneven rows with no padding: their items end to end, and the offset at which each row starts.
 *
 * <pre>{@code
 * Ragged rows = Ragged.of(new int[][] {{7}, {8, 9}});  // values [7, 8, 9], offsets [0, 1, 3]
 * }</pre>
 */
public final class Ragged extends Rows<Ragged> {
    /**
     * Rows that were cut into windows.
     *
     * @param rows the windows
     * @param source the int64 number of the row that each came from
     */
    public record Windows(Ragged rows, Tensor source) implements AutoCloseable {
        /** Closes both parts. */
        @Override
        public void close() {
            rows.close();
            source.close();
        }
    }

    Ragged(long handle) {
        super("Ragged", handle);
    }

    /** Copies any data that {@link Tensor#of} takes, in which only axis 1 may be uneven. */
    public static Ragged of(Object rows) {
        return of(rows, null);
    }

    /** As {@link #of(Object)}, with a cast on the way. */
    public static Ragged of(Object rows, DType dtype) {
        return of(rows, dtype, null);
    }

    /**
     * As {@link #of(Object, DType)}, whose dtype may be null. {@code nullValue} stands for each
     * null element, and a null row is empty.
     */
    public static Ragged of(Object rows, DType dtype, Number nullValue) {
        return of(rows, dtype, nullValue, null);
    }

    /**
     * As {@link #of(Object, DType, Number)}, with the sizes of the axes after 1. An item of another
     * shape is refused, and rows that are all empty still give this shape.
     */
    public static Ragged of(Object rows, DType dtype, Number nullValue, long[] itemShape) {
        try (Sources sources = new Sources(nullValue, Dialect.JAVA)) {
            return new Ragged(Packer.ragged(rows, dtype, sources.withItemShape(itemShape)));
        }
    }

    /** Shares values, and int64 offsets that rise from zero to the length of the values. */
    public static Ragged wrap(Tensor values, Tensor offsets) {
        return new Ragged(Core.handle("Ragged", values, offsets));
    }

    /** Copies the rows of several into one. */
    public static Ragged cat(Iterable<Ragged> parts) {
        return new Ragged(Core.handle("cat", Operands.tuple(parts)));
    }

    /** Cuts each row into windows of at most {@code length}, and keeps its tail. */
    public static Windows windows(Object rows, long length) {
        return windows(rows, length, 0);
    }

    /** As {@link #windows(Object, long)}. */
    public static Windows windows(Object rows, int length) {
        return windows(rows, (long) length);
    }

    /** As {@link #windows(Object, long)}; each window repeats {@code overlap} items of the last. */
    public static Windows windows(Object rows, long length, long overlap) {
        long[] parts = Core.handles("windows", Operands.rows(rows), length, overlap);
        Tensor source = new Tensor(parts[1]);
        return new Windows(new Ragged(parts[0]), source);
    }

    /** As {@link #windows(Object, long, long)}. */
    public static Windows windows(Object rows, int length, int overlap) {
        return windows(rows, (long) length, overlap);
    }

    /** Where each row starts, then where the last ends, as read-only int64. It closes with this. */
    public Tensor offsets() {
        return part(Core.handle("Ragged.offsets", this));
    }

    /** The length of each row, as read-only int64. */
    public Tensor lengths() {
        return tensor("lengths", this);
    }

    /** A new int64 tensor beside the values, which counts from 0 in each row. */
    public Tensor positions() {
        return tensor("positions", this);
    }

    /** Pads the rows with zeros. For other options, pass them to {@link Batch.Builder#of}. */
    public Batch toBatch() {
        return Batch.of(this);
    }

    @Override
    Ragged another(long handle) {
        return new Ragged(handle);
    }

    @Override
    long fetchValues() {
        return Core.handle("Ragged.values", this);
    }

    @JsonCreator
    static Ragged fromJson(Object rows) {
        return of(Json.dataOf(rows), Json.dtypeOf(rows));
    }
}
