package org.ctensor;

import org.ctensor.internal.memory.Buffers;
import org.ctensor.internal.memory.Collector;

import java.nio.ByteBuffer;

/**
 * A tensor's memory, lent to other code until this is closed. No {@link Scope} closes it, and it
 * outlasts the tensor.
 *
 * <pre>{@code
 * try (Borrow bytes = tensor.borrow()) {
 *     channel.write(bytes.buffer());
 * }
 * }</pre>
 */
public final class Borrow implements AutoCloseable {
    private final Buffers.Exposed memory;

    Borrow(long tensor) {
        memory = Buffers.expose(tensor, Borrow.class);
    }

    /**
     * The same direct buffer each time, in native byte order. Neither it nor a view of it may be
     * used after {@link #close}.
     */
    public ByteBuffer buffer() {
        if (!memory.lease().isOpen()) {
            throw new IllegalStateException("this Borrow is closed");
        }
        return memory.buffer();
    }

    /** Gives the memory back, and empties the buffer. Closing twice is harmless. */
    @Override
    public void close() {
        memory.buffer().limit(0);
        Collector.end(memory.lease());
    }
}
