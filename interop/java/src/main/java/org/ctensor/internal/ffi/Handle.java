package org.ctensor.internal.ffi;

import org.ctensor.internal.memory.Lease;

/** A handle that lives only during one method, and so needs no {@link Lease}. */
public record Handle(long value) implements AutoCloseable {
    public static void closeAll(Object[] handles) {
        long[] values = new long[handles.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = ((Handle) handles[i]).value;
        }
        Table.releaseAll(values, values.length);
    }

    @Override
    public void close() {
        Table.release(value);
    }
}
