package org.ctensor.internal.ffi;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/** Gets the JNI library out of the jar, since Java loads native code only from a file. */
final class JniLibrary {
    private static final String FILE = System.mapLibraryName("ctensor_jni");
    private static final int WRITABLE_BY_OTHERS = 0022;
    private static final int STICKY = 01000;

    /** In the order in which they are tried. Each class loader needs a copy of its own. */
    private enum Place {
        TEMPORARY_FOLDER,
        CACHE,
        KEPT_IN_CACHE
    }

    private static boolean loaded;

    private JniLibrary() {}

    static void load() {
        if (loaded) {
            return;
        }
        List<Throwable> failures = new ArrayList<>();
        for (Place place : places()) {
            try {
                loadFrom(place);
                loaded = true;
                return;
            } catch (IOException | InvalidPathException | UnsatisfiedLinkError failure) {
                failures.add(failure);
            }
        }
        throw new IllegalStateException(
                "ctensor cannot load its native library for "
                        + Platform.NAME
                        + ": "
                        + failures
                        + ". Set CTENSOR_CACHE_DIR to a folder that allows execution, and that this"
                        + " user alone can write or that BundledRuntime has filled. On a system"
                        + " without glibc, set CTENSOR_PYTHON and use the jar of that Python.");
    }

    /** Leaves a copy in the cache, for a process that can write nowhere. */
    static void keep() throws IOException {
        byte[] library = read();
        if (Platform.IS_WINDOWS) {
            if (chosenCache() != null) {
                WindowsCopies.provide(library, chosenCache(), 0, keptName(library));
            }
            return;
        }
        Path kept = cache().resolve(keptName(library));
        Path draft = Files.createTempFile(kept.getParent(), FILE, ".partial");
        Files.write(draft, library);
        Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.move(draft, kept, StandardCopyOption.ATOMIC_MOVE);
    }

    private static List<Place> places() {
        List<Place> all = List.of(Place.values());
        return Platform.IS_WINDOWS ? all.subList(0, chosenCache() == null ? 1 : 2) : all;
    }

    private static void loadFrom(Place place) throws IOException {
        byte[] library = read();
        if (Platform.IS_WINDOWS) {
            Path folder = place == Place.CACHE ? chosenCache() : temporaryFolder();
            WindowsCopies.load(library, folder, keptName(library));
        } else if (place == Place.TEMPORARY_FOLDER) {
            loadCopy(library, temporaryFolder());
        } else if (place == Place.CACHE) {
            loadCopy(library, cache());
        } else {
            System.load(trusted(cache().resolve(keptName(library))).toString());
        }
    }

    private static byte[] read() throws IOException {
        try (InputStream library = Platform.open(FILE)) {
            if (library == null) {
                throw new IllegalStateException(
                        "this ctensor.jar has no runtime for "
                                + Platform.NAME
                                + ". Set CTENSOR_PYTHON to a Python that has ctensor, and use the"
                                + " jar that its `python -m ctensor classpath` prints.");
            }
            return library.readAllBytes();
        }
    }

    private static void loadCopy(byte[] library, Path parent) throws IOException {
        // Files.createTempDirectory starts a SecureRandom, a quarter of the start-up time.
        Path folder = parent.resolve("ctensor-jni-" + System.nanoTime()).toAbsolutePath();
        Path file = Files.createDirectory(folder, permissions("rwx------")).resolve(FILE);
        try {
            try (OutputStream copy = new FileOutputStream(file.toFile())) {
                copy.write(library);
            }
            System.load(file.toString());
        } finally {
            Files.deleteIfExists(file);
            Files.delete(folder);
        }
    }

    private static String keptName(byte[] library) {
        CRC32 checksum = new CRC32();
        checksum.update(library);
        return Long.toHexString(checksum.getValue()) + "-" + FILE;
    }

    private static Path temporaryFolder() {
        return Path.of(System.getProperty("java.io.tmpdir"));
    }

    private static Path chosenCache() {
        String chosen = System.getenv("CTENSOR_CACHE_DIR");
        return chosen == null || chosen.isEmpty() ? null : Path.of(chosen);
    }

    private static Path cache() throws IOException {
        Path folder =
                chosenCache() == null
                        ? Path.of(System.getProperty("user.home"))
                                .toRealPath()
                                .resolve(".cache/ctensor/runtime")
                        : chosenCache();
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder, permissions("rwxr-xr-x"));
        }
        return trusted(folder);
    }

    /** The rule of interop/start/folder.c, which cannot run before it is loaded. */
    private static Path trusted(Path path) throws IOException {
        Path real = path.toRealPath();
        Object user = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
        List<Object> owners = List.of(user, 0, Files.getAttribute(real.getRoot(), "unix:uid"));
        for (Path part = real; part != null; part = part.getParent()) {
            Map<String, Object> facts = Files.readAttributes(part, "unix:uid,mode,isDirectory");
            int mode = (Integer) facts.get("mode");
            boolean guarded = (Boolean) facts.get("isDirectory") && (mode & STICKY) != 0;
            if (!owners.contains(facts.get("uid"))
                    || ((mode & WRITABLE_BY_OTHERS) != 0 && !guarded)) {
                throw new IOException("other users can write to " + part);
            }
        }
        return real;
    }

    private static FileAttribute<?> permissions(String letters) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(letters));
    }
}
