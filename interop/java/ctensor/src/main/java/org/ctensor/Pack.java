package org.ctensor;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import com.fasterxml.jackson.annotation.JsonValue;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.call.Values;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.pack.Operands;

import java.io.Serializable;
import java.util.List;

/**
 * Whole rows, packed into few rows of one length.
 *
 * <pre>{@code
 * Pack pack = Pack.of(new int[][] {{1, 2, 3}, {4}, {5, 6}}, 4);  // [[1, 2, 3, 4], [5, 6, 0, 0]]
 * Tensor pooled = pack.withValues(states).unpack().mean();
 * }</pre>
 */
@DefaultSerializer(JavaSerializer.class)
@SuppressWarnings("serial")
public final class Pack extends Resource implements Serializable {
    private final Tensor values;

    Pack(long handle) {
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
        return of(rows, length, padValue, null);
    }

    /** As {@link #of(Object, long, Number)}. */
    public static Pack of(Object rows, int length, Number padValue) {
        return of(rows, (long) length, padValue);
    }

    /** As {@link #of(Object, long, Number)}, with a cast on the way. */
    public static Pack of(Object rows, long length, Number padValue, DType dtype) {
        return new Pack(Core.handle("pack:dtype", Operands.rows(rows), length, padValue, dtype));
    }

    /** As {@link #of(Object, long, Number, DType)}. */
    public static Pack of(Object rows, int length, Number padValue, DType dtype) {
        return of(rows, (long) length, padValue, dtype);
    }

    /** The type of the elements. */
    public DType dtype() {
        return (DType) Core.value("Pack.dtype", this);
    }

    /** The number of packed rows. */
    public long size() {
        return (Long) Core.value("Pack.__len__", this);
    }

    /** A view of one packed row, with no padding. A negative number counts from the last. */
    public Tensor get(long row) {
        return new Tensor(Core.handle("Pack.__getitem__", this, row));
    }

    /** As {@link #get(long)}. */
    public Tensor get(int row) {
        return get((long) row);
    }

    /** Copies the packed rows that numbers or a mask select, given as a tensor or as Java data. */
    public Pack select(Object rowsOrMask) {
        return new Pack(Core.handle("Pack.__getitem__", this, Rows.selection(rowsOrMask)));
    }

    /** The packed rows from {@code start} up to but without {@code stop}. */
    public Pack slice(long start, long stop) {
        return new Pack(Core.handle("Pack.__getitem__", this, new Values.Slice(start, stop, 1)));
    }

    /** As {@link #slice(long, long)}. */
    public Pack slice(int start, int stop) {
        return slice((long) start, stop);
    }

    /**
     * A new tensor of shape (packed rows, 1, length, length) that is true where a place may look:
     * within its own row, and if {@code causal} not ahead. A place of padding sees only itself.
     */
    public Tensor mask(boolean causal) {
        return mask(causal, DType.BOOL);
    }

    /** As {@link #mask(boolean)}, with ones and zeros of a dtype. */
    public Tensor mask(boolean causal, DType dtype) {
        return new Tensor(Core.handle("Pack.mask", this, causal, dtype));
    }

    /**
     * A new int32 tensor with where each row starts in the flattened pack, and then its end: what
     * FlashAttention takes. Each place of padding is a row of its own.
     */
    public Tensor cuSeqlens() {
        return new Tensor(Core.handle("Pack.cu_seqlens", this));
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
