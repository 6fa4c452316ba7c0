package org.ctensor.internal.ffi;

/** Starts Python once, on first use, or joins the interpreter that started this JVM. */
public final class Interpreter {
    /** A string constant is one object in all class loaders, and the process has one Python. */
    private static final Object START_LOCK = "org.ctensor.Interpreter";

    private static final long EXIT_PATIENCE_MILLIS = 2000;

    private static volatile boolean ready;
    private static boolean libraryLoaded;
    private static String name = "the running Python";

    /** Python cannot be started again after an attempt that failed half way. */
    private static RuntimeException startFailure;

    private Interpreter() {}

    static native String libraryVersion();

    static native boolean isPythonRunning();

    /** Takes a command and a script, each ended by a zero byte, and gives what they print. */
    static native byte[] askPython(byte[] commandAndScript);

    /** Takes the paths of libpython and of the executable, each ended by a zero byte. */
    static native void startPython(byte[] paths);

    /** Binds the table, and gives the package's version. */
    static native String importPackage();

    static native void prepareExit();

    /** Makes {@link Table} usable, or throws an IllegalStateException that names the fix. */
    public static void require() {
        if (!ready) {
            synchronized (START_LOCK) {
                if (!ready) {
                    connect();
                    ready = true;
                }
            }
        }
    }

    private static void connect() {
        if (!libraryLoaded) {
            Daemons.newThread(new Preloader(), "ctensor-preloader").start();
            Platform.loadLibrary();
            libraryLoaded = true;
        }
        boolean embedded = startFailure != null || !isPythonRunning();
        if (embedded) {
            start();
        }
        bindTable();
        if (embedded) {
            flushAtExit();
        }
    }

    private static void start() {
        if (startFailure == null) {
            name = Platform.pythonCommand();
            byte[] paths = Platform.locatePython(name);
            try {
                startPython(paths);
                return;
            } catch (RuntimeException failure) {
                startFailure = failure;
            }
        }
        throw Platform.unusable(name, "did not start: " + startFailure.getMessage(), startFailure);
    }

    private static void bindTable() {
        String version;
        try {
            version = importPackage();
        } catch (RuntimeException failure) {
            String problem = "cannot import ctensor (%s); install the package there with pip";
            throw Platform.unusable(name, problem.formatted(failure.getMessage()), failure);
        }
        if (!version.equals(libraryVersion())) {
            String problem =
                    "has ctensor %s, but this jar is %s; use the jar that"
                            + " `python -m ctensor classpath` names";
            throw Platform.unusable(name, problem.formatted(version, libraryVersion()), null);
        }
    }

    private static void flushAtExit() {
        try {
            Runtime.getRuntime().addShutdownHook(new ExitHook());
        } catch (IllegalStateException alreadyExiting) {
            // First use inside a shutdown hook: the calls work, and there is no later moment.
        }
    }

    /** No lambda, since a program's first one adds some 20 ms to its run. */
    private static final class Flush implements Runnable {
        @Override
        public void run() {
            prepareExit();
        }
    }

    private static final class ExitHook extends Thread {
        ExitHook() {
            super("ctensor-exit");
        }

        /** Waits only briefly, since a daemon thread may hold the GIL in a long call. */
        @Override
        public void run() {
            Thread flusher = Daemons.newThread(new Flush(), "ctensor-flush");
            flusher.start();
            try {
                flusher.join(EXIT_PATIENCE_MILLIS);
            } catch (InterruptedException interruption) {
                interrupt();
            }
        }
    }
}
