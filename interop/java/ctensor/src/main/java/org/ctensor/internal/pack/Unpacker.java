package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.ShapeException;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Casts;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Shapes;
import org.ctensor.internal.ffi.Table;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.function.Function;

/** Turns a contiguous tensor into nested Java arrays. */
public final class Unpacker {
    private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;
    private static final int ARRAY_HEADER_BYTES = 16;
    private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory();

    /** Where elements are cast, or 0 if they need no cast. */
    private final long scratch;

    private final Primitive type;
    private final DType dtype;
    private final long[] shape;
    private final int width;

    // The first element of the tensor that is not in view yet, and how many follow from there.
    private long address;
    private long unseen;

    // The elements that are in view, as the array's type, and not handed out yet.
    private long source;
    private Buffer view;
    private int index;
    private int inView;

    private Unpacker(Info tensor, Primitive type, long scratch) {
        this.scratch = scratch;
        this.type = type;
        dtype = tensor.dtype();
        shape = tensor.shape();
        width = shape.length == 0 ? 1 : (int) shape[shape.length - 1];
        address = tensor.address();
        unseen = tensor.numel();
    }

    /** A null class stands for the natural one, which at rank 0 is a box. */
    public static Object unpack(long tensor, Class<?> arrayClass) {
        return unpack(tensor, arrayClass, index -> Nodes.place("tensor", index));
    }

    static Object unpack(long tensor, Class<?> arrayClass, Function<long[], String> placeOf) {
        try (Info view = Info.pin(tensor)) {
            // Checked first, since a broadcast view may be far too large to make contiguous.
            Primitive type =
                    arrayClass == null ? Primitive.holding(view.dtype()) : typeOf(arrayClass);
            long[] shape = view.shape();
            requireRoom(shape, type);
            Class<?> element = type.arrayClass.getComponentType();
            Class<?> natural = arrayOf(element, shape.length);
            if (arrayClass != null && arrayClass != natural) {
                throw new ShapeException(
                        "a tensor of shape %s does not fit a %s; reshape it first"
                                .formatted(Arrays.toString(shape), arrayClass.getTypeName()));
            }
            try (Info copy = view.isContiguous() ? null : Core.pinContiguous(tensor)) {
                return readAll(copy == null ? view : copy, type, natural);
            } catch (Casts.OutOfRange misfit) {
                throw misfit.at(placeOf.apply(Shapes.indexOf(misfit.position, shape)), element);
            }
        }
    }

    private static Object readAll(Info source, Primitive type, Class<?> arrayClass) {
        boolean casts = !DTypes.hasBitsOf(type.dtype, source.dtype());
        // The C library keeps small blocks at hand for each thread.
        long room = Math.max(1, Math.min(source.numel(), Sink.SCRATCH));
        long scratch = casts ? Table.allocate(room * Long.BYTES) : 0;
        try {
            Unpacker unpacker = new Unpacker(source, type, scratch);
            return source.rank() == 0
                    ? Array.get(unpacker.readRow(), 0)
                    : unpacker.read(arrayClass, 0);
        } finally {
            if (casts) {
                Table.free(scratch);
            }
        }
    }

    static Class<?> arrayOf(Class<?> element, int rank) {
        return rank == 0 ? element : arrayOf(element, rank - 1).arrayType();
    }

    static Primitive typeOf(Class<?> arrayClass) {
        for (Class<?> level = arrayClass; level.isArray(); level = level.getComponentType()) {
            if (level.getComponentType().isPrimitive()) {
                return Primitive.ofArray(level);
            }
        }
        throw new IllegalArgumentException(
                arrayClass.getTypeName() + " is no array of primitives, such as float[][]");
    }

    private static void requireRoom(long[] shape, Primitive type) {
        double arrays = 0;
        double cells = 1;
        for (long size : shape) {
            if (size > MAX_ARRAY_LENGTH) {
                throw new ShapeException(
                        "shape %s has an axis that is too long for a Java array; split it first"
                                .formatted(Arrays.toString(shape)));
            }
            arrays += cells;
            cells *= size;
        }
        double bytes = arrays * ARRAY_HEADER_BYTES + cells * type.dtype.itemSize();
        if (bytes > MAX_HEAP_BYTES) {
            throw new OutOfMemoryError(
                    "arrays of shape %s need %.0f bytes, but the Java heap has at most %d"
                            .formatted(Arrays.toString(shape), bytes, MAX_HEAP_BYTES));
        }
    }

    private Object read(Class<?> arrayClass, int axis) {
        if (axis == shape.length - 1) {
            return readRow();
        }
        Class<?> rowClass = arrayClass.getComponentType();
        Object[] rows = (Object[]) Array.newInstance(rowClass, (int) shape[axis]);
        if (axis == shape.length - 2 && width > 0 && width <= Sink.SCRATCH) {
            readShortRows(rows);
        } else {
            for (int i = 0; i < rows.length; i++) {
                rows[i] = read(rowClass, axis + 1);
            }
        }
        return rows;
    }

    private Object readRow() {
        Object row = type.newArray(width);
        for (int done = 0, step; done < width; done += step) {
            step = Math.min(width - done, bringIntoView(1));
            type.get(view, index, row, done, step);
            handOut(step);
        }
        return row;
    }

    private void readShortRows(Object[] rows) {
        for (int done = 0, step; done < rows.length; done += step) {
            step = Math.min(rows.length - done, bringIntoView(width) / width);
            step = Math.min(step, Primitive.RUN);
            // A boolean must hold 0 or 1, and shared memory may hold any byte.
            if (type != Primitives.BOOLEAN && ShortRows.suit(step, width << type.sizeBits)) {
                type.cutShort(source, rows, done, done + step, width);
            } else {
                type.cut(view, index, rows, done, done + step, width);
            }
            handOut(step * width);
        }
    }

    /** Gives how many elements are in view, which is some multiple of {@code unit}. */
    private int bringIntoView(int unit) {
        if (inView == 0) {
            source = scratch == 0 ? address : scratch;
            inView = (int) Math.min(unseen, scratch == 0 ? Window.REACH : Sink.SCRATCH);
            inView -= inView % unit;
            if (scratch != 0) {
                long seen = (long) Shapes.numel(shape) - unseen;
                Casts.cast(source, type.dtype, address, dtype, inView, seen);
            }
            Window window = Window.at(source);
            view = window.view(type);
            index = window.indexOf(source, type);
            address += (long) inView * dtype.itemSize();
            unseen -= inView;
        }
        return inView;
    }

    private void handOut(int count) {
        source += (long) count << type.sizeBits;
        index += count;
        inView -= count;
    }
}
