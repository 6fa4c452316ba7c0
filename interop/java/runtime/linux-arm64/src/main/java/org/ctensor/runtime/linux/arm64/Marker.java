package org.ctensor.runtime.linux.arm64;

/** The module org.ctensor uses this service, so the module path resolves this module with it. */
public final class Marker implements java.util.function.Supplier<String> {
    @Override
    public String get() {
        return "linux-arm64";
    }
}
