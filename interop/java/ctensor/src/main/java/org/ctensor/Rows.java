package org.ctensor;

import com.fasterxml.jackson.annotation.JsonValue;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.call.Values;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.pack.Operands;
import org.ctensor.internal.pack.RowUnpacker;

import java.io.Serializable;
import java.lang.ref.Reference;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * Rows of uneven lengths: what a {@link Batch} and a {@link Ragged} can both do. Iterating gives a
 * view of each row, with no padding.
 *
 * @param <T> the type itself
 */
@SuppressWarnings("serial")
public abstract sealed class Rows<T extends Rows<T>> extends Resource
        implements Iterable<Tensor>, Serializable permits Batch, RaggedOperations {
    private final String type;
    private final Parts parts = new Parts();

    /** Made when it is first asked for. */
    private volatile Tensor values;

    Rows(String type, long handle) {
        super(handle);
        this.type = type;
    }

    abstract long fetchValues();

    /** Takes over the handle of another object of this type. */
    abstract T another(long handle);

    /**
     * The elements of all rows. While it is open it is the same object, and closes with this one.
     */
    public Tensor values() {
        Tensor known = values;
        return isAtHand(known) ? known : fetch();
    }

    private boolean isAtHand(Tensor part) {
        return part != null && (Lease.of(part).isOpen() || !Lease.of(this).isOpen());
    }

    private Tensor fetch() {
        Tensor made = part(Lease.of(this).isOpen() ? fetchValues() : 0);
        Tensor known;
        synchronized (parts) {
            known = values;
            if (!isAtHand(known)) {
                return values = made;
            }
        }
        made.close();
        return known;
    }

    /** A tensor that shares this object's scope, and closes with it. */
    final Tensor part(long handle) {
        return parts.add(new Tensor(handle, this), this);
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
        return Results.tensor(Core.handle(type + ".__getitem__", this, row), "get(\"{}\", row)");
    }

    /** As {@link #get(long)}. */
    public Tensor get(int row) {
        return get((long) row);
    }

    /** Copies the rows that numbers or a mask select, given as a tensor or as Java data. */
    public T select(Object rowsOrMask) {
        return rows(selection(rowsOrMask));
    }

    static Object selection(Object rowsOrMask) {
        Objects.requireNonNull(rowsOrMask, "rowsOrMask");
        return Operands.selector(rowsOrMask instanceof Number ? List.of(rowsOrMask) : rowsOrMask);
    }

    /** The rows from {@code start} up to but without {@code stop}. */
    public T slice(long start, long stop) {
        return rows(new Values.Slice(start, stop, 1));
    }

    /** As {@link #slice(long, long)}. */
    public T slice(int start, int stop) {
        return slice((long) start, stop);
    }

    /** The same rows over other values, such as a model's output for these. */
    public T withValues(Tensor values) {
        return another(Core.handle(type + ".with_values", this, values));
    }

    /**
     * Copies the rows into nested arrays, without their padding, and casts as {@link
     * Tensor#toArray(Class)} does.
     *
     * @param arrayClass a primitive array class with a level for each axis: {@code int[][].class}
     */
    public <A> A toArray(Class<A> arrayClass) {
        return arrayClass.cast(unpack(Objects.requireNonNull(arrayClass, "arrayClass")));
    }

    /** As {@link #toArray(Class)}, into arrays of the nearest Java type. */
    public Object toArray() {
        return unpack(null);
    }

    @Override
    public Iterator<Tensor> iterator() {
        return LongStream.range(0, size()).mapToObj(this::get).iterator();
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

    @JsonValue
    abstract Object toJson();

    @Override
    List<Lease> leases() {
        return parts.leasesWith(this);
    }

    Tensor tensor(String method, Object... arguments) {
        return new Tensor(Core.handle(type + "." + method, arguments));
    }

    private Object unpack(Class<?> arrayClass) {
        try {
            return RowUnpacker.unpack(handle(), this instanceof Batch, arrayClass);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    abstract T rows(Object index);
}
