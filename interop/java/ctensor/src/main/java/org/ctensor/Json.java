package org.ctensor;

import java.lang.reflect.Array;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The plain data that Jackson writes for tensors and rows, and that it reads them from. */
final class Json {
    private Json() {}

    /**
     * Nested arrays that Jackson writes as numbers. It would make text of bytes and chars, and no
     * primitive holds a uint64.
     *
     * @param arrays copies the data into arrays of a dtype's own width
     */
    static Object arraysOf(DType dtype, Function<DType, Object> arrays) {
        return switch (dtype) {
            case INT8, UINT8, UINT16 -> arrays.apply(DType.INT32);
            case UINT64 -> unsigned(arrays.apply(DType.INT64));
            default -> arrays.apply(dtype);
        };
    }

    private static Object unsigned(Object node) {
        if (node instanceof Long bits) {
            return new BigInteger(Long.toUnsignedString(bits));
        }
        Object[] items = new Object[Array.getLength(node)];
        Arrays.setAll(items, i -> unsigned(Array.get(node, i)));
        return items;
    }

    /** Uint64 for integers of which one needs it, and else null for the data's own dtype. */
    static DType dtypeOf(Object data) {
        return has(BigInteger.class, data) && !has(Double.class, data) ? DType.UINT64 : null;
    }

    private static boolean has(Class<?> type, Object node) {
        return node instanceof List<?> items
                ? items.stream().anyMatch(item -> has(type, item))
                : type.isInstance(node);
    }

    /** Widens what Jackson has read, so that the dtype does not depend on the sizes of numbers. */
    static Object dataOf(Object node) {
        if (node instanceof List<?> items) {
            return dataOf(items.toArray());
        } else if (node instanceof Object[] items) {
            return Arrays.stream(items).map(Json::dataOf).toArray();
        } else if (node instanceof Integer integer) {
            return integer.longValue();
        } else if (node instanceof String text) {
            // Jackson's spellings of what JSON has no number for.
            return switch (text) {
                case "NaN" -> Double.NaN;
                case "Infinity", "INF" -> Double.POSITIVE_INFINITY;
                case "-Infinity", "-INF" -> Double.NEGATIVE_INFINITY;
                default -> text;
            };
        }
        return node;
    }
}
