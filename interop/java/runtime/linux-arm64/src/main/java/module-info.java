module org.ctensor.runtime.linux.arm64 {
    provides java.util.function.Supplier with
            org.ctensor.runtime.linux.arm64.Marker;
}
