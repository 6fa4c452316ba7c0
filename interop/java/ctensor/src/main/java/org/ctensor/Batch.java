package org.ctensor;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import com.fasterxml.jackson.annotation.JsonCreator;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.call.Values;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.Collector;
import org.ctensor.internal.pack.Dialect;
import org.ctensor.internal.pack.Operands;
import org.ctensor.internal.pack.Packer;
import org.ctensor.internal.pack.Padding;
import org.ctensor.internal.pack.Sources;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Uneven rows, padded into one tensor, with their lengths.
 *
 * <pre>{@code
 * Batch tokens = Batch.of(new int[][] {{7}, {8, 9}});
 * Batch cut = Batch.builder().padValue(-1).maxLength(128).truncate(Batch.Side.RIGHT).of(rows);
 * }</pre>
 */
@DefaultSerializer(JavaSerializer.class)
@SuppressWarnings("serial")
public final class Batch extends Rows<Batch> {
    /** An end of a row. */
    public enum Side {
        /** The start. */
        LEFT,
        /** The end. */
        RIGHT
    }

    Batch(long handle) {
        super("Batch", handle);
    }

    /** Copies any data that {@link Tensor#of} takes, and pads every uneven axis with zeros. */
    public static Batch of(Object rows) {
        try (Sources sources = new Sources(null, Dialect.JAVA)) {
            return new Batch(Packer.padded(rows, null, sources));
        }
    }

    /** As {@link #of(Object)}, with a cast on the way. */
    public static Batch of(Object rows, DType dtype) {
        return builder().dtype(dtype).of(rows);
    }

    /** As PyTorch's {@code pad_sequence}: only the values, with time first unless asked. */
    public static Tensor padSequence(Object rows, boolean batchFirst, Number paddingValue) {
        try (Ragged ragged = Ragged.of(rows)) {
            return new Tensor(Core.handle("pad_sequence", ragged, batchFirst, paddingValue));
        }
    }

    /** Starts a set of padding options. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Groups the numbers of rows of similar lengths, so that each group has at most {@code
     * maxElements} once it is padded. {@link Buckets} has epochs, ranks and more limits.
     *
     * @param lengths of the rows, as a tensor or as Java data
     */
    public static List<int[]> buckets(Object lengths, long maxElements) {
        return groups(Core.handle("buckets", Operands.data(lengths), maxElements));
    }

    /** As {@link #buckets(Object, long)}. */
    public static List<int[]> buckets(Object lengths, int maxElements) {
        return buckets(lengths, (long) maxElements);
    }

    /** As {@link #buckets(Object, long)}, shuffled by a generator, or by the default for null. */
    public static List<int[]> buckets(Object lengths, long maxElements, Generator generator) {
        Object[] arguments = {Operands.data(lengths), maxElements, true, generator};
        return groups(Core.handle("buckets:shuffle,generator", arguments));
    }

    /** As {@link #buckets(Object, long, Generator)}. */
    public static List<int[]> buckets(Object lengths, int maxElements, Generator generator) {
        return buckets(lengths, (long) maxElements, generator);
    }

    private static List<int[]> groups(long handle) {
        try (Handle buckets = new Handle(handle)) {
            return Arrays.stream((Object[]) Core.value("Buckets.tolist", buckets))
                    .map(Buckets::numbersOf)
                    .toList();
        }
    }

    /**
     * A new int64 tensor with the length of each row, or its lengths if {@link Builder#dim} names
     * several axes. It closes with this batch.
     */
    public Tensor lengths() {
        return part(Core.handle("Batch.lengths", this));
    }

    /** A new tensor that is true at the real positions of axis 0 and of {@link Builder#dim}. */
    public Tensor mask() {
        return mask(DType.BOOL);
    }

    /** As {@link #mask()}, with ones and zeros of a dtype. */
    public Tensor mask(DType dtype) {
        return maskOf(0, dtype);
    }

    /** A new tensor that is true at the real positions of the first {@code ndim} axes. */
    public Tensor mask(int ndim) {
        return mask(ndim, DType.BOOL);
    }

    /** As {@link #mask(int)}, with ones and zeros of a dtype. */
    public Tensor mask(int ndim, DType dtype) {
        // To the table, zero is the default.
        return ndim == 0 ? tensor("mask", this, ndim) : maskOf(ndim, dtype);
    }

    private Tensor maskOf(int ndim, DType dtype) {
        Collector.admit();
        try {
            return new Tensor(Table.mask(handle(), ndim, dtype.ordinal()));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** A view of each row without its padding. */
    public List<Tensor> unpad() {
        return Tensor.listOf(Core.handles("Batch.unpad", this));
    }

    /** Copies the rows without their padding. */
    public Ragged toRagged() {
        return new Ragged(Core.handle("Batch.to_ragged", this));
    }

    @Override
    Batch another(long handle) {
        return new Batch(handle);
    }

    @Override
    long fetchValues() {
        try {
            return Table.values(handle());
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    Batch rows(Object index) {
        return new Batch(Core.handle("Batch.__getitem__", this, index));
    }

    @Override
    Object toJson() {
        try (Ragged rows = toRagged()) {
            return rows.toJson();
        }
    }

    @JsonCreator
    static Batch fromJson(Object rows) {
        return of(Json.dataOf(rows), Json.dtypeOf(rows));
    }

    /**
     * Padding options. Once set up, a builder can make many batches, on many threads. A length is
     * one number, or one for each axis of {@link #dim}.
     */
    public static final class Builder {
        private final Padding padding = new Padding();
        private Number nullValue;
        private long[] itemShape;

        private Builder() {}

        /** Casts the elements; by default they keep their type. */
        public Builder dtype(DType dtype) {
            padding.dtype = dtype;
            return changed();
        }

        /** Sets the value of the padding, which the dtype must hold; by default zero. */
        public Builder padValue(Number padValue) {
            padding.padValue = Objects.requireNonNull(padValue, "padValue");
            return changed();
        }

        /**
         * Stands for each null element, and makes a null row empty; by default both are refused.
         */
        public Builder nullValue(Number nullValue) {
            this.nullValue = nullValue;
            return this;
        }

        /**
         * Fixes the sizes of the axes after 1. An item of another shape is then refused, not
         * padded, and rows that are all empty still give this shape.
         */
        public Builder itemShape(long... sizes) {
            itemShape = sizes.clone();
            return this;
        }

        /** Fixes that the items are numbers, with no axes of their own. */
        public Builder itemShape() {
            return itemShape(new long[0]);
        }

        /** As {@link #itemShape(long...)}. */
        public Builder itemShape(int... sizes) {
            return itemShape(Values.longs(sizes));
        }

        /** Chooses the axes of the result that the lengths and sides concern; by default 1. */
        public Builder dim(long... dim) {
            padding.dim = dim.clone();
            return changed();
        }

        /** As {@link #dim(long...)}. */
        public Builder dim(int... dim) {
            return dim(Values.longs(dim));
        }

        /** Fixes the length; by default it is that of the longest row. */
        public Builder length(long... length) {
            padding.length = length.clone();
            return changed();
        }

        /** As {@link #length(long...)}. */
        public Builder length(int... length) {
            return length(Values.longs(length));
        }

        /** Pads to the longest row, and at most to this length. */
        public Builder maxLength(long... maxLength) {
            padding.maxLength = maxLength.clone();
            return changed();
        }

        /** As {@link #maxLength(long...)}. */
        public Builder maxLength(int... maxLength) {
            return maxLength(Values.longs(maxLength));
        }

        /** Rounds the length up to a multiple. */
        public Builder multipleOf(long... multipleOf) {
            padding.multipleOf = multipleOf.clone();
            return changed();
        }

        /** As {@link #multipleOf(long...)}. */
        public Builder multipleOf(int... multipleOf) {
            return multipleOf(Values.longs(multipleOf));
        }

        /** Chooses the end that is padded; by default the right. */
        public Builder side(Side side) {
            padding.side = codeOf(Objects.requireNonNull(side, "side"));
            return changed();
        }

        /** Cuts this end off a row that is too long; by default such a row is refused. */
        public Builder truncate(Side side) {
            padding.truncate = codeOf(side);
            return changed();
        }

        /** Writes into a tensor, which fixes shape and dtype. The rows may lie in it. */
        public Builder out(Tensor out) {
            padding.out = out;
            return changed();
        }

        private static int codeOf(Side side) {
            return side == null ? 0 : side == Side.RIGHT ? 1 : 2;
        }

        private Builder changed() {
            padding.changed();
            return this;
        }

        /** Copies and pads any data that {@link Tensor#of} takes, or other {@link Rows}. */
        public Batch of(Object rows) {
            try (Sources sources = new Sources(nullValue, Dialect.JAVA)) {
                return new Batch(Packer.padded(rows, padding, sources.withItemShape(itemShape)));
            }
        }
    }
}
