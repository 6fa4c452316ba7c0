package org.ctensor.internal.ffi;

/** The library's own threads, none of which keeps the JVM from exiting. */
public final class Daemons {
    private Daemons() {}

    /** The thread inherits no thread-locals or class loader, which it would keep alive. */
    public static Thread newThread(Runnable work, String name) {
        Thread thread = new Thread(null, work, name, 0, false);
        thread.setContextClassLoader(null);
        thread.setDaemon(true);
        return thread;
    }
}
