package org.ctensor.internal.pack;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;

/**
 * Moves a row of 8 to 64 bytes as a few words, which takes less time than a buffer's checks.
 *
 * <p>That needs {@code sun.misc.Unsafe}. Where the JVM lacks it or warns of it, rows go through
 * buffers. The caller has checked the row's type and length.
 */
final class ShortRows {
    private static final int WORD = Long.BYTES;
    private static final int LAST_JAVA_WITHOUT_OBJECTION = 22;

    /** Linking takes some 30 ms, which a program with few rows would never win back. */
    private static final int ROWS_BEFORE_LINKING = 50_000;

    /** Threads may lose each other's counts. Tests set it to choose a path. */
    static int rowsSeen;

    private ShortRows() {}

    /** Whether the methods below may be used for some rows, each of that many bytes. */
    static boolean suit(int rows, int bytes) {
        if (bytes < WORD || bytes > 8 * WORD) {
            return false;
        }
        if (rowsSeen < ROWS_BEFORE_LINKING) {
            rowsSeen += rows;
            return false;
        }
        return Linked.START != 0;
    }

    static void put(long address, Object row, int bytes) {
        move(row, Linked.START, null, address, bytes);
    }

    static void get(long address, Object row, int bytes) {
        move(null, address, row, Linked.START, bytes);
    }

    /** Words from the front and from the back, which may overlap in the middle. */
    private static void move(Object source, long from, Object target, long to, int bytes) {
        long last = bytes - WORD;
        moveWord(source, from, target, to);
        if (bytes > 2 * WORD) {
            moveWord(source, from + WORD, target, to + WORD);
            if (bytes > 4 * WORD) {
                moveWord(source, from + 2 * WORD, target, to + 2 * WORD);
                moveWord(source, from + 3 * WORD, target, to + 3 * WORD);
                moveWord(source, from + last - 3 * WORD, target, to + last - 3 * WORD);
                moveWord(source, from + last - 2 * WORD, target, to + last - 2 * WORD);
            }
            moveWord(source, from + last - WORD, target, to + last - WORD);
        }
        moveWord(source, from + last, target, to + last);
    }

    private static void moveWord(Object source, long from, Object target, long to) {
        try {
            Linked.PUT.invokeExact(target, to, (long) Linked.GET.invokeExact(source, from));
        } catch (RuntimeException | Error failure) {
            throw failure;
        } catch (Throwable undeclared) {
            throw new AssertionError(undeclared);
        }
    }

    /** The JIT inlines constant handles, and the sources compile whether or not Unsafe exists. */
    private static final class Linked {
        private static final Object UNSAFE = findUnsafe();
        static final MethodHandle GET = bind("getLong", long.class, Object.class, long.class);
        static final MethodHandle PUT =
                bind("putLong", void.class, Object.class, long.class, long.class);

        /** Where an array's elements start; 0 if that is unknown, or depends on their type. */
        static final long START = GET == null || PUT == null ? 0 : findStart();

        private static Object findUnsafe() {
            if (Runtime.version().feature() > LAST_JAVA_WITHOUT_OBJECTION) {
                return null;
            }
            try {
                Class<?> unsafe = Class.forName("sun.misc.Unsafe");
                ShortRows.class.getModule().addReads(unsafe.getModule());
                Field field = unsafe.getDeclaredField("theUnsafe");
                field.setAccessible(true);
                return field.get(null);
            } catch (ReflectiveOperationException | RuntimeException leftOutOrForbidden) {
                return null;
            }
        }

        private static MethodHandle bind(String name, Class<?> result, Class<?>... parameters) {
            MethodType type = MethodType.methodType(result, parameters);
            try {
                return UNSAFE == null ? null : MethodHandles.lookup().bind(UNSAFE, name, type);
            } catch (ReflectiveOperationException missing) {
                return null;
            }
        }

        private static long findStart() {
            try {
                int ofBytes = UNSAFE.getClass().getField("ARRAY_BYTE_BASE_OFFSET").getInt(null);
                int ofLongs = UNSAFE.getClass().getField("ARRAY_LONG_BASE_OFFSET").getInt(null);
                return ofBytes == ofLongs ? ofBytes : 0;
            } catch (ReflectiveOperationException missing) {
                return 0;
            }
        }
    }
}
