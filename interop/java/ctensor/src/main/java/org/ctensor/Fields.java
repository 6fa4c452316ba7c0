package org.ctensor;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;

import org.ctensor.internal.call.Core;
import org.ctensor.internal.fields.Joiner;
import org.ctensor.internal.memory.Lease;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * Samples, joined field by field. Numbers become a tensor, arrays a {@link Batch}, and text and
 * other objects a list.
 *
 * <pre>{@code
 * record Step(float[] state, int action, boolean done) {}
 *
 * try (Fields steps = Fields.of(memory)) {
 *     Tensor states = steps.get("state");
 * }
 * }</pre>
 *
 * <p>A field of a nested record is named with dots, as in {@code "next.state"}. The tensors and
 * batches are parts of this object, and close with it. {@link DataCollator} has the options.
 */
@DefaultSerializer(JavaSerializer.class)
@SuppressWarnings("serial")
public final class Fields extends Resource implements Serializable {
    /** Each is a Tensor, a Batch, a Ragged or a List. */
    private final Map<String, Object> columns;

    private Fields(Map<String, Object> columns) {
        super(0);
        this.columns = columns;
    }

    /**
     * Copies and joins samples.
     *
     * @param samples any sequence of records, beans, maps, Kotlin data classes, Scala case classes
     *     or Spark rows; or a map that holds a column for each field
     * @throws IllegalArgumentException that names the sample and the field, for a missing key, a
     *     null or a value that does not fit the others
     */
    public static Fields of(Object samples) {
        return DataCollator.create().collate(samples);
    }

    /** Shares tensors, batches and raggeds as they are, with no padding, and copies lists. */
    public static Fields wrap(Map<String, ?> columns) {
        try (Scope scope = Scope.open()) {
            Map<String, Object> views = new LinkedHashMap<>();
            columns.forEach(
                    (name, column) ->
                            views.put(Objects.requireNonNull(name), viewOf(name, column)));
            return scope.keep(new Fields(views));
        }
    }

    private static Object viewOf(String name, Object column) {
        if (column instanceof List<?> objects) {
            return listOf(objects.toArray());
        } else if (column instanceof Tensor tensor) {
            return new Tensor(Core.handle("as_tensor", tensor));
        } else if (column instanceof Rows<?> rows) {
            return rows.slice(0, Long.MAX_VALUE);
        }
        throw new IllegalArgumentException(
                "the field %s is no Tensor, Batch, Ragged or List; Fields.of() copies other data"
                        .formatted(name));
    }

    /** Takes over columns that were made in the current scope. */
    static Fields ofColumns(Map<String, Object> columns) {
        return new Fields(columns);
    }

    static Fields ofJoined(List<Joiner.Joined> joined) {
        Map<String, Object> columns = new LinkedHashMap<>();
        for (Joiner.Joined field : joined) {
            Object column =
                    field.objects() != null
                            ? field.objects()
                            : field.isBatch()
                                    ? new Batch(field.handle())
                                    : new Tensor(field.handle());
            columns.put(field.name(), column);
        }
        return new Fields(columns);
    }

    Map<String, Object> columns() {
        handle();
        return columns;
    }

    /** The names of the fields, in their order. */
    public List<String> names() {
        return List.copyOf(columns.keySet());
    }

    /** The number of rows in the first field. */
    public long size() {
        return columns().isEmpty() ? 0 : sizeOf(columns.values().iterator().next());
    }

    /** A field's tensor, with a row for each sample. For arrays, it holds their padded values. */
    public Tensor get(String name) {
        Object column = column(name);
        return column instanceof Batch batch ? batch.values() : as(Tensor.class, name);
    }

    /** A field of arrays, with its lengths and its mask. */
    public Batch batch(String name) {
        return as(Batch.class, name);
    }

    /** A field of rows with no padding, as a file or {@link #wrap} may hold them. */
    public Ragged ragged(String name) {
        return as(Ragged.class, name);
    }

    /** A field of text or other objects. The list cannot be changed. */
    public List<Object> list(String name) {
        return Collections.unmodifiableList((List<?>) as(List.class, name));
    }

    /** As {@link #list(String)}, for objects of a class. */
    public <T> List<T> list(String name, Class<T> type) {
        return list(name).stream().map(type::cast).toList();
    }

    /** Copies the rows that numbers or a mask select, given as a tensor or as Java data. */
    public Fields select(Object rowsOrMask) {
        Objects.requireNonNull(rowsOrMask, "rowsOrMask");
        try (Scope scope = Scope.open()) {
            Tensor index =
                    Tensor.of(rowsOrMask instanceof Number ? List.of(rowsOrMask) : rowsOrMask);
            if (index.dim() != 1) {
                throw new ShapeException(
                        "rows are chosen along one axis, but got shape "
                                + Arrays.toString(index.shape()));
            }
            index =
                    index.numel() == 0 && index.dtype() != DType.BOOL
                            ? index.to(DType.INT64)
                            : index;
            long size = size();
            Map<String, Object> chosen = new LinkedHashMap<>();
            for (Map.Entry<String, Object> field : columns().entrySet()) {
                Object column = field.getValue();
                if (sizeOf(column) != size) {
                    throw new ShapeException(
                            "the field %s has %d rows, but %s has %d"
                                    .formatted(
                                            field.getKey(), sizeOf(column), names().get(0), size));
                }
                chosen.put(
                        field.getKey(),
                        column instanceof Tensor tensor
                                ? tensor.get("{}", index)
                                : column instanceof Rows<?> rows
                                        ? rows.select(index)
                                        : select((List<?>) column, index));
            }
            return scope.keep(new Fields(chosen));
        }
    }

    private static List<Object> select(List<?> objects, Tensor index) {
        // Indexing checks the numbers, and a broadcast element costs nothing for a long list.
        Tensor.zeros(1).expand(objects.size()).get("{}", index);
        Tensor numbers = index.dtype() == DType.BOOL ? index.nonzero().flatten() : index;
        return listOf(
                Arrays.stream(numbers.toArray(int[].class))
                        .mapToObj(row -> objects.get(Math.floorMod(row, objects.size())))
                        .toArray());
    }

    private static List<Object> listOf(Object[] objects) {
        return Collections.unmodifiableList(Arrays.asList(objects));
    }

    private static long sizeOf(Object column) {
        return column instanceof Tensor tensor
                ? tensor.size(0)
                : column instanceof Rows<?> rows ? rows.size() : ((List<?>) column).size();
    }

    /** A field as it is held: a {@link Tensor}, a {@link Batch}, a {@link Ragged} or a list. */
    public Object column(String name) {
        Object column = columns().get(name);
        if (column == null) {
            throw new IllegalArgumentException("there is no field " + name + ", only " + names());
        }
        return column;
    }

    private <T> T as(Class<T> type, String name) {
        Object column = column(name);
        if (type.isInstance(column)) {
            return type.cast(column);
        }
        String truth;
        if (column instanceof List) {
            truth =
                    "text or other objects; use list(), or Tensor.registerSource() to read their"
                            + " type";
        } else if (column instanceof Ragged) {
            truth = "rows with no padding; use ragged(), or pad them with Fields.of(fields)";
        } else {
            truth =
                    column instanceof Batch
                            ? "padded rows; use get() or batch()"
                            : "a tensor; use get()";
        }
        throw new IllegalArgumentException("the field " + name + " holds " + truth);
    }

    @Override
    public Fields persist() {
        return (Fields) super.persist();
    }

    /** Each field's name, with its dtype and shape. */
    @Override
    public String toString() {
        if (!Lease.of(this).isOpen()) {
            return "Fields(closed)";
        }
        StringJoiner text = new StringJoiner(", ", "Fields(", ")");
        columns.forEach((name, column) -> text.add(name + "=" + summaryOf(column)));
        return text.toString();
    }

    private static String summaryOf(Object column) {
        if (column instanceof Resource part && !Lease.of(part).isOpen()) {
            return "closed";
        } else if (column instanceof Ragged rows) {
            return rows.dtype() + "[" + rows.size() + ", uneven]";
        } else if (column instanceof List<?> objects) {
            return "list[" + objects.size() + "]";
        }
        Tensor tensor = column instanceof Batch batch ? batch.values() : (Tensor) column;
        return tensor.dtype() + Arrays.toString(tensor.shape());
    }

    @Override
    List<Lease> leases() {
        List<Lease> leases = new ArrayList<>(2 * columns.size() + 1);
        leases.add(Lease.of(this));
        for (Object column : columns.values()) {
            if (column instanceof Resource part) {
                leases.addAll(part.leases());
            }
        }
        return leases;
    }
}
