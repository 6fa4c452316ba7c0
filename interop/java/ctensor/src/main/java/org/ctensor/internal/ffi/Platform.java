package org.ctensor.internal.ffi;

import java.io.InputStream;
import java.util.Locale;
import java.util.Objects;

/** Finds the files that are built for each platform. */
final class Platform {
    static final String RUNTIME = "runtime.pack";

    /** As .NET spells it, such as {@code linux-x64}. */
    static final String NAME = system() + "-" + processor();

    static final boolean IS_WINDOWS = NAME.startsWith("win-");

    private Platform() {}

    /** Gives null if no jar has the file. Its folder is no package, so no module hides it. */
    static InputStream open(String file) {
        ClassLoader own = Platform.class.getClassLoader();
        return Objects.requireNonNullElse(own, ClassLoader.getSystemClassLoader())
                .getResourceAsStream("org/ctensor/native/" + NAME + "/" + file);
    }

    private static String system() {
        String name = System.getProperty("os.name").toLowerCase(Locale.ROOT);
        return name.startsWith("mac") ? "osx" : name.startsWith("windows") ? "win" : name;
    }

    private static String processor() {
        String name = System.getProperty("os.arch");
        return switch (name) {
            case "amd64", "x86_64" -> "x64";
            case "aarch64" -> "arm64";
            default -> name;
        };
    }
}
