package org.ctensor.internal.ffi;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;

/**
 * Windows cannot delete a library that is loaded, so its copies stay, and serve later processes. No
 * folder has to be trusted: a copy is compared and loaded while nobody can change or move it.
 */
final class WindowsCopies {
    /** Each class loader needs one of its own, and a damaged one is passed over. */
    private static final int MOST_COPIES = 1000;

    private WindowsCopies() {}

    static void load(byte[] library, Path folder, String name) throws IOException {
        Path real = folder.toRealPath();
        for (int number = 0; number < MOST_COPIES; number++) {
            if (loadIfWhole(library, provide(library, real, number, name))) {
                return;
            }
        }
        throw new IOException("no copy of " + name + " in " + real + " can be used");
    }

    static Path provide(byte[] library, Path folder, int number, String name) throws IOException {
        Path file = folder.resolve(number + "-" + name);
        try {
            if (!Files.exists(file)) {
                Files.write(file, library, StandardOpenOption.CREATE_NEW);
            }
        } catch (FileAlreadyExistsException byAnotherProcess) {
            // It is compared like any other.
        }
        return file;
    }

    private static boolean loadIfWhole(byte[] library, Path file) throws IOException {
        try (InputStream held =
                Files.newInputStream(file, option("NOSHARE_WRITE"), option("NOSHARE_DELETE"))) {
            if (!Arrays.equals(held.readNBytes(library.length + 1), library)
                    || !file.toRealPath().equals(file)) {
                return false;
            }
            System.load(file.toString());
            return true;
        } catch (FileSystemException beingWrittenOrNotOurs) {
            return false;
        } catch (UnsatisfiedLinkError refusal) {
            if (String.valueOf(refusal.getMessage()).contains("another classloader")) {
                return false;
            }
            throw refusal;
        }
    }

    /** By name, since javac warns of every direct use of jdk.unsupported. */
    private static OpenOption option(String name) throws IOException {
        try {
            Class<?> options = Class.forName("com.sun.nio.file.ExtendedOpenOption");
            return (OpenOption) options.getField(name).get(null);
        } catch (ReflectiveOperationException missing) {
            throw new IOException("this Java lacks the module jdk.unsupported", missing);
        }
    }
}
