package org.ctensor;

import com.fasterxml.jackson.annotation.JsonValue;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.pack.Operands;

import java.util.List;

/**
 * Whole rows, packed into few rows of one length.
 *
 * <pre>{@code
 * Pack pack = Pack.of(new int[][] {{1, 2, 3}, {4}, {5, 6}}, 4);  // [[1, 2, 3, 4], [5, 6, 0, 0]]
 * Tensor pooled = pack.withValues(states).unpack().mean();
 * }</pre>
 */
public final class Pack extends Resource {
    private final Tensor values;

    private Pack(long handle) {
        super(handle);
        values = new Tensor(Core.handle("Pack.values", this));
    }

    /**
     * Packs any data that {@link Ragged#of} takes, by best fit in decreasing order. A row that is
     * longer than {@code length} is refused; {@link Ragged#windows} cuts it.
     */
    public static Pack of(Object rows, long length) {
        return of(rows, length, 0);
    }

    /** As {@link #of(Object, long)}. */
    public static Pack of(Object rows, int length) {
        return of(rows, (long) length);
    }

    /** As {@link #of(Object, long)}, with a value other than zero where no row lies. */
    public static Pack of(Object rows, long length, Number padValue) {
        return new Pack(Core.handle("pack", Operands.rows(rows), length, padValue));
    }

    /** As {@link #of(Object, long, Number)}. */
    public static Pack of(Object rows, int length, Number padValue) {
        return of(rows, (long) length, padValue);
    }

    /** The packed rows. It is the same object each time, and closes with this one. */
    public Tensor values() {
        return values;
    }

    /** A new int64 tensor with each item's position in its own row: a model's position ids. */
    public Tensor positions() {
        return new Tensor(Core.handle("Pack.positions", this));
    }

    /** A new int64 tensor with the row that each item came from, and -1 for padding. */
    public Tensor segments() {
        return new Tensor(Core.handle("Pack.segments", this));
    }

    /** Copies the rows back out, in their first order. */
    public Ragged unpack() {
        return new Ragged(Core.handle("Pack.unpack", this));
    }

    /** The same packing over other values, such as a model's output for these. */
    public Pack withValues(Tensor values) {
        return new Pack(Core.handle("Pack.with_values", this, values));
    }

    @Override
    public Pack persist() {
        return (Pack) super.persist();
    }

    @Override
    public String toString() {
        return describe("Pack");
    }

    @JsonValue
    Object toJson() {
        try (Ragged rows = unpack()) {
            return rows.toJson();
        }
    }

    @Override
    List<Lease> leases() {
        return List.of(Lease.of(this), Lease.of(values));
    }
}
