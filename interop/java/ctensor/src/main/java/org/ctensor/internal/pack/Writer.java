package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Casts;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Shapes;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.AbstractCollection;
import java.util.ArrayList;

/**
 * The second pass: walks nested data and copies it into a tensor's memory. A subclass says where
 * each row goes.
 *
 * <p>It trusts nothing that the first pass saw: each row is read once and checked before it is
 * written, so that no other thread can make it write out of bounds. A row that the {@link Outline}
 * did not foresee is a {@link Misfit}.
 *
 * <p>The cell of a node at depth d is its row-major position among the first d axes. So the items
 * of a row have adjacent cells, and the cell of a number is its position in memory.
 */
abstract class Writer {
    private static final int LOOK_AHEAD = 32;

    final Outline outline;

    /** The size of each axis in the tensor. */
    final long[] shape;

    private final Sources sources;
    private final Sink sink;
    private final DType dtype;
    private final int rank;

    /** Where the tensor has no elements, the walk goes only as deep as lengths are recorded. */
    private int lastAxis;

    private long missingElement;

    Writer(Outline outline, Sources sources, long[] shape, long address, DType dtype) {
        this.outline = outline;
        this.sources = sources;
        this.shape = shape;
        this.dtype = dtype;
        sink = new Sink(address, dtype);
        rank = shape.length;
        lastAxis = rank;
    }

    /** Checks and records a row's length, and gives the cell of its first item that is kept. */
    abstract long place(int axis, long cell, long length);

    /** Whether all rows on an axis fill it, and need no record. */
    abstract boolean isPlain(int axis);

    /** How many of a row's items are kept. */
    long kept(int axis, long length) {
        return length;
    }

    /** How many of a row's first items are left out. */
    long skipped(int axis, long length) {
        return 0;
    }

    /** The indices in the data of the element that was written to a position. */
    long[] pathTo(long position, Object data, Sources sources) {
        return Shapes.indexOf(position, shape);
    }

    void write(Object data) {
        if (Shapes.numel(shape) == 0) {
            for (lastAxis = rank - 1; lastAxis > 0 && isPlain(lastAxis); ) {
                lastAxis--;
            }
        }
        if (outline.hasNullElements) {
            missingElement = Info.of(sources.missingElement(dtype).value()).address();
        }
        try (sink) {
            if (rank == 0) {
                writeNumbers(new Object[] {data}, 0, 1, 0);
            } else {
                writeRow(data, 0, 0);
            }
            sink.flush();
        } catch (Casts.OutOfRange misfit) {
            throw refusal(misfit, data);
        }
    }

    private IllegalArgumentException refusal(Casts.OutOfRange misfit, Object data) {
        return misfit.at(Nodes.place("data", pathTo(misfit.position, data, sources)), dtype);
    }

    private void writeRow(Object row, int axis, long cell) {
        if (row instanceof Object[] items) {
            long first = place(axis, cell, items.length);
            int from = (int) skipped(axis, items.length);
            writeRange(items, from, from + (int) kept(axis, items.length), axis, first);
            return;
        } else if (row instanceof AbstractCollection<?> list
                && axis == rank - 1
                && axis < lastAxis
                && writeInPlace(list, axis, cell)) {
            return;
        }
        Primitive type = Nodes.flatTypeOf(row);
        if (type != null) {
            // The duplicate has a position and a limit that no other thread can move.
            Object steady = row instanceof Buffer shared ? shared.duplicate() : row;
            writeFlat(steady, type, Nodes.flatLengthOf(steady), axis, cell);
        } else if (Nodes.tensorOf(row) != 0) {
            writeTensor(row, axis, cell);
        } else if (row == null) {
            Outline.expect(sources.nullValue != null);
            place(axis, cell, 0);
        } else {
            writeRow(plainOf(row), axis, cell);
        }
    }

    private Object plainOf(Object node) {
        Object plain = sources.plain(node);
        Outline.expect(plain != node);
        return plain;
    }

    /** A snapshot of a list would take as long as all the rest. Gives false if it needs one. */
    private boolean writeInPlace(AbstractCollection<?> list, int axis, long cell) {
        if (list.getClass() == ArrayList.class) {
            writeBoxes((ArrayList<?>) list, axis, cell);
            return true;
        }
        Object array = sources.backingOf(list);
        if (array != null) {
            int length = list.size();
            Outline.expect(length <= Array.getLength(array));
            writeFlat(array, Primitive.ofArray(array.getClass()), length, axis, cell);
        }
        return array != null;
    }

    private void writeBoxes(ArrayList<?> row, int axis, long cell) {
        int length = row.size();
        long first = place(axis, cell, length);
        int from = (int) skipped(axis, length);
        int to = from + (int) kept(axis, length);
        for (int i = from; i < to; ) {
            Object item = itemAt(row, i);
            Primitive type = Nodes.boxTypeOf(item);
            if (type == null) {
                writeNumbers(new Object[] {item}, 0, 1, first + (i++ - from));
                continue;
            }
            Outline.expect(isForeseen(type.dtype));
            int stop = sink.putBoxes(first + (i - from), type, row, i, to);
            Outline.expect(stop > i);
            i = stop;
        }
    }

    private static Object itemAt(ArrayList<?> row, int index) {
        try {
            return row.get(index);
        } catch (IndexOutOfBoundsException shortenedMeanwhile) {
            throw new Misfit();
        }
    }

    private void writeRange(Object[] items, int from, int to, int axis, long first) {
        if (axis == lastAxis) {
            return;
        }
        if (axis == rank - 1) {
            writeNumbers(items, from, to, first);
        } else if (axis == rank - 2 && lastAxis == rank && isPlain(axis + 1)) {
            writeEvenRows(items, from, to, first);
        } else {
            for (int i = from; i < to; i++) {
                if (axis == rank - 3 && (i - from) % LOOK_AHEAD == 0) {
                    prefetch(items, i, i + Math.min(to - i, LOOK_AHEAD));
                }
                writeRow(items[i], axis + 1, first + (i - from));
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
                Outline.expect(!(rows[0] instanceof Sink));
            }
        }
    }

    /** Hands each run of like arrays to the sink at once. */
    private void writeEvenRows(Object[] rows, int from, int to, long first) {
        long width = shape[rank - 1];
        for (int i = from; i < to; ) {
            Object row = rows[i];
            long cell = first + (i - from);
            Primitive type = row == null ? null : Primitive.ofArray(row.getClass());
            if (type == null) {
                writeRow(row, rank - 1, cell);
                i++;
            } else {
                Outline.expect(isForeseen(type.dtype) && width <= Integer.MAX_VALUE);
                int stop = sink.putRows(cell * width, type, rows, i, to, (int) width);
                Outline.expect(stop > i);
                i = stop;
            }
        }
    }

    private void writeNumbers(Object[] items, int from, int to, long first) {
        for (int i = from; i < to; ) {
            Object item = items[i];
            long cell = first + (i - from);
            Primitive type = Nodes.boxTypeOf(item);
            if (type != null) {
                Outline.expect(isForeseen(type.dtype));
                int stop = sink.putBoxes(cell, type, items, i, to);
                Outline.expect(stop > i);
                i = stop;
                continue;
            }
            if (item == null) {
                Outline.expect(missingElement != 0);
                sink.putNative(cell, missingElement, dtype, 1);
            } else if (Nodes.tensorOf(item) != 0) {
                writeTensor(item, rank, cell);
            } else {
                writeNumbers(new Object[] {plainOf(item)}, 0, 1, cell);
            }
            i++;
        }
    }

    private void writeFlat(Object row, Primitive type, int length, int axis, long cell) {
        Outline.expect(length == 0 || (axis == rank - 1 && isForeseen(type.dtype)));
        long first = place(axis, cell, length);
        int from = (int) skipped(axis, length);
        int count = (int) kept(axis, length);
        if (row instanceof Buffer buffer) {
            sink.putBuffer(first, type, buffer, buffer.position() + from, count);
        } else {
            sink.putArray(first, type, row, from, count);
        }
    }

    private void writeTensor(Object tensor, int axis, long cell) {
        try (Info source = Core.pinContiguous(Nodes.tensorOf(tensor))) {
            boolean fits = axis + source.rank() == rank && isForeseen(source.dtype());
            Outline.expect(fits || (source.numel() == 0 && axis + source.rank() <= rank));
            writeBlock(source, 0, source.address(), axis, cell);
        } finally {
            Reference.reachabilityFence(tensor);
        }
    }

    /** Copies the part of a contiguous tensor that starts at an address, from one axis on. */
    private void writeBlock(Info source, int sourceAxis, long address, int axis, long cell) {
        if (sourceAxis == source.rank()) {
            sink.putNative(cell, address, source.dtype(), 1);
            return;
        }
        long length = source.size(sourceAxis);
        long first = place(axis, cell, length);
        if (axis == lastAxis) {
            return;
        }
        long itemSize = 1;
        boolean itemsFill = true;
        for (int inner = 1; sourceAxis + inner < source.rank(); inner++) {
            long size = source.size(sourceAxis + inner);
            itemSize *= size;
            itemsFill &= isPlain(axis + inner) && size == shape[axis + inner];
        }
        long itemBytes = itemSize * source.dtype().itemSize();
        long start = address + skipped(axis, length) * itemBytes;
        long kept = kept(axis, length);
        if (itemsFill) {
            sink.putNative(first * itemSize, start, source.dtype(), kept * itemSize);
        } else {
            for (long i = 0; i < kept; i++) {
                writeBlock(source, sourceAxis + 1, start + i * itemBytes, axis + 1, first + i);
            }
        }
    }

    private boolean isForeseen(DType ofElements) {
        return (outline.dtypes & Outline.bitOf(ofElements)) != 0;
    }
}
