package org.ctensor;

import org.ctensor.internal.call.Core;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * Saves and loads tensors, rows and {@link Fields}: as files, streams or bytes that Python reads
 * too. A path's ending chooses its {@link Format}.
 *
 * <pre>{@code
 * TensorFiles.save(Ragged.of(documents), Path.of("corpus.safetensors"));
 * Ragged corpus = TensorFiles.map(Path.of("corpus.safetensors"), Ragged.class);
 * }</pre>
 *
 * <p>Saving to a path is atomic, and loading runs no code. Truncated or foreign data is an {@link
 * IllegalArgumentException}; a file or stream that fails is an {@link UncheckedIOException}.
 */
public final class TensorFiles {
    /** The formats, by the endings of their files. */
    public enum Format {
        /** Holds anything that can be saved. */
        SAFETENSORS,
        /** Holds one tensor. */
        NPY,
        /** Holds named tensors. */
        NPZ
    }

    /**
     * Writes a {@code .safetensors} file that is larger than memory, some rows at a time. Closing
     * it without {@link #finish} leaves the old file as it was.
     */
    public static final class Writer extends Resource {
        private Writer(long handle) {
            super(handle);
        }

        /** Appends the rows of a tensor, a {@link Ragged}, a {@link Batch} or {@link Fields}. */
        public Writer append(Resource rows) {
            Core.run("host.save_part", this, Storing.forCore(rows));
            return this;
        }

        /** Appends rows to named columns. Every part has the same names. */
        public Writer append(Map<String, ? extends Resource> columns) {
            Core.run("host.save_part", this, Storing.forCore(columns));
            return this;
        }

        /** Puts the whole file in its place. */
        public void finish() {
            Core.run("host.finish_saving", this);
        }
    }

    private TensorFiles() {}

    /** Writes one tensor. */
    public static void save(Tensor tensor, Path file) {
        save((Resource) tensor, file);
    }

    /** Writes a {@link Ragged}, a {@link Batch}, a {@link Pack} or {@link Fields}. */
    public static void save(Resource data, Path file) {
        Core.run("save", Storing.forCore(data), Storing.nameOf(file));
    }

    /** Writes named tensors or rows. */
    public static void save(Map<String, ? extends Resource> columns, Path file) {
        Core.run("save", Storing.forCore(columns), Storing.nameOf(file));
    }

    /** Writes {@link Format#SAFETENSORS} to a stream, and leaves that open. */
    public static void save(Resource data, OutputStream stream) {
        write(data, stream, Format.SAFETENSORS);
    }

    /** As {@link #save(Resource, OutputStream)}, in any format. */
    public static void save(Resource data, OutputStream stream, Format format) {
        write(data, stream, format);
    }

    /** As {@link #save(Resource, OutputStream)}, for named tensors or rows. */
    public static void save(Map<String, ? extends Resource> columns, OutputStream stream) {
        write(columns, stream, Format.SAFETENSORS);
    }

    /** As {@link #save(Map, OutputStream)}, in any format. */
    public static void save(
            Map<String, ? extends Resource> columns, OutputStream stream, Format format) {
        write(columns, stream, format);
    }

    /** The bytes of a {@link Format#SAFETENSORS} file. */
    public static byte[] toBytes(Resource data) {
        return toBytes(data, Format.SAFETENSORS);
    }

    /** The bytes of a file of any format. */
    public static byte[] toBytes(Resource data, Format format) {
        return bytesOf(data, format);
    }

    /** As {@link #toBytes(Resource)}, for named tensors or rows. */
    public static byte[] toBytes(Map<String, ? extends Resource> columns) {
        return toBytes(columns, Format.SAFETENSORS);
    }

    /** As {@link #toBytes(Map)}, in any format. */
    public static byte[] toBytes(Map<String, ? extends Resource> columns, Format format) {
        return bytesOf(columns, format);
    }

    /** Starts a {@code .safetensors} file that is written in parts. */
    public static Writer writer(Path file) {
        return new Writer(Core.handle("host.start_saving", Storing.nameOf(file)));
    }

    /** Reads a file of one tensor. */
    public static Tensor load(Path file) {
        return load(file, Tensor.class);
    }

    /**
     * Reads a file of one thing, or a file of named columns as {@link Fields}.
     *
     * @param type {@code Tensor}, {@code Ragged}, {@code Batch}, {@code Pack} or {@code Fields}
     */
    public static <T extends Resource> T load(Path file, Class<T> type) {
        return Storing.fromFile(file, false, null).one(type);
    }

    /** As {@link #load(Path)}. It reads the stream to its end, and leaves it open. */
    public static Tensor load(InputStream stream) {
        return load(stream, Tensor.class);
    }

    /** As {@link #load(Path, Class)}, from a stream. */
    public static <T extends Resource> T load(InputStream stream, Class<T> type) {
        return contentOf(stream).one(type);
    }

    /** As {@link #load(Path)}, from the bytes of a file of any format. */
    public static Tensor load(byte[] bytes) {
        return load(bytes, Tensor.class);
    }

    /** As {@link #load(Path, Class)}, from bytes. */
    public static <T extends Resource> T load(byte[] bytes, Class<T> type) {
        return contentOf(bytes).one(type);
    }

    /** Reads a file of named tensors. */
    public static Map<String, Tensor> loadAll(Path file) {
        return loadAll(file, Tensor.class);
    }

    /**
     * As {@link #loadAll(Path)}, with another limit on what a compressed file may inflate to. The
     * default is 256 MiB, or 100 times the file if that is more.
     */
    public static Map<String, Tensor> loadAll(Path file, long maxBytes) {
        return Storing.fromFile(file, false, maxBytes).all(Tensor.class);
    }

    /**
     * Reads a file of named tensors or rows.
     *
     * @param type the class of them all, which is {@code Resource} where they differ
     */
    public static <T extends Resource> Map<String, T> loadAll(Path file, Class<T> type) {
        return Storing.fromFile(file, false, null).all(type);
    }

    /** As {@link #loadAll(Path)}, from a stream. */
    public static Map<String, Tensor> loadAll(InputStream stream) {
        return loadAll(stream, Tensor.class);
    }

    /** As {@link #loadAll(Path, Class)}, from a stream. */
    public static <T extends Resource> Map<String, T> loadAll(InputStream stream, Class<T> type) {
        return contentOf(stream).all(type);
    }

    /** As {@link #loadAll(Path)}, from bytes. */
    public static Map<String, Tensor> loadAll(byte[] bytes) {
        return loadAll(bytes, Tensor.class);
    }

    /** As {@link #loadAll(Path, Class)}, from bytes. */
    public static <T extends Resource> Map<String, T> loadAll(byte[] bytes, Class<T> type) {
        return contentOf(bytes).all(type);
    }

    /**
     * As {@link #load(Path, Class)}, but the values stay in the file, and are read-only. It takes
     * {@code .safetensors}, {@code .npy}, and Megatron's {@code .idx} or {@code .bin}, which is a
     * {@link Ragged}.
     */
    public static <T extends Resource> T map(Path file, Class<T> type) {
        return Storing.fromFile(file, true, null).one(type);
    }

    /** As {@link #map}, for what {@link #loadAll(Path, Class)} reads. */
    public static <T extends Resource> Map<String, T> mapAll(Path file, Class<T> type) {
        return Storing.fromFile(file, true, null).all(type);
    }

    private static void write(Object data, OutputStream stream, Format format) {
        try (Tensor bytes = Storing.bytesOf(data, format)) {
            Storing.write(bytes, stream);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static byte[] bytesOf(Object data, Format format) {
        try (Tensor bytes = Storing.bytesOf(data, format)) {
            return bytes.toArray(byte[].class);
        }
    }

    private static Storing.Content contentOf(InputStream stream) {
        try (Tensor bytes = Storing.read(stream, Long.MAX_VALUE)) {
            return Storing.fromBytes(bytes);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Storing.Content contentOf(byte[] array) {
        try (Tensor bytes = Tensor.of(array, DType.UINT8)) {
            return Storing.fromBytes(bytes);
        }
    }
}
