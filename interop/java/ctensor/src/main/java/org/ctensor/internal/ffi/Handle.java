package org.ctensor.internal.ffi;

/** A handle that lives only during one method, and so needs no lease. */
public record Handle(long value) implements AutoCloseable {
    public static long[] valuesOf(Object[] handles) {
        long[] values = new long[handles.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = ((Handle) handles[i]).value;
        }
        return values;
    }

    public static void closeAll(Object[] handles) {
        Table.releaseAll(valuesOf(handles), handles.length);
    }

    @Override
    public void close() {
        Table.release(value);
    }
}
