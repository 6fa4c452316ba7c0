package org.ctensor;

import org.ctensor.internal.ffi.Core;
import org.ctensor.internal.ffi.Values;
import org.ctensor.internal.memory.Lease;

import java.util.List;
import java.util.Objects;

/**
 * Rows of uneven lengths: what a {@link Batch} and a {@link Ragged} can both do.
 *
 * @param <T> the type itself
 */
public abstract sealed class Rows<T extends Rows<T>> extends Resource permits Batch, Ragged {
    private final String type;
    private final Tensor values;

    /** A batch's lengths, or the offsets of ragged rows. */
    final Tensor bounds;

    /** Takes over the three handles of a {@code ct_rows}. */
    Rows(String type, long[] handles) {
        super(handles[0]);
        this.type = type;
        values = new Tensor(handles[1]);
        bounds = new Tensor(handles[2]);
    }

    /** Takes over the handle of another object of this type. */
    abstract T another(long handle);

    /** The elements of all rows. It is the same object each time, and closes with this one. */
    public Tensor values() {
        return values;
    }

    /** The type of the elements. */
    public DType dtype() {
        return (DType) Core.value(type + ".dtype", this);
    }

    /** The number of rows. */
    public long size() {
        return (Long) Core.value(type + ".__len__", this);
    }

    /** A view of one row, with no padding. A negative number counts from the last. */
    public Tensor get(long row) {
        return tensor("__getitem__", this, row);
    }

    /** Copies the rows that numbers or a mask select, given as a tensor or as Java data. */
    public T select(Object rowsOrMask) {
        Objects.requireNonNull(rowsOrMask, "rowsOrMask");
        return rows(Values.data(rowsOrMask instanceof Number ? List.of(rowsOrMask) : rowsOrMask));
    }

    /** The rows from {@code start} up to but without {@code stop}. */
    public T slice(long start, long stop) {
        return rows(new Values.Slice(start, stop, 1));
    }

    /** The same rows over other values, such as a model's output for these. */
    public T withValues(Tensor values) {
        return another(Core.handle(type + ".with_values", this, values));
    }

    /** The sum of each row, without its padding. That of an empty row is 0. */
    public Tensor sum() {
        return tensor("sum", this);
    }

    /** The mean of each row, without its padding. That of an empty row is NaN. */
    public Tensor mean() {
        return tensor("mean", this);
    }

    /** The maximum of each row, without its padding. An empty row is refused. */
    public Tensor amax() {
        return tensor("amax", this);
    }

    /** The minimum of each row, without its padding. An empty row is refused. */
    public Tensor amin() {
        return tensor("amin", this);
    }

    /** The last real item of each row. An empty row is refused. */
    public Tensor last() {
        return tensor("last", this);
    }

    @Override
    @SuppressWarnings("unchecked") // Both subclasses name themselves.
    public T persist() {
        return (T) super.persist();
    }

    @Override
    public String toString() {
        return describe(type);
    }

    @Override
    List<Lease> leases() {
        return List.of(Lease.of(this), Lease.of(values), Lease.of(bounds));
    }

    Tensor tensor(String method, Object... arguments) {
        return new Tensor(Core.handle(type + "." + method, arguments));
    }

    private T rows(Object index) {
        return another(Core.handle(type + ".__getitem__", this, index));
    }
}
