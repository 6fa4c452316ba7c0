package org.ctensor.internal.pack;

import org.ctensor.DType;
import org.ctensor.internal.ffi.Table;

import java.lang.reflect.Array;

/**
 * Reads or writes one element, or writes one row, in a single native call that does not enter
 * Python. Whatever is declined here goes the general way, which also words each error.
 */
public final class Elements {
    /** What {@link #read} gives when it declines. An element with these bits is just read again. */
    public static final long DECLINED = Table.DECLINED;

    /** The positions travel as arguments, since JNI reads an array slowly. */
    private static final int MOST_AXES = 4;

    private Elements() {}

    /** The bits of the element, as that dtype. */
    public static long read(long tensor, DType as, long[] index) {
        return index.length > MOST_AXES
                ? DECLINED
                : Table.tryRead(
                        tensor,
                        as.ordinal(),
                        index.length,
                        at(index, 0),
                        at(index, 1),
                        at(index, 2),
                        at(index, 3));
    }

    /** The value is the bits of one element of that dtype. */
    public static boolean write(long tensor, DType dtype, long bits, long[] index) {
        return index.length <= MOST_AXES
                && Table.tryWrite(
                        tensor,
                        dtype.ordinal(),
                        bits,
                        index.length,
                        at(index, 0),
                        at(index, 1),
                        at(index, 2),
                        at(index, 3));
    }

    /** Takes any value and index string, and writes a flat array to an index such as "{}, {}". */
    public static boolean writeRow(long tensor, Object value, String index, Object[] arguments) {
        Primitive type = value == null ? null : Primitive.ofArray(value.getClass());
        if (type == null
                || arguments == null
                || !Operands.hasOnlyPlaceholders(index, arguments.length)) {
            return false;
        }
        long[] positions = new long[arguments.length];
        for (int axis = 0; axis < positions.length; axis++) {
            if (!(arguments[axis] instanceof Integer || arguments[axis] instanceof Long)) {
                return false;
            }
            positions[axis] = ((Number) arguments[axis]).longValue();
        }
        return Table.tryWriteRow(
                tensor,
                type.dtype.ordinal(),
                value,
                Array.getLength(value),
                positions.length,
                at(positions, 0),
                at(positions, 1),
                at(positions, 2),
                0);
    }

    private static long at(long[] index, int axis) {
        return axis < index.length ? index[axis] : 0;
    }
}
