package org.ctensor;

import org.ctensor.internal.ffi.Core;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.memory.Collector;
import org.ctensor.internal.pack.Packer;

import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * Uneven rows, padded into one tensor, with their lengths.
 *
 * <pre>{@code
 * Batch tokens = Batch.of(new int[][] {{7}, {8, 9}});
 * Batch fixed = Batch.builder().padValue(-1).length(128).truncate(Batch.Side.RIGHT).of(rows);
 * }</pre>
 */
public final class Batch extends Resource {
    /** An end of a row. */
    public enum Side {
        /** The start. */
        LEFT,
        /** The end. */
        RIGHT
    }

    private final Tensor values;
    private final Tensor lengths;

    Batch(long handle) {
        super(handle);
        values = new Tensor(Core.handle("Batch.values", this));
        lengths = new Tensor(Core.handle("Batch.lengths", this));
    }

    /** Copies any data that {@link Tensor#of} takes, and pads every uneven axis with zeros. */
    public static Batch of(Object rows) {
        return builder().of(rows);
    }

    /** As {@link #of(Object)}, with a cast on the way. */
    public static Batch of(Object rows, DType dtype) {
        return builder().dtype(dtype).of(rows);
    }

    /** Starts a set of padding options. */
    public static Builder builder() {
        return new Builder();
    }

    /** The dense tensor. It is the same object each time, and closes with this batch. */
    public Tensor values() {
        return values;
    }

    /**
     * The int64 length of each row. It is the same object each time, and closes with this batch.
     */
    public Tensor lengths() {
        return lengths;
    }

    /** A new tensor that is true at the real positions of the first two axes. */
    public Tensor mask() {
        return new Tensor(Core.handle("Batch.mask", this));
    }

    /** A new tensor that is true at the real positions of the first {@code ndim} axes. */
    public Tensor mask(int ndim) {
        return new Tensor(Core.handle("Batch.mask", this, ndim));
    }

    /** A view of each row without its padding. */
    public List<Tensor> unpad() {
        return Tensor.listOf(Core.handles("Batch.unpad", this));
    }

    /** Closes this batch, its values and its lengths. */
    @Override
    public void close() {
        Collector.end(List.of(lease, values.lease, lengths.lease));
    }

    @Override
    public String toString() {
        return "Batch(values=" + values + ", lengths=" + lengths + ")";
    }

    /** Padding options. Once set up, a builder can make many batches, on many threads. */
    public static final class Builder {
        private DType dtype;
        private Number padValue = 0;
        private Long length;
        private long multipleOf = 1;
        private String side = nameOf(Side.RIGHT);
        private String truncate;
        private Tensor out;

        private Builder() {}

        /** Casts the elements; by default they keep their type. */
        public Builder dtype(DType dtype) {
            this.dtype = dtype;
            return this;
        }

        /** Sets the value of the padding; by default zero. */
        public Builder padValue(Number padValue) {
            this.padValue = Objects.requireNonNull(padValue, "padValue");
            return this;
        }

        /** Fixes the length of axis 1; by default it is that of the longest row. */
        public Builder length(long length) {
            this.length = length;
            return this;
        }

        /** Rounds the length of axis 1 up to a multiple. */
        public Builder multipleOf(long multipleOf) {
            this.multipleOf = multipleOf;
            return this;
        }

        /** Chooses the end of axis 1 that is padded; by default the right. */
        public Builder side(Side side) {
            this.side = nameOf(Objects.requireNonNull(side, "side"));
            return this;
        }

        /** Cuts this end off a row that is too long; by default such a row is refused. */
        public Builder truncate(Side side) {
            truncate = side == null ? null : nameOf(side);
            return this;
        }

        /** Writes into a tensor, which fixes shape and dtype. A failure leaves it unspecified. */
        public Builder out(Tensor out) {
            this.out = out;
            return this;
        }

        /** Copies and pads any data that {@link Tensor#of} takes, or {@link Ragged} rows. */
        public Batch of(Object rows) {
            if (rows instanceof Ragged ragged) {
                return of(ragged);
            }
            Object[] options = {padValue, length, multipleOf, side, truncate, out};
            try (Handle padding = new Handle(Core.handle("_core.frame.Padding", options))) {
                return new Batch(Packer.padded(rows, dtype, padding.value()));
            }
        }

        private Batch of(Ragged rows) {
            if (dtype == null || dtype == rows.values().dtype()) {
                Object[] arguments = {rows, padValue, length, multipleOf, side, truncate, out};
                return new Batch(Core.handle(Ragged.TO_BATCH, arguments));
            }
            try (Tensor values = new Tensor(Core.handle("Tensor.to", rows.values(), dtype));
                    Ragged cast = Ragged.wrap(values, rows.offsets())) {
                return of(cast);
            }
        }

        private static String nameOf(Side side) {
            return side.name().toLowerCase(Locale.ROOT);
        }
    }
}
