package org.ctensor;

import org.ctensor.internal.ffi.Interpreter;

/**
 * The private Python that runs ctensor's core. It unpacks itself on first use, so only an image
 * that will be read-only needs this class:
 *
 * <pre>{@code
 * CTENSOR_CACHE_DIR=/opt/ctensor java -cp app.jar org.ctensor.BundledRuntime
 * }</pre>
 */
public final class BundledRuntime {
    private BundledRuntime() {}

    /**
     * Unpacks all of the runtime into {@code CTENSOR_CACHE_DIR}, or else the user's cache.
     *
     * @throws IllegalStateException if there is no runtime, or the folder will not do
     */
    public static void unpack() {
        Interpreter.unpackRuntime();
    }

    /** Calls {@link #unpack}. */
    public static void main(String[] arguments) {
        unpack();
    }
}
