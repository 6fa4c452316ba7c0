package org.ctensor;

import org.ctensor.internal.call.Values;
import org.ctensor.internal.pack.Operands;

import java.util.Arrays;
import java.util.Objects;

/**
 * A typed index, built one item at a time. It never changes, so it can be a shared constant.
 *
 * <pre>{@code
 * t.get(new Index().at(0).all().slice(1, -1));  // t[0, :, 1:-1]
 * }</pre>
 *
 * <p>Negative positions count from the end.
 */
public final class Index {
    private final Object[] items;

    /** The index with no items, which selects the whole tensor. */
    public Index() {
        this(new Object[0]);
    }

    private Index(Object[] items) {
        this.items = items;
    }

    /** Selects one position, and drops the axis: {@code i}. */
    public Index at(long position) {
        return with(position);
    }

    /** As {@link #at(long)}. */
    public Index at(int position) {
        return at((long) position);
    }

    /** Keeps an axis whole: {@code :}. */
    public Index all() {
        return with(new Values.Slice(null, null, 1));
    }

    /** Selects a range: {@code start:stop}. */
    public Index slice(long start, long stop) {
        return slice(start, stop, 1);
    }

    /** As {@link #slice(long, long)}. */
    public Index slice(int start, int stop) {
        return slice((long) start, stop);
    }

    /** Selects a stepped range: {@code start:stop:step}. */
    public Index slice(long start, long stop, long step) {
        return with(new Values.Slice(start, stop, step));
    }

    /** As {@link #slice(long, long, long)}. */
    public Index slice(int start, int stop, int step) {
        return slice((long) start, stop, step);
    }

    /** Selects the rest of an axis: {@code start:}. */
    public Index from(long start) {
        return with(new Values.Slice(start, null, 1));
    }

    /** As {@link #from(long)}. */
    public Index from(int start) {
        return from((long) start);
    }

    /** Selects the beginning of an axis: {@code :stop}. */
    public Index until(long stop) {
        return with(new Values.Slice(null, stop, 1));
    }

    /** As {@link #until(long)}. */
    public Index until(int stop) {
        return until((long) stop);
    }

    /** Steps through a whole axis, backwards if the step is negative: {@code ::step}. */
    public Index step(long step) {
        return with(new Values.Slice(null, null, step));
    }

    /** As {@link #step(long)}. */
    public Index step(int step) {
        return step((long) step);
    }

    /** Keeps whole as many axes as the other items leave: {@code ...}. */
    public Index ellipsis() {
        return with(Values.Marker.ELLIPSIS);
    }

    /** Inserts an axis of size 1: {@code None}. */
    public Index newAxis() {
        return with(null);
    }

    /** Selects by integer positions or by a boolean mask, given as a tensor or as Java data. */
    public Index select(Object positionsOrMask) {
        return with(Operands.selector(Objects.requireNonNull(positionsOrMask, "positionsOrMask")));
    }

    Object[] items() {
        return items;
    }

    private Index with(Object item) {
        Object[] longer = Arrays.copyOf(items, items.length + 1);
        longer[items.length] = item;
        return new Index(longer);
    }
}
