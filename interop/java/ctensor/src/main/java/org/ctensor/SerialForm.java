package org.ctensor;

import java.io.EOFException;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What an object stream holds in place of a tensor, of rows, of a pack or of fields. Stored streams
 * name this class, so it keeps its name, and a new layout gets a new version.
 *
 * <p>Version 1 is an int with the version, and a boolean that is true for {@link Fields}. They are
 * two arrays, of names and of columns, in which a list is an array too. Anything else is a long
 * with a size, and that many bytes of a {@code .safetensors} file.
 */
final class SerialForm implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int VERSION = 1;

    private transient Resource content;

    SerialForm(Resource content) {
        this.content = content;
    }

    private void writeObject(ObjectOutputStream stream) throws IOException {
        stream.writeInt(VERSION);
        stream.writeBoolean(content instanceof Fields);
        if (content instanceof Fields fields) {
            stream.writeObject(fields.columns().keySet().toArray(String[]::new));
            stream.writeObject(
                    fields.columns().values().stream()
                            .map(column -> column instanceof List<?> list ? list.toArray() : column)
                            .toArray());
            return;
        }
        try (Tensor file = Storing.bytesOf(content, TensorFiles.Format.SAFETENSORS)) {
            stream.writeLong(file.numel());
            Storing.write(file, stream);
        }
    }

    /** The result joins no scope: a framework such as Spark keeps it for later tasks. */
    @SuppressWarnings("try")
    private void readObject(ObjectInputStream stream) throws IOException, ClassNotFoundException {
        int version = stream.readInt();
        if (version != VERSION) {
            throw new InvalidObjectException(
                    "serial form " + version + " needs a later release of ctensor");
        }
        try (Scope none = Scope.suspend()) {
            content = stream.readBoolean() ? readFields(stream) : readOne(stream);
        } catch (IllegalArgumentException | ClassCastException | IndexOutOfBoundsException damage) {
            throw (IOException) new InvalidObjectException(damage.getMessage()).initCause(damage);
        }
    }

    private static Resource readOne(ObjectInputStream stream) throws IOException {
        long size = stream.readLong();
        try (Tensor file = Storing.read(stream, size)) {
            if (file.numel() != size) {
                throw new EOFException("the stream has " + file.numel() + " of " + size + " bytes");
            }
            return Storing.fromBytes(file).one(Resource.class);
        }
    }

    private static Fields readFields(ObjectInputStream stream)
            throws IOException, ClassNotFoundException {
        String[] names = (String[]) stream.readObject();
        Object[] columns = (Object[]) stream.readObject();
        Map<String, Object> named = new LinkedHashMap<>();
        for (int i = 0; i < names.length; i++) {
            Object column = columns[i];
            boolean holdsNumbers = column instanceof Tensor || column instanceof Rows;
            named.put(names[i], holdsNumbers ? column : Arrays.asList((Object[]) column));
        }
        return Fields.ofColumns(named);
    }

    private Object readResolve() {
        return content;
    }
}
