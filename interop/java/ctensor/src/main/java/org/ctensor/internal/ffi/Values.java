package org.ctensor.internal.ffi;

import org.ctensor.DType;
import org.ctensor.Resource;
import org.ctensor.Rows;
import org.ctensor.Tensor;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.pack.Packer;
import org.ctensor.internal.pack.Sources;

import java.lang.ref.Reference;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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

    /** Marks an argument that may be nested data, which is packed for the length of the call. */
    private record Data(Object content) {}

    /** Marks any sequence of such data. */
    private record Sequence(Object content) {}

    /** Marks uneven rows, which are packed end to end. */
    private record Uneven(Object content) {}

    /** Stands for its items, as Python's {@code *items} does. */
    private record Spread(Object[] items) {}

    /** A null bound is open. */
    public record Slice(Long start, Long stop, long step) {}

    public enum Marker {
        ELLIPSIS
    }

    private final Object[] arguments;
    private long[] words;
    private int size;
    private Sources sources;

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

    /** Leaves alone what the core takes as it is. */
    public static Object data(Object value) {
        boolean direct =
                value == null
                        || value instanceof Number
                        || value instanceof Tensor
                        || value instanceof Rows
                        || value instanceof Handle
                        || value instanceof Boolean
                        || value instanceof Slice
                        || value instanceof Data
                        || value == Marker.ELLIPSIS;
        return direct ? value : new Data(value);
    }

    public static Object rows(Object rows) {
        return rows instanceof Rows ? rows : new Uneven(rows);
    }

    private static Object[] eachData(Object[] values) {
        Object[] marked = new Object[values.length];
        for (int i = 0; i < marked.length; i++) {
            marked[i] = data(values[i]);
        }
        return marked;
    }

    public static Object tuple(Object sequence) {
        return sequence == null ? null : new Sequence(sequence);
    }

    public static Object spread(List<?> values) {
        return spread(values.toArray());
    }

    public static Object spread(Object[] values) {
        return new Spread(eachData(values));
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
        } else if (value instanceof Resource resource) {
            set(at, HANDLE, 0, Lease.handleOf(resource));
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
        } else if (value instanceof Data data) {
            encode(at, sources().own(Packer.dense(data.content(), null, sources(), null)));
        } else if (value instanceof Uneven rows) {
            encode(at, sources().own(Packer.ragged(rows.content(), null, sources())));
        } else if (value instanceof Sequence sequence) {
            encode(at, eachData(sources().itemsOf(sequence.content())));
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

    private Sources sources() {
        return sources = sources == null ? new Sources() : sources;
    }

    private void encodeNumber(int at, Number number) {
        if (number instanceof Long
                || number instanceof Integer
                || number instanceof Short
                || number instanceof Byte) {
            set(at, INT, 0, number.longValue());
        } else if (number instanceof BigInteger big) {
            if (big.bitLength() > (big.signum() < 0 ? Long.SIZE - 1 : Long.SIZE)) {
                throw new IllegalArgumentException(big + " does not fit 64 bits");
            }
            set(at, big.bitLength() == Long.SIZE ? UINT : INT, 0, big.longValue());
        } else {
            set(at, FLOAT, 0, Double.doubleToRawLongBits(number.doubleValue()));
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
        if (sources != null) {
            sources.close();
        }
        // Else the collector could free a tensor between reading its handle and the call.
        Reference.reachabilityFence(arguments);
    }
}
