package org.ctensor.internal.pack;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.Collection;
import java.util.Deque;
import java.util.List;

/** What counts as a row of nested data. */
public final class Rows {
    private Rows() {}

    /** The items of an object array or an ordered collection, else null. */
    public static Object[] itemsOf(Object node) {
        if (node instanceof Object[] items) {
            return items;
        }
        // A snapshot is linear for a linked list, and atomic for a concurrent one.
        return isOrdered(node) ? ((Collection<?>) node).toArray() : null;
    }

    public static boolean isOrdered(Object node) {
        return node instanceof List || node instanceof Deque;
    }

    /** The element type of a flat primitive array or a buffer, else null. */
    public static Primitive flatTypeOf(Object node) {
        if (node instanceof Buffer buffer) {
            return Primitive.ofBuffer(buffer);
        }
        return node != null && node.getClass().isArray() && !(node instanceof Object[])
                ? Primitive.ofArray(node.getClass())
                : null;
    }

    public static int flatLengthOf(Object node) {
        return node instanceof Buffer buffer ? buffer.remaining() : Array.getLength(node);
    }

    /** The type of a boxed number, else null. */
    public static Primitive boxTypeOf(Object node) {
        return node == null ? null : Primitive.ofBox(node.getClass());
    }
}
