package org.ctensor.internal.pack;

import org.ctensor.ShapeException;
import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Table;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Turns uneven rows into nested Java arrays, with no padding. A null class is the natural one. */
public final class RowUnpacker {
    private RowUnpacker() {}

    /** Takes the handle of a Batch or of a Ragged. */
    public static Object unpack(long rows, boolean isBatch, Class<?> arrayClass) {
        Object copied = tryCopy(rows, arrayClass);
        if (copied != null) {
            return copied;
        } else if (!isBatch) {
            return castAndCut(new Handle(rows), arrayClass);
        }
        try (Handle ragged = new Handle(Core.handle("Batch.to_ragged", new Handle(rows)))) {
            return castAndCut(ragged, arrayClass);
        }
    }

    /** Copies rows of adjacent numbers that need no cast, and gives null for all others. */
    private static Object tryCopy(long handle, Class<?> arrayClass) {
        try (Info source = Info.pinRows(handle)) {
            int axis = source != null && source.isPadded() ? 1 : 0;
            if (source == null || source.rank() != axis + 1 || source.stride(axis) != 1) {
                return null;
            }
            Primitive type = Primitive.holding(source.dtype());
            long count = source.rowCount();
            if (!DTypes.hasBitsOf(type.dtype, source.dtype())
                    || (arrayClass != null && arrayClass.getComponentType() != type.arrayClass)
                    || (axis == 1 && (source.size(0) != count || source.stride(0) < 0))
                    || Math.max(count, axis == 0 ? source.size(0) : span(source)) >= Window.REACH) {
                return null;
            }
            return copy(source, type, (int) count, (int) source.size(axis));
        }
    }

    private static double span(Info padded) {
        return (double) padded.size(0) * padded.stride(0) + padded.size(1);
    }

    private static Object copy(Info source, Primitive type, int count, int size) {
        Window window = Window.at(source.address());
        Buffer values = window.view(type);
        int first = window.indexOf(source.address(), type);
        window = Window.at(source.boundsAddress());
        LongBuffer bounds = (LongBuffer) window.view(Primitives.LONG);
        int bound = window.indexOf(source.boundsAddress(), Primitives.LONG);
        boolean isPadded = source.isPadded();
        long step = isPadded ? source.stride(0) : 0;
        Object[] rows = (Object[]) Array.newInstance(type.arrayClass, count);
        for (int row = 0; row < count; row++) {
            long given = bounds.get(bound + row);
            long start = !isPadded ? given : source.padsLeft() ? size - given : 0;
            long length = isPadded ? given : bounds.get(bound + row + 1) - start;
            if (start < 0 || length < 0 || length > size - start) {
                return null; // The core says what is wrong with them.
            }
            rows[row] = type.newArray((int) length);
            type.get(values, first + (int) (row * step + start), rows[row], 0, (int) length);
        }
        return rows;
    }

    private static Object castAndCut(Handle ragged, Class<?> arrayClass) {
        List<Handle> opened = new ArrayList<>();
        try {
            // From the innermost uneven axis out.
            List<long[]> offsets = new ArrayList<>();
            Handle values = ragged;
            while (!Table.isTensor(values.value())) {
                try (Handle own = new Handle(Core.handle("Ragged.offsets", values))) {
                    offsets.add(0, (long[]) Unpacker.unpack(own.value(), long[].class));
                }
                values = new Handle(Core.handle("Ragged.values", values));
                opened.add(values);
            }
            Class<?> itemsClass = inside(arrayClass, offsets.size(), Info.of(values.value()));
            Object items = Unpacker.unpack(values.value(), itemsClass, at -> place(at, offsets));
            for (long[] ofAxis : offsets) {
                items = cut(items, ofAxis);
            }
            return items;
        } finally {
            Handle.closeAll(opened.toArray());
        }
    }

    /** The class of the array that holds the values under that many uneven axes. */
    private static Class<?> inside(Class<?> arrayClass, int depth, Info values) {
        if (arrayClass == null) {
            return null;
        }
        Class<?> element = Unpacker.typeOf(arrayClass).arrayClass.getComponentType();
        if (arrayClass != Unpacker.arrayOf(element, depth + values.rank())) {
            throw new ShapeException(
                    "rows with %d axes do not fit a %s"
                            .formatted(depth + values.rank(), arrayClass.getTypeName()));
        }
        return Unpacker.arrayOf(element, values.rank());
    }

    private static String place(long[] inValues, List<long[]> offsets) {
        String place = Nodes.place("", Arrays.copyOfRange(inValues, 1, inValues.length));
        long item = inValues[0];
        for (long[] ofAxis : offsets) {
            int row = 0;
            while (ofAxis[row + 1] <= item) {
                row++;
            }
            place = "[" + (item - ofAxis[row]) + "]" + place;
            item = row;
        }
        return "rows[" + item + "]" + place;
    }

    private static Object cut(Object items, long[] offsets) {
        Object[] rows = (Object[]) Array.newInstance(items.getClass(), offsets.length - 1);
        for (int row = 0; row < rows.length; row++) {
            int length = (int) (offsets[row + 1] - offsets[row]);
            rows[row] = Array.newInstance(items.getClass().getComponentType(), length);
            System.arraycopy(items, (int) offsets[row], rows[row], 0, length);
        }
        return rows;
    }
}
