package org.ctensor.internal.pack;

import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.memory.Lease;
import org.ctensor.internal.memory.Owner;
import org.ctensor.internal.memory.TensorOwner;

import java.lang.reflect.Array;
import java.nio.Buffer;

/**
 * Tells apart the plain nodes of nested data: object arrays, flat rows, tensors and boxed numbers.
 * {@link Sources} turns every other kind of row into one of them.
 */
final class Nodes {
    private Nodes() {}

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
