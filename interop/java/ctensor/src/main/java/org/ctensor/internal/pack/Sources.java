package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.ShapeException;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.call.Values;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.memory.Owner;
import org.ctensor.internal.pack.SourceTable.Reading;
import org.ctensor.internal.pack.SourceTable.Way;

import java.lang.ref.Reference;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Reads the objects of one call's data that are not {@linkplain Nodes plain}, as the {@link
 * SourceTable} says. What can be read only once is remembered, for the second pass.
 */
public final class Sources implements Values.Temporaries {
    /** A source may give an object of another source, but not for ever. */
    private static final int MOST_STEPS = 16;

    /** Stands for each null element. If it is null itself, they are refused. */
    Object nullValue;

    final Dialect dialect;

    /** The sizes of the axes after 1, if they are fixed. */
    long[] itemShape;

    /** The dtype that was asked for, if any. A decimal is rounded only once, to that. */
    DType dtype;

    /** Whether the data will most likely be read only once. */
    boolean isOnePass;

    private Map<Object, Object> remembered;
    private List<Handle> temporaries;
    private List<Owner> inUse;
    private Drain drain;

    // Neighbouring nodes are mostly of one class.
    private Class<?> lastType;
    private Way lastWay;

    public Sources(Object nullValue, Dialect dialect) {
        this.nullValue = nullValue;
        this.dialect = dialect;
    }

    public Sources() {
        this(null, Dialect.JAVA_WITHOUT_OPTIONS);
    }

    /** Null leaves the axes after 1 to the data. */
    public Sources withItemShape(long[] sizes) {
        if (sizes != null
                && (sizes.length > Table.MAX_DIMS - 2
                        || Arrays.stream(sizes).anyMatch(it -> it < 0))) {
            throw new ShapeException(
                    "%s takes up to 30 sizes, none of them negative, but got %s"
                            .formatted(dialect.itemShape, Arrays.toString(sizes)));
        }
        itemShape = sizes;
        return this;
    }

    /** Turns to the next field of some samples. */
    public void aimAt(Object nullValueOfField, long[] itemShapeOfField) {
        nullValue = nullValueOfField;
        withItemShape(itemShapeOfField);
    }

    /** The items of any sequence of tensors or data. */
    public Object[] itemsOf(Object sequence) {
        Object root = root(sequence, null, false);
        if (!(root instanceof CoreData) && plain(root) instanceof Object[] items) {
            return items;
        }
        throw new IllegalArgumentException(
                "expected a list, an array or a stream of tensors, but got "
                        + Nodes.describe(sequence));
    }

    /**
     * Gives the items of a sequence that holds them, such as a list. Those of a lazy one go to the
     * consumer as they come, and the result is null. What only the core reads gives {@link
     * CoreData}, and anything else a {@link Refusal} with as much as could be read of it.
     */
    public Object itemsOrEach(Object sequence, Consumer<Object> consumer) {
        Object node = sequence;
        for (int step = 0; step < MOST_STEPS && !Nodes.isPlain(node); step++) {
            if (node instanceof CoreData || Nodes.isRows(node)) {
                return node instanceof CoreData core ? taken(core) : held((Owner) node);
            }
            node = wayFor(node).reader().read(node, this);
            if (node instanceof Drain.Items items) {
                drain().forEach(items, consumer);
                return null;
            }
        }
        return node instanceof Object[] || node instanceof Refusal
                ? node
                : new Refusal(node, "", false);
    }

    /** The items of a sequence of objects, as they are. */
    public Object[] heldItemsOf(Object sequence) {
        List<Object> lazy = new ArrayList<>();
        return itemsOrEach(sequence, lazy::add) instanceof Object[] held ? held : lazy.toArray();
    }

    /** Counts what a consumer of lazy items keeps, since they may be endless. */
    public void spend(long bytes) {
        drain().spend(bytes);
    }

    /** Releases the tensor along with the rest. */
    public Handle own(long tensor) {
        temporaries = temporaries == null ? new ArrayList<>(2) : temporaries;
        Handle handle = new Handle(tensor);
        temporaries.add(handle);
        if (drain != null) {
            drain.spendOn(tensor);
        }
        return handle;
    }

    /**
     * Starts on the whole of some data, and gives its plain node, or {@link CoreData}. For a dense
     * result, it may also give {@link StreamedRows.Finished}.
     */
    Object root(Object data, DType asked, boolean isDense) {
        dtype = asked;
        Object node = data;
        for (int step = 0; !Nodes.isPlain(node) && Nodes.boxesIn(node) == null; step++) {
            if (node instanceof CoreData core) {
                return taken(core);
            } else if (Nodes.isRows(node)) {
                return held((Owner) node);
            } else if (step == MOST_STEPS) {
                return endless(data);
            }
            node = wayFor(node).reader().read(node, this);
            if (node instanceof Drain.Items items) {
                return isDense ? StreamedRows.read(items, drain(), asked) : drain().read(items);
            }
        }
        return node;
    }

    /** The plain node for any node. Null stands for a missing value. */
    public Object plain(Object node) {
        if (node != null && node.getClass() == ArrayList.class) {
            return ((List<?>) node).toArray();
        }
        Object plain = node;
        for (int step = 0; !Nodes.isPlain(plain); step++) {
            if (step == MOST_STEPS) {
                return endless(node);
            }
            Way way = wayFor(plain);
            if (way.reading() == Reading.AGAIN || (way.reading() == Reading.COSTLY && isOnePass)) {
                plain = way.reader().read(plain, this);
                continue;
            }
            remembered = remembered == null ? new IdentityHashMap<>() : remembered;
            Object known = remembered.get(plain);
            if (known == null && !remembered.containsKey(plain)) {
                known = read(plain, way);
                remembered.put(plain, known);
            }
            plain = known;
        }
        return plain;
    }

    /** As {@link #plain}, for an item of a lazy source: nothing of the result changes later. */
    public Object copy(Object item) {
        return drain().copy(item);
    }

    /** Is for {@link Drain}, which has dealt with the nodes that hold numbers themselves. */
    Object copyOf(Object item) {
        Object node = item;
        for (int step = 0; !Nodes.isPlain(node); step++) {
            if (node instanceof BigDecimal || node instanceof BigInteger) {
                // They cannot change, and are rounded only once the dtype is known.
                return node;
            }
            if (step == MOST_STEPS) {
                return endless(item);
            }
            node = wayFor(node).reader().read(node, this);
            if (node instanceof Drain.Items items) {
                return drain().read(items);
            }
        }
        boolean isNew = node instanceof Handle || Nodes.isRefused(node);
        return isNew ? node : drain().copy(node);
    }

    private Object read(Object node, Way way) {
        if (way.reading() == Reading.ONCE || way.reading() == Reading.COSTLY) {
            return way.reader().read(node, this);
        }
        return copyOf(node);
    }

    /** The array that holds the elements of a list of primitives, or null for any other list. */
    Object backingOf(AbstractCollection<?> list) {
        Accessor backing = wayFor(list).backing();
        return backing == null ? null : backing.get(list);
    }

    private Way wayFor(Object node) {
        if (node.getClass() != lastType) {
            lastWay = SourceTable.wayFor(node.getClass());
            lastType = node.getClass();
        }
        return lastWay;
    }

    private static Refusal endless(Object node) {
        return new Refusal(node, ", whose source gives no data that is read already", true);
    }

    private Drain drain() {
        return drain = drain == null ? new Drain(this) : drain;
    }

    /** A batch or a ragged, which stays alive until the call ends. */
    CoreData held(Owner rows) {
        inUse = inUse == null ? new ArrayList<>(1) : inUse;
        inUse.add(rows);
        return new CoreData(new Handle(Lease.handleOf(rows)), false, true);
    }

    private CoreData taken(CoreData data) {
        return data.isOwned()
                ? new CoreData(own(data.handle().value()), false, data.hasRows())
                : data;
    }

    /** Copies, as tensors, of what lies inside other data. */
    Object rowsOf(CoreData data) {
        Handle held = taken(data).handle();
        return nested(Core.value("host.nested_tensors", held, data.hasRows(), nullValue));
    }

    private Object nested(Object result) {
        if (result instanceof Object[] rows) {
            for (int i = 0; i < rows.length; i++) {
                rows[i] = nested(rows[i]);
            }
            return rows;
        }
        return own(((Handle) result).value());
    }

    /** A tensor of the one element that stands for null. The core picks a dtype for none. */
    Handle missingElement(DType ofResult) {
        return own(Core.handle("tensor:dtype,null_value", new Object[1], ofResult, nullValue));
    }

    @Override
    public void close() {
        if (temporaries != null) {
            Handle.closeAll(temporaries.toArray());
        }
        Reference.reachabilityFence(inUse);
    }
}
