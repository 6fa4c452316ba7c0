package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.ToNumberPolicy;

import org.ctensor.internal.ffi.Errors;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the cases that all three languages share. The README beside them has their format. */
class PackingCasesTest extends ScopedTest {
    private static final Map<String, Class<?>> PRIMITIVES =
            Map.of(
                    "bool", boolean.class,
                    "int16", short.class,
                    "int32", int.class,
                    "int64", long.class,
                    "float32", float.class,
                    "float64", double.class);

    /**
     * Java has one exception for three of these kinds; the status of ctensor.h tells them apart.
     */
    static final Map<String, Integer> STATUSES =
            Map.of("ragged", 1, "shape", 2, "type", 3, "value", 4, "overflow", 8);

    private Tensor out;

    static Stream<Named<Map<?, ?>>> cases() throws IOException {
        return casesIn("packing.json");
    }

    static Stream<Named<Map<?, ?>>> casesIn(String file) throws IOException {
        Gson json =
                new GsonBuilder().setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE).create();
        String text = Files.readString(Path.of("../../../tests/cases", file));
        return Arrays.stream(json.fromJson(text, Map[].class))
                .map(example -> Named.of((String) example.get("name"), (Map<?, ?>) example));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void holds(Map<?, ?> example) {
        Map<?, ?> options = example.get("options") instanceof Map<?, ?> given ? given : Map.of();
        out = (Tensor) node(options.get("out"));
        Object before = out == null ? null : plain(out);
        if (example.get("gives") instanceof Map<?, ?> gives) {
            Object result = run(example, options);
            gives.forEach(
                    (key, value) ->
                            assertEquals(
                                    value,
                                    read(result, (String) key),
                                    example.get("name") + ": " + key));
            return;
        }
        String name = (String) example.get("name");
        RuntimeException error =
                assertThrows(RuntimeException.class, () -> run(example, options), name);
        if (example.get("error").equals("index")) {
            assertEquals(IndexOutOfBoundsException.class, error.getClass(), name + ": " + error);
        } else {
            assertEquals(
                    STATUSES.get(example.get("error")),
                    Errors.statusOf(error),
                    name + ": " + error);
        }
        if (example.get("place") instanceof String place) {
            assertTrue(error.getMessage().contains(place), name + ": " + error);
        }
        if (example.containsKey("keeps_out")) {
            assertEquals(before, plain(out), name);
        }
    }

    private Object run(Map<?, ?> example, Map<?, ?> options) {
        Object result = call((String) example.get("call"), node(example.get("data")), options);
        for (Object step : example.get("then") instanceof List<?> steps ? steps : List.of()) {
            result = then(result, (List<?>) step);
        }
        return result;
    }

    private Object call(String function, Object data, Map<?, ?> options) {
        DType dtype = options.get("dtype") instanceof String name ? dtype(name) : null;
        Number nullValue = (Number) options.get("null_value");
        Number padValue = options.get("pad_value") instanceof Number value ? value : 0;
        long overlap = options.get("overlap") instanceof Long count ? count : 0;
        return switch (function) {
            case "tensor" -> Tensor.of(data, dtype, nullValue);
            case "ragged" ->
                    Ragged.of(
                            data,
                            dtype,
                            nullValue,
                            options.containsKey("item_shape")
                                    ? longs(options.get("item_shape"))
                                    : null);
            case "windows" -> Ragged.windows(data, (Long) options.get("length"), overlap);
            case "pack" -> Pack.of(data, (Long) options.get("length"), padValue);
            case "buckets" -> Batch.buckets(data, (Long) options.get("max_elements"));
            default -> {
                Batch.Builder builder = Batch.builder().dtype(dtype).nullValue(nullValue).out(out);
                options.forEach((name, value) -> set(builder, (String) name, value));
                yield builder.padValue(padValue).of(data);
            }
        };
    }

    private static void set(Batch.Builder builder, String option, Object value) {
        switch (option) {
            case "dim" -> builder.dim(longs(value));
            case "item_shape" -> builder.itemShape(longs(value));
            case "length" -> builder.length(longs(value));
            case "max_length" -> builder.maxLength(longs(value));
            case "multiple_of" -> builder.multipleOf(longs(value));
            case "side" -> builder.side(Batch.Side.valueOf(upper(value)));
            case "truncate" -> builder.truncate(Batch.Side.valueOf(upper(value)));
            default ->
                    assertTrue(List.of("dtype", "null_value", "pad_value", "out").contains(option));
        }
    }

    private Object then(Object subject, List<?> step) {
        if (subject instanceof Pack pack) {
            return step.get(0).equals("unpack")
                    ? pack.unpack()
                    : pack.withValues((Tensor) node(step.get(1)));
        }
        Rows<?> rows = (Rows<?>) subject;
        return switch ((String) step.get(0)) {
            case "row" -> rows.get((Long) step.get(1));
            case "rows" -> rows.select(step.get(1));
            case "slice" -> rows.slice((Long) step.get(1), (Long) step.get(2));
            case "with_values" -> rows.withValues((Tensor) node(step.get(1)));
            case "sum" -> rows.sum();
            case "mean" -> rows.mean();
            case "amax" -> rows.amax();
            case "amin" -> rows.amin();
            case "last" -> rows.last();
            case "to_ragged" -> ((Batch) rows).toRagged();
            case "to_batch" -> ((Ragged) rows).toBatch();
            case "positions" -> ((Ragged) rows).positions();
            default -> throw new AssertionError(step);
        };
    }

    private static Object read(Object result, String key) {
        if (result instanceof Ragged.Windows windows) {
            return key.equals("source") ? plain(windows.source()) : read(windows.rows(), key);
        }
        return switch (key) {
            case "values" -> plain(valuesOf(result));
            case "dtype" -> valuesOf(result).dtype().toString();
            case "shape" -> plain(valuesOf(result).shape());
            case "lengths" ->
                    plain(
                            result instanceof Batch batch
                                    ? batch.lengths()
                                    : ((Ragged) result).lengths());
            case "mask" -> plain(((Batch) result).mask(DType.INT32));
            case "offsets" -> plain(((Ragged) result).offsets());
            case "positions" -> plain(((Pack) result).positions());
            case "segments" -> plain(((Pack) result).segments());
            case "groups" -> plain(((List<?>) result).toArray());
            default -> throw new AssertionError(key);
        };
    }

    private static Tensor valuesOf(Object result) {
        if (result instanceof Rows<?> rows) {
            return rows.values();
        }
        return result instanceof Pack pack ? pack.values() : (Tensor) result;
    }

    /** As the JSON reader would give it. */
    static Object plain(Object value) {
        if (value instanceof Tensor tensor) {
            return plain(
                    (tensor.dtype() == DType.UINT8 ? tensor.to(DType.INT32) : tensor).toArray());
        } else if (value instanceof Float || value instanceof Double) {
            double real = ((Number) value).doubleValue();
            return Double.isNaN(real) ? "nan" : real;
        } else if (value instanceof Number integer) {
            return integer.longValue();
        } else if (!value.getClass().isArray()) {
            return value;
        }
        List<Object> items = new ArrayList<>();
        for (int i = 0; i < Array.getLength(value); i++) {
            items.add(plain(Array.get(value, i)));
        }
        return items;
    }

    Object node(Object json) {
        if (json instanceof List<?> items) {
            return items.stream().map(this::node).toList();
        }
        if (!(json instanceof Map<?, ?> tagged)) {
            return json;
        }
        Map.Entry<?, ?> only = tagged.entrySet().iterator().next();
        if (only.getKey().equals("record")) {
            Map<Object, Object> record = new LinkedHashMap<>();
            ((Map<?, ?>) only.getValue()).forEach((name, value) -> record.put(name, node(value)));
            return record;
        } else if (only.getKey().equals("out")) {
            return out.get((Long) only.getValue());
        } else if (only.getValue() instanceof Map<?, ?> tensor) {
            Map.Entry<?, ?> content = tensor.entrySet().iterator().next();
            return Tensor.of(content.getValue(), dtype(content.getKey()));
        }
        return typed(only.getValue(), PRIMITIVES.get(only.getKey()));
    }

    private static Object typed(Object json, Class<?> type) {
        if (json instanceof List<?> items) {
            Object[] rows = items.stream().map(item -> typed(item, type)).toArray();
            boolean isFlat = rows.length == 0 || !rows[0].getClass().isArray();
            Object array = Array.newInstance(isFlat ? type : rows[0].getClass(), rows.length);
            for (int i = 0; i < rows.length; i++) {
                Array.set(array, i, rows[i]);
            }
            return array;
        }
        return switch (type.getName()) {
            case "short" -> ((Number) json).shortValue();
            case "int" -> ((Number) json).intValue();
            case "float" -> ((Number) json).floatValue();
            case "double" -> ((Number) json).doubleValue();
            default -> json;
        };
    }

    static long[] longs(Object json) {
        List<?> items = json instanceof List<?> list ? list : List.of(json);
        return items.stream().mapToLong(Long.class::cast).toArray();
    }

    static DType dtype(Object name) {
        return DType.valueOf(upper(name));
    }

    static String upper(Object name) {
        return ((String) name).toUpperCase(Locale.ROOT);
    }
}
