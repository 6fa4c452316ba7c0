/** Tensors and padded batches from nested Java data. */
@SuppressWarnings("module") // The Arrow module is compiled after this one.
module org.ctensor {
    requires static java.desktop;
    requires jdk.unsupported; // to hold a file against writers on Windows

    exports org.ctensor;
    exports org.ctensor.internal.bridge to
            org.ctensor.arrow;

    // Jackson calls the methods that carry its annotations, which are not public.
    opens org.ctensor;

    uses org.ctensor.Source;

    // The module of each platform's runtime provides one, which makes the module path resolve it.
    uses java.util.function.Supplier;
}
