package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.Table;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Spliterator;
import java.util.function.Consumer;

/**
 * Takes lazy items of a known count for a dense tensor. While they are like arrays, the one copy
 * that each needs is the one into the tensor. Any other item sends them all the way of {@link
 * Drain}.
 */
final class StreamedRows implements Consumer<Object> {
    private final Drain drain;
    private final DType dtype;
    private final long count;

    private Primitive type;
    private int width;
    private long tensor;
    private Buffer view;
    private int start;
    private int written;

    private List<Object> copies;

    private StreamedRows(Drain drain, DType dtype, long count) {
        this.drain = drain;
        this.dtype = dtype;
        this.count = count;
    }

    /** Gives the finished tensor, or else plain nodes. */
    static Object read(Drain.Items items, Drain drain, DType dtype) {
        long count = items.each().getExactSizeIfKnown();
        if (count <= 0 || items.each() instanceof Spliterator.OfPrimitive) {
            return drain.read(items);
        }
        StreamedRows rows = new StreamedRows(drain, dtype, count);
        try {
            drain.forEach(items, rows);
            if (rows.copies != null || rows.written < count) {
                return rows.copies().toArray();
            }
            Finished finished = new Finished(rows.tensor);
            rows.tensor = 0;
            return finished;
        } finally {
            if (rows.tensor != 0) {
                Table.release(rows.tensor);
            }
        }
    }

    /** The handle of the whole result. */
    record Finished(long tensor) {}

    @Override
    public void accept(Object item) {
        if (copies == null && (written > 0 || open(item)) && fits(item)) {
            type.put(view, start + written++ * width, item, 0, width);
        } else {
            copies().add(drain.copy(item));
        }
    }

    private boolean fits(Object item) {
        return written < count
                && type.arrayClass.isInstance(item)
                && Array.getLength(item) == width;
    }

    private boolean open(Object first) {
        type = first == null ? null : Primitive.ofArray(first.getClass());
        if (type == null || (dtype != null && dtype != type.dtype)) {
            return false;
        }
        width = Array.getLength(first);
        if (width == 0 || count > Window.REACH / width) {
            return false;
        }
        long[] address = new long[1];
        tensor = Table.empty(type.dtype.ordinal(), new long[] {count, width}, address);
        Window window = Window.at(address[0]);
        view = window.view(type);
        start = window.indexOf(address[0], type);
        return true;
    }

    private List<Object> copies() {
        if (copies == null) {
            copies = new ArrayList<>();
            if (written > 0) {
                Object[] rows = (Object[]) Array.newInstance(type.arrayClass, written);
                type.cut(view, start, rows, 0, written, width);
                Collections.addAll(copies, rows);
            }
        }
        return copies;
    }
}
