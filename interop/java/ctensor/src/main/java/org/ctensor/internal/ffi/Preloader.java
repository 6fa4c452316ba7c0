package org.ctensor.internal.ffi;

/** Loads the classes that a first tensor needs, while another thread waits for Python to start. */
final class Preloader implements Runnable {
    /** None of these calls native code or takes a lock when it is initialised. */
    private static final String CLASSES =
            "pack.Primitives pack.Outline pack.Nodes pack.Sources pack.Packer pack.DenseWriter"
                    + " pack.Sink pack.ShortRows pack.Window memory.Lease memory.Collector"
                    + " ffi.Info ffi.Shapes ffi.DTypes ffi.Casts call.Values";

    @Override
    public void run() {
        try {
            for (String name : CLASSES.split(" ")) {
                Class.forName("org.ctensor.internal." + name);
            }
        } catch (ClassNotFoundException leftOutByAShrinker) {
            // Whatever is needed loads on first use.
        }
    }
}
