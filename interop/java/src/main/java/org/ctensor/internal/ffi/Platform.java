package org.ctensor.internal.ffi;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;

/** All that depends on the operating system: where the JNI library and Python are. */
final class Platform {
    /** Prints a zero byte, then two zero-ended paths; or only a problem. */
    private static final String LOCATE =
            """
            import os, sys, sysconfig
            if sys.version_info < (3, 11):
                sys.exit("it is version %d.%d, and ctensor needs 3.11 or later" % sys.version_info[:2])
            setting = sysconfig.get_config_var
            stem = "libpython" + setting("LDVERSION")
            for folder in setting("LIBDIR"), os.path.join(sys.base_prefix, "lib"):
                for suffix in ".so.1.0", ".so", ".dylib":
                    library = os.path.join(folder, stem + suffix)
                    if os.path.isfile(library):
                        os.write(1, os.fsencode("\\0%s\\0%s\\0" % (library, sys.executable)))
                        os._exit(0)
            sys.exit("it has no shared library; install the package %s, or build it with --enable-shared" % stem)
            """;

    private Platform() {}

    static void loadLibrary() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).replace(" ", "");
        String platform = system + "-" + System.getProperty("os.arch");
        String resource =
                "org/ctensor/native/" + platform + "/" + System.mapLibraryName("ctensor_jni");
        try (InputStream packed = Platform.class.getModule().getResourceAsStream(resource)) {
            if (packed == null) {
                throw new IllegalStateException(
                        "this ctensor.jar has no native library for "
                                + platform
                                + "; run `python -m ctensor build java` on this machine");
            }
            File folder = newPrivateFolder();
            File file = new File(folder, "ctensor_jni");
            try {
                try (OutputStream unpacked = new FileOutputStream(file)) {
                    packed.transferTo(unpacked);
                }
                System.load(file.getAbsolutePath());
            } finally {
                Files.deleteIfExists(file.toPath());
                Files.delete(folder.toPath());
            }
        } catch (IOException | UnsatisfiedLinkError failure) {
            throw new IllegalStateException(
                    "ctensor cannot load its native library ("
                            + failure
                            + "); set java.io.tmpdir to a writable folder that allows execution",
                    failure);
        }
    }

    /** {@link Files#createTempDirectory} starts a SecureRandom, a quarter of the start-up time. */
    private static File newPrivateFolder() throws IOException {
        File folder =
                new File(System.getProperty("java.io.tmpdir"), "ctensor-" + System.nanoTime());
        Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rwx------");
        Files.createDirectory(folder.toPath(), PosixFilePermissions.asFileAttribute(ownerOnly));
        return folder;
    }

    static String pythonCommand() {
        String chosen = System.getenv("CTENSOR_PYTHON");
        if (chosen != null && !chosen.isEmpty()) {
            return chosen;
        }
        String environment = System.getenv("VIRTUAL_ENV");
        return environment == null || environment.isEmpty()
                ? "python3"
                : environment + "/bin/python";
    }

    /** Asks an interpreter for what {@link Interpreter#startPython} takes. */
    static byte[] locatePython(String command) {
        Charset ofPaths = Charset.forName(System.getProperty("native.encoding"));
        byte[] output;
        try {
            output = Interpreter.askPython((command + "\0" + LOCATE + "\0").getBytes(ofPaths));
        } catch (RuntimeException failure) {
            throw unusable(command, "cannot be run: " + failure.getMessage(), failure);
        }
        // A wrapper script may have printed before the answer.
        String bytes = new String(output, StandardCharsets.ISO_8859_1);
        if (bytes.split("\0", -1).length == 4) {
            return Arrays.copyOfRange(output, bytes.indexOf(0) + 1, output.length);
        }
        String problem = new String(output, StandardCharsets.UTF_8).strip();
        problem = problem.isEmpty() ? "it does not answer as Python does" : problem;
        throw unusable(command, "cannot be embedded: " + problem, null);
    }

    static IllegalStateException unusable(String python, String problem, Throwable cause) {
        return new IllegalStateException(
                python + " " + problem + ". Set CTENSOR_PYTHON to choose another interpreter.",
                cause);
    }
}
