package org.ctensor.internal.call;

import org.ctensor.DType;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.memory.Owner;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The arguments of one call, laid out as the {@code ct_value} structs of {@code ctensor.h}: two
 * words a value, with offsets in place of pointers.
 */
public final class Values implements AutoCloseable {
    private static final int NONE = 0;
    private static final int BOOL = 1;
    private static final int INT = 2;
    private static final int UINT = 3;
    private static final int FLOAT = 4;
    private static final int DTYPE = 5;
    private static final int HANDLE = 6;
    private static final int TEXT = 7;
    private static final int INTS = 8;
    private static final int LIST = 9;
    private static final int SLICE = 10;
    private static final int ELLIPSIS = 11;
    private static final int MAP = 12;
    private static final int POSITIONS = 13;

    /** An argument that is made when the call is laid out. */
    public interface Deferred {
        Object resolve(Values call);
    }

    /** Holds what the deferred arguments of one call made, until the call ends. */
    public interface Temporaries extends AutoCloseable {
        @Override
        void close();
    }

    /** Stands for its items, as Python's {@code *items} does. */
    public record Spread(Object[] items) {}

    /** An int[] or a long[] in an index, which the core takes as a tensor. */
    public record Positions(Object array) {}

    /** A null bound is open. */
    public record Slice(Long start, Long stop, long step) {}

    public enum Marker {
        ELLIPSIS
    }

    private final Object[] arguments;
    private long[] words;
    private int size;
    private Temporaries temporaries;

    public Values(Object[] arguments) {
        this.arguments = expand(arguments);
        words = new long[2 * count() + 8];
        try {
            append(this.arguments);
        } catch (Throwable failure) {
            close();
            throw failure;
        }
    }

    /** The short cases have no loop, so that the JIT can keep their arrays off the heap. */
    public static long[] longs(int[] integers) {
        if (integers == null) {
            return null;
        }
        return switch (integers.length) {
            case 1 -> new long[] {integers[0]};
            case 2 -> new long[] {integers[0], integers[1]};
            case 3 -> new long[] {integers[0], integers[1], integers[2]};
            default -> Arrays.stream(integers).asLongStream().toArray();
        };
    }

    public static Object spread(long[] integers) {
        Object[] items = new Object[integers.length];
        Arrays.setAll(items, i -> integers[i]);
        return new Spread(items);
    }

    /** As {@link #spread(long[])}, but Python spells a shape of rank 0 as an empty tuple. */
    public static Object sizes(long[] sizes) {
        return sizes.length == 0 ? sizes : spread(sizes);
    }

    private static Object[] expand(Object[] arguments) {
        for (int at = 0; at < arguments.length; at++) {
            if (arguments[at] instanceof Spread spread) {
                Object[] items = spread.items();
                int after = arguments.length - at - 1;
                Object[] all = Arrays.copyOf(arguments, at + items.length + after);
                System.arraycopy(items, 0, all, at, items.length);
                System.arraycopy(arguments, at + 1, all, at + items.length, after);
                return all;
            }
        }
        return arguments;
    }

    public int count() {
        return arguments.length;
    }

    public long[] words() {
        return words;
    }

    public int size() {
        return size;
    }

    private int append(Object[] values) {
        int start = reserve(2 * values.length);
        for (int i = 0; i < values.length; i++) {
            encode(start + 2 * i, values[i]);
        }
        return start;
    }

    private int reserve(int count) {
        size = Math.addExact(size, count);
        if (size > words.length) {
            words = Arrays.copyOf(words, Math.max(size, 2 * words.length));
        }
        return size - count;
    }

    private void encode(int at, Object value) {
        if (value == null) {
            set(at, NONE, 0, 0);
        } else if (value instanceof Owner owner) {
            set(at, HANDLE, 0, Lease.handleOf(owner));
        } else if (value instanceof Number number) {
            encodeNumber(at, number);
        } else if (value instanceof String text) {
            byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
            int start = reserve(utf8.length / Long.BYTES + 1);
            for (int i = 0; i < utf8.length; i++) {
                words[start + i / Long.BYTES] |= (utf8[i] & 0xFFL) << (i % Long.BYTES * Byte.SIZE);
            }
            set(at, TEXT, utf8.length, start);
        } else if (value instanceof long[] integers) {
            int start = reserve(integers.length);
            System.arraycopy(integers, 0, words, start, integers.length);
            set(at, INTS, integers.length, start);
        } else if (value instanceof Positions positions) {
            encodePositions(at, positions.array());
        } else if (value instanceof double[] reals) {
            encode(at, Arrays.stream(reals).boxed().toArray());
        } else if (value instanceof Object[] items) {
            set(at, LIST, items.length, append(items));
        } else if (value instanceof Boolean flag) {
            set(at, BOOL, 0, flag ? 1 : 0);
        } else if (value instanceof DType dtype) {
            set(at, DTYPE, 0, dtype.ordinal());
        } else if (value instanceof Handle handle) {
            set(at, HANDLE, 0, handle.value());
        } else if (value instanceof Deferred deferred) {
            encode(at, deferred.resolve(this));
        } else if (value instanceof Slice slice) {
            set(at, SLICE, 3, append(new Object[] {slice.start(), slice.stop(), slice.step()}));
        } else if (value == Marker.ELLIPSIS) {
            set(at, ELLIPSIS, 0, 0);
        } else {
            List<Object> pairs = new ArrayList<>();
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                pairs.add(entry.getKey());
                pairs.add(entry.getValue());
            }
            set(at, MAP, pairs.size() / 2, append(pairs.toArray()));
        }
    }

    /** The call's one holder of temporaries, which the first to ask makes. */
    @SuppressWarnings("unchecked")
    public <T extends Temporaries> T temporaries(Supplier<T> maker) {
        return (T) (temporaries = temporaries == null ? maker.get() : temporaries);
    }

    private void encodePositions(int at, Object array) {
        int count = Array.getLength(array);
        int start = reserve(count);
        if (array instanceof int[] narrow) {
            for (int i = 0; i < count; i++) {
                words[start + i] = narrow[i];
            }
        } else {
            System.arraycopy(array, 0, words, start, count);
        }
        set(at, POSITIONS, count, start);
    }

    private void encodeNumber(int at, Number number) {
        Number exact = Numbers.exact(number);
        if (exact instanceof Double real) {
            set(at, FLOAT, 0, Double.doubleToRawLongBits(real));
        } else {
            set(at, exact instanceof Long ? INT : UINT, 0, exact.longValue());
        }
    }

    private void set(int at, int kind, int count, long payload) {
        words[at] = (long) count << Integer.SIZE | kind;
        words[at + 1] = payload;
    }

    /** Reads a result. The caller owns each {@link Handle} in it. */
    public static Object decode(long[] words) {
        return decode(words, 0);
    }

    private static Object decode(long[] words, int at) {
        int count = (int) (words[at] >>> Integer.SIZE);
        long payload = words[at + 1];
        int start = count == 0 ? 0 : (int) payload;
        switch ((int) words[at]) {
            case NONE:
                return null;
            case BOOL:
                return payload != 0;
            case INT, UINT:
                return payload;
            case FLOAT:
                return Double.longBitsToDouble(payload);
            case DTYPE:
                return DTypes.ofCode((int) payload);
            case HANDLE:
                return new Handle(payload);
            case TEXT:
                byte[] utf8 = new byte[count];
                for (int i = 0; i < count; i++) {
                    utf8[i] =
                            (byte) (words[start + i / Long.BYTES] >>> (i % Long.BYTES * Byte.SIZE));
                }
                return new String(utf8, StandardCharsets.UTF_8);
            case INTS:
                return Arrays.copyOfRange(words, start, start + count);
            case LIST:
                Object[] items = new Object[count];
                Arrays.setAll(items, i -> decode(words, start + 2 * i));
                return items;
            case MAP:
                Map<Object, Object> map = new LinkedHashMap<>();
                for (int pair = start; pair < start + 4 * count; pair += 4) {
                    map.put(decode(words, pair), decode(words, pair + 2));
                }
                return map;
            default:
                throw new AssertionError("no function gives a value of kind " + (int) words[at]);
        }
    }

    @Override
    public void close() {
        if (temporaries != null) {
            temporaries.close();
        }
        // Else the collector could free a tensor between reading its handle and the call.
        Reference.reachabilityFence(arguments);
    }
}
