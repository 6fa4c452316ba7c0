package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.Casts;
import org.ctensor.internal.ffi.DTypes;
import org.ctensor.internal.ffi.Table;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.ArrayList;

/**
 * Takes numbers for a contiguous tensor, by element position. Those that need a cast gather in
 * scratch memory, so that many cross in one call; {@link #flush} completes them.
 */
final class Sink implements AutoCloseable {
    /** The elements of any type that scratch memory holds. They stay in the cache. */
    static final int SCRATCH = 2048;

    private final long address;
    private final DType dtype;

    // Where the next elements go, as `aim` left it.
    private Buffer view;
    private int index;
    private boolean casting;

    // The tensor from its first element on, once a type has come that needs no cast.
    private Primitive uncast;
    private Buffer whole;
    private int start;

    // The elements that wait for their cast: their type, their count and the first one's position.
    private long scratch;
    private Primitive waitingType;
    private int waiting;
    private long waitingFrom;

    Sink(long address, DType dtype) {
        this.address = address;
        this.dtype = dtype;
    }

    void putArray(long position, Primitive type, Object array, int from, int length) {
        if (type == uncast && position + length <= Window.REACH) {
            type.put(whole, start + (int) position, array, from, length);
            return;
        }
        for (int done = 0, step; done < length; done += step) {
            step = Math.min(length - done, aim(position + done, type, 1));
            type.put(view, index, array, from + done, step);
            advance(step);
        }
    }

    void putBuffer(long position, Primitive type, Buffer buffer, int from, int length) {
        for (int done = 0, step; done < length; done += step) {
            step = Math.min(length - done, aim(position + done, type, 1));
            type.transfer(view, index, buffer, from + done, step);
            advance(step);
        }
    }

    void putNative(long position, long source, DType sourceDtype, long length) {
        Casts.cast(addressOf(position), dtype, source, sourceDtype, length, position);
    }

    /**
     * Takes some of the items, while they are boxes of one type. Gives the index where it stops,
     * which is {@code from} only if that item is of another type.
     */
    int putBoxes(long position, Primitive type, Object[] items, int from, int to) {
        int end = from + Math.min(to - from, aim(position, type, 1));
        int stop = type.unbox(view, index, items, from, end);
        advance(stop - from);
        return stop;
    }

    /** As above, in a list. */
    int putBoxes(long position, Primitive type, ArrayList<?> items, int from, int to) {
        int end = from + Math.min(to - from, aim(position, type, 1));
        try {
            int stop = type.unbox(view, index, items, from, end);
            advance(stop - from);
            return stop;
        } catch (IndexOutOfBoundsException shortenedMeanwhile) {
            return from;
        }
    }

    /** As {@link #putBoxes}, for arrays of one type and width. */
    int putRows(long position, Primitive type, Object[] rows, int from, int to, int width) {
        if (width > SCRATCH) {
            Object row = rows[from];
            if (!type.arrayClass.isInstance(row) || Array.getLength(row) != width) {
                return from;
            }
            putArray(position, type, row, 0, width);
            return from + 1;
        }
        int count = Math.min(to - from, Primitive.RUN);
        if (DTypes.hasBitsOf(type.dtype, dtype) && ShortRows.suit(count, width << type.sizeBits)) {
            return type.joinShort(addressOf(position), rows, from, from + count, width);
        }
        int room = aim(position, type, width);
        int end = from + (count * width <= room ? count : room / width);
        int stop = type.join(view, index, rows, from, end, width);
        advance((stop - from) * width);
        return stop;
    }

    void flush() {
        if (waiting > 0) {
            putNative(waitingFrom, scratch, waitingType.dtype, waiting);
            waiting = 0;
        }
    }

    /** Gives how many elements there is room for, which is at least what is needed. */
    private int aim(long position, Primitive type, int needed) {
        casting = !DTypes.hasBitsOf(type.dtype, dtype);
        long target = casting ? scratchFor(position, type, needed) : addressOf(position);
        Window window = Window.at(target);
        view = window.view(type);
        index = window.indexOf(target, type);
        if (!casting && uncast == null) {
            uncast = type;
            whole = Window.at(address).view(type);
            start = Window.at(address).indexOf(address, type);
        }
        return casting ? SCRATCH - waiting : Window.REACH;
    }

    private long scratchFor(long position, Primitive type, int needed) {
        if (scratch == 0) {
            scratch = Table.allocate(SCRATCH * Long.BYTES);
        }
        boolean continues = type == waitingType && position == waitingFrom + waiting;
        if (!continues || SCRATCH - waiting < needed) {
            flush();
            waitingType = type;
            waitingFrom = position;
        }
        return scratch + ((long) waiting << type.sizeBits);
    }

    private void advance(int count) {
        waiting += casting ? count : 0;
    }

    private long addressOf(long position) {
        return address + position * dtype.itemSize();
    }

    @Override
    public void close() {
        if (scratch != 0) {
            Table.free(scratch);
        }
    }
}
