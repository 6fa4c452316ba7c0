module org.ctensor.runtime.linux.x64 {
    provides java.util.function.Supplier with
            org.ctensor.runtime.linux.x64.Marker;
}
