package org.ctensor;

import org.ctensor.internal.ffi.Core;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.memory.Collector;
import org.ctensor.internal.pack.Packer;

import java.util.List;

/**
 * Uneven rows with no padding: their items end to end, and the offset at which each row starts.
 *
 * <pre>{@code
 * Ragged rows = Ragged.of(new int[][] {{7}, {8, 9}});  // values [7, 8, 9], offsets [0, 1, 3]
 * }</pre>
 */
public final class Ragged extends Resource {
    static final String TO_BATCH = "Ragged.to_batch:pad_value,length,multiple_of,side,truncate,out";

    private final Tensor values;
    private final Tensor offsets;

    private Ragged(long handle) {
        super(handle);
        values = new Tensor(Core.handle("Ragged.values", this));
        offsets = new Tensor(Core.handle("Ragged.offsets", this));
    }

    /** Copies any data that {@link Tensor#of} takes, in which only axis 1 may be uneven. */
    public static Ragged of(Object rows) {
        return of(rows, null);
    }

    /** As {@link #of(Object)}, with a cast on the way. */
    public static Ragged of(Object rows, DType dtype) {
        long[] parts = Packer.ragged(rows, dtype);
        try (Handle values = new Handle(parts[0]);
                Handle offsets = new Handle(parts[1])) {
            return new Ragged(Core.handle("Ragged", values, offsets));
        }
    }

    /** Shares values, and int64 offsets that rise from zero to the length of the values. */
    public static Ragged wrap(Tensor values, Tensor offsets) {
        return new Ragged(Core.handle("Ragged", values, offsets));
    }

    /** The items of all rows. It is the same object each time, and closes with this one. */
    public Tensor values() {
        return values;
    }

    /** Where each row starts, then where the last ends. It closes with this object. */
    public Tensor offsets() {
        return offsets;
    }

    /** A new int64 tensor with the length of each row. */
    public Tensor lengths() {
        return new Tensor(Core.handle("Ragged.lengths", this));
    }

    /** Pads the rows with zeros. For other options, pass them to {@link Batch.Builder#of}. */
    public Batch toBatch() {
        return Batch.of(this);
    }

    /** Closes this object, its values and its offsets. */
    @Override
    public void close() {
        Collector.end(List.of(lease, values.lease, offsets.lease));
    }

    @Override
    public String toString() {
        return "Ragged(values=" + values + ", offsets=" + offsets + ")";
    }
}
