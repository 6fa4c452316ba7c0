package org.ctensor.internal.ffi;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Runs the start-up code that all hosts share, once, on first use. */
public final class Interpreter {
    /** A string constant is one object in all class loaders, and the process has one Python. */
    private static final Object START_LOCK = "org.ctensor.Interpreter";

    private static volatile boolean ready;

    private Interpreter() {}

    /** Binds the table. Gives null, or a problem in UTF-8. */
    private static native byte[] start(InputStream runtime) throws IOException;

    private static native byte[] unpack(InputStream runtime) throws IOException;

    /** Makes {@link Table} usable, or throws an IllegalStateException that names the fix. */
    public static void require() {
        if (!ready) {
            connect();
        }
    }

    private static void connect() {
        synchronized (START_LOCK) {
            if (!ready) {
                JniLibrary.load();
                // A search that finds nothing opens every jar of the class path.
                String chosen = System.getenv("CTENSOR_PYTHON");
                boolean isChosen = chosen != null && !chosen.isEmpty();
                try (InputStream runtime = isChosen ? null : Platform.open(Platform.RUNTIME)) {
                    check(start(runtime));
                } catch (IOException failure) {
                    throw new IllegalStateException("ctensor cannot read its runtime", failure);
                }
                ready = true;
            }
        }
    }

    /** Leaves on disk all that a later start needs. */
    public static void unpackRuntime() {
        synchronized (START_LOCK) {
            JniLibrary.load();
            try (InputStream runtime = Platform.open(Platform.RUNTIME)) {
                check(unpack(runtime));
                JniLibrary.keep();
            } catch (IOException failure) {
                throw new IllegalStateException("ctensor cannot unpack its runtime", failure);
            }
        }
    }

    private static void check(byte[] problem) {
        if (problem != null) {
            throw new IllegalStateException(new String(problem, StandardCharsets.UTF_8));
        }
    }
}
