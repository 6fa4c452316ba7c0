package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.RaggedException;
import org.ctensor.ShapeException;
import org.ctensor.internal.ffi.Errors;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.memory.Buffers;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;

/** The first pass: walks all of some data for its {@link Outline}, and words every complaint. */
final class Measurer {
    /** A row that took more visits is remembered, so that shared rows cannot multiply the work. */
    private static final int VISITS_WORTH_REMEMBERING = 256;

    /** In a path, stands for the items that an empty array would have. */
    private static final int NO_ITEM = -1;

    private final Outline outline = new Outline();
    private final Sources sources;
    private final int axesThatMayVary;
    private final boolean isHasty;
    private final long[] itemShape;
    private final long[] path = new long[Table.MAX_DIMS];
    private final long[] totals = new long[Table.MAX_DIMS];
    private final Axis[] axes = new Axis[Table.MAX_DIMS];

    private int rank;
    private long[] deepestRow;
    private long[] firstNumber;
    private long[][] firstNullByDepth;
    private int dtypesOfEmptyRows;
    private long visits;

    private static final class Axis {
        final long[] firstRow;
        final long firstLength;
        long extent;

        /** What each adds to the totals. */
        Map<Object, long[]> knownRows;

        Axis(long[] firstRow, long firstLength) {
            this.firstRow = firstRow;
            this.firstLength = firstLength;
            this.extent = firstLength;
        }
    }

    private Measurer(Sources sources, int axesThatMayVary, boolean isHasty) {
        this.sources = sources;
        this.isHasty = isHasty;
        itemShape = sources.itemShape;
        this.axesThatMayVary = itemShape == null ? axesThatMayVary : axesThatMayVary & 0b11;
        rank = itemShape == null ? 0 : 2 + itemShape.length;
    }

    /** Uneven lengths are refused on each axis whose bit is not set. */
    static Outline measure(Object data, Sources sources, int axesThatMayVary) {
        return measure(data, sources, axesThatMayVary, false);
    }

    /** A hasty one reads only the first of a row of boxes. */
    static Outline measure(Object data, Sources sources, int axesThatMayVary, boolean isHasty) {
        Measurer measurer = new Measurer(sources, axesThatMayVary, isHasty);
        measurer.visit(data, 0);
        return measurer.finish();
    }

    private Outline finish() {
        for (int depth = 1; firstNullByDepth != null && depth <= rank; depth++) {
            if (firstNullByDepth[depth] != null) {
                settleNull(firstNullByDepth[depth]);
            }
        }
        outline.totals = totals;
        outline.extents = new long[rank];
        for (int axis = 0; axis < rank && axes[axis] != null; axis++) {
            outline.extents[axis] = axes[axis].extent;
        }
        if (itemShape != null) {
            System.arraycopy(itemShape, 0, outline.extents, 2, itemShape.length);
        }
        outline.dtypes = outline.dtypes == 0 ? dtypesOfEmptyRows : outline.dtypes;
        if (outline.hasNullElements && outline.dtypes == 0) {
            outline.dtypes = Outline.bitOf(Info.of(sources.missingElement(null).value()).dtype());
        }
        return outline;
    }

    /** Only the rest of the data tells whether a null is an element or a row. */
    private void settleNull(long[] place) {
        int depth = place.length;
        boolean mustBeRow = depth == 1 && mayVary(depth) && firstNumber == null;
        if (depth == rank && !mustBeRow) {
            outline.hasNullElements = true;
        } else if (mayVary(depth)) {
            System.arraycopy(place, 0, path, 0, depth);
            noteRow(depth, 0);
        } else if (itemShape != null) {
            throw new IllegalArgumentException(place(place) + " is null, not a row");
        } else {
            throw new IllegalArgumentException(
                    "%s is null, where a row must be; %s takes it for an empty row"
                            .formatted(place(place), sources.dialect.batch));
        }
    }

    private void visit(Object node, int depth) {
        Primitive boxes = isHasty && node != null ? Nodes.boxesIn(node) : null;
        Primitive flatType = boxes == null ? Nodes.flatTypeOf(node) : null;
        if (boxes != null) {
            visitBoxes((ArrayList<?>) node, boxes, depth);
        } else if (node instanceof Object[]) {
            visitRow(node, depth);
        } else if (flatType != null) {
            visitFlat(node, flatType, depth);
        } else if (Nodes.boxTypeOf(node) != null) {
            outline.hasBoxes = true;
            noteNumber(depth, Nodes.boxTypeOf(node).dtype, true);
        } else if (Nodes.tensorOf(node) != 0) {
            visitTensor(Info.of(Nodes.tensorOf(node)), depth);
            Reference.reachabilityFence(node);
        } else if (node == null) {
            noteNull(depth);
        } else if (node instanceof Refusal refusal) {
            throw new IllegalArgumentException(place(here(depth)) + refusal.complaint());
        } else if (node instanceof WideNumbers.Overflow overflow) {
            throw Errors.overflow(place(here(depth)) + overflow.complaint());
        } else {
            visitRow(node, depth);
        }
    }

    private void visitBoxes(ArrayList<?> row, Primitive type, int depth) {
        noteRow(depth, row.size());
        path[depth] = 0;
        noteNumber(depth + 1, type.dtype, true);
        outline.isHasty = true;
    }

    private void visitFlat(Object row, Primitive type, int depth) {
        int length = Nodes.flatLengthOf(row);
        noteRow(depth, length);
        path[depth] = length > 0 ? 0 : NO_ITEM;
        noteNumber(depth + 1, type.dtype, length > 0);
        if (row instanceof Buffer buffer && buffer.isDirect()) {
            long address = Table.addressOf(buffer);
            noteMemory(address, address + Buffers.bytesOf(buffer));
        }
    }

    private void visitRow(Object row, int depth) {
        Axis axis = depth < axes.length ? axes[depth] : null;
        long[] known = axis == null || axis.knownRows == null ? null : axis.knownRows.get(row);
        if (known != null) {
            noteRow(depth, known[depth]);
            for (int inner = depth + 1; inner < known.length; inner++) {
                count(inner, known[inner]);
            }
            return;
        }
        Object plain = row instanceof Object[] ? row : sources.plain(row);
        if (!(plain instanceof Object[] items)) {
            visit(plain, depth);
            return;
        }
        axis = noteRow(depth, items.length);
        long visitsBefore = visits;
        // Rows inside it may be uneven only from axis 2 on, and only then do their totals matter.
        boolean countsInner = depth > 0 && mayVary(depth + 1);
        long[] before = countsInner ? Arrays.copyOf(totals, rank) : null;
        visitItems(items, depth);
        if (items.length == 0 || items[0] == null) {
            visitDeclaredItems(items.getClass().getComponentType(), depth);
        }
        if (visits - visitsBefore > VISITS_WORTH_REMEMBERING) {
            long[] added = Arrays.copyOf(totals, countsInner ? rank : depth + 1);
            for (int inner = depth + 1; countsInner && inner < before.length; inner++) {
                added[inner] -= before[inner];
            }
            added[depth] = items.length;
            axis.knownRows = axis.knownRows == null ? new IdentityHashMap<>() : axis.knownRows;
            axis.knownRows.put(row, added);
        }
    }

    private void count(int depth, long length) {
        long total = totals[depth] + length;
        totals[depth] = total < 0 ? Long.MAX_VALUE : total;
    }

    private void visitItems(Object[] items, int depth) {
        visits += items.length;
        if (isHasty && items.length > 1 && Nodes.boxTypeOf(items[0]) != null) {
            path[depth] = 0;
            visit(items[0], depth + 1);
            outline.isHasty = true;
            return;
        }
        // After one box or filled flat array, others of its class can differ only in length.
        Class<?> settled = null;
        for (int i = 0; i < items.length; i++) {
            Object item = items[i];
            path[depth] = i;
            if (item == null || item.getClass() != settled) {
                visit(item, depth + 1);
                settled = settles(item) ? item.getClass() : settled;
            } else if (settled.isArray()) {
                noteLength(depth + 1, Array.getLength(item));
            }
        }
    }

    private static boolean settles(Object item) {
        if (item == null || item instanceof Object[]) {
            return false;
        }
        return item.getClass().isArray()
                ? Array.getLength(item) > 0
                : Nodes.boxTypeOf(item) != null;
    }

    /** An array with no items still has the rank and the element type that it was declared with. */
    private void visitDeclaredItems(Class<?> itemType, int depth) {
        path[depth] = NO_ITEM;
        if (itemType.isArray()) {
            noteDepthOfRow(depth + 1);
            visitDeclaredItems(itemType.getComponentType(), depth + 1);
        } else if (itemType.isPrimitive()) {
            noteNumber(depth + 1, Primitive.ofArray(itemType.arrayType()).dtype, false);
        } else if (Primitive.ofBox(itemType) != null) {
            noteNumber(depth + 1, Primitive.ofBox(itemType).dtype, false);
        } else if (itemType == BigDecimal.class) {
            noteNumber(depth + 1, DType.FLOAT64, false);
        }
    }

    private void visitTensor(Info tensor, int depth) {
        long first = tensor.address();
        long last = first;
        long rows = 1;
        for (int axis = 0; axis < tensor.rank(); axis++) {
            noteRow(depth + axis, tensor.size(axis));
            rows *= tensor.size(axis);
            totals[depth + axis] -= tensor.size(axis);
            count(depth + axis, rows);
            path[depth + axis] = tensor.size(axis) > 0 ? 0 : NO_ITEM;
            long reach = (tensor.size(axis) - 1) * tensor.stride(axis) * tensor.dtype().itemSize();
            first += Math.min(reach, 0);
            last += Math.max(reach, 0);
        }
        noteNumber(depth + tensor.rank(), tensor.dtype(), tensor.numel() > 0);
        if (tensor.numel() > 0) {
            noteMemory(first, last + tensor.dtype().itemSize());
        }
    }

    private void noteMemory(long from, long to) {
        outline.rowsFrom = outline.rowsTo == 0 ? from : Math.min(outline.rowsFrom, from);
        outline.rowsTo = Math.max(outline.rowsTo, to);
    }

    private void noteNull(int depth) {
        if (depth == 0 || sources.nullValue == null) {
            String cure = sources.nullValue == null ? sources.dialect.orNullValue : "";
            throw new IllegalArgumentException(
                    place(here(depth)) + " is null; pass a number or a row of numbers" + cure);
        }
        if (firstNullByDepth == null) {
            firstNullByDepth = new long[Table.MAX_DIMS + 1][];
        }
        if (firstNullByDepth[depth] == null) {
            firstNullByDepth[depth] = here(depth);
        }
    }

    private Axis noteRow(int depth, long length) {
        noteDepthOfRow(depth);
        if (axes[depth] == null) {
            axes[depth] = new Axis(here(depth), length);
            outline.longestRow = depth == 1 ? path[0] : outline.longestRow;
        }
        noteLength(depth, length);
        return axes[depth];
    }

    private void noteLength(int depth, long length) {
        Axis axis = axes[depth];
        count(depth, length);
        if (itemShape != null && depth >= 2 && length != itemShape[depth - 2]) {
            throw againstItemShape(depth, " has length " + length);
        }
        if (length == axis.firstLength) {
            return;
        }
        if (!mayVary(depth)) {
            throw new RaggedException(
                    "%s has length %d, but %s has length %d; use %s to pad"
                            .formatted(
                                    place(here(depth)),
                                    length,
                                    place(axis.firstRow),
                                    axis.firstLength,
                                    sources.dialect.batch));
        }
        outline.unevenAxes |= 1 << depth;
        if (length > axis.extent) {
            axis.extent = length;
            outline.longestRow = depth == 1 ? path[0] : outline.longestRow;
        }
    }

    private boolean mayVary(int depth) {
        return (axesThatMayVary >>> depth & 1) != 0;
    }

    private void noteDepthOfRow(int depth) {
        if (depth < rank) {
            return;
        }
        if (itemShape != null) {
            throw againstItemShape(depth, " is a row");
        }
        if (firstNumber != null) {
            throw mixed(here(depth), "a row", firstNumber, "a number");
        }
        if (depth == Table.MAX_DIMS) {
            throw tooDeep();
        }
        rank = depth + 1;
        deepestRow = here(depth);
    }

    private void noteNumber(int depth, DType dtype, boolean exists) {
        if (depth < rank && itemShape != null) {
            if (exists) {
                throw againstItemShape(depth, " is a number");
            }
        } else if (depth < rank) {
            throw mixed(here(depth), "a number", Arrays.copyOf(deepestRow, depth), "a row");
        }
        if (firstNumber == null) {
            firstNumber = here(depth);
        }
        if (exists) {
            outline.dtypes |= Outline.bitOf(dtype);
        } else {
            dtypesOfEmptyRows |= Outline.bitOf(dtype);
        }
    }

    private ShapeException againstItemShape(int depth, String fact) {
        return new ShapeException(
                "%s%s, but %s is %s"
                        .formatted(
                                place(here(depth)),
                                fact,
                                sources.dialect.itemShape,
                                Arrays.toString(itemShape)));
    }

    static ShapeException tooDeep() {
        return new ShapeException(
                "data nests deeper than the 32 axes that a tensor can have;"
                        + " does a row contain itself?");
    }

    private static RaggedException mixed(long[] place, String what, long[] other, String rival) {
        return new RaggedException(
                place(place) + " is " + what + ", but " + place(other) + " is " + rival);
    }

    private long[] here(int depth) {
        return Arrays.copyOf(path, depth);
    }

    private static String place(long[] path) {
        return Nodes.place("data", path);
    }
}
