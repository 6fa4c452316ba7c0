package org.ctensor.internal.pack;

import static org.ctensor.internal.pack.KnownSources.calling;
import static org.ctensor.internal.pack.SourceTable.Reading.AGAIN;

import org.ctensor.internal.ffi.Reflection;
import org.ctensor.internal.pack.SourceTable.Reader;
import org.ctensor.internal.pack.SourceTable.Way;

import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.List;

/**
 * Reads the trees of JSON libraries: an array is a row, a whole number is int64 and any other is
 * float64. Several of them can iterate every node, so that a number would pass for an empty row.
 */
final class JsonSources {
    private static final String NO_NUMBER = "; JSON is read as arrays of numbers or booleans";
    private static final Way MISSING = new Way(AGAIN, (node, sources) -> null);

    private JsonSources() {}

    static Way wayFor(Class<?> type) {
        for (String jackson : List.of("com.fasterxml.jackson.", "tools.jackson.")) {
            if (Reflection.is(type, jackson + "core.TreeNode")) {
                return jackson(type, jackson + "databind.node.");
            }
        }
        for (String api : List.of("jakarta.json.Json", "javax.json.Json")) {
            if (Reflection.is(type, api + "Value") && !Reflection.is(type, api + "Array")) {
                return fromText();
            }
        }
        if (Reflection.is(type, "com.google.gson.JsonPrimitive")
                || Reflection.is(type, "com.google.gson.JsonNull")
                || Reflection.is(type, "kotlinx.serialization.json.JsonPrimitive")) {
            return fromText();
        } else if (Reflection.is(type, "com.google.gson.JsonObject")) {
            return KnownSources.refusing(NO_NUMBER, false);
        }
        return type.getName().equals("org.json.JSONObject$Null") ? MISSING : null;
    }

    /** For a leaf whose {@code toString} is its JSON. */
    private static Way fromText() {
        return new Way(AGAIN, (node, sources) -> leafOf(node.toString(), node));
    }

    private static Object leafOf(String json, Object node) {
        try {
            return switch (json) {
                case "null" -> null;
                case "true", "false" -> Boolean.valueOf(json);
                case "NaN", "Infinity", "-Infinity", "-0.0" -> Double.valueOf(json);
                default -> {
                    BigDecimal number = new BigDecimal(json);
                    yield number.scale() == 0 ? number.toBigInteger() : number;
                }
            };
        } catch (NumberFormatException isText) {
            return new Refusal(node, NO_NUMBER, false);
        }
    }

    private static Way jackson(Class<?> type, String nodes) {
        if (Reflection.is(type, nodes + "ArrayNode")) {
            JacksonArrays arrays = new JacksonArrays(type, nodes);
            return new Way(SourceTable.Reading.COSTLY, (node, sources) -> arrays.read(node));
        } else if (Reflection.is(type, nodes + "NumericNode")) {
            Reader number = calling(type, nodes + "NumericNode", "numberValue");
            return new Way(
                    AGAIN,
                    (node, sources) -> {
                        Object value = number.read(node, sources);
                        return value instanceof Integer || value instanceof Short
                                ? (Object) ((Number) value).longValue()
                                : value;
                    });
        } else if (Reflection.is(type, nodes + "BooleanNode")) {
            return new Way(AGAIN, calling(type, nodes + "BooleanNode", "booleanValue"));
        }
        return Reflection.is(type, nodes + "NullNode")
                ? MISSING
                : KnownSources.refusing(NO_NUMBER, false);
    }

    /** An array whose nodes are all doubles, or all ints, is read without a box for each. */
    private static final class JacksonArrays {
        private final Accessor size;
        private final Accessor doubles;
        private final Accessor ints;

        JacksonArrays(Class<?> array, String nodes) {
            size = Accessor.of(Reflection.method(array, nodes + "ArrayNode", "size"));
            doubles = Accessor.of(getter(array, nodes + "DoubleNode", "doubleValue"));
            ints = Accessor.of(getter(array, nodes + "IntNode", "longValue"));
        }

        private static Method getter(Class<?> neighbour, String type, String name) {
            try {
                return Class.forName(type, false, neighbour.getClassLoader()).getMethod(name);
            } catch (ReflectiveOperationException missing) {
                throw new IllegalStateException("Jackson has no " + type + "." + name, missing);
            }
        }

        Object read(Object array) {
            Iterable<?> nodes = (Iterable<?>) array;
            Iterator<?> first = nodes.iterator();
            Object node = first.hasNext() ? first.next() : null;
            Accessor numbers = doubles.reads(node) ? doubles : ints.reads(node) ? ints : null;
            Object row = numbers == null ? null : numbers.row(nodes, (Integer) size.get(array));
            return row != null ? row : KnownSources.arrayOf(nodes.iterator());
        }
    }
}
