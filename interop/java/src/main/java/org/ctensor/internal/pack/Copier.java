package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.Tensor;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.memory.Lease;

import java.lang.ref.Reference;
import java.nio.Buffer;

/**
 * Walks nested data and copies it into a tensor's memory.
 *
 * <p>It trusts nothing that an earlier walk saw: each row is read once and checked before it is
 * written, so that no other thread can make it write out of bounds.
 */
final class Copier {
    private static final int LOOK_AHEAD = 32;

    private final Placement placement;
    private final Sink sink;
    private final int allowedDtypes;
    private final int rank;

    /** Where the tensor has no elements, the walk goes only as deep as lengths are recorded. */
    private final int lastAxis;

    private Copier(Placement placement, Sink sink, int allowedDtypes) {
        this.placement = placement;
        this.sink = sink;
        this.allowedDtypes = allowedDtypes;
        rank = placement.shape.length;
        boolean empty = false;
        int lastRecorded = 0;
        for (int axis = 0; axis < rank; axis++) {
            empty |= placement.shape[axis] == 0;
            lastRecorded = placement.isPlain(axis) ? lastRecorded : axis;
        }
        lastAxis = empty ? lastRecorded : rank;
    }

    /** Throws {@link Misfit} at a node that does not fit, or whose dtype has no bit set. */
    static void copy(Object data, Placement placement, long address, DType dtype, int allowed) {
        try (Sink sink = new Sink(address, dtype)) {
            Copier copier = new Copier(placement, sink, allowed);
            if (copier.rank == 0) {
                copier.copyNumbers(new Object[] {data}, 0, 1, 0);
            } else {
                copier.copyRow(data, 0, 0);
            }
            placement.finish();
            sink.flush();
        }
    }

    /** As {@link #copy}, for some of the rows of even data. */
    static void copyPart(
            Object[] rows, int from, int to, long[] shape, long address, DType dtype, int allowed) {
        try (Sink sink = new Sink(address, dtype)) {
            Outline.expect(rows.length == shape[0]);
            new Copier(new Placement(shape), sink, allowed).copyRange(rows, from, to, 0, from);
            sink.flush();
        }
    }

    private void copyRow(Object row, int axis, long cell) {
        if (row instanceof Object[] items) {
            copyItems(items, axis, cell);
            return;
        }
        Primitive type = Rows.flatTypeOf(row);
        if (type != null) {
            copyFlat(row, type, axis, cell);
        } else if (row instanceof Tensor tensor) {
            copyTensor(tensor, axis, cell);
        } else {
            Object[] items = Rows.itemsOf(row);
            Outline.expect(items != null);
            copyItems(items, axis, cell);
        }
    }

    private void copyItems(Object[] items, int axis, long cell) {
        long first = placement.place(axis, cell, items.length);
        int from = (int) placement.skipped(axis, items.length);
        copyRange(items, from, from + (int) placement.kept(axis, items.length), axis, first);
    }

    private void copyRange(Object[] items, int from, int to, int axis, long first) {
        if (axis == lastAxis) {
            return;
        }
        if (axis == rank - 1) {
            copyNumbers(items, from, to, first);
        } else if (axis == rank - 2 && lastAxis == rank && placement.isPlain(axis + 1)) {
            copyEvenRows(items, from, to, first);
        } else {
            for (int i = from; i < to; i++) {
                if (axis == rank - 3 && (i - from) % LOOK_AHEAD == 0) {
                    prefetch(items, i, i + Math.min(to - i, LOOK_AHEAD));
                }
                copyRow(items[i], axis + 1, first + (i - from));
            }
        }
    }

    /**
     * Fetches the start of several arrays of rows at once, where each would wait for memory alone.
     * Java has no prefetch and drops a read that has no use, hence a check that always holds.
     */
    private static void prefetch(Object[] blocks, int from, int to) {
        for (int i = from; i < to; i++) {
            if (blocks[i] instanceof Object[] rows && rows.length > 0) {
                Outline.expect(!(rows[0] instanceof Copier));
            }
        }
    }

    /** Hands each run of like arrays to the sink at once. */
    private void copyEvenRows(Object[] rows, int from, int to, long first) {
        long width = placement.shape[rank - 1];
        for (int i = from; i < to; ) {
            Object row = rows[i];
            long cell = first + (i - from);
            Primitive type = row == null ? null : Primitive.ofArray(row.getClass());
            if (type == null) {
                copyRow(row, rank - 1, cell);
                i++;
            } else {
                Outline.expect(isAllowed(type.dtype) && width <= Integer.MAX_VALUE);
                int stop = sink.putRows(cell * width, type, rows, i, to, (int) width);
                Outline.expect(stop > i);
                i = stop;
            }
        }
    }

    private void copyNumbers(Object[] items, int from, int to, long first) {
        for (int i = from; i < to; ) {
            Object item = items[i];
            long cell = first + (i - from);
            if (item instanceof Tensor scalar) {
                copyTensor(scalar, rank, cell);
                i++;
            } else {
                Primitive type = Rows.boxTypeOf(item);
                Outline.expect(type != null && isAllowed(type.dtype));
                int stop = sink.putBoxes(cell, type, items, i, to);
                Outline.expect(stop > i);
                i = stop;
            }
        }
    }

    private void copyFlat(Object row, Primitive type, int axis, long cell) {
        Outline.expect(axis == rank - 1 && isAllowed(type.dtype));
        // The duplicate has a position and a limit that no other thread can move.
        Buffer buffer = row instanceof Buffer shared ? shared.duplicate() : null;
        int length = Rows.flatLengthOf(buffer == null ? row : buffer);
        long first = placement.place(axis, cell, length);
        int from = (int) placement.skipped(axis, length);
        int count = (int) placement.kept(axis, length);
        if (buffer == null) {
            sink.putArray(first, type, row, from, count);
        } else {
            sink.putBuffer(first, type, buffer, buffer.position() + from, count);
        }
    }

    private void copyTensor(Tensor tensor, int axis, long cell) {
        try (Info source = Info.pinContiguous(Lease.handleOf(tensor))) {
            Outline.expect(axis + source.rank() == rank && isAllowed(source.dtype()));
            copyBlock(source, source.address(), axis, cell);
        } finally {
            Reference.reachabilityFence(tensor);
        }
    }

    /** Copies the part of a contiguous tensor that starts at an address, from {@code axis} on. */
    private void copyBlock(Info source, long address, int axis, long cell) {
        if (axis == rank) {
            sink.putNative(cell, address, source.dtype(), 1);
            return;
        }
        int sourceAxis = axis - (rank - source.rank());
        long length = source.size(sourceAxis);
        long first = placement.place(axis, cell, length);
        if (axis == lastAxis) {
            return;
        }
        long itemSize = 1;
        boolean itemsFill = true;
        for (int inner = 1; axis + inner < rank; inner++) {
            long size = source.size(sourceAxis + inner);
            itemSize *= size;
            itemsFill &= placement.isPlain(axis + inner) && size == placement.shape[axis + inner];
        }
        long itemBytes = itemSize * source.dtype().itemSize();
        long start = address + placement.skipped(axis, length) * itemBytes;
        long kept = placement.kept(axis, length);
        if (itemsFill) {
            sink.putNative(first * itemSize, start, source.dtype(), kept * itemSize);
        } else {
            for (long i = 0; i < kept; i++) {
                copyBlock(source, start + i * itemBytes, axis + 1, first + i);
            }
        }
    }

    private boolean isAllowed(DType dtype) {
        return (allowedDtypes & Outline.bitOf(dtype)) != 0;
    }
}
