package org.ctensor.internal.pack;

import org.ctensor.internal.ffi.Table;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A part of the address space, seen through buffers. It lets any JVM reach any native address with
 * no JNI call.
 *
 * <p>Windows are cached. Each spans two strides, and serves the addresses in the first.
 */
public final class Window {
    private static final int STRIDE_BITS = 30;
    private static final long STRIDE = 1L << STRIDE_BITS;
    private static final int ALIGNMENT = Long.BYTES;

    /** This many elements of any type, from an address on, lie within that address's window. */
    public static final int REACH = (int) (STRIDE / ALIGNMENT / 2);

    /** Threads may race on a slot: a window never changes, and any one of them will do. */
    private static final Window[] CACHE = new Window[64];

    private final long base;
    private final ByteBuffer bytes;
    private final Buffer[] views = new Buffer[Primitives.ALL.length];

    private Window(long base) {
        this.base = base;
        bytes = Table.newBuffer(base, Integer.MAX_VALUE).order(ByteOrder.nativeOrder());
        for (Primitive type : Primitives.ALL) {
            views[type.id] = type.view(bytes);
        }
    }

    public static Window at(long address) {
        // The base shares the address's misalignment, and is never null.
        long misalignment = address & (ALIGNMENT - 1);
        long base = Math.max(address & -STRIDE, ALIGNMENT) + misalignment;
        int slot =
                (int) ((address >>> STRIDE_BITS) + misalignment * ALIGNMENT) & (CACHE.length - 1);
        Window window = CACHE[slot];
        if (window == null || window.base != base) {
            window = new Window(base);
            CACHE[slot] = window;
        }
        return window;
    }

    public static void putLong(long address, long value) {
        Window window = at(address);
        window.bytes.putLong((int) (address - window.base), value);
    }

    public static long getLong(long address) {
        Window window = at(address);
        return window.bytes.getLong((int) (address - window.base));
    }

    public Buffer view(Primitive type) {
        return views[type.id];
    }

    public int indexOf(long address, Primitive type) {
        return (int) (address - base) >> type.sizeBits;
    }
}
