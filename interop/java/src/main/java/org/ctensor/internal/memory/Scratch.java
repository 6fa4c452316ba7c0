package org.ctensor.internal.memory;

import org.ctensor.internal.ffi.Table;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;

/** Native memory that stays in the cache, through which elements pass when they need a cast. */
public final class Scratch implements AutoCloseable {
    /** In elements of any type. */
    public static final int CAPACITY = 2048;

    private static final ThreadLocal<Scratch> OF_THREAD = ThreadLocal.withInitial(Scratch::new);

    private final ByteBuffer memory = ByteBuffer.allocateDirect(CAPACITY * Long.BYTES);
    public final long address = Table.addressOf(memory);
    private boolean busy;

    /** A lazy list may make tensors of its own while it is read; it gets other memory. */
    public static Scratch borrow() {
        Scratch scratch = OF_THREAD.get();
        if (scratch.busy) {
            scratch = new Scratch();
        }
        scratch.busy = true;
        return scratch;
    }

    @Override
    public void close() {
        busy = false;
        // The memory must outlive the last use of its address.
        Reference.reachabilityFence(memory);
    }
}
