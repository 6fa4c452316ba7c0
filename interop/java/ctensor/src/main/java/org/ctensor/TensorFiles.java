package org.ctensor;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.memory.Collector;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Saves and loads {@code .npy} files, of one tensor, and {@code .safetensors} or {@code .npz}
 * files, of many.
 *
 * <p>Saving is atomic, and loading runs no code. A truncated or foreign file is an {@link
 * IllegalArgumentException}; one that cannot be opened is an {@link java.io.UncheckedIOException}.
 */
public final class TensorFiles {
    private TensorFiles() {}

    /** Writes a {@code .npy} file. */
    public static void save(Tensor tensor, Path file) {
        Core.run("save", tensor, nameOf(file));
    }

    /** Writes a {@code .safetensors} or {@code .npz} file. */
    public static void save(Map<String, Tensor> tensors, Path file) {
        Core.run("save", tensors, nameOf(file));
    }

    /** Reads a {@code .npy} file. */
    public static Tensor load(Path file) {
        Collector.admit();
        Object content = Core.value("load", nameOf(file));
        if (content instanceof Handle tensor) {
            return new Tensor(tensor.value());
        }
        Handle.closeAll(((Map<?, ?>) content).values().toArray());
        throw new IllegalArgumentException(file + " holds named tensors; use loadAll()");
    }

    /** Reads a {@code .safetensors} or {@code .npz} file. */
    public static Map<String, Tensor> loadAll(Path file) {
        Collector.admit();
        return named(Core.value("load", nameOf(file)), file);
    }

    /**
     * As {@link #loadAll(Path)}, with another limit on what a compressed file may inflate to. The
     * default is 256 MiB, or 100 times the file if that is more.
     */
    public static Map<String, Tensor> loadAll(Path file, long maxBytes) {
        Collector.admit();
        return named(Core.value("load:max_bytes", nameOf(file), maxBytes), file);
    }

    private static Map<String, Tensor> named(Object content, Path file) {
        if (content instanceof Handle tensor) {
            tensor.close();
            throw new IllegalArgumentException(file + " holds one tensor; use load()");
        }
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) content).entrySet()) {
            tensors.put((String) entry.getKey(), new Tensor(((Handle) entry.getValue()).value()));
        }
        return tensors;
    }

    /** Refuses a path inside a zip or another file system that the core cannot see. */
    private static String nameOf(Path file) {
        return file.toFile().getAbsolutePath();
    }
}
