package org.ctensor;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.call.Values;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.pack.Operands;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Rows of uneven lengths: what a {@link Batch} and a {@link Ragged} can both do.
 *
 * @param <T> the type itself
 */
public abstract sealed class Rows<T extends Rows<T>> extends Resource permits Batch, Ragged {
    private final String type;

    // Each is made when it is first asked for. The bounds are a batch's lengths, or else offsets.
    private volatile Tensor values;
    private volatile Tensor bounds;

    Rows(String type, long handle) {
        super(handle);
        this.type = type;
    }

    abstract long fetchValues();

    abstract long fetchBounds();

    /** Takes over the handle of another object of this type. */
    abstract T another(long handle);

    /**
     * The elements of all rows. While it is open it is the same object, and closes with this one.
     */
    public Tensor values() {
        return isAtHand(values) ? values : fetch(true);
    }

    Tensor bounds() {
        return isAtHand(bounds) ? bounds : fetch(false);
    }

    private boolean isAtHand(Tensor part) {
        return part != null && (Lease.of(part).isOpen() || !Lease.of(this).isOpen());
    }

    private Tensor fetch(boolean isValues) {
        boolean isOpen = Lease.of(this).isOpen();
        Tensor made = new Tensor(!isOpen ? 0 : isValues ? fetchValues() : fetchBounds(), this);
        if (!isOpen) {
            Lease.of(made).endAs(Lease.of(this));
        }
        Tensor known;
        synchronized (Lease.of(this)) {
            known = isValues ? values : bounds;
            if (!isAtHand(known)) {
                return isValues ? (values = made) : (bounds = made);
            }
        }
        made.close();
        return known;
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
        return rows(Operands.data(rowsOrMask instanceof Number ? List.of(rowsOrMask) : rowsOrMask));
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
        List<Lease> leases = new ArrayList<>(3);
        leases.add(Lease.of(this));
        for (Tensor part : new Tensor[] {values, bounds}) {
            if (part != null) {
                leases.add(Lease.of(part));
            }
        }
        return leases;
    }

    Tensor tensor(String method, Object... arguments) {
        return new Tensor(Core.handle(type + "." + method, arguments));
    }

    private T rows(Object index) {
        return another(Core.handle(type + ".__getitem__", this, index));
    }
}
