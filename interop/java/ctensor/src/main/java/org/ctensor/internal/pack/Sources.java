package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.call.Values;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Reflection;
import org.ctensor.internal.memory.Segments;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.Spliterator;
import java.util.concurrent.PriorityBlockingQueue;

/**
 * Reads the rows of one call's data that are not {@linkplain Nodes plain}. What can be read only
 * once is remembered, for the second pass.
 */
public final class Sources implements Values.Temporaries {
    /** They can be iterated, but a number among them would pass for a row. */
    private static final String[] NO_ROWS = {
        "com.fasterxml.jackson.core.TreeNode", "tools.jackson.core.TreeNode", "scala.Option"
    };

    /** Stands for each null element. If it is null itself, they are refused. */
    final Object nullValue;

    final Dialect dialect;

    private Map<Object, Object> copies;
    private List<Handle> temporaries;
    private Drain drain;
    private boolean dropsAlpha;
    private boolean putsChannelsFirst;

    public Sources(Object nullValue, Dialect dialect) {
        this.nullValue = nullValue;
        this.dialect = dialect;
    }

    public Sources() {
        this(null, Dialect.JAVA);
    }

    /** The items of any sequence of objects. */
    public Object[] itemsOf(Object sequence) {
        if ((sequence instanceof Object[] ? sequence : plain(sequence)) instanceof Object[] items) {
            return items;
        }
        throw new IllegalArgumentException(
                "expected a list, an array or a stream of tensors, but got " + describe(sequence));
    }

    /** As {@link #itemsOf}, with a tensor of the colours alone for each {@code BufferedImage}. */
    public Object[] imagesOf(Object sequence, boolean channelsFirst) {
        dropsAlpha = true;
        putsChannelsFirst = channelsFirst;
        return Arrays.stream(itemsOf(sequence)).map(it -> isImage(it) ? plain(it) : it).toArray();
    }

    /** Releases the tensor along with the rest. */
    public Handle own(long tensor) {
        temporaries = temporaries == null ? new ArrayList<>(2) : temporaries;
        temporaries.add(new Handle(tensor));
        return temporaries.get(temporaries.size() - 1);
    }

    /** A plain node with the content of a row that is not plain, or null for what is no row. */
    Object plain(Object node) {
        return plain(node, 0);
    }

    Object plain(Object node, int depthInLazyRows) {
        // A snapshot is linear for a linked list, and atomic for a concurrent one.
        if (isList(node)) {
            return ((Collection<?>) node).toArray();
        }
        if (node == null || node instanceof Path || hasNoOrder(node)) {
            return null;
        }
        if (node instanceof Collection<?> items) {
            return items.toArray();
        }
        if (depthInLazyRows > 0) {
            // A lazy source may give the same object again, with other content.
            return copy(node, depthInLazyRows);
        }
        copies = copies == null ? new IdentityHashMap<>() : copies;
        if (!copies.containsKey(node)) {
            copies.put(node, copy(node, 0));
        }
        return copies.get(node);
    }

    private Object copy(Object node, int depth) {
        if (isImage(node)) {
            return pixelsOf(node);
        }
        if (Segments.isSegment(node)) {
            return Segments.bytesOf(node);
        }
        for (String type : NO_ROWS) {
            if (Reflection.is(node, type)) {
                return null;
            }
        }
        drain = drain == null ? new Drain(this) : drain;
        return drain.read(node, depth);
    }

    private static boolean isImage(Object node) {
        return node != null && Reflection.is(node, "java.awt.image.BufferedImage");
    }

    private Handle pixelsOf(Object image) {
        Handle pixels = own(Pixels.of(image, dropsAlpha));
        return putsChannelsFirst && Info.of(pixels.value()).rank() == 3
                ? own(Core.handle("Tensor.permute", pixels, 2, 0, 1))
                : pixels;
    }

    static boolean isList(Object node) {
        return node instanceof List || node instanceof Deque;
    }

    private static boolean hasNoOrder(Object node) {
        if (node instanceof Set<?> set) {
            return !set.spliterator().hasCharacteristics(Spliterator.ORDERED);
        }
        return node instanceof PriorityQueue
                || node instanceof PriorityBlockingQueue
                || Reflection.is(node, "scala.collection.mutable.PriorityQueue")
                || (Reflection.is(node, "scala.collection.Set")
                        && !Reflection.is(node, "scala.collection.SortedSet")
                        && !Reflection.is(node, "scala.collection.immutable.ListSet")
                        && !Reflection.is(node, "scala.collection.mutable.LinkedHashSet"));
    }

    /** Says why a node is of no use, as the end of a sentence that starts with its place. */
    String complaintAbout(Object node) {
        if (node != null && hasNoOrder(node)) {
            return " is " + describe(node) + ", which has no order; copy it to a list";
        }
        String cure = node == null && nullValue == null ? ", or give " + dialect.nullValue : "";
        return " is " + describe(node) + "; pass a number or a row of numbers" + cure;
    }

    private static String describe(Object node) {
        return node == null ? "null" : "a " + node.getClass().getTypeName();
    }

    /** A tensor of the one element that stands for null. The core picks a dtype for none. */
    Handle missingElement(DType dtype) {
        return own(Core.handle("tensor:dtype,null_value", new Object[1], dtype, nullValue));
    }

    @Override
    public void close() {
        if (temporaries != null) {
            Handle.closeAll(temporaries.toArray());
        }
    }
}
