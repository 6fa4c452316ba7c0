package org.ctensor;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.ffi.Handle;
import org.ctensor.internal.memory.Collector;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Carries the content of files between the core and {@link TensorFiles} or {@link SerialForm}. */
final class Storing {
    private static final int PIECE = 1 << 16;

    private Storing() {}

    /** All that a file holds, by name. A file of one unnamed thing has it under null. */
    record Content(String origin, Map<String, Object> columns) {
        <T extends Resource> T one(Class<T> type) {
            if (type == Fields.class && !columns.containsKey(null)) {
                return type.cast(Fields.ofColumns(columns));
            } else if (!columns.containsKey(null)) {
                throw refusal(" holds named columns; use loadAll(), or ask for Fields.class");
            }
            return as(type, null);
        }

        <T extends Resource> Map<String, T> all(Class<T> type) {
            if (columns.containsKey(null)) {
                throw refusal(" holds one " + kindOf(null) + "; use load()");
            }
            Map<String, T> all = new LinkedHashMap<>();
            columns.keySet().forEach(name -> all.put(name, as(type, name)));
            return all;
        }

        private <T> T as(Class<T> type, String name) {
            if (type.isInstance(columns.get(name))) {
                return type.cast(columns.get(name));
            }
            boolean isText = columns.get(name) instanceof List;
            String fitting = name == null ? kindOf(null) : isText ? "Fields" : "Resource";
            throw refusal(
                    " holds a %s%s, not a %s; ask for %s.class"
                            .formatted(
                                    kindOf(name),
                                    name == null ? "" : " named " + name,
                                    type.getSimpleName(),
                                    fitting));
        }

        private String kindOf(String name) {
            Object column = columns.get(name);
            return column instanceof List ? "List" : column.getClass().getSimpleName();
        }

        private IllegalArgumentException refusal(String complaint) {
            for (Object column : columns.values()) {
                if (column instanceof Resource resource) {
                    resource.close();
                }
            }
            return new IllegalArgumentException(origin + complaint);
        }
    }

    /** As the core takes it: one resource, or columns, in which a list is text. */
    static Object forCore(Object data) {
        Object held = data instanceof Fields fields ? fields.columns() : data;
        if (!(held instanceof Map<?, ?> columns)) {
            return data;
        }
        Map<Object, Object> plain = new LinkedHashMap<>();
        columns.forEach(
                (name, column) ->
                        plain.put(
                                name, column instanceof List<?> list ? text(name, list) : column));
        return plain;
    }

    private static Object[] text(Object name, List<?> column) {
        Object[] items = column.toArray();
        for (int row = 0; row < items.length; row++) {
            if (!(items[row] instanceof String)) {
                String what = items[row] == null ? "null" : "a " + items[row].getClass().getName();
                throw new IllegalArgumentException(
                        "%s[%d] is %s, but a file holds only numbers and strings"
                                .formatted(name, row, what));
            }
        }
        return items;
    }

    /** Refuses a path inside a zip or another file system that the core cannot see. */
    static String nameOf(Path file) {
        return file.toFile().getAbsolutePath();
    }

    static Content fromFile(Path file, boolean mapped, Long maxBytes) {
        return load(file.toString(), "host.load", nameOf(file), mapped, maxBytes);
    }

    static Content fromBytes(Tensor bytes) {
        return load("the data", "host.load_bytes", bytes, null);
    }

    private static Content load(String origin, String function, Object... arguments) {
        Collector.admit();
        Map<String, Object> columns = new LinkedHashMap<>();
        for (Object each : (Object[]) Core.value(function, arguments)) {
            Object[] entry = (Object[]) each;
            long handle = entry[2] instanceof Handle given ? given.value() : 0;
            columns.put(
                    (String) entry[0],
                    switch ((String) entry[1]) {
                        case "tensor" -> new Tensor(handle);
                        case "ragged" -> new Ragged(handle);
                        case "batch" -> new Batch(handle);
                        case "pack" -> new Pack(handle);
                        default -> List.of((Object[]) entry[2]);
                    });
        }
        return new Content(origin, columns);
    }

    /** The bytes of a file, as uint8. */
    static Tensor bytesOf(Object data, TensorFiles.Format format) {
        String name = format.name().toLowerCase(Locale.ROOT);
        return new Tensor(Core.handle("host.save_bytes", forCore(data), name));
    }

    static void write(Tensor bytes, OutputStream stream) throws IOException {
        long size = bytes.numel();
        byte[] piece = new byte[(int) Math.min(size, PIECE)];
        for (long done = 0; done < size; done += PIECE) {
            try (Tensor part = bytes.narrow(0, done, Math.min(PIECE, size - done));
                    Borrow borrow = part.borrow()) {
                ByteBuffer buffer = borrow.buffer();
                buffer.get(piece, 0, buffer.capacity());
                stream.write(piece, 0, buffer.capacity());
            }
        }
    }

    /** Reads to the end, or up to a size. Memory is taken only for bytes that have come. */
    static Tensor read(InputStream stream, long most) throws IOException {
        try (Scope scope = Scope.open()) {
            List<Tensor> pieces = new ArrayList<>();
            byte[] piece;
            long left = Math.max(most, 0);
            do {
                piece = stream.readNBytes((int) Math.min(left, 64L * PIECE));
                pieces.add(Tensor.of(piece, DType.UINT8));
                left -= piece.length;
            } while (piece.length > 0 && left > 0);
            return scope.keep(pieces.size() == 1 ? pieces.get(0) : Tensor.cat(pieces));
        }
    }
}
