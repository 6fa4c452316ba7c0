package org.ctensor;

import org.ctensor.internal.ffi.Table;

/** Wraps the handle of a call whose result is a tensor for some arguments, and rows for others. */
final class Results {
    private Results() {}

    /** {@code instead} names the method that gives the other kind. */
    static Tensor tensor(long handle, String instead) {
        return new Tensor(checked(handle, true, instead));
    }

    static Ragged ragged(long handle, String instead) {
        return new Ragged(checked(handle, false, instead));
    }

    private static long checked(long handle, boolean wantsTensor, String instead) {
        if (Table.isTensor(handle) != wantsTensor) {
            Table.release(handle);
            String kind = wantsTensor ? "Ragged" : "Tensor";
            throw new IllegalArgumentException("the result is a " + kind + "; call " + instead);
        }
        return handle;
    }
}
