package org.ctensor.internal.pack;

import org.ctensor.ShapeException;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Reflection;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.TensorOwner;

import java.lang.reflect.Method;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Reads streams, iterators and the sequences of Scala and Kotlin into plain nodes. Each item is
 * copied as it comes, since its source may fill the same buffer again.
 */
final class Drain {
    /** What is endless must be refused before it fills the heap. */
    private static final long MOST_BYTES = Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 4);

    private static final int BYTES_PER_OBJECT = 32;

    private static final String KOTLIN_SEQUENCE = "kotlin.sequences.Sequence";
    private static final String SCALA_ITERABLE = "scala.collection.IterableOnce";
    private static final String SCALA_ITERATOR = "scala.collection.Iterator";

    private final Sources sources;
    private long room = MOST_BYTES;

    Drain(Sources sources) {
        this.sources = sources;
    }

    /** Gives null for what is no such source. */
    Object read(Object source, int depth) {
        // The limit is for a stream that knows its size, and so would allocate all of it at once.
        if (source instanceof IntStream ints) {
            return ints.sequential().limit(room / 4 + 1).peek(each -> spend(4)).toArray();
        } else if (source instanceof LongStream longs) {
            return longs.sequential().limit(room / 8 + 1).peek(each -> spend(8)).toArray();
        } else if (source instanceof DoubleStream doubles) {
            return doubles.sequential().limit(room / 8 + 1).peek(each -> spend(8)).toArray();
        }
        Iterator<?> iterator = iteratorOf(source);
        if (iterator == null) {
            return null;
        }
        boolean holdsItsItems =
                depth == 0 && Reflection.is(source, "scala.collection.StrictOptimizedIterableOps");
        List<Object> items = new ArrayList<>();
        while (iterator.hasNext()) {
            items.add(holdsItsItems ? iterator.next() : copy(iterator.next(), depth + 1));
        }
        return items.toArray();
    }

    private Object copy(Object item, int depth) {
        if (depth > Table.MAX_DIMS) {
            throw Measurer.tooDeep();
        }
        spend(BYTES_PER_OBJECT);
        Primitive type = Nodes.flatTypeOf(item);
        if (type != null) {
            spend((long) Nodes.flatLengthOf(item) << type.sizeBits);
            return copyFlat(item, type);
        } else if (item instanceof TensorOwner) {
            Info tensor = Info.of(Nodes.tensorOf(item));
            spend(32 * BYTES_PER_OBJECT + (double) tensor.numel() * tensor.dtype().itemSize());
            return sources.own(Core.handle("Tensor.clone", item));
        } else if (item instanceof Object[] items) {
            Object[] copies = items.length == 0 ? items : new Object[items.length];
            for (int i = 0; i < copies.length; i++) {
                copies[i] = copy(items[i], depth + 1);
            }
            return copies;
        } else if (item instanceof Number) {
            return item;
        }
        Object plain = sources.plain(item, depth);
        if (plain instanceof Handle image) {
            spend(32 * BYTES_PER_OBJECT + Table.storageBytes(image.value()));
        }
        boolean isShallow = item instanceof Collection || plain instanceof Buffer;
        return plain == null ? item : isShallow ? copy(plain, depth) : plain;
    }

    private static Object copyFlat(Object row, Primitive type) {
        int length = Nodes.flatLengthOf(row);
        Object copy = type.newArray(length);
        if (row instanceof Buffer buffer) {
            type.get(buffer, buffer.position(), copy, 0, length);
        } else {
            System.arraycopy(row, 0, copy, 0, length);
        }
        return copy;
    }

    private void spend(double bytes) {
        if (bytes > room) {
            throw new ShapeException(
                    ("a stream or lazy sequence gave more than %d MiB; if it does end, collect it"
                                    + " into a list or an array first")
                            .formatted(MOST_BYTES >> 20));
        }
        room -= (long) bytes;
    }

    private static Iterator<?> iteratorOf(Object source) {
        if (source instanceof Iterable<?> iterable) {
            return iterable.iterator();
        } else if (source instanceof Iterator<?> iterator) {
            return iterator;
        } else if (source instanceof BaseStream<?, ?> stream) {
            return stream.iterator();
        } else if (Reflection.is(source, KOTLIN_SEQUENCE)) {
            return (Iterator<?>) Reflection.get(source, KOTLIN_SEQUENCE, "iterator");
        } else if (Reflection.is(source, SCALA_ITERABLE)) {
            return ofScala(Reflection.get(source, SCALA_ITERABLE, "iterator"));
        }
        return null;
    }

    private static Iterator<Object> ofScala(Object iterator) {
        Method hasNext = Reflection.method(iterator, SCALA_ITERATOR, "hasNext");
        Method next = Reflection.method(iterator, SCALA_ITERATOR, "next");
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return (Boolean) Reflection.call(hasNext, iterator);
            }

            @Override
            public Object next() {
                return Reflection.call(next, iterator);
            }
        };
    }
}
