package org.ctensor.internal.fields;

import org.ctensor.internal.ffi.Errors;
import org.ctensor.internal.ffi.Reflection;
import org.ctensor.internal.ffi.Table;
import org.ctensor.internal.pack.Content;
import org.ctensor.internal.pack.CoreData;
import org.ctensor.internal.pack.Refusal;
import org.ctensor.internal.pack.Sources;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Takes samples, or a table of them, apart into one {@link Column} for each field. */
final class Samples {
    private static final String SPARK_ROW = "org.apache.spark.sql.Row";
    private static final String SPARK_SCHEMA = "org.apache.spark.sql.types.StructType";
    private static final int BYTES_PER_ENTRY = 128;

    /** A value of a lazy sample, whose source may have changed it since. */
    private record Copied(Object original, Object copy, Content declared) {}

    final List<Column> columns = new ArrayList<>();

    /** Below zero for a table, whose columns tell it only once they are joined. */
    int count = -1;

    private final Sources sources;

    Samples(Object samples, Sources sources) {
        this.sources = sources;
        List<Object> lazy = new ArrayList<>();
        Object held = sources.itemsOrEach(samples, sample -> lazy.add(copyOfRecord(sample, 0)));
        if (held instanceof Refusal refusal && refusal.object() instanceof Map<?, ?> table) {
            addTable("", table, 0);
            return;
        } else if (held instanceof CoreData) {
            throw new IllegalArgumentException(
                    "samples holds no records; Batch.of() joins plain rows");
        } else if (held instanceof Refusal refusal) {
            throw new IllegalArgumentException(
                    refusal.isArray()
                            ? "samples" + refusal.complaint()
                            : "samples is %s; pass a list, an array or a stream of records, or a map of columns"
                                    .formatted(describe(samples)));
        }
        Object[] items = held == null ? lazy.toArray() : (Object[]) held;
        count = items.length;
        if (count == 0) {
            throw Errors.value("collating needs at least one sample");
        }
        addRecords("", items, 0);
    }

    private void addRecords(String path, Object[] records, int depth) {
        requireShallow(depth);
        Class<?> type = records[0] == null ? null : records[0].getClass();
        if (type != null
                && !hasEntries(records[0])
                && Layout.of(type).isRecord()
                && areAll(type, records)) {
            for (Layout.Member member : Layout.of(type).members()) {
                String name = join(path, member.name());
                if (member.isTyped()) {
                    columns.add(new Column(name, member.declared(), member, records));
                } else {
                    addValues(name, Column.valuesOf(member, records), member.declared(), depth);
                }
            }
            return;
        }
        Map<?, ?> first = requireEntries(path, records, 0);
        Object[] keys = first.keySet().toArray();
        Object[][] values = new Object[keys.length][records.length];
        for (int row = 0; row < records.length; row++) {
            Map<?, ?> entries = row == 0 ? first : requireEntries(path, records, row);
            boolean isAlike = entries.size() == keys.length;
            for (int key = 0; key < keys.length && isAlike; key++) {
                values[key][row] = entries.get(keys[key]);
                isAlike = values[key][row] != null || entries.containsKey(keys[key]);
            }
            if (!isAlike) {
                throw Errors.value(
                        "%s has the fields %s, but %s has %s"
                                .formatted(
                                        place(row, path),
                                        entries.keySet(),
                                        place(0, path),
                                        first.keySet()));
            }
        }
        for (int key = 0; key < keys.length; key++) {
            addValues(join(path, keys[key]), values[key], null, depth);
        }
    }

    private static boolean areAll(Class<?> type, Object[] records) {
        for (Object record : records) {
            if (record == null || record.getClass() != type) {
                return false;
            }
        }
        return true;
    }

    private void addValues(String name, Object[] values, Content declared, int depth) {
        Object[] objects = values;
        Object[] data = values;
        Content promised = declared;
        if (values[0] instanceof Copied first) {
            promised = first.declared();
            objects = Arrays.stream(values).map(it -> ((Copied) it).original()).toArray();
            data = Arrays.stream(values).map(it -> ((Copied) it).copy()).toArray();
        }
        int leader = 0;
        while (leader < data.length && data[leader] == null) {
            leader++;
        }
        if (leader < data.length && isNestedRecord(data[leader])) {
            addRecords(name, data, depth + 1);
            return;
        }
        Content found = Content.of(data, sources);
        Content content = found != null ? found.ofRow() : promised;
        if (content == null) {
            boolean hasRows = Arrays.stream(data).anyMatch(it -> sources.plain(it) != null);
            content = hasRows ? Content.UNKNOWN_NUMBERS : Content.OBJECTS;
        }
        Column column = new Column(name, content, content.isNumbers() ? data : objects);
        column.isEmpty = found == null;
        columns.add(column);
    }

    private void addTable(String path, Map<?, ?> table, int depth) {
        requireShallow(depth);
        if (table.isEmpty() && depth == 0) {
            throw Errors.value("collating needs at least one sample");
        }
        table.forEach((key, column) -> addColumn(join(path, key), column, depth));
    }

    private void addColumn(String name, Object column, int depth) {
        List<Object> lazy = new ArrayList<>();
        Object held = sources.itemsOrEach(column, item -> lazy.add(copyOfValue(item, null, depth)));
        if (held instanceof Refusal read && read.object() instanceof Map<?, ?> inner) {
            addTable(name, inner, depth + 1);
            return;
        } else if (held instanceof CoreData core) {
            // The core may be able to read it only once, so the packer gets the column itself.
            Content content = new Content(true, null, core.hasRows() ? -1 : 0);
            columns.add(new Column(name, content, column));
            return;
        }
        Object data =
                held == null
                        ? lazy.toArray()
                        : held instanceof Refusal other ? other.object() : held;
        if (data instanceof Object[] values && values.length > 0) {
            addValues(
                    name,
                    Arrays.copyOf(values, values.length, Object[].class),
                    Content.declared(values.getClass().getComponentType()),
                    depth);
            return;
        } else if (data instanceof Object[]) {
            throw Errors.value("collating needs at least one sample");
        }
        Content content = Content.of(data, sources);
        if (content == null || !content.isNumbers() || content.rank() == 0) {
            throw new IllegalArgumentException(
                    "samples.%s is %s, but a map that is passed whole holds a column for each field; put a single sample in a list"
                            .formatted(name, describe(column)));
        }
        columns.add(new Column(name, content.ofRow(), data));
    }

    private Object copyOfRecord(Object record, int depth) {
        requireShallow(depth);
        Map<Object, Object> copy = new LinkedHashMap<>();
        if (record != null && hasEntries(record)) {
            entriesOf(record)
                    .forEach((key, value) -> copy.put(key, copyOfValue(value, null, depth)));
        } else if (record != null && Layout.of(record.getClass()).isRecord()) {
            for (Layout.Member member : Layout.of(record.getClass()).members()) {
                copy.put(member.name(), copyOfValue(member.get(record), member.declared(), depth));
            }
        } else {
            return record;
        }
        sources.spend(BYTES_PER_ENTRY * (copy.size() + 1));
        return copy;
    }

    private Copied copyOfValue(Object value, Content declared, int depth) {
        Object copy = sources.copy(value);
        boolean isRecord =
                copy instanceof Refusal refusal && refusal.object() == value && isRecord(refusal);
        return new Copied(value, isRecord ? copyOfRecord(value, depth + 1) : copy, declared);
    }

    /** A source comes first: what is read as data is not taken apart. */
    private boolean isNestedRecord(Object value) {
        return sources.plain(value) instanceof Refusal refusal
                && refusal.object() == value
                && isRecord(refusal);
    }

    private static boolean isRecord(Refusal unread) {
        Object value = unread.object();
        return !unread.isArray()
                && (hasEntries(value) || Layout.of(value.getClass()).isNestedRecord());
    }

    private static boolean hasEntries(Object record) {
        return record instanceof Map
                || !record.getClass().isRecord()
                        && (Reflection.is(record.getClass(), SPARK_ROW)
                                || Reflection.is(record.getClass(), "scala.collection.Map"));
    }

    private Map<?, ?> requireEntries(String path, Object[] records, int row) {
        Object record = records[row];
        if (record == null || !(hasEntries(record) || Layout.of(record.getClass()).isRecord())) {
            String cure = path.isEmpty() && record != null ? "; Batch.of() joins plain rows" : "";
            throw new IllegalArgumentException(
                    place(row, path) + " is " + describe(record) + ", not a record" + cure);
        }
        return entriesOf(record);
    }

    private Map<?, ?> entriesOf(Object record) {
        if (record instanceof Map<?, ?> map) {
            return map;
        }
        Map<Object, Object> entries = new LinkedHashMap<>();
        if (Reflection.is(record.getClass(), SPARK_ROW)) {
            Object schema = Reflection.get(record, SPARK_ROW, "schema");
            Object[] values = sources.heldItemsOf(Reflection.get(record, SPARK_ROW, "toSeq"));
            Object[] names =
                    schema == null
                            ? null
                            : (Object[]) Reflection.get(schema, SPARK_SCHEMA, "fieldNames");
            for (int i = 0; i < values.length; i++) {
                if (entries.put(names == null ? "_" + (i + 1) : names[i], values[i]) != null) {
                    throw Errors.value("the samples have two fields named " + names[i]);
                }
            }
        } else if (hasEntries(record)) {
            for (Object pair :
                    sources.heldItemsOf(Reflection.get(record, "scala.collection.Map", "toList"))) {
                entries.put(
                        Reflection.get(pair, "scala.Tuple2", "_1"),
                        Reflection.get(pair, "scala.Tuple2", "_2"));
            }
        } else {
            Layout.of(record.getClass())
                    .members()
                    .forEach(it -> entries.put(it.name(), it.get(record)));
        }
        return entries;
    }

    private static void requireShallow(int depth) {
        if (depth > Table.MAX_DIMS) {
            throw Errors.value(
                    "the samples are nested more than 32 deep; does one contain itself?");
        }
    }

    private static String join(String path, Object key) {
        return path.isEmpty() ? String.valueOf(key) : path + "." + key;
    }

    private static String place(int row, String path) {
        return "samples[" + row + "]" + (path.isEmpty() ? "" : "." + path);
    }

    private static String describe(Object value) {
        Object shown = value instanceof Refusal refusal ? refusal.object() : value;
        return shown == null ? "null" : "a " + shown.getClass().getTypeName();
    }
}
