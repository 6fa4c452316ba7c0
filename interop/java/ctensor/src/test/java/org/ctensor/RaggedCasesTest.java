package org.ctensor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.GsonBuilder;
import com.google.gson.ToNumberPolicy;

import org.ctensor.internal.ffi.Errors;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The cases of tests/cases/ragged.json, which Python and C# run too. */
class RaggedCasesTest extends ScopedTest {
    private static final Map<String, Integer> STATUSES =
            Map.of("ragged", 1, "shape", 2, "type", 3, "value", 4, "overflow", 8);
    private static final Map<String, Double> UNUSUAL =
            Map.of("nan", Double.NaN, "inf", 1 / 0.0, "-inf", -1 / 0.0);

    /** What an overload needs to reach a later option. */
    private static final Map<String, Object> DEFAULTS = Map.of("dim", 1L, "keepdim", false);

    static Stream<Named<Map<?, ?>>> cases() throws IOException {
        String text = Files.readString(Path.of("../../../tests/cases/ragged.json"));
        GsonBuilder json =
                new GsonBuilder().setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE);
        return Arrays.stream(json.create().fromJson(text, Map[].class))
                .map(example -> Named.of((String) example.get("name"), (Map<?, ?>) example));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void holds(Map<?, ?> example) throws Throwable {
        String name = (String) example.get("name");
        Ragged rows = (Ragged) node(example.get("rows"));
        if (example.get("error") instanceof String kind) {
            String before = rows == null ? "" : Arrays.deepToString((Object[]) rows.toArray());
            RuntimeException error =
                    assertThrows(RuntimeException.class, () -> run(rows, example), name);
            if (kind.equals("index")) {
                assertInstanceOf(IndexOutOfBoundsException.class, error, name);
            } else {
                assertEquals(STATUSES.get(kind), Errors.statusOf(error), name + ": " + error);
            }
            String place = example.get("place") instanceof String text ? text : "";
            assertTrue(error.getMessage().contains(place), name + ": " + error);
            assertEquals(
                    before, rows == null ? "" : Arrays.deepToString((Object[]) rows.toArray()));
            return;
        }
        Object result = run(rows, example);
        if (result instanceof RaggedValuesIndices pair) {
            assertGives(example.get("indices"), pair.indices().toArray(), name);
            result = pair.values();
        } else if (result instanceof Ragged.Groups groups) {
            assertGives(example.get("keys"), groups.keys().toArray(), name);
            result = groups.rows();
        }
        assertEquals(example.get("is").equals("tensor"), result instanceof Tensor, name);
        DType dtype = result instanceof Tensor tensor ? tensor.dtype() : ((Ragged) result).dtype();
        assertEquals(example.get("dtype"), dtype.toString(), name);
        Object arrays =
                result instanceof Tensor tensor ? tensor.toArray() : ((Ragged) result).toArray();
        assertGives(example.get("gives"), arrays, name);
    }

    private static Object run(Ragged rows, Map<?, ?> example) throws Throwable {
        Object[] given =
                example.get("args") instanceof List<?> list
                        ? list.stream().map(RaggedCasesTest::node).toArray()
                        : new Object[0];
        boolean givesTensor = "tensor".equals(example.get("is"));
        String call = (String) example.get("call");
        return switch (call) {
            case "get" ->
                    givesTensor
                            ? rows.getTensor((String) given[0], from(1, given))
                            : rows.get((String) given[0], from(1, given));
            case "set" -> rows.set(given[0], (String) given[1], from(2, given));
            case "look_up" -> ((Tensor) given[0]).get(rows);
            case "cat" -> Ragged.cat((List<?>) given[0], ((Long) given[1]).intValue());
            case "group_by" -> Ragged.groupBy(given[0], given[1]);
            case "from_lengths" -> Ragged.fromLengths(given[0], given[1]);
            default -> {
                Map<String, Object> options = new HashMap<>();
                if (example.get("options") instanceof Map<?, ?> named) {
                    named.forEach((key, value) -> options.put(camel((String) key), node(value)));
                }
                boolean hasTwin =
                        Arrays.stream(Ragged.class.getMethods())
                                .anyMatch(it -> it.getName().equals(call + "Ragged"));
                String suffix = hasTwin && "ragged".equals(example.get("is")) ? "Ragged" : "";
                yield invoke(rows, camel(call) + suffix, given, options);
            }
        };
    }

    /** Calls the shortest overload that takes the arguments, with options by their names. */
    private static Object invoke(
            Ragged rows, String name, Object[] given, Map<String, Object> options)
            throws Throwable {
        List<Method> methods =
                Arrays.stream(Ragged.class.getMethods())
                        .filter(it -> it.getName().equals(name))
                        .sorted(Comparator.comparing(Method::getParameterCount))
                        .toList();
        for (Method method : methods) {
            Map<String, Object> unused = new HashMap<>(options);
            List<Object> arguments = new ArrayList<>();
            for (Parameter parameter : method.getParameters()) {
                int at = arguments.size();
                Object named = unused.remove(parameter.getName());
                Object value =
                        at < given.length
                                ? given[at]
                                : named != null ? named : DEFAULTS.get(parameter.getName());
                arguments.add(as(parameter.getType(), value));
            }
            if (unused.isEmpty() && arguments.size() >= given.length && !arguments.contains(null)) {
                try {
                    return method.invoke(rows, arguments.toArray());
                } catch (InvocationTargetException failure) {
                    throw failure.getCause();
                }
            }
        }
        throw new AssertionError(
                "no overload of " + name + " takes " + Arrays.toString(given) + options);
    }

    /** Null if the value is not of that type. */
    private static Object as(Class<?> type, Object value) {
        if (type == DType.class && value instanceof String name) {
            return DType.valueOf(name.toUpperCase(Locale.ROOT));
        } else if (type == long[].class && value instanceof List<?> items) {
            return items.stream().mapToLong(item -> (Long) item).toArray();
        } else if (type == long[].class && value instanceof Long one) {
            return new long[] {one};
        }
        boolean fits =
                type.isInstance(value)
                        || (type == long.class && value instanceof Long)
                        || (type == double.class && value instanceof Number)
                        || (type == boolean.class && value instanceof Boolean);
        return fits ? value : null;
    }

    private static Object[] from(int first, Object[] arguments) {
        return Arrays.copyOfRange(arguments, first, arguments.length);
    }

    private static String camel(String name) {
        String spelled = name.equals("default") ? "default_value" : name;
        return Pattern.compile("_([a-z])")
                .matcher(spelled)
                .replaceAll(it -> it.group(1).toUpperCase(Locale.ROOT));
    }

    private static Object node(Object json) {
        if (json instanceof List<?> items) {
            return items.stream().map(RaggedCasesTest::node).toList();
        } else if (json instanceof Map<?, ?> typed) {
            Map.Entry<?, ?> kind = typed.entrySet().iterator().next();
            Map.Entry<?, ?> data = ((Map<?, ?>) kind.getValue()).entrySet().iterator().next();
            DType dtype = (DType) as(DType.class, data.getKey());
            Object nested = node(data.getValue());
            return kind.getKey().equals("tensor")
                    ? Tensor.of(nested, dtype)
                    : Ragged.of(nested, dtype);
        }
        return json instanceof String text && UNUSUAL.containsKey(text) ? UNUSUAL.get(text) : json;
    }

    private static void assertGives(Object json, Object actual, String name) {
        Object expected = json instanceof String ? node(json) : json;
        if (expected instanceof List<?> items) {
            assertEquals(items.size(), Array.getLength(actual), name);
            for (int i = 0; i < items.size(); i++) {
                assertGives(items.get(i), Array.get(actual, i), name + "[" + i + "]");
            }
        } else if (actual instanceof Float || actual instanceof Double) {
            double wanted = ((Number) expected).doubleValue();
            double allowed = Double.isFinite(wanted) ? 1e-5 * Math.abs(wanted) : 0;
            assertEquals(wanted, ((Number) actual).doubleValue(), allowed, name);
        } else {
            assertEquals(
                    expected,
                    actual instanceof Number number ? (Object) number.longValue() : actual,
                    name);
        }
    }

    @Test
    void theWrongKindOfResultNamesTheOtherMethod() {
        Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
        Ragged flat = Ragged.of(new int[][] {{1}, {0, 1}});
        Ragged deep = Ragged.of(new int[][][] {{{1, 2}, {3}}, {}, {{4, 5, 6}}});
        assertRefused(illegal, "call sum()", flat::sumRagged);
        assertRefused(illegal, "call sumRagged()", () -> deep.sum(2));
        assertRefused(illegal, "call getTensor()", () -> flat.get(":, 0"));
        assertRefused(illegal, "call get()", () -> flat.getTensor(":, :1"));
        assertRefused(illegal, "call values()", flat::inner);
        assertRefused(illegal, "get(\"{}\", row)", () -> deep.get(0));
        assertRefused(illegal, "get(Ragged)", () -> Tensor.ones(2).get("{}", flat));
        assertRefused(illegal, "Ragged", () -> Tensor.cat(new Object[] {flat, flat}));
    }

    @Test
    void severalUnevenAxesGoInAndOut() {
        int[][][] documents = {{{1, 2}, {3}}, {}, {{4, 5, 6}}};
        Ragged deep = Ragged.of(documents);
        assertEquals(List.of(2, 3, 6L), List.of(deep.raggedRank(), deep.dim(), deep.numel()));
        assertTrue(Arrays.deepEquals(documents, deep.toArray(int[][][].class)));
        assertTrue(Arrays.deepEquals(documents, Batch.of(documents).toArray(int[][][].class)));
        assertHolds("[2, 1, 3]", deep.inner().lengths());
        Tensor.assertClose(deep.withValues(deep.inner().neg()), deep.neg());
        Tensor.assertClose(Ragged.wrap(deep.inner(), deep.offsets()), documents);
        Ragged large = deep.mul(100);
        assertRefused(
                IllegalArgumentException.class,
                "rows[0][0][1]",
                () -> large.toArray(byte[][][].class));
    }
}
