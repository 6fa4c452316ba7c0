package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.Info;
import org.ctensor.internal.ffi.Table;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;

/**
 * What some data holds, judged by its first element.
 *
 * @param isNumbers false for text and any other object
 * @param dtype null if it is not known
 * @param rank below zero if it is not known
 */
public record Content(boolean isNumbers, DType dtype, int rank) {
    public static final Content OBJECTS = new Content(false, null, -1);
    public static final Content UNKNOWN_NUMBERS = new Content(true, null, -1);

    /** Rows may be shared, or contain themselves. */
    private static final int MOST_ROWS = 1 << 20;

    /** Gives null if there is no element, nor a typed array to tell what one would be. */
    public static Content of(Object data, Sources sources) {
        return find(data, sources, 0, new int[] {MOST_ROWS});
    }

    private static Content find(Object node, Sources sources, int depth, int[] rowsLeft) {
        Primitive type = node == null ? null : Nodes.boxesIn(node);
        Object plain = type == null ? sources.plain(node) : null;
        type = type == null ? Nodes.flatTypeOf(plain) : type;
        if (type != null) {
            return new Content(true, type.dtype, depth + 1);
        } else if (Nodes.boxTypeOf(plain) != null) {
            return new Content(true, Nodes.boxTypeOf(plain).dtype, depth);
        } else if (Nodes.tensorOf(plain) != 0) {
            Info tensor = Info.of(Nodes.tensorOf(plain));
            return new Content(true, tensor.dtype(), depth + tensor.rank());
        } else if (plain instanceof WideNumbers.Overflow) {
            return new Content(true, DType.INT64, depth);
        } else if (plain instanceof Refusal refusal) {
            return refusal.isArray() ? UNKNOWN_NUMBERS : OBJECTS;
        } else if (plain == null) {
            return null;
        } else if (depth > Table.MAX_DIMS || --rowsLeft[0] < 0) {
            return UNKNOWN_NUMBERS;
        }
        for (Object item : (Object[]) plain) {
            Content found = find(item, sources, depth + 1, rowsLeft);
            if (found != null) {
                return found;
            }
        }
        return declared(plain.getClass(), depth);
    }

    /** What a type such as {@code List<Float>} promises, or null. */
    public static Content declared(Type type) {
        return declared(type, 0);
    }

    private static Content declared(Type type, int depth) {
        if (type instanceof GenericArrayType array) {
            return declared(array.getGenericComponentType(), depth + 1);
        } else if (type instanceof WildcardType wildcard) {
            return declared(wildcard.getUpperBounds()[0], depth);
        } else if (type instanceof ParameterizedType generic) {
            Class<?> raw = (Class<?>) generic.getRawType();
            Type[] items = generic.getActualTypeArguments();
            return items.length == 1 && KnownSources.isIterable(raw)
                    ? declared(items[0], depth + 1)
                    : null;
        }
        if (!(type instanceof Class<?> known)) {
            return null;
        } else if (known.isArray()) {
            return declared(known.getComponentType(), depth + 1);
        }
        Primitive number =
                known.isPrimitive() ? Primitive.ofArray(known.arrayType()) : Primitive.ofBox(known);
        if (number != null) {
            return new Content(true, number.dtype, depth);
        } else if (List.of(BigDecimal.class, BigInteger.class).contains(known)) {
            return new Content(
                    true, known == BigInteger.class ? DType.INT64 : DType.FLOAT64, depth);
        }
        return known == String.class || known.isEnum() || known.isRecord() ? OBJECTS : null;
    }

    /** What one of its rows holds. */
    public Content ofRow() {
        return rank < 0 ? this : new Content(isNumbers, dtype, rank - 1);
    }
}
