package org.ctensor.internal.pack;

import org.ctensor.internal.call.Values;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.memory.Owner;
import org.ctensor.internal.memory.TensorOwner;

import java.lang.reflect.Array;
import java.util.List;

/** Marks the arguments of a call that are Java data, which is packed for the length of the call. */
public final class Operands {
    private record Data(Object content) implements Values.Deferred {
        @Override
        public Object resolve(Values call) {
            Sources sources = call.temporaries(Sources::new);
            return sources.own(Packer.dense(content, null, sources, null));
        }
    }

    private record Uneven(Object content) implements Values.Deferred {
        @Override
        public Object resolve(Values call) {
            Sources sources = call.temporaries(Sources::new);
            return sources.own(Packer.ragged(content, null, sources));
        }
    }

    private record Sequence(Object content) implements Values.Deferred {
        @Override
        public Object resolve(Values call) {
            return eachData(call.temporaries(Sources::new).itemsOf(content));
        }
    }

    /** More are copied faster as a tensor of their own than among a call's arguments. */
    private static final int MOST_INLINE_POSITIONS = 512;

    private Operands() {}

    /** Even data. What the core takes as it is comes back unchanged. */
    public static Object data(Object value) {
        boolean direct =
                value == null
                        || value instanceof Number
                        || value instanceof Owner
                        || value instanceof Handle
                        || value instanceof Boolean
                        || value instanceof Values.Slice
                        || value instanceof Values.Positions
                        || value instanceof Data
                        || value == Values.Marker.ELLIPSIS;
        return direct ? value : new Data(value);
    }

    /** {@link #data} that selects, and so whose integer type does not matter. */
    public static Object selector(Object value) {
        boolean isInline =
                (value instanceof int[] || value instanceof long[])
                        && Array.getLength(value) <= MOST_INLINE_POSITIONS;
        return isInline ? new Values.Positions(value) : data(value);
    }

    /**
     * An index string with its arguments. Java passes a lone null, or a lone array such as an
     * int[][], as the whole list of them.
     */
    public static Values.Spread index(String text, Object[] arguments) {
        boolean lone = arguments == null || arguments.getClass().getComponentType().isArray();
        Object[] given = lone ? new Object[] {arguments} : arguments;
        int first = hasOnlyPlaceholders(text, given.length) ? 0 : 1;
        Object[] items = new Object[first + given.length];
        items[0] = text;
        for (int i = 0; i < given.length; i++) {
            items[first + i] = selector(given[i]);
        }
        return new Values.Spread(items);
    }

    /** Whether the arguments are the index itself, so that there is nothing to parse. */
    static boolean hasOnlyPlaceholders(String text, int count) {
        return switch (text) {
            case "{}" -> count == 1;
            case "{}, {}", "{},{}" -> count == 2;
            case "{}, {}, {}", "{},{},{}" -> count == 3;
            default -> false;
        };
    }

    /** Uneven rows, which are packed end to end. */
    public static Object rows(Object rows) {
        return rows instanceof Owner && !(rows instanceof TensorOwner) ? rows : new Uneven(rows);
    }

    /** Any sequence of {@link #data}. */
    public static Object tuple(Object sequence) {
        return sequence == null ? null : new Sequence(sequence);
    }

    public static Object spread(List<?> values) {
        return spread(values.toArray());
    }

    /** Stands for its items, each of which is {@link #data}. */
    public static Object spread(Object[] values) {
        return new Values.Spread(eachData(values));
    }

    private static Object[] eachData(Object[] values) {
        Object[] marked = new Object[values.length];
        for (int i = 0; i < marked.length; i++) {
            marked[i] = data(values[i]);
        }
        return marked;
    }
}
