package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.RaggedException;
import org.ctensor.ShapeException;
import org.ctensor.Tensor;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.Lease;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;

/** Walks all of some nested data for its {@link Outline}, and words every complaint about it. */
final class Measurer {
    /** A row that took more visits is remembered, so that shared rows cannot multiply the work. */
    private static final int VISITS_WORTH_REMEMBERING = 256;

    /** In a path, stands for the items that an empty array would have. */
    private static final int NO_ITEM = -1;

    private final int axesThatMayVary;
    private final int[] path = new int[Table.MAX_DIMS];
    private final Axis[] axes = new Axis[Table.MAX_DIMS];

    private int rank;
    private int[] deepestRow;
    private int[] firstNumber;
    private int unevenAxes;
    private int dtypes;
    private long longestRow;
    private long totalLength;
    private long visits;

    private static final class Axis {
        final int[] firstRow;
        final long firstLength;
        long extent;
        Map<Object, Integer> lengthsOfKnownRows;

        Axis(int[] firstRow, long firstLength) {
            this.firstRow = firstRow;
            this.firstLength = firstLength;
            this.extent = firstLength;
        }
    }

    private Measurer(int axesThatMayVary) {
        this.axesThatMayVary = axesThatMayVary;
    }

    /** Uneven lengths are refused on each axis whose bit is not set. */
    static Outline of(Object data, int axesThatMayVary) {
        Measurer scan = new Measurer(axesThatMayVary);
        scan.visit(data, 0);
        long[] extents = new long[scan.rank];
        for (int axis = 0; axis < extents.length && scan.axes[axis] != null; axis++) {
            extents[axis] = scan.axes[axis].extent;
        }
        return new Outline(
                extents, scan.unevenAxes, scan.dtypes, scan.longestRow, scan.totalLength);
    }

    private void visit(Object node, int depth) {
        Primitive flatType = Rows.flatTypeOf(node);
        if (flatType != null) {
            int length = Rows.flatLengthOf(node);
            noteRow(depth, length);
            path[depth] = length > 0 ? 0 : NO_ITEM;
            noteNumber(depth + 1, flatType.dtype);
        } else if (node instanceof Tensor tensor) {
            visitTensor(Info.of(Lease.handleOf(tensor)), depth);
        } else if (Rows.boxTypeOf(node) != null) {
            noteNumber(depth, Rows.boxTypeOf(node).dtype);
        } else {
            visitRow(node, depth);
        }
    }

    private void visitRow(Object row, int depth) {
        Axis axis = depth < axes.length ? axes[depth] : null;
        if (axis != null && axis.lengthsOfKnownRows != null) {
            Integer knownLength = axis.lengthsOfKnownRows.get(row);
            if (knownLength != null) {
                noteRow(depth, knownLength);
                return;
            }
        }
        Object[] items = Rows.itemsOf(row);
        if (items == null) {
            String found = row == null ? "null" : "a " + row.getClass().getTypeName();
            throw new IllegalArgumentException(
                    place(path, depth) + " is " + found + ", not a number or a row of numbers");
        }
        axis = noteRow(depth, items.length);
        if (items.length == 0) {
            visitDeclaredItems(row.getClass().getComponentType(), depth);
            return;
        }
        long visitsBefore = visits;
        visitItems(items, depth);
        if (visits - visitsBefore > VISITS_WORTH_REMEMBERING) {
            if (axis.lengthsOfKnownRows == null) {
                axis.lengthsOfKnownRows = new IdentityHashMap<>();
            }
            axis.lengthsOfKnownRows.put(row, items.length);
        }
    }

    private void visitItems(Object[] items, int depth) {
        visits += items.length;
        // After one box or flat array, others of its class can differ only in length.
        Class<?> settled = null;
        for (int i = 0; i < items.length; i++) {
            Object item = items[i];
            path[depth] = i;
            if (item == null || item.getClass() != settled) {
                visit(item, depth + 1);
                Class<?> type = item.getClass();
                boolean simple = type.isArray() ? !(item instanceof Object[]) : isBox(type);
                settled = simple ? type : null;
            } else if (settled.isArray()) {
                noteLength(depth + 1, Array.getLength(item));
            }
        }
    }

    private static boolean isBox(Class<?> type) {
        return Primitive.ofBox(type) != null;
    }

    /** An empty array still has the rank and the element type that it was declared with. */
    private void visitDeclaredItems(Class<?> itemType, int depth) {
        if (itemType == null) {
            return;
        }
        path[depth] = NO_ITEM;
        if (itemType.isArray()) {
            noteDepthOfRow(depth + 1);
            visitDeclaredItems(itemType.getComponentType(), depth + 1);
        } else if (itemType.isPrimitive()) {
            noteNumber(depth + 1, Primitive.ofArray(itemType.arrayType()).dtype);
        } else if (isBox(itemType)) {
            noteNumber(depth + 1, Primitive.ofBox(itemType).dtype);
        }
    }

    private void visitTensor(Info tensor, int depth) {
        for (int axis = 0; axis < tensor.rank(); axis++) {
            noteRow(depth + axis, tensor.size(axis));
            path[depth + axis] = tensor.size(axis) > 0 ? 0 : NO_ITEM;
        }
        noteNumber(depth + tensor.rank(), tensor.dtype());
    }

    private Axis noteRow(int depth, long length) {
        noteDepthOfRow(depth);
        if (axes[depth] == null) {
            axes[depth] = new Axis(Arrays.copyOf(path, depth), length);
        }
        noteLength(depth, length);
        return axes[depth];
    }

    private void noteLength(int depth, long length) {
        Axis axis = axes[depth];
        if (depth == 1) {
            totalLength = saturatedSum(totalLength, length);
        }
        if (length == axis.firstLength) {
            return;
        }
        if ((axesThatMayVary >>> depth & 1) == 0) {
            throw new RaggedException(
                    "%s has length %d, but %s has length %d; use Batch.of() to pad"
                            .formatted(
                                    place(path, depth),
                                    length,
                                    place(axis.firstRow, depth),
                                    axis.firstLength));
        }
        unevenAxes |= 1 << depth;
        if (length > axis.extent) {
            axis.extent = length;
            longestRow = depth == 1 ? path[0] : longestRow;
        }
    }

    private static long saturatedSum(long first, long second) {
        return first + second < 0 ? Long.MAX_VALUE : first + second;
    }

    private void noteDepthOfRow(int depth) {
        if (depth < rank) {
            return;
        }
        if (firstNumber != null) {
            throw mixed(place(path, depth), "a row", place(firstNumber, depth), "a number");
        }
        if (depth == Table.MAX_DIMS) {
            throw new ShapeException(
                    "data nests deeper than the 32 axes that a tensor can have;"
                            + " does a row contain itself?");
        }
        rank = depth + 1;
        deepestRow = Arrays.copyOf(path, depth);
    }

    private void noteNumber(int depth, DType dtype) {
        if (depth < rank) {
            throw mixed(place(path, depth), "a number", place(deepestRow, depth), "a row");
        }
        if (firstNumber == null) {
            firstNumber = Arrays.copyOf(path, depth);
        }
        dtypes |= Outline.bitOf(dtype);
    }

    private static RaggedException mixed(String place, String what, String other, String rival) {
        return new RaggedException(place + " is " + what + ", but " + other + " is " + rival);
    }

    private static String place(int[] path, int depth) {
        StringBuilder text = new StringBuilder("data");
        for (int axis = 0; axis < depth; axis++) {
            text.append('[').append(path[axis] == NO_ITEM ? "" : path[axis]).append(']');
        }
        return text.toString();
    }
}
