module org.ctensor.runtime.win.x64 {
    provides java.util.function.Supplier with
            org.ctensor.runtime.win.x64.Marker;
}
