package org.ctensor.internal.pack;

import org.ctensor.ShapeException;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.TensorOwner;

import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;

/**
 * Reads what may compute its items, such as a stream or a view of a list, into plain nodes. Each
 * item is copied as it comes, since its source may fill the same buffer again.
 */
final class Drain {
    /** What is endless must be refused before it fills the heap. */
    private static final long MOST_BYTES = Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 4);

    private static final int BYTES_PER_OBJECT = 32;

    /** A collection's items are sure to end. */
    record Items(Spliterator<?> each, boolean ends) {
        static Items of(Collection<?> items) {
            return new Items(Spliterators.spliterator(items, 0), true);
        }

        static Items of(BaseStream<?, ?> stream) {
            return new Items(stream.spliterator(), false);
        }
    }

    private final Sources sources;
    private long room = MOST_BYTES;
    private int depth;
    private int openEnded;

    Drain(Sources sources) {
        this.sources = sources;
    }

    /** Whether an item is being copied, so that the same object may come again, changed. */
    boolean isCopying() {
        return depth > 0;
    }

    Object read(Items items) {
        Spliterator<?> each = items.each();
        if (each instanceof Spliterator.OfPrimitive) {
            return readNumbers(each);
        }
        List<Object> copies = new ArrayList<>((int) Math.min(each.estimateSize(), 1 << 8));
        forEach(items, item -> copies.add(copy(item)));
        return copies.toArray();
    }

    /** The consumer says with {@link #spend} what it keeps. */
    void forEach(Items items, Consumer<Object> consumer) {
        int opens = items.ends() ? 0 : 1;
        openEnded += opens;
        items.each().forEachRemaining(consumer);
        openEnded -= opens;
    }

    private Object readNumbers(Spliterator<?> each) {
        long size = each.getExactSizeIfKnown();
        boolean isCounted = size < 0;
        openEnded++;
        try {
            if (each instanceof Spliterator.OfInt numbers) {
                spend(4.0 * Math.max(size, 0));
                IntStream ints = StreamSupport.intStream(numbers, false);
                return (isCounted ? ints.peek(it -> spend(4)) : ints).toArray();
            }
            spend(8.0 * Math.max(size, 0));
            if (each instanceof Spliterator.OfLong numbers) {
                LongStream longs = StreamSupport.longStream(numbers, false);
                return (isCounted ? longs.peek(it -> spend(8)) : longs).toArray();
            }
            DoubleStream doubles = StreamSupport.doubleStream((Spliterator.OfDouble) each, false);
            return (isCounted ? doubles.peek(it -> spend(8)) : doubles).toArray();
        } finally {
            openEnded--;
        }
    }

    /** A plain node that shares no memory with the item. */
    Object copy(Object item) {
        spend(BYTES_PER_OBJECT);
        Primitive type = Nodes.flatTypeOf(item);
        if (type != null) {
            spend((long) Nodes.flatLengthOf(item) << type.sizeBits);
            return item instanceof Buffer buffer ? copyOf(buffer, type) : type.copyOf(item);
        } else if (item == null || Nodes.boxTypeOf(item) != null) {
            return item;
        } else if (item instanceof TensorOwner) {
            Info tensor = Info.of(Nodes.tensorOf(item));
            spend(32 * BYTES_PER_OBJECT + (double) tensor.numel() * tensor.dtype().itemSize());
            return sources.own(Core.handle("Tensor.clone", item));
        } else if (++depth > Table.MAX_DIMS + 1) {
            throw Measurer.tooDeep();
        }
        Object copy = item instanceof Object[] items ? copyEach(items) : sources.copyOf(item);
        depth--;
        return copy;
    }

    private Object[] copyEach(Object[] items) {
        Object[] copies = items.length == 0 ? items : new Object[items.length];
        for (int i = 0; i < copies.length; i++) {
            copies[i] = copy(items[i]);
        }
        return copies;
    }

    private static Object copyOf(Buffer buffer, Primitive type) {
        int length = buffer.remaining();
        Object copy = type.newArray(length);
        type.get(buffer, buffer.position(), copy, 0, length);
        return copy;
    }

    /** Counts a tensor that a source made for an item. */
    void spendOn(long tensor) {
        if (openEnded > 0) {
            spend(32 * BYTES_PER_OBJECT + Table.storageBytes(tensor));
        }
    }

    void spend(double bytes) {
        if (openEnded == 0) {
            return;
        } else if (bytes > room) {
            throw new ShapeException(
                    ("a stream or lazy sequence gave more than %d MiB; if it does end, collect it"
                                    + " into a list or an array first")
                            .formatted(MOST_BYTES >> 20));
        }
        room -= (long) bytes;
    }
}
