package org.ctensor.internal.pack;

import org.ctensor.Source;

import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.function.Function;

/**
 * Says how objects that are not {@linkplain Nodes plain} are read. The first row that claims a
 * class wins: the program's own, latest first; then the modules'; then {@link KnownSources}.
 */
public final class SourceTable {
    /** Gives data that is one step nearer to plain, null for a missing value, or a refusal. */
    interface Reader {
        Object read(Object node, Sources sources);
    }

    enum Reading {
        /** It is cheap and changes nothing, so each pass does it. */
        AGAIN,
        /** It changes nothing, so the result is kept only where a second pass is sure to come. */
        COSTLY,
        /** The result is kept for the second pass. */
        ONCE,
        /** As {@link #ONCE}, and the result may be a buffer that the next reading fills. */
        ONCE_AND_COPIED,
        /** The reader gives {@link Drain.Items}, which may be computed as they are asked for. */
        DRAINED
    }

    /**
     * @param backing for a collection whose elements start an array of primitives, gives that
     *     array; else null
     */
    record Way(Reading reading, Reader reader, Accessor backing) {
        Way(Reading reading, Reader reader) {
            this(reading, reader, null);
        }
    }

    /** Gives null for a class that it does not claim. */
    interface Row {
        Way claim(Class<?> type);
    }

    private static final List<Row> REGISTERED = new ArrayList<>();
    private static volatile PerClass<Way> ways = new PerClass<>(SourceTable::find);

    private SourceTable() {}

    public static <T> void register(Class<T> type, Function<? super T, ?> function) {
        Row row = rowOf(type, Objects.requireNonNull(function, "function"));
        if (type.isArray()
                || type.isPrimitive()
                || Primitive.ofBox(type) != null
                || Buffer.class.isAssignableFrom(type)
                || type.isAssignableFrom(ArrayList.class)
                || Nodes.isOfLibrary(type)) {
            throw new IllegalArgumentException(
                    type.getTypeName() + " is read already; register a type of your own");
        }
        synchronized (REGISTERED) {
            REGISTERED.add(0, row);
            ways = new PerClass<>(SourceTable::find);
        }
    }

    static Way wayFor(Class<?> type) {
        return ways.get(type);
    }

    private static Way find(Class<?> type) {
        List<Row> rows;
        synchronized (REGISTERED) {
            rows = new ArrayList<>(REGISTERED);
        }
        // Searching the class path takes milliseconds, and modules are not for the JDK's types.
        if (type.getClassLoader() != null) {
            rows.addAll(Modules.ROWS);
        }
        for (Row row : rows) {
            Way way = row.claim(type);
            if (way != null) {
                return way;
            }
        }
        return KnownSources.wayFor(type);
    }

    private static <T> Row rowOf(Class<T> claimed, Function<? super T, ?> function) {
        Way way =
                new Way(Reading.ONCE_AND_COPIED, (node, in) -> function.apply(claimed.cast(node)));
        return type -> claimed.isAssignableFrom(type) ? way : null;
    }

    private static final class Modules {
        static final List<Row> ROWS = new ArrayList<>();

        static {
            for (Source<?> source :
                    ServiceLoader.load(Source.class, Source.class.getClassLoader())) {
                add(source);
            }
        }

        private static <T> void add(Source<T> source) {
            try {
                ROWS.add(rowOf(source.type(), source::read));
            } catch (NoClassDefFoundError libraryIsAbsent) {
                // Then there is no such object to read either.
            }
        }
    }
}
