package org.ctensor.internal.pack;

import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.memory.Owner;
import org.ctensor.internal.memory.TensorOwner;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.ArrayList;

/**
 * Tells apart the plain nodes of nested data: object arrays, flat rows, tensors and boxed numbers.
 * {@link Sources} turns every other kind of row into one of them.
 */
final class Nodes {
    private Nodes() {}

    /** A missing value and a refusal count too: nothing is left to read in them. */
    static boolean isPlain(Object node) {
        return node == null
                || node.getClass().isArray()
                || node instanceof Buffer
                || node instanceof Handle
                || isRefused(node)
                || boxTypeOf(node) != null
                || (node instanceof Owner && node instanceof TensorOwner);
    }

    static boolean isRefused(Object node) {
        return node instanceof Refusal || node instanceof WideNumbers.Overflow;
    }

    static boolean isRows(Object node) {
        return node instanceof Owner && !(node instanceof TensorOwner);
    }

    static boolean isOfLibrary(Class<?> type) {
        return Owner.class.isAssignableFrom(type);
    }

    /** The type of the first item of an ArrayList of boxes, which is read in place; else null. */
    static Primitive boxesIn(Object node) {
        try {
            return node.getClass() == ArrayList.class && !((ArrayList<?>) node).isEmpty()
                    ? boxTypeOf(((ArrayList<?>) node).get(0))
                    : null;
        } catch (IndexOutOfBoundsException emptiedMeanwhile) {
            return null;
        }
    }

    static String describe(Object node) {
        return node == null ? "null" : "a " + node.getClass().getTypeName();
    }

    /** The element type of a flat primitive array or a buffer, else null. */
    static Primitive flatTypeOf(Object node) {
        if (node instanceof Buffer buffer) {
            return Primitive.ofBuffer(buffer);
        }
        return node != null && node.getClass().isArray() && !(node instanceof Object[])
                ? Primitive.ofArray(node.getClass())
                : null;
    }

    static int flatLengthOf(Object node) {
        return node instanceof Buffer buffer ? buffer.remaining() : Array.getLength(node);
    }

    /** The type of a boxed number, else null. */
    static Primitive boxTypeOf(Object node) {
        return node == null ? null : Primitive.ofBox(node.getClass());
    }

    /** The handle of a tensor, else 0. */
    static long tensorOf(Object node) {
        if (node instanceof Owner tensor && node instanceof TensorOwner) {
            return Lease.handleOf(tensor);
        }
        return node instanceof Handle handle ? handle.value() : 0;
    }

    /** An index below zero stands for the items that an empty array would have. */
    static String place(String root, long[] path) {
        StringBuilder text = new StringBuilder(root);
        for (long index : path) {
            text.append('[').append(index < 0 ? "" : index).append(']');
        }
        return text.toString();
    }
}
